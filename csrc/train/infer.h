/* Inferring a new document's vector: training its row alone, from zero, for some epochs.
 *
 * Every document gets the same draws, by position from its own start, and a thread to itself. So
 * its vector depends on nothing but its words and the model.
 */
#ifndef W2V_INFER_H
#define W2V_INFER_H

#include "train/fused/kernels.h"
#include "train/model.h"
#include "train/windows.h"

typedef struct {
    const w2v_model *models; /* (count) one for each loss, on the same inputs */
    size_t count;
    const w2v_kernel *kernel;
    const int64_t *epochs;     /* (sentences) */
    const double *first_steps; /* (sentences) */
    double last_step;          /* as a share of the first */
    uint64_t seed;
} w2v_inference;

/* Each sentence, which may be empty, trains its row of `rows`. Returns false when memory runs
 * out. */
bool w2v_infer(const w2v_inference *inference, const w2v_corpus *corpus, char *rows);

#endif
