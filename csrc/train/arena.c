#include "train/arena.h"

#include <stdlib.h>

#include "train/rows.h"

void *w2v_take(w2v_arena *arena, size_t count, size_t size) {
    void **piece = calloc(sizeof *piece + W2V_LINE + count * size, 1);
    if (!piece) {
        arena->failed = true;
        return NULL;
    }
    *piece = arena->last;
    arena->last = piece;
    /* Aligned by hand, since Windows has no aligned_alloc. */
    char *start = (char *)(piece + 1);
    return start + (W2V_LINE - (uintptr_t)start % W2V_LINE);
}

bool w2v_release(w2v_arena *arena) {
    while (arena->last) {
        void **piece = arena->last;
        arena->last = *piece;
        free(piece);
    }
    return !arena->failed;
}
