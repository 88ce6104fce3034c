#include "train/fused/kernels.h"

int w2v_list_kernels(w2v_kernel kernels[W2V_MOST_KERNELS]) {
    int count = 0;
#if defined(W2V_X86)
    /* These built-ins also check that the operating system saves the wide registers. */
    if (__builtin_cpu_supports("avx512f"))
        kernels[count++] = (w2v_kernel){"avx512", w2v_train_avx512};
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        kernels[count++] = (w2v_kernel){"avx2", w2v_train_avx2};
#elif defined(W2V_ARM)
    kernels[count++] = (w2v_kernel){"neon", w2v_train_neon};
#endif
    kernels[count++] = (w2v_kernel){"portable", w2v_train_portable};
    return count;
}
