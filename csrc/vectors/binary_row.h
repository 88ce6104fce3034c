/* A row of a binary file of vectors: a key, a space, and then float32 values.
 *
 * gensim writes keys with spaces in them, and nothing marks where such a key ends. But text taken
 * for floats, and floats read out of step, have sizes that no trained vector has.
 */
#ifndef W2V_BINARY_ROW_H
#define W2V_BINARY_ROW_H

#include <stddef.h>

/* The space that ends the key: the row's first, unless the values after it are absurd and those
 * after a later one are not. Reads only the `size` bytes after `first_space`. */
const char *w2v_binary_key_end(const char *first_space, size_t size);

#endif
