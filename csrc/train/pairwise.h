/* The BLAS backend: word2vec.c's loop, one (context, centre) pair and one output row at a time. */
#ifndef W2V_PAIRWISE_H
#define W2V_PAIRWISE_H

#include "train/model.h"
#include "train/windows.h"

/* Fortran's signatures, as scipy.linalg.cython_blas exports them. */
typedef float (*w2v_sdot)(int *n, float *x, int *x_step, float *y, int *y_step);
typedef void (*w2v_saxpy)(int *n, float *a, float *x, int *x_step, float *y, int *y_step);

typedef struct {
    w2v_sdot sdot;
    w2v_saxpy saxpy;
} w2v_blas;

/* Train the plan's windows, on rows of floats. Returns false when memory runs out. */
bool w2v_train_pairwise(const w2v_model *model, const w2v_plan *plan, const w2v_blas *blas,
                        w2v_totals *totals);

#endif
