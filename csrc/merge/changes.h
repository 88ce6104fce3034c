/* The rows of a matrix that have changed, in the form in which they travel between machines.
 *
 * A change is sent as bfloat16: the upper half of a float, rounded to nearest. That halves the
 * traffic, and errs by at most 1/256 of the change, not of the weight.
 */
#ifndef W2V_CHANGES_H
#define W2V_CHANGES_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t *rows;   /* (count) */
    uint16_t *values; /* (count, dimension) */
    size_t count, dimension;
} w2v_changes;

/* Rows are dealt out in runs: short enough to share common and rare words out alike, and long
 * enough for the processor to read ahead. */
enum { W2V_RUN = 128 };

/* Of one share of the rows, append those in which `now` differs from `before`, or from zero if that
 * is NULL. Both are (size, stride). `changes` needs room for the whole share. */
void w2v_take_changes(const float *now, const float *before, size_t size, size_t stride,
                      size_t share, size_t shares, w2v_changes *changes);

/* Add them to `matrix`, and write the new rows to `mirror` too, unless it is NULL. */
void w2v_add_changes(float *matrix, float *mirror, size_t stride, const w2v_changes *changes);

#endif
