/* SplitMix64 (Steele, Lea and Flood 2014). Its state is a counter, so any draw can be had directly:
 * what happens at a corpus position does not depend on which thread gets there, or from where. */
#ifndef W2V_RANDOM_H
#define W2V_RANDOM_H

#include <stdint.h>

#include "compiler.h"

#define W2V_RANDOM_INCREMENT 0x9E3779B97F4A7C15u

W2V_INLINE uint64_t w2v_random_at(uint64_t seed, uint64_t index) {
    uint64_t bits = seed + index * W2V_RANDOM_INCREMENT;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
    return bits ^ bits >> 31;
}

W2V_INLINE uint64_t w2v_random_next(uint64_t *state) {
    return w2v_random_at(*state += W2V_RANDOM_INCREMENT, 0);
}

/* The high half of `bits` as a number in [0, limit). The low half stays free for another use. */
W2V_INLINE uint32_t w2v_random_below(uint64_t bits, uint32_t limit) {
    return (uint32_t)((bits >> 32) * limit >> 32);
}

#endif
