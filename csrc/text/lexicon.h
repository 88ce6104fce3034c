/* A hash table that numbers words in order of first sight, and counts them.
 *
 * Each reading thread owns one; they are merged at the end. Entries lie in order of first sight,
 * so the common words share a few cache lines.
 */
#ifndef W2V_LEXICON_H
#define W2V_LEXICON_H

#include <stdbool.h>

#include "text/split.h"

/* A word of up to 15 bytes is its own key: the bytes, zeros, and its length in the last byte.
 * A longer one has a last byte of 255, and lives in the lexicon's `spill`. */
typedef union {
    uint8_t bytes[16];
    uint64_t halves[2];
    struct {
        uint64_t offset;
        uint32_t length;
    } spilled;
} w2v_key;

typedef struct {
    w2v_key key;
    int64_t count;
    int64_t first_seen; /* orders equally frequent words alike at any thread count */
} w2v_entry;

/* All zeros is an empty lexicon. */
typedef struct {
    w2v_entry *entries; /* (capacity) indexed by id */
    uint32_t *slots;    /* (2 * capacity) id + 1, or 0 if free; probed linearly */
    size_t size, capacity;
    uint8_t *spill;
    size_t spill_size, spill_capacity;
} w2v_lexicon;

/* Count the tokens and write their ids. Token t is seen at `position + t`, and positions must rise
 * from call to call. These two return false when memory, or the range of ids, runs out. */
bool w2v_lexicon_count(w2v_lexicon *lexicon, const w2v_tokens *tokens, int64_t position,
                       uint32_t *ids);

/* Add the words and counts of `other`; ids (other->size) receives their ids in `lexicon`. */
bool w2v_lexicon_merge(w2v_lexicon *lexicon, const w2v_lexicon *other, uint32_t *ids);

/* The bytes of a word, valid until the lexicon next changes. */
const uint8_t *w2v_lexicon_word(const w2v_lexicon *lexicon, size_t id, size_t *length);

void w2v_lexicon_free(w2v_lexicon *lexicon);

#endif
