#include "train/rows.h"

static int16_t to_fixed(float value, float one) { return w2v_saturate(w2v_round(value * one)); }

bool w2v_to_fixed(const w2v_conversion *matrix) {
    int inexact = 0;
    for (size_t row = 0; row < matrix->rows; row++) {
        const float one = matrix->ones[row], unit = 1 / one;
        const float *restrict floats = matrix->floats + row * matrix->float_stride;
        int16_t *restrict fixed = matrix->fixed + row * matrix->fixed_stride;
        const size_t count = matrix->float_stride;
        for (size_t at = 0; at < count; at++) fixed[at] = to_fixed(floats[at], one);
        for (size_t at = 0; at < count; at++) inexact |= (float)fixed[at] * unit != floats[at];
    }
    return !inexact;
}

void w2v_to_floats(const w2v_conversion *matrix) {
    for (size_t row = 0; row < matrix->rows; row++) {
        const float one = matrix->ones[row], unit = 1 / one;
        float *restrict floats = matrix->floats + row * matrix->float_stride;
        const int16_t *restrict fixed = matrix->fixed + row * matrix->fixed_stride;
        size_t same = 0;
        while (same < matrix->float_stride && to_fixed(floats[same], one) == fixed[same]) same++;
        if (same == matrix->float_stride) continue;
        for (size_t at = 0; at < matrix->float_stride; at++) floats[at] = (float)fixed[at] * unit;
    }
}
