/* The fused backend: one step (step.h) and one loop (loop.h), compiled once per instruction set.
 *
 * Each kernel's file defines this vocabulary and then includes loop.h:
 *
 *     vec, LANES                      a register of 4, 8 or 16 floats
 *     TILE                            output rows held in registers at once, at most 8
 *     SIMD, SIMD_ENTRY, KERNEL        qualifiers of inline functions and of the entry; its name
 *     vec_load, vec_store, vec_splat  addresses are aligned to the register
 *     vec_add, vec_sub, vec_mul       lane by lane
 *     vec_fma(a, b, c)                a b + c
 *     vec_abs(a), vec_flip(a, b)      |a|; a, negated where b's sign bit is set
 *     vec_min(a, b), vec_trunc(a)     the smaller, or b if a is NaN; a without its fraction
 *     vec_lookup(table, at)           table[trunc(at)], for 0 <= at < 8
 *     vec_sums(v[LANES])              lane i holds the sum of the lanes of v[i]
 */
#ifndef W2V_KERNELS_H
#define W2V_KERNELS_H

#include "train/model.h"
#include "train/windows.h"

/* Train the plan's windows and add their loss to *loss. Returns false when memory runs out. */
typedef bool w2v_fused_loop(const w2v_model *model, const w2v_plan *plan, double *loss);

w2v_fused_loop w2v_train_avx512, w2v_train_avx2, w2v_train_neon, w2v_train_portable;

typedef struct {
    const char *name;
    w2v_fused_loop *train;
} w2v_kernel;

enum { W2V_MOST_KERNELS = 3 };

/* List the kernels that this machine can run, fastest first, and return how many there are. */
int w2v_list_kernels(w2v_kernel kernels[W2V_MOST_KERNELS]);

#endif
