/* Text as Python stores it, and the table that tells what each of its characters is. */
#ifndef W2V_CHARACTERS_H
#define W2V_CHARACTERS_H

#include <stddef.h>
#include <stdint.h>

#include "compiler.h"

typedef struct {
    const void *characters; /* code points */
    size_t length;
    int width; /* bytes per code point: 1, 2 or 4 */
} w2v_text;

/* `width` is the text's own, given apart so that it can be a constant. */
W2V_INLINE uint32_t w2v_code_at(w2v_text text, const int width, size_t i) {
    if (width == 1) return ((const uint8_t *)text.characters)[i];
    if (width == 2) return ((const uint16_t *)text.characters)[i];
    return ((const uint32_t *)text.characters)[i];
}

/* An entry is the code point to write, or one of these. */
enum {
    W2V_SPACE = ' ',         /* ends a token */
    W2V_LINE_END = 0x110000, /* ends a token and a sentence */
    W2V_DELETE,
    W2V_DELETE_DIGIT /* as W2V_DELETE, and counted */
};

/* If a character's fate depends on its neighbours, its entry has its kind in the top byte. Kinds
 * are the letters of the grammar in w2v/text/unicode.py. */
enum { W2V_KIND_SHIFT = 24, W2V_CODE_MASK = (1 << W2V_KIND_SHIFT) - 1 };

typedef struct {
    const uint32_t *entries; /* by code point; those from `size` up stand for themselves */
    size_t size;
} w2v_characters;

W2V_INLINE uint32_t w2v_entry_of(w2v_characters table, uint32_t code) {
    return W2V_LIKELY(code < table.size) ? table.entries[code] : code;
}

#endif
