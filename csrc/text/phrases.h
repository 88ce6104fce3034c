/* Counting and joining phrases in a stream of ids.
 *
 * A candidate is a word, any connectors, and another word. Its ids lie side by side in the stream,
 * so their bytes are its key in a lexicon.
 */
#ifndef W2V_PHRASES_H
#define W2V_PHRASES_H

#include "text/lexicon.h"
#include "text/renumber.h"

enum { W2V_OUTSIDER, W2V_MEMBER, W2V_CONNECTOR }; /* a member may start or end a phrase */

typedef struct {
    uint32_t *ids; /* the last W2V_TOKEN_PADDING bytes are marks */
    size_t length;
    const uint8_t *roles; /* (role_count) by id; ids from there up are outsiders */
    size_t role_count;
} w2v_stream;

/* Count those that start from `begin` to before `stop`. Returns false when memory runs out. */
bool w2v_count_candidates(const w2v_stream *stream, size_t begin, size_t stop,
                          w2v_lexicon *candidates);

/* Going from the left, put joined[p] in place of each phrase p that starts before `stop`.
 * The counts of `words` follow. */
void w2v_join_phrases(const w2v_stream *stream, w2v_cursor *cursor, size_t stop,
                      const w2v_lexicon *phrases, const uint32_t *joined, w2v_lexicon *words);

#endif
