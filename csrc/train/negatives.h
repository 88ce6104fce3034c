/* The table that negatives are drawn from: Walker's alias method.
 *
 * One look-up per draw, as in word2vec.c's table of 10^8 entries. But it takes 8 bytes per word, so
 * it stays in cache, and no word's chance is rounded away.
 */
#ifndef W2V_NEGATIVES_H
#define W2V_NEGATIVES_H

#include <stdbool.h>

#include "train/random.h"

/* Column w yields word w if 32 random bits are below `share`, and otherwise `alias`. */
typedef struct {
    uint32_t share, alias;
} w2v_column;

/* `chances` (size) sum to 1. Returns false when memory runs out. */
bool w2v_build_sampler(const double *chances, uint32_t size, w2v_column *columns);

W2V_INLINE uint32_t w2v_column_word(const w2v_column *columns, uint32_t word, uint32_t bits) {
    const w2v_column column = columns[word];
    const uint32_t own = -(uint32_t)(bits < column.share); /* a mask: never a branch */
    return (word & own) | (column.alias & ~own);
}

W2V_INLINE uint32_t w2v_sample(const w2v_column *columns, uint32_t size, uint64_t bits) {
    return w2v_column_word(columns, w2v_random_below(bits, size), (uint32_t)bits);
}

/* The word at `point` / 2^64 along the table. Evenly spread points give evenly spread words. */
W2V_INLINE uint32_t w2v_sample_at(const w2v_column *columns, uint32_t size, uint64_t point) {
    const uint64_t place = (point >> 32) * size + ((point & UINT32_MAX) * size >> 32);
    return w2v_column_word(columns, (uint32_t)(place >> 32), (uint32_t)place);
}

#endif
