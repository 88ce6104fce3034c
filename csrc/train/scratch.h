/* One thread's working memory for one chunk. */
#ifndef W2V_SCRATCH_H
#define W2V_SCRATCH_H

#include "train/targets.h"

typedef struct {
    void *memory;      /* owns the rest; pass it to free() */
    float *rows;       /* (rows, stride) zeroed, and aligned like the model's */
    float *scores;     /* (score_rows, V), for exact softmax only */
    w2v_target *drawn; /* (draws, 1 + negatives) zeroed, so that each names a row */
} w2v_scratch;

bool w2v_allocate_scratch(const w2v_model *model, size_t rows, size_t score_rows, size_t draws,
                          w2v_scratch *scratch);

#endif
