#include "vectors/top.h"

#include <stdbool.h>
#include <stdlib.h>

#include "compiler.h"

enum { RUN = 32 };

typedef struct {
    float score;
    int64_t row;
} entry;

W2V_INLINE entry entry_at(const w2v_top *top, size_t at) {
    return (entry){top->scores[at], top->rows[at]};
}

W2V_INLINE void put(w2v_top *top, size_t at, entry new) {
    top->scores[at] = new.score;
    top->rows[at] = new.row;
}

W2V_INLINE bool is_worse(entry a, entry b) {
    return a.score < b.score || (a.score == b.score && a.row > b.row);
}

static void replace_worst(w2v_top *top, entry new) {
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < top->size; at = child) {
        child += child + 1 < top->size && is_worse(entry_at(top, child + 1), entry_at(top, child));
        if (!is_worse(entry_at(top, child), new)) break;
        put(top, at, entry_at(top, child));
    }
    put(top, at, new);
}

static int compare_rows(const void *a, const void *b) {
    const int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

W2V_INLINE bool is_excluded(const w2v_top *top, int64_t row) {
    return bsearch(&row, top->excluded, top->excluded_count, sizeof row, compare_rows);
}

W2V_INLINE bool any_reaches(const float *products, const float *scales, float floor) {
    int reached = 0;
    for (int i = 0; i < RUN; i++) reached |= -(products[i] * scales[i] >= floor);
    return reached;
}

void w2v_top_offer(w2v_top top, const float *products, const float *scales, const int64_t *rows,
                   size_t count) {
    for (size_t start = 0; start < count; start += RUN) {
        const bool is_whole = count - start >= RUN;
        if (is_whole && !any_reaches(products + start, scales + start, top.scores[0])) continue;
        for (size_t i = start; i < (is_whole ? start + RUN : count); i++) {
            const entry new = {products[i] * scales[i], rows[i]};
            if (is_worse(entry_at(&top, 0), new) && !is_excluded(&top, new.row))
                replace_worst(&top, new);
        }
    }
}

void w2v_top_sort(w2v_top top) {
    while (--top.size > 0) {
        const entry last = entry_at(&top, top.size);
        put(&top, top.size, entry_at(&top, 0));
        replace_worst(&top, last);
    }
}
