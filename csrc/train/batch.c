#include "train/batch.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t end_window;
    uint32_t first, end; /* the plan's words that those windows cover */
} extent;

static extent extent_from(const w2v_model *model, const w2v_plan *plan, size_t window) {
    extent found = {.first = UINT32_MAX};
    for (size_t w = window; w < plan->window_count && w - window < model->parts.batch; w++) {
        if (plan->windows[w].first < found.first) found.first = plan->windows[w].first;
        if (plan->windows[w].end > found.end) found.end = plan->windows[w].end;
        found.end_window = w + 1;
    }
    return found;
}

bool w2v_start_batches(const w2v_model *model, const w2v_plan *plan, w2v_batch *batch) {
    size_t capacity = 1;
    for (size_t w = 0; w < plan->window_count; w += model->parts.batch) {
        const extent covered = extent_from(model, plan, w);
        if (covered.end - covered.first > capacity) capacity = covered.end - covered.first;
    }
    if (capacity > model->size) capacity = model->size;
    uint32_t *memory = calloc(plan->word_count + 5 * capacity, sizeof *memory);
    *batch = (w2v_batch){.places = memory, .capacity = capacity};
    if (!memory) return false;
    batch->words = memory + plan->word_count;
    batch->table = batch->words + capacity;
    return true;
}

void w2v_next_batch(const w2v_model *model, const w2v_plan *plan, w2v_batch *batch) {
    const extent covered = extent_from(model, plan, batch->end);
    const uint32_t slots = (uint32_t)(4 * batch->capacity);
    memset(batch->table, 0, slots * sizeof *batch->table);
    batch->end = covered.end_window;
    batch->count = 0;
    for (uint32_t at = covered.first; at < covered.end; at++) {
        const uint32_t word = plan->words[at];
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
