#include "text/split.h"

#include "text/unicode.h"

/* Surrogates are written like any other code point, as by "surrogatepass". */
static size_t write_utf8(uint8_t *out, uint32_t code) {
    static const uint8_t lead[] = {0, 0, 0xC0, 0xE0, 0xF0};
    const size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, code >>= 6) out[i] = 0x80 | (code & 0x3F);
    out[0] = (uint8_t)(lead[length] | code);
    return length;
}

W2V_INLINE void split(w2v_text text, const int width, w2v_characters table, w2v_tokens *tokens) {
    uint8_t *bytes = tokens->bytes;
    size_t *bounds = tokens->bounds;
    int64_t *sentence_ends = tokens->sentence_ends;
    size_t used = 0, count = 0, sentences = 0;
    size_t after_digit = SIZE_MAX; /* the position that follows the last deleted digit */
    bool in_token = false;

    bounds[0] = tokens->numbers_deleted = tokens->unspaced = 0;
    for (size_t i = 0; i < text.length; i++) {
        const uint32_t code = w2v_entry_of(table, w2v_code_at(text, width, i));
        if (W2V_LIKELY(code < 0x80)) {
            /* No branch at a space: the length of a word cannot be predicted. */
            const bool letter = code != W2V_SPACE;
            bytes[used] = (uint8_t)code;
            used += letter;
            bounds[count + 1] = used;
            count += in_token > letter;
            in_token = letter;
        } else if (code < W2V_LINE_END) {
            used += write_utf8(bytes + used, code);
            in_token = true;
        } else if (code > W2V_CODE_MASK) {
            const w2v_match match = w2v_match_at(text, table, i, in_token);
            const bool is_in_word = match.length && !match.stands_alone;
            bounds[count + 1] = used;
            count += in_token > is_in_word;
            in_token = is_in_word;
            for (size_t at = i; at < i + match.length; at++) {
                const uint32_t entry = w2v_entry_of(table, w2v_code_at(text, width, at));
                used += write_utf8(bytes + used, entry & W2V_CODE_MASK);
            }
            if (match.stands_alone) bounds[++count] = used;
            if (match.is_unspaced) tokens->unspaced += match.length;
            if (match.length) i += match.length - 1;
        } else if (code == W2V_LINE_END) {
            bounds[count + 1] = used;
            count += in_token;
            in_token = false;
            if (sentences == 0 || sentence_ends[sentences - 1] != (int64_t)count)
                sentence_ends[sentences++] = (int64_t)count;
        } else if (code == W2V_DELETE_DIGIT) {
            tokens->numbers_deleted += after_digit != i;
            after_digit = i + 1;
        }
    }
    bounds[count + 1] = used;
    tokens->count = count + in_token;
    tokens->sentence_count = sentences;
}

void w2v_split(w2v_text text, w2v_characters table, w2v_tokens *tokens) {
    if (text.width == 1)
        split(text, 1, table, tokens);
    else if (text.width == 2)
        split(text, 2, table, tokens);
    else
        split(text, 4, table, tokens);
}
