#include "train/fused/batch.h"

#include <math.h>
#include <string.h>

enum { AT_ONCE = 64 }; /* parts of a word; nearly all words have fewer */

typedef struct {
    size_t end_window;
    uint32_t first, end; /* the plan's words that are those windows' inputs */
} extent;

static extent extent_from(const w2v_model *model, const w2v_plan *plan, size_t window) {
    const size_t left = plan->window_count - window;
    const size_t end = window + (left < model->parts.batch ? left : model->parts.batch);
    const w2v_window *first = &plan->windows[window], *last = &plan->windows[end - 1];
    if (model->loss == W2V_NEGATIVE && !model->cbow) /* see tiles.h */
        return (extent){end, first->centre, last->centre + 1};
    return (extent){end, first->low, last->high};
}

w2v_batch w2v_start_batches(const w2v_model *model, const w2v_plan *plan, const w2v_kernel *kernel,
                            w2v_arena *arena) {
    size_t capacity = 1;
    for (size_t w = 0; w < plan->window_count; w += model->parts.batch) {
        const extent covered = extent_from(model, plan, w);
        if (covered.end - covered.first > capacity) capacity = covered.end - covered.first;
    }
    if (capacity > model->size) capacity = model->size;
    w2v_batch batch = {.model = model, .plan = plan, .kernel = kernel, .capacity = capacity};
    if (plan->window_count > 0) batch.random = w2v_random_at(plan->windows[0].random, 0);
    batch.words = w2v_take(arena, capacity, sizeof *batch.words);
    batch.places = w2v_take(arena, plan->word_count, sizeof *batch.places);
    batch.table = w2v_take(arena, 4 * capacity, sizeof *batch.table);
    batch.means = w2v_take(arena, capacity, model->layout.stride);
    batch.taken = w2v_take(arena, capacity, model->layout.stride);
    batch.spare = w2v_take(arena, 1, model->layout.stride);
    return batch;
}

static void find_words(w2v_batch *batch) {
    const extent covered = extent_from(batch->model, batch->plan, batch->end);
    const uint32_t slots = (uint32_t)(4 * batch->capacity);
    memset(batch->table, 0, slots * sizeof *batch->table);
    batch->end = covered.end_window;
    batch->count = 0;
    for (uint32_t at = covered.first; at < covered.end; at++) {
        const uint32_t word = batch->plan->words[at];
        uint32_t slot = w2v_random_below(word * W2V_RANDOM_INCREMENT, slots);
        while (batch->table[slot] && batch->words[batch->table[slot] - 1] != word)
            slot = slot + 1 < slots ? slot + 1 : 0;
        if (!batch->table[slot]) {
            batch->words[batch->count++] = word;
            batch->table[slot] = batch->count;
        }
        batch->places[at] = batch->table[slot] - 1;
    }
}

/* Some of a word's parts, as the columns of a product with its one row. */
typedef struct {
    _Alignas(W2V_LINE) w2v_cells cells[AT_ONCE + 3];
    void *rows[AT_ONCE + 3];
    size_t count;
} columns;

static void list_parts(const w2v_batch *batch, int64_t first, int64_t end, columns *listed) {
    const w2v_model *model = batch->model;
    const size_t count = listed->count = end - first < AT_ONCE ? (size_t)(end - first) : AT_ONCE;
    for (size_t c = 0; c < count; c++)
        listed->rows[c] = model->inputs + model->parts.rows[first + (int64_t)c] * model->layout.stride;
    for (size_t c = count; c < count + 3; c++) listed->rows[c] = batch->spare, listed->cells[c] = (w2v_cells){{0}};
}

void w2v_take_means(w2v_batch *batch) {
    const w2v_model *model = batch->model;
    const int64_t *starts = model->parts.starts;
    const size_t stride = model->layout.stride;
    find_words(batch);
    for (uint32_t i = 0; i < batch->count; i++)
        W2V_PREFETCH_TO_READ(model->parts.rows + starts[batch->words[i]]);
    memset(batch->means, 0, batch->count * stride);

    columns now, next;
    for (uint32_t i = 0; i < batch->count; i++) {
        const int64_t *later = &starts[batch->words[i + 1 < batch->count ? i + 1 : i]];
        list_parts(batch, later[0], later[1], &next);
        w2v_coming coming = {next.rows, next.count};

        const int64_t first = starts[batch->words[i]], end = starts[batch->words[i] + 1];
        const float share = (float)model->parts.unit / (float)(end - first);
        void *rows[W2V_ROWS] = {batch->means + i * stride};
        for (int64_t p = first; p < end; p += AT_ONCE) {
            list_parts(batch, p, end, &now);
            for (size_t c = 0; c < now.count; c++) now.cells[c] = (w2v_cells){{share}};
            const w2v_product product = {&model->layout, rows, 1, now.rows, now.count, &coming};
            batch->kernel->gather(&product, now.cells, w2v_rounding_for(share, (uint32_t)w2v_random_next(&batch->random)));
        }
        w2v_fetch_rest(&model->layout, &coming);
    }
    memcpy(batch->taken, batch->means, batch->count * stride);
}

static void subtract(const w2v_layout *layout, void *from, const void *taken, size_t bytes) {
    if (layout->fixed)
        for (size_t at = 0; at < bytes / sizeof(int16_t); at++) ((int16_t *)from)[at] -= ((const int16_t *)taken)[at];
    else
        for (size_t at = 0; at < bytes / sizeof(float); at++) ((float *)from)[at] -= ((const float *)taken)[at];
}

void w2v_pass_on_changes(w2v_batch *batch) {
    const w2v_model *model = batch->model;
    const size_t stride = model->layout.stride;
    subtract(&model->layout, batch->means, batch->taken, batch->count * stride);

    const float per_unit = 1 / (float)model->parts.unit;
    w2v_coming none = {&batch->spare, 0};
    columns now;
    for (uint32_t i = 0; i < batch->count; i++) {
        const int64_t *start = &model->parts.starts[batch->words[i]];
        void *rows[W2V_ROWS] = {batch->means + i * stride, batch->spare};
        for (int64_t p = start[0]; p < start[1]; p += AT_ONCE) {
            list_parts(batch, p, start[1], &now);
            float highest = per_unit;
            for (size_t c = 0; c < now.count; c++) {
                const float rate = per_unit * model->input_rates[model->parts.rows[p + (int64_t)c]];
                now.cells[c] = (w2v_cells){{rate}};
                highest = rate > highest ? rate : highest;
            }
            const w2v_product product = {&model->layout, rows, 1, now.rows, now.count, &none};
            batch->kernel->scatter(&product, now.cells, w2v_rounding_for(highest, (uint32_t)w2v_random_next(&batch->random)));
        }
    }
}

int32_t w2v_peak_of_means(const w2v_model *model) {
    enum { WIDTH = W2V_LINE / sizeof(int16_t) };
    int64_t peak = 0;
    for (uint32_t word = 0; word < model->size; word++) {
        const int64_t first = model->parts.starts[word], end = model->parts.starts[word + 1];
        float greatest = 0;
        for (size_t at = 0; at < model->layout.stride; at += W2V_LINE) {
            float sums[WIDTH] = {0};
            for (int64_t p = first; p < end; p++) {
                const void *line = model->inputs + model->parts.rows[p] * model->layout.stride + at;
                for (int i = 0; i < WIDTH; i++) sums[i] += ((const int16_t *)line)[i];
            }
            for (int i = 0; i < WIDTH; i++) greatest = fabsf(sums[i]) > greatest ? fabsf(sums[i]) : greatest;
        }
        const int64_t mean = (int64_t)greatest * model->parts.unit / (end - first);
        peak = mean > peak ? mean : peak;
    }
    return (int32_t)peak;
}
