#include "merge/copies.h"

#include <string.h>

enum { TOGETHER = 8 }; /* replicas that are summed in one pass */
enum { AHEAD = 2 };    /* rows between asking for one and using it */

static void add_changes(const w2v_layout *layout, float *restrict sum,
                        const void *const copies[TOGETHER], const void *base, size_t count) {
    const int16_t *fixed = base;
    const float *floats = base;
    if (layout->fixed)
        for (size_t at = 0; at < count; at++) {
            int32_t total = 0;
            for (int i = 0; i < TOGETHER; i++) total += ((const int16_t *)copies[i])[at];
            sum[at] += (float)(total - TOGETHER * fixed[at]);
        }
    else
        for (size_t at = 0; at < count; at++)
            for (int i = 0; i < TOGETHER; i++)
                sum[at] += ((const float *)copies[i])[at] - floats[at];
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
    const size_t stride = layout->stride, between_replicas = matrix->rows * stride;
    const size_t values = layout->dimension;
    for (size_t d = 0; d < count; d++) {
        const size_t start = due[d].row * stride,
                     next = due[d + AHEAD < count ? d + AHEAD : d].row * stride;
        char *base = matrix->base + start;
        memset(sum, 0, values * sizeof *sum);
        for (size_t first = 0; first < matrix->replicas; first += TOGETHER) {
            const void *copies[TOGETHER]; /* past the last replica, the base: it has no change */
            for (size_t i = 0; i < TOGETHER; i++)
                copies[i] = first + i < matrix->replicas
                                ? matrix->copies + (first + i) * between_replicas + start
                                : base;
            add_changes(layout, sum, copies, base, values);
        }

        const float across = due[d].across;
        const float extra = (due[d].along - across) * dot(sum, matrix->direction, values);
        for (size_t at = 0; at < values; at++)
            sum[at] = across * sum[at] + extra * matrix->direction[at];
        add_sum(layout, base, sum, values);

        for (size_t replica = 0; replica < matrix->replicas; replica++) {
            char *copy = matrix->copies + replica * between_replicas;
            for (size_t at = 0; at < stride; at += W2V_LINE) W2V_PREFETCH(copy + next + at);
            memcpy(copy + start, base, stride);
        }
        for (size_t at = 0; at < stride; at += W2V_LINE) W2V_PREFETCH(matrix->base + next + at);
        if (matrix->result) memcpy(matrix->result + start, base, stride);
    }
}
