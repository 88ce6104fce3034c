#include "vectors/binary_row.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { FEWEST_JUDGED = 2 * sizeof(float) };

/* A float whose top byte is a space has a size of about 1e-19, and so is never ordinary. */
static bool are_ordinary(const char *values, const char *end) {
    for (float value; (size_t)(end - values) >= sizeof value; values += sizeof value) {
        memcpy(&value, values, sizeof value);
        if (value != 0 && !(fabsf(value) > 1e-15f && fabsf(value) < 1e15f)) return false;
    }
    return true;
}

const char *w2v_binary_key_end(const char *first_space, size_t size) {
    const char *values = first_space + 1, *end = values + size;
    for (const char *text = values; end - text > FEWEST_JUDGED; text++) {
        if ((unsigned char)*text < ' ') break;
        if (*text == ' ' && are_ordinary(text + 1, end))
            return are_ordinary(values, end) ? first_space : text;
    }
    return first_space;
}
