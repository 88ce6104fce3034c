#include "text/phrases.h"

static int role_at(const w2v_stream *stream, size_t at) {
    const uint32_t id = stream->ids[at];
    return id < stream->role_count ? stream->roles[id] : W2V_OUTSIDER;
}

/* Of length 0 if none starts here. */
static w2v_word candidate_at(const w2v_stream *stream, size_t start) {
    w2v_word candidate = {(const uint8_t *)(stream->ids + start), 0};
    if (role_at(stream, start) != W2V_MEMBER) return candidate;
    size_t last = start + 1;
    while (role_at(stream, last) == W2V_CONNECTOR) last++;
    if (role_at(stream, last) == W2V_MEMBER)
        candidate.length = (last + 1 - start) * sizeof *stream->ids;
    return candidate;
}

bool w2v_count_candidates(const w2v_stream *stream, size_t begin, size_t stop,
                          w2v_lexicon *candidates) {
    w2v_word batch[W2V_BATCH];
    uint32_t ids[W2V_BATCH];
    for (size_t at = begin; at < stop;) {
        size_t count = 0;
        for (; at < stop && count < W2V_BATCH; at++) {
            batch[count] = candidate_at(stream, at);
            count += batch[count].length > 0;
        }
        if (!w2v_lexicon_add(candidates, batch, count, 1, ids)) return false;
    }
    return true;
}

void w2v_join_phrases(const w2v_stream *stream, w2v_cursor *cursor, size_t stop,
                      const w2v_lexicon *phrases, const uint32_t *joined, w2v_lexicon *words) {
    uint32_t *ids = stream->ids;
    size_t read = cursor->read, written = cursor->written;
    while (read < stop) {
        const w2v_word candidate = candidate_at(stream, read);
        const int64_t phrase = candidate.length ? w2v_lexicon_find(phrases, candidate) : -1;
        if (phrase < 0) {
            ids[written++] = ids[read++];
            continue;
        }
        for (const size_t end = read + candidate.length / sizeof *ids; read < end; read++)
            words->entries[ids[read]].count--;
        words->entries[joined[phrase]].count++;
        ids[written++] = joined[phrase];
    }
    *cursor = (w2v_cursor){read, written};
}
