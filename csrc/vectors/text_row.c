#include "vectors/text_row.h"

#include <stdbool.h>
#include <string.h>

#include "compiler.h"
#include "vectors/format_float.h"
#include "vectors/parse_float.h"

W2V_INLINE bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

W2V_INLINE const char *skip_blanks(const char *text, const char *end) {
    while (text < end && is_blank(*text)) text++;
    return text;
}

/* The end of the field at `text` if all of it is a number, or else NULL. */
W2V_INLINE const char *read_number(const char *text, const char *end, float *value) {
    const char *stop = w2v_parse_float(text, end, value);
    return stop && (stop == end || is_blank(*stop)) ? stop : NULL;
}

static const char *find_key_end(const char *key, const char *end) {
    const char *stop = memchr(key, '\t', (size_t)(end - key)), *field = key;
    if (stop) {
        while (stop[-1] == ' ') stop--;
        return stop;
    }
    float unused;
    do {
        stop = memchr(field, ' ', (size_t)(end - field));
        if (!stop) return end;
        field = skip_blanks(stop, end);
    } while (!read_number(field, end, &unused));
    return stop;
}

static w2v_text_row read_numbers(const char *key, const char *key_end, const char *end,
                                 float *values, size_t dimension) {
    w2v_text_row row = {.key = key, .key_end = key_end};
    for (const char *text = key_end; text < end; row.count++) {
        float value;
        const char *field = skip_blanks(text, end);
        if (!(text = read_number(field, end, &value))) {
            row.stray = field;
            break;
        }
        if (row.count < dimension) values[row.count] = value;
    }
    return row;
}

w2v_text_row w2v_parse_row(const char *line, const char *end, float *values, size_t dimension) {
    const char *key = skip_blanks(line, end);
    if (key == end) return (w2v_text_row){0};
    while (is_blank(end[-1])) end--;

    const w2v_text_row row = read_numbers(key, find_key_end(key, end), end, values, dimension);
    if (key > line && row.count + 1 == dimension) { /* how gensim writes an empty key */
        const w2v_text_row keyless = read_numbers(line, line, end, values, dimension);
        if (!keyless.stray) return keyless;
    }
    return row;
}

char *w2v_format_row(const float *values, size_t dimension, char separator, char *out) {
    for (size_t i = 0; i < dimension; i++) {
        out = w2v_format_float(values[i], out);
        *out++ = i + 1 < dimension ? separator : '\n';
    }
    return out;
}
