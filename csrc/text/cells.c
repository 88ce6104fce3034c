#include "text/cells.h"

/* The first place from `at` that has one of the three, or else the length. */
W2V_INLINE size_t find_in(w2v_text text, const int width, size_t at, const uint32_t codes[3]) {
    for (; at < text.length; at++) {
        const uint32_t code = w2v_code_at(text, width, at);
        if (code == codes[0] || code == codes[1] || code == codes[2]) break;
    }
    return at;
}

static size_t find(w2v_text text, size_t at, uint32_t a, uint32_t b) {
    const uint32_t codes[3] = {a, b, '\n'};
    if (text.width == 1) return find_in(text, 1, at, codes);
    return text.width == 2 ? find_in(text, 2, at, codes) : find_in(text, 4, at, codes);
}

static bool is_at(w2v_text text, size_t at, uint32_t code) {
    return at < text.length && w2v_code_at(text, text.width, at) == code;
}

static size_t past_spaces(w2v_text text, size_t at) {
    while (is_at(text, at, ' ')) at++;
    return at;
}

/* Sets the end of a quoted cell to its closing quote, or else to the length. */
static void find_closing_quote(w2v_text text, w2v_quoting quoting, w2v_cell *cell) {
    const uint32_t escape = quoting == W2V_BACKSLASHED ? '\\' : '"';
    size_t at = cell->start;
    for (; (at = find(text, at, '"', escape)) < text.length; at++) {
        const bool is_quote = is_at(text, at, '"');
        if (is_at(text, at, '\n')) {
            cell->line_ends++;
        } else if (is_at(text, at + 1, '"') || (!is_quote && is_at(text, at + 1, escape))) {
            cell->has_escapes = true;
            at++;
        } else if (is_quote) {
            break;
        }
    }
    cell->end = at;
}

w2v_cell w2v_find_cell(w2v_text text, size_t at, uint32_t separator, w2v_quoting quoting) {
    w2v_cell cell = {.start = past_spaces(text, at)};
    if (quoting != W2V_UNQUOTED && is_at(text, cell.start, '"')) {
        cell.start++;
        find_closing_quote(text, quoting, &cell);
        at = past_spaces(text, cell.end + 1);
    } else {
        at = cell.end = find(text, cell.start, separator, separator);
    }

    if (is_at(text, at, separator)) {
        cell.ending = W2V_AT_SEPARATOR;
    } else {
        cell.ending = is_at(text, at, '\n') ? W2V_AT_LINE_END : W2V_AT_STRAY_TEXT;
        at = find(text, at, '\n', '\n');
        if (at >= text.length) cell.ending = W2V_UNFINISHED;
        cell.line_ends++;
    }
    cell.next = at + 1;
    return cell;
}
