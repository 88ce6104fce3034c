#include "train/fused/kernels.h"

int w2v_list_kernels(const w2v_kernel *kernels[W2V_MOST_KERNELS]) {
    int count = 0;
#if defined(W2V_X86)
    /* These built-ins also check that the operating system saves the wide registers. */
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vnni"))
        kernels[count++] = &w2v_avx512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        kernels[count++] = &w2v_avx2;
#elif defined(W2V_ARM)
    kernels[count++] = &w2v_neon;
#endif
    kernels[count++] = &w2v_portable;
    return count;
}
