/* Merging the copies of a matrix that several replicas have trained; see w2v/training/staleness.py.
 *
 * With d the sum of the replicas' changes to a row, and u a direction of length 1:
 *
 *     row += across * d + (along - across) * (d . u) u
 */
#ifndef W2V_COPIES_H
#define W2V_COPIES_H

#include "train/rows.h"

typedef struct {
    uint32_t row;
    float along, across;
} w2v_due;

typedef struct {
    w2v_layout layout; /* whose dimension takes in the padding */
    char *base;        /* (rows) each row as it was last merged */
    char *copies;      /* (replicas, rows) */
    char *result;      /* (rows) also receives the merged rows, unless it is NULL */
    size_t replicas, rows;
    const float *direction; /* (dimension) */
} w2v_copies;

/* Each row that is due ends the same in all of the matrices. `sum` is scratch, like `direction`. */
void w2v_merge_rows(const w2v_copies *matrix, const w2v_due *due, size_t count, float *sum);

#endif
