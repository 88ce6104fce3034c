#include "train/peak.h"

static int32_t larger(int32_t a, int32_t b) { return a > b ? a : b; }

static int32_t peak_of(const void *rows, size_t bytes) {
    const int16_t *values = rows;
    int16_t lowest = 0, highest = 0;
    for (size_t at = 0; at < bytes / sizeof *values; at++) {
        lowest = values[at] < lowest ? values[at] : lowest;
        highest = values[at] > highest ? values[at] : highest;
    }
    return larger(highest, -lowest);
}

int32_t w2v_peak(const w2v_model *model, size_t input_rows, int32_t *peaks) {
    const size_t stride = model->layout.stride;
    const w2v_parts parts = model->parts;
    int32_t found = peak_of(model->outputs, model->size * stride);
    if (!parts.starts) return larger(found, peak_of(model->inputs, input_rows * stride));

    for (size_t row = 0; row < input_rows; row++)
        found = larger(found, peaks[row] = peak_of(model->inputs + row * stride, stride));
    /* The mean of the parts' peaks is a bound, and far quicker than their mean. */
    for (uint32_t word = 0; word < model->size; word++) {
        float bound = 0;
        for (int64_t p = parts.starts[word]; p < parts.starts[word + 1]; p++)
            bound += parts.items[p].share * (float)peaks[parts.items[p].row];
        found = larger(found, (int32_t)bound);
    }
    return found;
}
