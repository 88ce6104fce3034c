#include "train/hot_rows.h"

enum {
    MOST_ROWS = 255,
    MOST_FLOATS = 1 << 16, /* so that the copies stay in a core's own cache */
    MOST_THREADS = 32      /* with more, ticks come so often that copies save nothing */
};

uint32_t w2v_count_hot_rows(const w2v_model *model) {
    if (model->threads == 1 || model->threads > MOST_THREADS) return 0;
    if (model->loss != W2V_HIERARCHICAL) return 0;
    const uint32_t wanted = model->size < MOST_ROWS ? model->size : MOST_ROWS;
    const uint32_t room = (uint32_t)(MOST_FLOATS / model->stride);
    return wanted < room ? wanted : room;
}

void w2v_exchange_hot_rows(const w2v_model *model, uint32_t tick) {
    const uint32_t due = tick ^ (tick - 1); /* 1, 3, 1, 7, 1, 3, 1, 15, ... */
    const size_t length = (due < model->hot_count ? due : model->hot_count) * model->stride;
    float *restrict shared = model->outputs, *restrict own = model->hot_outputs;
    float *restrict at_last_exchange = model->hot_outputs + model->hot_count * model->stride;
    for (size_t at = 0; at < length; at++) {
        const float merged = shared[at] + (own[at] - at_last_exchange[at]);
        shared[at] = own[at] = at_last_exchange[at] = merged;
    }
}
