#ifndef W2V_MIX_H
#define W2V_MIX_H

#include <stdint.h>

#include "compiler.h"

/* Stir 64 more bits into a hash. */
W2V_INLINE uint64_t w2v_mix(uint64_t hash, uint64_t bits) {
    hash = (hash ^ bits) * 0x9E3779B97F4A7C15u;
    return hash ^ hash >> 32;
}

#endif
