/* Negative sampling and hierarchical softmax are one logistic step. They differ only in the output
 * rows and labels that they choose for a centre word, and that choice is made here. */
#ifndef W2V_TARGETS_H
#define W2V_TARGETS_H

#include "train/model.h"

/* An output row in the high 31 bits; the low bit is set if its score should be high. */
typedef uint32_t w2v_target;

typedef struct {
    const w2v_target *items;
    size_t count;
} w2v_targets;

W2V_INLINE w2v_target w2v_make_target(uint32_t row, bool positive) { return row << 1 | positive; }
W2V_INLINE uint32_t w2v_target_row(w2v_target target) { return target >> 1; }
W2V_INLINE float w2v_target_label(w2v_target target) { return (float)(2 * (int)(target & 1) - 1); }

/* `buffer` has room for 1 + model->negatives. Exact softmax meets every row, and has no targets. */
W2V_INLINE w2v_targets w2v_choose_targets(const w2v_model *model, uint32_t centre, uint64_t *random,
                                          w2v_target *buffer) {
    if (model->loss == W2V_SOFTMAX) return (w2v_targets){buffer, 0};
    if (model->loss == W2V_HIERARCHICAL) {
        const int64_t *start = &model->tree.starts[centre];
        return (w2v_targets){model->tree.turns + start[0], (size_t)(start[1] - start[0])};
    }
    size_t count = 0;
    buffer[count++] = w2v_make_target(centre, true);
    for (uint32_t k = 0; k < model->negatives; k++) {
        const uint32_t word = w2v_sample(model->sampler, model->size, w2v_random_next(random));
        /* The centre is skipped and not redrawn, as in word2vec.c. */
        if (W2V_LIKELY(word != centre)) buffer[count++] = w2v_make_target(word, false);
    }
    return (w2v_targets){buffer, count};
}

#endif
