/* Cutting text into UTF-8 tokens, with one table look-up per character.
 *
 * The table is the whole tokenizer. Python derives it from the plain definition, so this file knows
 * nothing of letter case or punctuation.
 */
#ifndef W2V_SPLIT_H
#define W2V_SPLIT_H

#include <stddef.h>
#include <stdint.h>

/* A table entry is the code point to write, or one of these. */
enum {
    W2V_SPACE = ' ',         /* ends a token */
    W2V_LINE_END = 0x110000, /* ends a token and a sentence */
    W2V_DELETE,
    W2V_DELETE_DIGIT /* as W2V_DELETE, and counted */
};

/* Bytes that may be read past the last token, so that short tokens load as whole words. */
enum { W2V_TOKEN_PADDING = 16 };

typedef struct {
    const void *characters; /* code points, as Python stores a str */
    size_t length;
    int width; /* bytes per code point: 1, 2 or 4 */
} w2v_text;

/* The caller provides the arrays; the sizes are for a text of n characters. */
typedef struct {
    uint8_t *bytes;         /* (4n + W2V_TOKEN_PADDING) the tokens, end to end */
    size_t *bounds;         /* (n/2 + 3) token t is bytes[bounds[t] .. bounds[t + 1]) */
    int64_t *sentence_ends; /* (n/2 + 2) the number of tokens before each line end */
    size_t count, sentence_count;
    size_t numbers_deleted; /* runs of deleted digits */
} w2v_tokens;

/* Code points from table_size up stand for themselves. The end of the text ends a token, but not a
 * sentence, which may go on in the next text. */
void w2v_split(w2v_text text, const uint32_t *table, size_t table_size, w2v_tokens *tokens);

#endif
