/* Turning ids in order of first sight into ids in order of frequency. */
#ifndef W2V_RENUMBER_H
#define W2V_RENUMBER_H

#include <stddef.h>
#include <stdint.h>

#define W2V_DROPPED UINT32_MAX

/* Write ranks[id] for each of the `count` ids to `out`, leaving out those ranked W2V_DROPPED, and
 * move the rising `sentence_ends` to match. Returns how many were written, or -1 if an id has no
 * rank or `out` is too small. */
int64_t w2v_renumber(const uint32_t *ids, size_t count, const uint32_t *ranks, size_t rank_count,
                     int64_t *sentence_ends, size_t sentence_count, uint32_t *out, size_t room);

#endif
