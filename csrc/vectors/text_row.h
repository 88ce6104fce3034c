/* One line of a text file of vectors: a key, and then numbers. Blanks are space, tab and CR.
 *
 * The key ends at the first tab. With no tab, it is the first field and any others that come before
 * a number: "new york 1 2" has the key "new york", and "route 66 1 2" has three numbers.
 */
#ifndef W2V_TEXT_ROW_H
#define W2V_TEXT_ROW_H

#include <stddef.h>

typedef struct {
    const char *key, *key_end; /* both NULL on a blank line */
    size_t count;              /* of the numbers after the key */
    const char *stray;         /* the field among them that is not a number, or NULL */
} w2v_text_row;

/* Parse [line, end), which holds no LF. The first `dimension` numbers go to `values`. */
w2v_text_row w2v_parse_row(const char *line, const char *end, float *values, size_t dimension);

/* Write the numbers with `separator` between them, and LF. Returns the end of what was written.
 * `out` needs W2V_FLOAT_ROOM bytes for each. */
char *w2v_format_row(const float *values, size_t dimension, char separator, char *out);

#endif
