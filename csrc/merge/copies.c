#include "merge/copies.h"

#include <string.h>

static void add_change(const w2v_layout *layout, float *restrict sum, const void *restrict copy,
                       const void *restrict base, size_t count) {
    if (layout->fixed)
        for (size_t at = 0; at < count; at++)
            sum[at] += (float)(((const int16_t *)copy)[at] - ((const int16_t *)base)[at]);
    else
        for (size_t at = 0; at < count; at++)
            sum[at] += ((const float *)copy)[at] - ((const float *)base)[at];
}

static void add_sum(const w2v_layout *layout, void *restrict base, const float *restrict sum,
                    size_t count) {
    int16_t *fixed = base;
    if (layout->fixed)
        for (size_t at = 0; at < count; at++)
            fixed[at] = w2v_saturate(fixed[at] + w2v_round(sum[at]));
    else
        for (size_t at = 0; at < count; at++) ((float *)base)[at] += sum[at];
}

/* Four sums, so that the compiler may keep them in one register. */
static float dot(const float *restrict a, const float *restrict b, size_t count) {
    float sums[4] = {0};
    for (size_t at = 0; at < count; at += 4)
        for (int i = 0; i < 4; i++) sums[i] += a[at + i] * b[at + i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

void w2v_merge_rows(const w2v_copies *matrix, const w2v_due *due, size_t count, float *sum) {
    const w2v_layout *layout = &matrix->layout;
    const size_t stride = layout->stride, between_lanes = matrix->rows * stride;
    const size_t values = layout->dimension;
    for (size_t d = 0; d < count; d++) {
        const size_t start = due[d].row * stride,
                     next = due[d + 1 < count ? d + 1 : d].row * stride;
        char *base = matrix->base + start;
        memset(sum, 0, values * sizeof *sum);
        for (size_t lane = 0; lane < matrix->lanes; lane++) {
            const char *copy = matrix->copies + lane * between_lanes;
            for (size_t at = 0; at < stride; at += W2V_LINE) W2V_PREFETCH(copy + next + at);
            add_change(layout, sum, copy + start, base, values);
        }

        const float across = due[d].across;
        const float extra = (due[d].along - across) * dot(sum, matrix->direction, values);
        for (size_t at = 0; at < values; at++)
            sum[at] = across * sum[at] + extra * matrix->direction[at];
        add_sum(layout, base, sum, values);

        for (size_t lane = 0; lane < matrix->lanes; lane++)
            memcpy(matrix->copies + lane * between_lanes + start, base, stride);
        if (matrix->result) memcpy(matrix->result + start, base, stride);
    }
}
