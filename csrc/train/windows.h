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

#include "compiler.h"

typedef struct {
    const uint32_t *ids;    /* (offsets[sentences]) */
    const int64_t *offsets; /* (sentences + 1) rising from 0 */
    size_t sentences;
    const uint32_t *drop_below; /* by id: an occurrence is dropped if 32 random bits are below it */
    const uint32_t *words;      /* by id: the model's number for it; NULL if that is the id */
    uint32_t reach;             /* on each side */
    bool left, right;           /* the sides of the centre that its context is on */
    bool dynamic;               /* draw each window's reach from 1 .. reach */
} w2v_corpus;

typedef struct {
    int64_t begin, end; /* positions in ids */
    uint64_t seed;      /* one per epoch */
    /* The step at position p is first_step - step_fall * (words_before + p - begin). */
    int64_t words_before;
    double first_step, step_fall;
} w2v_chunk;

/* The context is words[first .. end) of the plan, without words[centre]. It is never empty. */
typedef struct {
    uint32_t first, centre, end;
    float step;
    uint64_t random; /* the state that its negatives are drawn from */
} w2v_window;

W2V_INLINE uint32_t w2v_context_size(const w2v_window *window) {
    return window->end - window->first - 1;
}

typedef struct {
    uint32_t *words; /* the survivors, with those next to the chunk that its windows reach */
    w2v_window *windows;
    size_t word_count, window_count;
    int64_t survivors; /* within the chunk, whether or not they have a context */
    int64_t pairs;     /* the context words of all windows */
} w2v_plan;

/* Returns false when memory runs out; free the plan either way. */
bool w2v_plan_chunk(const w2v_corpus *corpus, const w2v_chunk *chunk, w2v_plan *plan);

void w2v_free_plan(w2v_plan *plan);

/* The chunk widened by `reach` survivors on each side, but not past its outer sentences. */
void w2v_widen(const w2v_corpus *corpus, const w2v_chunk *chunk, int64_t *begin, int64_t *end);

/* For planning on a GPU: the ids of a range, with the top bit set where a later sentence starts. */
void w2v_copy_marked(const w2v_corpus *corpus, int64_t begin, int64_t end, uint32_t *ids);

#endif
