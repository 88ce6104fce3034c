#include "train/hot_rows.h"

enum { AHEAD = 4 }; /* rows between asking for one and using it */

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

static void exchange(const w2v_layout *layout, const w2v_hot_rows *hot, int level, char *matrix) {
    const size_t stride = layout->stride, due = hot->count > 0 ? hot->due[level] : 0;
    for (size_t rank = 0; rank < due; rank++) {
        void *shared = matrix + (hot->ranked ? hot->ranked[rank] : rank) * stride;
        void *own = hot->rows + rank * stride, *before = hot->rows + (hot->count + rank) * stride;
        if (hot->ranked && rank + AHEAD < due)
            for (size_t at = 0; at < stride; at += W2V_LINE)
                W2V_PREFETCH(matrix + hot->ranked[rank + AHEAD] * stride + at);
        if (layout->fixed)
            exchange_fixed(shared, own, before, stride / sizeof(int16_t));
        else
            exchange_floats(shared, own, before, stride / sizeof(float));
    }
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
