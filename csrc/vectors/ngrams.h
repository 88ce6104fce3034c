/* A word's character n-grams, found and hashed as by fastText, whose files depend on both. */
#ifndef W2V_NGRAMS_H
#define W2V_NGRAMS_H

#include <stddef.h>
#include <stdint.h>

/* Hash each n-gram of "<word>" with `shortest` to `longest` UTF-8 characters, by start and then by
 * length. Returns their number; with `hashes` NULL, it only counts. */
size_t w2v_hash_ngrams(const uint8_t *word, size_t length, size_t shortest, size_t longest,
                       uint32_t *hashes);

#endif
