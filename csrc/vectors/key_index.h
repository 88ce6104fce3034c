/* A hash index over keys that lie end to end, as they do in our file.
 *
 * It holds row numbers only, so a mapped file's keys stay shared, and none becomes an object.
 */
#ifndef W2V_KEY_INDEX_H
#define W2V_KEY_INDEX_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint8_t *text;
    const int64_t *offsets; /* (size + 1) rising; row r's key is text[offsets[r]:offsets[r + 1]] */
    size_t size;            /* below 2^32 - 1 */
    uint32_t *slots;        /* (mask + 1) row + 1, or 0 if free; probed linearly */
    size_t mask;            /* one less than a power of two that is over `size` */
    uint64_t seed;          /* random, so that no file can be made to collide */
} w2v_key_index;

/* Fill the slots, which start as zeros. Returns the first row that repeats a key, or -1. */
int64_t w2v_index_keys(w2v_key_index *index);

/* The first row with this key, or -1. */
int64_t w2v_find_key(const w2v_key_index *index, const uint8_t *key, size_t length);

#endif
