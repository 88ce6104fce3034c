/* The BLAS backend: word2vec.c's loop, one (context, centre) pair and one output row at a time. */
#ifndef W2V_PAIRWISE_H
#define W2V_PAIRWISE_H

#include "train/model.h"
#include "train/windows.h"

/* Fortran's signatures, as scipy.linalg.cython_blas exports them. Its integers have 32 bits in most
 * builds, and 64 in others. The low half of ours comes first, so either reads the right number. */
typedef float (*w2v_sdot)(int64_t *n, float *x, int64_t *x_step, float *y, int64_t *y_step);
typedef void (*w2v_saxpy)(int64_t *n, float *a, float *x, int64_t *x_step, float *y,
                          int64_t *y_step);

typedef struct {
    w2v_sdot sdot;
    w2v_saxpy saxpy;
} w2v_blas;

/* Train the plan's windows, on rows of floats. Returns false when memory runs out. */
bool w2v_train_pairwise(const w2v_model *model, const w2v_plan *plan, const w2v_blas *blas,
                        w2v_totals *totals);

#endif
