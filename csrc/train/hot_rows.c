#include "train/hot_rows.h"

static void exchange_floats(float *restrict shared, float *restrict own, float *restrict before,
                            size_t count) {
    for (size_t at = 0; at < count; at++)
        shared[at] = own[at] = before[at] = shared[at] + (own[at] - before[at]);
}

static void exchange_fixed(int16_t *restrict shared, int16_t *restrict own,
                           int16_t *restrict before, size_t count) {
    for (size_t at = 0; at < count; at++)
        shared[at] = own[at] = before[at] =
            w2v_add_saturating(shared[at], (int16_t)(own[at] - before[at]));
}

static void exchange(const w2v_layout *layout, const w2v_hot_rows *hot, int level, void *shared) {
    if (hot->count == 0) return;
    const size_t bytes = hot->due[level] * layout->stride;
    void *own = hot->rows, *before = hot->rows + hot->count * layout->stride;
    if (layout->fixed)
        exchange_fixed(shared, own, before, bytes / sizeof(int16_t));
    else
        exchange_floats(shared, own, before, bytes / sizeof(float));
}

static void exchange_both(const w2v_model *model, int level) {
    exchange(&model->layout, &model->hot_inputs, level, model->inputs);
    exchange(&model->layout, &model->hot_outputs, level, model->outputs);
}

void w2v_tick(const w2v_model *model) {
    const uint32_t tick = ++model->clock->ticks;
    int level = 0;
    while (level + 1 < W2V_LEVELS && (tick >> level & 1) == 0) level++;
    model->clock->pairs = 0;
    exchange_both(model, level);
}

void w2v_exchange_all(const w2v_model *model) { exchange_both(model, W2V_LEVELS - 1); }
