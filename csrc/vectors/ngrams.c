#include "vectors/ngrams.h"

#include <stdbool.h>

/* Byte `at` of "<word>". */
static uint8_t wrapped(const uint8_t *word, size_t length, size_t at) {
    return at == 0 ? '<' : at > length ? '>' : word[at - 1];
}

static bool continues_character(uint8_t byte) { return byte >> 6 == 2; }

/* FNV-1a, but for the sign of the byte, which fastText extends. */
static uint32_t stir(uint32_t hash, uint8_t byte) {
    return (hash ^ (byte < 0x80 ? byte : byte + 0xFFFFFF00u)) * 16777619u;
}

size_t w2v_hash_ngrams(const uint8_t *word, size_t length, size_t shortest, size_t longest,
                       uint32_t *hashes) {
    const size_t end = length + 2;
    size_t count = 0;
    for (size_t start = 0; start < end; start++) {
        if (continues_character(wrapped(word, length, start))) continue;
        uint32_t hash = 2166136261u;
        for (size_t at = start, characters = 1; at < end && characters <= longest; characters++) {
            do hash = stir(hash, wrapped(word, length, at++));
            while (continues_character(wrapped(word, length, at)));
            const bool lone_bracket = characters == 1 && (start == 0 || at == end);
            if (characters < shortest || lone_bracket) continue;
            if (hashes) hashes[count] = hash;
            count++;
        }
    }
    return count;
}
