#include "train/windows.h"

#include <stdlib.h>
#include <string.h>

static int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }

static size_t sentence_at(const w2v_corpus *corpus, int64_t position) {
    size_t low = 0, high = corpus->sentences;
    while (high - low > 1) {
        const size_t middle = low + (high - low) / 2;
        *(corpus->offsets[middle] <= position ? &low : &high) = middle;
    }
    return low;
}

static bool survives(const w2v_corpus *corpus, uint64_t seed, int64_t position) {
    const uint32_t bits = (uint32_t)w2v_random_at(seed, (uint64_t)position);
    return bits >= corpus->drop_below[corpus->ids[position]];
}

void w2v_widen(const w2v_corpus *corpus, const w2v_chunk *chunk, int64_t *begin, int64_t *end) {
    const int64_t lowest = corpus->offsets[sentence_at(corpus, chunk->begin)];
    const int64_t highest = corpus->offsets[sentence_at(corpus, chunk->end - 1) + 1];
    *begin = chunk->begin;
    for (uint32_t found = 0; found < corpus->shape.reach && *begin > lowest;)
        found += survives(corpus, chunk->seed, --*begin);
    *end = chunk->end;
    for (uint32_t found = 0; found < corpus->shape.reach && *end < highest;)
        found += survives(corpus, chunk->seed, (*end)++);
}

void w2v_copy_marked(const w2v_corpus *corpus, int64_t begin, int64_t end, uint32_t *ids) {
    memcpy(ids, corpus->ids + begin, (size_t)(end - begin) * sizeof *ids);
    for (size_t s = sentence_at(corpus, begin) + 1; corpus->offsets[s] < end; s++)
        ids[corpus->offsets[s] - begin] |= 1u << 31;
}

/* Add the windows of one sentence, whose survivors are words[first .. end), from `positions`. */
static void add_windows(const w2v_chunk *chunk, const int64_t *positions, uint32_t first,
                        uint32_t end, w2v_plan *plan) {
    const uint32_t reach = plan->shape.reach;
    w2v_window *const start = plan->windows + plan->window_count, *window = start;
    for (uint32_t centre = first; centre < end; centre++) {
        const int64_t position = positions[centre];
        if (position < chunk->begin || position >= chunk->end) continue;
        const int64_t clock = chunk->words_before + position - chunk->begin;
        *window++ = (w2v_window){
            .low = centre - w2v_least(reach, centre - first),
            .centre = centre,
            .high = w2v_least(centre + 1 + reach, end),
            .step = (float)(chunk->first_step - chunk->step_fall * (double)clock),
            .random = w2v_random_at(chunk->seed, (uint64_t)position),
        };
    }
    plan->survivors += window - start;
    plan->window_count += (size_t)(window - start);
}

/* For a sentence whose windows start at `first`. Returns how many tags it has. */
static size_t add_passages(const w2v_tags *tags, size_t sentence, size_t first, w2v_plan *plan) {
    if (!tags->starts || first == plan->window_count) return 0;
    const int64_t *start = &tags->starts[sentence];
    for (int64_t at = start[0]; at < start[1]; at++)
        plan->passages[plan->passage_count++] =
            (w2v_passage){tags->rows[at], (uint32_t)first, (uint32_t)plan->window_count};
    return (size_t)(start[1] - start[0]);
}

static size_t count_tags(const w2v_corpus *corpus, const w2v_chunk *chunk) {
    const int64_t *starts = corpus->tags.starts;
    if (!starts) return 0;
    return (size_t)(starts[sentence_at(corpus, chunk->end - 1) + 1] -
                    starts[sentence_at(corpus, chunk->begin)]);
}

bool w2v_plan_chunk(const w2v_corpus *corpus, const w2v_chunk *chunk, w2v_plan *plan) {
    int64_t position, end;
    w2v_widen(corpus, chunk, &position, &end);
    const size_t length = (size_t)(chunk->end - chunk->begin);
    const size_t room =
        1 + (size_t)smaller(end - position, length + 2 * (int64_t)corpus->shape.reach);
    int64_t *positions = malloc(room * sizeof *positions);
    *plan = (w2v_plan){.words = malloc(room * sizeof *plan->words),
                       .windows = malloc(length * sizeof *plan->windows),
                       .passages = malloc((1 + count_tags(corpus, chunk)) * sizeof *plan->passages),
                       .shape = corpus->shape,
                       .first_step = chunk->first_step};
    const bool allocated = positions && plan->words && plan->windows && plan->passages;

    uint32_t kept = 0;
    for (size_t s = sentence_at(corpus, position); allocated && position < end; s++) {
        const uint32_t first = kept;
        for (const int64_t stop = smaller(corpus->offsets[s + 1], end); position < stop;
             position++) {
            /* Written always and kept by counting: a branch here would be a coin toss. */
            plan->words[kept] = corpus->ids[position];
            positions[kept] = position;
            kept += survives(corpus, chunk->seed, position);
        }
        const size_t before = plan->window_count;
        add_windows(chunk, positions, first, kept, plan);
        const size_t tags = add_passages(&corpus->tags, s, before, plan);
        if (tags > plan->most_tags) plan->most_tags = tags;
        if (kept - first == 1 && tags == 0) kept = first, plan->window_count = before; /* alone */
    }
    plan->word_count = kept;
    if (corpus->words)
        for (uint32_t at = 0; at < kept; at++) plan->words[at] = corpus->words[plan->words[at]];
    free(positions);
    return allocated;
}

void w2v_free_plan(w2v_plan *plan) {
    free(plan->words);
    free(plan->windows);
    free(plan->passages);
    *plan = (w2v_plan){0};
}
