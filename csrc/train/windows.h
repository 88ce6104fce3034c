/* Planning a chunk of the corpus: which words survive subsampling, and each one's window and step.
 *
 * A chunk is any range of positions. Every draw is a function of the epoch's seed and the position,
 * and windows reach past the ends of the chunk, so how the corpus is cut changes nothing.
 */
#ifndef W2V_WINDOWS_H
#define W2V_WINDOWS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "train/random.h"

typedef struct {
    uint32_t reach;   /* on each side */
    bool left, right; /* the sides of the centre that its context is on */
    bool dynamic;     /* each window's reach is drawn from 1 .. reach */
} w2v_shape;

/* For paragraph vectors, each sentence is a document, and has tags: rows that its words train. */
typedef struct {
    const int64_t *starts; /* (sentences + 1) NULL if there are none */
    const uint32_t *rows;  /* sentence s has rows[starts[s] .. starts[s + 1]) */
} w2v_tags;

typedef struct {
    const uint32_t *ids;    /* (offsets[sentences]) */
    const int64_t *offsets; /* (sentences + 1) rising from 0 */
    size_t sentences;
    const uint32_t *drop_below; /* by id: an occurrence is dropped if 32 random bits are below it */
    const uint32_t *words;      /* by id: the model's number for it; NULL if that is the id */
    w2v_shape shape;
    w2v_tags tags;
} w2v_corpus;

typedef struct {
    int64_t begin, end; /* positions in ids */
    uint64_t seed;      /* one per epoch */
    /* The step at position p is first_step - step_fall * (words_before + p - begin). */
    int64_t words_before;
    double first_step, step_fall;
} w2v_chunk;

/* The plan's words[low .. high) are those of its sentence within the full reach, on both sides. */
typedef struct {
    uint32_t low, centre, high;
    float step;
    uint64_t random; /* the state that its reach and its negatives are drawn from */
} w2v_window;

/* The plan's windows[first .. end), with one of their document's tags. */
typedef struct {
    uint32_t tag, first, end;
} w2v_passage;

typedef struct {
    uint32_t *words; /* the survivors that have company, and those that the windows reach */
    w2v_window *windows;
    w2v_passage *passages; /* in the windows' order, and none is empty */
    size_t word_count, window_count, passage_count;
    size_t most_tags;  /* of any one document */
    int64_t survivors; /* within the chunk, alone or not */
    w2v_shape shape;
    double first_step; /* of the whole run */
} w2v_plan;

/* The plan's words[first .. end), without the centre. On one side only, it may be empty. */
typedef struct {
    uint32_t first, end;
} w2v_context;

W2V_INLINE uint32_t w2v_least(uint32_t a, uint32_t b) { return a < b ? a : b; }

W2V_INLINE w2v_context w2v_draw_context(const w2v_shape *shape, const w2v_window *window) {
    const uint32_t centre = window->centre;
    const uint32_t reach =
        shape->dynamic ? 1 + w2v_random_below(window->random, shape->reach) : shape->reach;
    return (w2v_context){
        centre - (shape->left ? w2v_least(reach, centre - window->low) : 0),
        centre + 1 + (shape->right ? w2v_least(reach, window->high - centre - 1) : 0)};
}

W2V_INLINE uint32_t w2v_context_size(w2v_context context) {
    return context.end - context.first - 1;
}

/* The passages[*first .. end) that have any of `count` windows. Windows are asked for in order. */
W2V_INLINE size_t w2v_find_passages(const w2v_plan *plan, size_t window, size_t count,
                                    size_t *first) {
    while (*first < plan->passage_count && plan->passages[*first].end <= window) ++*first;
    size_t end = *first;
    while (end < plan->passage_count && plan->passages[end].first < window + count) end++;
    return end;
}

/* What training a plan adds to. A prediction is a pair, or one of CBOW's windows. */
typedef struct {
    double loss, predictions;
} w2v_totals;

/* Returns false when memory runs out; free the plan either way. */
bool w2v_plan_chunk(const w2v_corpus *corpus, const w2v_chunk *chunk, w2v_plan *plan);

void w2v_free_plan(w2v_plan *plan);

/* The chunk widened by `reach` survivors on each side, but not past its outer sentences. */
void w2v_widen(const w2v_corpus *corpus, const w2v_chunk *chunk, int64_t *begin, int64_t *end);

/* For planning on a GPU: the ids of a range, with the top bit set where a later sentence starts. */
void w2v_copy_marked(const w2v_corpus *corpus, int64_t begin, int64_t end, uint32_t *ids);

#endif
