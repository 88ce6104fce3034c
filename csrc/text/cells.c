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

/* The cell ends at its closing quote, or at `stop`, or with the text. */
static w2v_cell quoted_cell(w2v_text text, size_t at, uint32_t escape, uint32_t stop) {
    w2v_cell cell = {.start = ++at};
    for (; (at = find(text, at, '"', escape == '"' ? stop : escape)) < text.length; at++) {
        const uint32_t code = w2v_code_at(text, text.width, at);
        const bool is_escape = code == '"' || code == escape;
        if (code == '\n') {
            cell.line_ends++;
        } else if (is_escape && (is_at(text, at + 1, '"') || is_at(text, at + 1, code))) {
            cell.has_escapes = true;
            at++;
        } else if (code == '"' || code == stop) {
            break;
        }
    }
    cell.end = at;
    return cell;
}

w2v_cell w2v_find_cell(w2v_text text, size_t at, uint32_t separator, w2v_quoting quoting) {
    const size_t start = past_spaces(text, at);
    w2v_cell cell;
    bool is_quoted = is_at(text, start, '"');
    if (is_quoted) {
        const uint32_t stop = quoting == W2V_MAYBE_BARE ? separator : '"';
        cell = quoted_cell(text, start, quoting == W2V_BACKSLASHED ? '\\' : '"', stop);
        at = separator == ' ' ? cell.end + 1 : past_spaces(text, cell.end + 1);
        const bool is_ended =
            at >= text.length || is_at(text, at, separator) || is_at(text, at, '\n');
        is_quoted = quoting != W2V_MAYBE_BARE || (is_ended && !is_at(text, cell.end, separator));
    }
    if (!is_quoted) {
        at = find(text, start, separator, separator);
        cell = (w2v_cell){.start = start, .end = at};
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
