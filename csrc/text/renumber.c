#include "text/renumber.h"

int64_t w2v_renumber(const uint32_t *ids, size_t count, const uint32_t *ranks, size_t rank_count,
                     int64_t *sentence_ends, size_t sentence_count, uint32_t *out, size_t room) {
    size_t read = 0, written = 0;
    for (size_t s = 0; s <= sentence_count; s++) {
        const size_t end = s < sentence_count ? (size_t)sentence_ends[s] : count;
        if (end > count) return -1;
        for (; read < end; read++) {
            if (ids[read] >= rank_count) return -1;
            const uint32_t rank = ranks[ids[read]];
            if (written < room) out[written] = rank;
            written += rank != W2V_DROPPED;
        }
        if (s < sentence_count) sentence_ends[s] = (int64_t)written;
    }
    return written <= room ? (int64_t)written : -1;
}
