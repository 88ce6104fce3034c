/* One thread's working memory for one chunk: taken piece by piece, and released at once. */
#ifndef W2V_ARENA_H
#define W2V_ARENA_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    void *last; /* each piece starts with the address of the one before */
    bool failed;
} w2v_arena;

/* Zeros, which start on a cache line. If memory runs out, NULL, and the arena has `failed`. */
void *w2v_take(w2v_arena *arena, size_t count, size_t size);

/* Returns whether every piece was there to take. */
bool w2v_release(w2v_arena *arena);

#endif
