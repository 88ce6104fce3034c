#include "train/hot_rows.h"

static void exchange(const w2v_hot_rows *hot, int level, float *restrict shared, size_t stride) {
    float *restrict own = hot->rows, *restrict at_last_exchange = hot->rows + hot->count * stride;
    for (size_t at = 0; at < hot->due[level] * stride; at++) {
        const float merged = shared[at] + (own[at] - at_last_exchange[at]);
        shared[at] = own[at] = at_last_exchange[at] = merged;
    }
}

static void exchange_both(const w2v_model *model, int level) {
    if (model->hot_inputs.count) exchange(&model->hot_inputs, level, model->inputs, model->stride);
    if (model->hot_outputs.count)
        exchange(&model->hot_outputs, level, model->outputs, model->stride);
}

void w2v_tick(const w2v_model *model) {
    const uint32_t tick = ++model->clock->ticks;
    int level = 0;
    while (level + 1 < W2V_LEVELS && (tick >> level & 1) == 0) level++;
    model->clock->pairs = 0;
    exchange_both(model, level);
}

void w2v_exchange_all(const w2v_model *model) { exchange_both(model, W2V_LEVELS - 1); }
