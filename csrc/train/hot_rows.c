#include "train/hot_rows.h"

#include <string.h>

enum { MOST_ROWS = 256, MOST_FLOATS = 1 << 16 }; /* so that the copies stay in a core's own cache */

uint32_t w2v_count_hot_rows(const w2v_model *model) {
    if (model->threads == 1 || model->loss != W2V_HIERARCHICAL) return 0;
    const uint32_t wanted = model->size < MOST_ROWS ? model->size : MOST_ROWS;
    const uint32_t room = (uint32_t)(MOST_FLOATS / model->stride);
    return wanted < room ? wanted : room;
}

void w2v_take_hot_rows(const w2v_model *model, uint32_t count, float *copies) {
    const size_t length = count * model->stride;
    memcpy(copies, model->outputs, length * sizeof(float));
    memcpy(copies + length, copies, length * sizeof(float));
}

void w2v_return_hot_rows(const w2v_model *model, uint32_t count, const float *copies) {
    const size_t length = count * model->stride;
    const float share = 1.0f / (float)model->threads;
    for (size_t at = 0; at < length; at++)
        model->outputs[at] += share * (copies[at] - copies[length + at]);
}
