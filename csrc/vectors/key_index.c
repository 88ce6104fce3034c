#include "vectors/key_index.h"

#include <string.h>

#include "compiler.h"
#include "mix.h"

enum { BATCH = 64 };

W2V_INLINE uint64_t hash_key(uint64_t seed, const uint8_t *key, size_t length) {
    uint64_t hash = w2v_mix(seed, length), bits;
    for (; length >= sizeof bits; key += sizeof bits, length -= sizeof bits) {
        memcpy(&bits, key, sizeof bits);
        hash = w2v_mix(w2v_mix(hash, bits), seed);
    }
    for (bits = 0; length > 0; length--) bits = bits << 8 | *key++;
    return w2v_mix(w2v_mix(hash, bits), seed);
}

W2V_INLINE const uint8_t *key_at(const w2v_key_index *index, size_t row, size_t *length) {
    *length = (size_t)(index->offsets[row + 1] - index->offsets[row]);
    return index->text + index->offsets[row];
}

/* The slot that holds the key, or the free one where it belongs. */
W2V_INLINE uint32_t *find_slot(const w2v_key_index *index, const uint8_t *key, size_t length,
                               uint64_t hash) {
    for (size_t held_length;; hash++) {
        uint32_t *slot = &index->slots[hash & index->mask];
        if (*slot == 0) return slot;
        const uint8_t *held = key_at(index, *slot - 1, &held_length);
        if (held_length == length && memcmp(held, key, length) == 0) return slot;
    }
}

int64_t w2v_index_keys(w2v_key_index *index) {
    int64_t repeat = -1;
    for (size_t start = 0, length; start < index->size; start += BATCH) {
        const size_t count = index->size - start < BATCH ? index->size - start : BATCH;
        uint64_t hashes[BATCH];
        for (size_t i = 0; i < count; i++) { /* so that a batch's cache misses overlap */
            const uint8_t *key = key_at(index, start + i, &length);
            hashes[i] = hash_key(index->seed, key, length);
            W2V_PREFETCH(&index->slots[hashes[i] & index->mask]);
        }
        for (size_t row = start; row < start + count; row++) {
            const uint8_t *key = key_at(index, row, &length);
            uint32_t *slot = find_slot(index, key, length, hashes[row - start]);
            if (*slot == 0)
                *slot = (uint32_t)row + 1;
            else if (repeat < 0)
                repeat = (int64_t)row;
        }
    }
    return repeat;
}

int64_t w2v_find_key(const w2v_key_index *index, const uint8_t *key, size_t length) {
    return (int64_t)*find_slot(index, key, length, hash_key(index->seed, key, length)) - 1;
}
