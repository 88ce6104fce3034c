#include "train/fused/batch.h"

#include <string.h>

static size_t part_count(const w2v_model *model, uint32_t word) {
    return (size_t)(model->parts.starts[word + 1] - model->parts.starts[word]);
}

static const w2v_part *parts_of(const w2v_model *model, uint32_t word) {
    return model->parts.items + model->parts.starts[word];
}

static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

static void cover(const w2v_batches *all, size_t window, w2v_batch *batch) {
    const w2v_model *model = all->model;
    const size_t left = all->plan->window_count - window;
    batch->end = window + (left < model->parts.batch ? left : model->parts.batch);
    batch->low = batch->high = 0;
    if (left == 0) return;
    const w2v_window *first = &all->plan->windows[window],
                     *last = &all->plan->windows[batch->end - 1];
    const bool are_centres = model->loss == W2V_NEGATIVE && !model->cbow; /* see tiles.h */
    batch->low = are_centres ? first->centre : first->low;
    batch->high = are_centres ? last->centre + 1 : last->high;
}

static void find_words(w2v_batches *all, w2v_batch *batch) {
    const uint32_t slots = (uint32_t)(4 * all->capacity);
    memset(all->table, 0, slots * sizeof *all->table);
    batch->count = 0;
    for (uint32_t at = batch->low; at < batch->high; at++) {
        const uint32_t word = all->plan->words[at];
        uint32_t slot = w2v_random_below(word * W2V_RANDOM_INCREMENT, slots);
        while (all->table[slot] && batch->words[all->table[slot] - 1] != word)
            slot = slot + 1 < slots ? slot + 1 : 0;
        if (!all->table[slot]) {
            const char *items = (const void *)parts_of(all->model, word);
            for (size_t byte = 0; byte < part_count(all->model, word) * sizeof(w2v_part);
                 byte += W2V_LINE)
                W2V_PREFETCH_TO_READ(items + byte);
            batch->words[batch->count++] = word;
            all->table[slot] = batch->count;
        }
        batch->places[at - batch->low] = all->table[slot] - 1;
    }
}

static void prepare_next(w2v_batches *all) {
    const w2v_model model = *all->model;
    w2v_batch *next = &all->next;
    cover(all, all->now.end, next);
    find_words(all, next);
    void **row = next->rows;
    for (uint32_t i = 0; i < next->count; i++) {
        const w2v_part *parts = parts_of(&model, next->words[i]);
        const size_t count = part_count(&model, next->words[i]);
        for (size_t p = 0; p < count; p++) *row++ = w2v_part_row(&model, parts[p]);
    }
    for (int spare = 0; spare < 3; spare++) row[spare] = all->spare;
    all->coming = (w2v_coming){next->rows, (size_t)(row - next->rows)};
}

w2v_batches w2v_start_batches(const w2v_model *model, const w2v_plan *plan,
                              const w2v_kernel *kernel, w2v_arena *arena) {
    w2v_batches all = {.model = model, .plan = plan, .kernel = kernel};
    size_t words = 1, rows = 0, of_one = 0;
    for (w2v_batch batch = {0}; batch.end < plan->window_count;) {
        cover(&all, batch.end, &batch);
        size_t sum = 0;
        for (uint32_t at = batch.low; at < batch.high; at++) {
            const size_t count = part_count(model, plan->words[at]);
            sum += count, of_one = larger(of_one, count);
        }
        words = larger(words, batch.high - batch.low), rows = larger(rows, sum);
    }
    all.capacity = words < model->size ? words : model->size;
    w2v_batch *both[] = {&all.now, &all.next};
    for (int i = 0; i < 2; i++) {
        both[i]->places = w2v_take(arena, words, sizeof(uint32_t));
        both[i]->words = w2v_take(arena, all.capacity, sizeof(uint32_t));
        both[i]->rows = w2v_take(arena, rows + 3, sizeof(void *));
    }
    all.table = w2v_take(arena, 4 * all.capacity, sizeof *all.table);
    all.inputs = w2v_take(arena, plan->word_count, sizeof *all.inputs);
    all.means = w2v_take(arena, all.capacity, model->layout.stride);
    all.taken = w2v_take(arena, all.capacity, model->layout.stride);
    all.spare = w2v_take(arena, 1, model->layout.stride);
    all.cells = w2v_take(arena, of_one + 3, sizeof *all.cells);
    if (arena->failed || plan->window_count == 0) return all;
    all.random = w2v_random_at(plan->windows[0].random, 0);
    prepare_next(&all);
    return all;
}

/* Fill the cells with the shares, or the rates, of a word's parts. */
W2V_INLINE w2v_rounding fill_cells(w2v_batches *all, uint32_t word, const bool with_rates) {
    const w2v_part *parts = parts_of(all->model, word);
    const size_t count = part_count(all->model, word);
    w2v_cells *cells = all->cells;
    /* A mean adds many cells up, and would overflow if they were scaled by over 2^16. */
    float largest = with_rates ? 0x1p-10f : 0.25f;
    for (size_t c = 0; c < count; c++) {
        const float value = with_rates ? parts[c].rate : parts[c].share;
        cells[c] = (w2v_cells){{value}};
        largest = value > largest ? value : largest;
    }
    for (size_t c = count; c < count + 3; c++) cells[c] = (w2v_cells){{0}};
    return w2v_rounding_for(largest, (uint32_t)w2v_random_next(&all->random));
}

bool w2v_take_means(w2v_batches *all) {
    if (all->next.count == 0) return false;
    const w2v_model *model = all->model;
    w2v_fetch_rest(&model->layout, &all->coming);
    const w2v_batch batch = all->next;
    all->next = all->now, all->now = batch;
    prepare_next(all);
    memcpy(all->inputs + batch.low, batch.places, (batch.high - batch.low) * sizeof *all->inputs);

    const size_t stride = model->layout.stride;
    memset(all->means, 0, batch.count * stride);
    void *mean[W2V_ROWS];
    w2v_product product = {&model->layout, mean, 1, batch.rows, 0, &all->coming};
    for (uint32_t i = 0; i < batch.count; i++, product.columns += product.column_count) {
        product.column_count = part_count(model, batch.words[i]);
        const w2v_rounding rounding = fill_cells(all, batch.words[i], false);
        mean[0] = all->means + i * stride;
        all->kernel->gather(&product, all->cells, rounding);
    }
    memcpy(all->taken, all->means, batch.count * stride);
    return true;
}

static void subtract(const w2v_layout *layout, void *from, const void *taken, size_t bytes) {
    if (layout->fixed)
        for (size_t at = 0; at < bytes / sizeof(int16_t); at++)
            ((int16_t *)from)[at] -= ((const int16_t *)taken)[at];
    else
        for (size_t at = 0; at < bytes / sizeof(float); at++)
            ((float *)from)[at] -= ((const float *)taken)[at];
}

void w2v_pass_on_changes(w2v_batches *all) {
    const w2v_model *model = all->model;
    const w2v_batch batch = all->now;
    const size_t stride = model->layout.stride;
    subtract(&model->layout, all->means, all->taken, batch.count * stride);

    void *change[W2V_ROWS] = {NULL, all->spare};
    w2v_product product = {&model->layout, change, 1, batch.rows, 0, &all->coming};
    for (uint32_t i = 0; i < batch.count; i++, product.columns += product.column_count) {
        product.column_count = part_count(model, batch.words[i]);
        const w2v_rounding rounding = fill_cells(all, batch.words[i], true);
        change[0] = all->means + i * stride;
        all->kernel->scatter(&product, all->cells, rounding);
    }
}
