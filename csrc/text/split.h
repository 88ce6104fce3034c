/* Cutting text into UTF-8 tokens, with one table look-up per character.
 *
 * Python derives the table from a tokenizer's plain definition, so this file knows nothing of
 * letter case or punctuation.
 */
#ifndef W2V_SPLIT_H
#define W2V_SPLIT_H

#include "text/characters.h"

/* Bytes that may be read past the last token, so that short tokens load as whole words. */
enum { W2V_TOKEN_PADDING = 16 };

/* The caller provides the arrays; the sizes are for a text of n characters. */
typedef struct {
    uint8_t *bytes;         /* (4n + W2V_TOKEN_PADDING) the tokens, end to end */
    size_t *bounds;         /* (n + 2) token t is bytes[bounds[t] .. bounds[t + 1]) */
    int64_t *sentence_ends; /* (n/2 + 2) the number of tokens before each line end */
    size_t count, sentence_count;
    size_t numbers_deleted; /* runs of deleted digits */
    size_t unspaced;        /* characters of scripts that put no spaces between words */
} w2v_tokens;

/* The end of the text ends a token, but not a sentence, which may go on in the next text. */
void w2v_split(w2v_text text, w2v_characters table, w2v_tokens *tokens);

#endif
