#include "merge/copies.h"

#include <string.h>

static void add_change(float *restrict sum, const float *restrict copy, const float *restrict base,
                       size_t stride) {
    for (size_t at = 0; at < stride; at++) sum[at] += copy[at] - base[at];
}

/* Four sums, so that the compiler may keep them in one register. */
static float dot(const float *restrict a, const float *restrict b, size_t stride) {
    float sums[4] = {0};
    for (size_t at = 0; at < stride; at += 4)
        for (int i = 0; i < 4; i++) sums[i] += a[at + i] * b[at + i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

void w2v_merge_rows(const w2v_copies *matrix, const w2v_due *due, size_t count, float *sum) {
    const size_t stride = matrix->stride, bytes = stride * sizeof(float);
    const size_t between_lanes = matrix->rows * stride;
    for (size_t d = 0; d < count; d++) {
        const size_t start = due[d].row * stride,
                     next = due[d + 1 < count ? d + 1 : d].row * stride;
        float *restrict base = matrix->base + start;
        memset(sum, 0, bytes);
        for (size_t lane = 0; lane < matrix->lanes; lane++) {
            const float *copy = matrix->copies + lane * between_lanes;
            for (size_t at = 0; at < stride; at += W2V_LINE) W2V_PREFETCH(copy + next + at);
            add_change(sum, copy + start, base, stride);
        }

        const float across = due[d].across;
        const float extra = (due[d].along - across) * dot(sum, matrix->direction, stride);
        for (size_t at = 0; at < stride; at++)
            base[at] += across * sum[at] + extra * matrix->direction[at];

        for (size_t lane = 0; lane < matrix->lanes; lane++)
            memcpy(matrix->copies + lane * between_lanes + start, base, bytes);
        if (matrix->result) memcpy(matrix->result + start, base, bytes);
    }
}
