#include "merge/changes.h"

#include <string.h>

#include "compiler.h"

W2V_INLINE uint16_t narrowed(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (uint16_t)((bits + 0x8000) >> 16);
}

W2V_INLINE float widened(uint16_t value) {
    const uint32_t bits = (uint32_t)value << 16;
    float wide;
    memcpy(&wide, &bits, sizeof wide);
    return wide;
}

/* Written always, and kept by counting. */
W2V_INLINE void take_row(const float *now, const float *before, size_t row, w2v_changes *changes) {
    const size_t dimension = changes->dimension;
    uint16_t *restrict values = changes->values + changes->count * dimension;
    uint16_t any = 0;
    for (size_t i = 0; i < dimension; i++)
        any |= values[i] = narrowed(before ? now[i] - before[i] : now[i]);
    changes->rows[changes->count] = (uint32_t)row;
    changes->count += (any & 0x7fff) != 0; /* the sign of a zero is no change */
}

void w2v_take_changes(const float *now, const float *before, size_t size, size_t stride,
                      size_t share, size_t shares, w2v_changes *changes) {
    for (size_t first = share * W2V_RUN; first < size; first += shares * W2V_RUN)
        for (size_t row = first; row < first + W2V_RUN && row < size; row++)
            take_row(now + row * stride, before ? before + row * stride : NULL, row, changes);
}

void w2v_add_changes(float *matrix, float *mirror, size_t stride, const w2v_changes *changes) {
    const size_t dimension = changes->dimension;
    for (size_t c = 0; c < changes->count; c++) {
        const size_t start = changes->rows[c] * stride;
        const uint16_t *values = changes->values + c * dimension;
        for (size_t i = 0; i < dimension; i++) matrix[start + i] += widened(values[i]);
        if (mirror) memcpy(mirror + start, matrix + start, dimension * sizeof *matrix);
    }
}
