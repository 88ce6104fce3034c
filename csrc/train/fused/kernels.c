#include "train/fused/kernels.h"

/* Not __builtin_cpu_supports, which MSVC lacks, and which clang-cl cannot link. */
#ifdef W2V_X86
enum { EAX, EBX, ECX, EDX };

#ifdef _MSC_VER
#include <intrin.h>
static void identify(int leaf, uint32_t out[4]) { __cpuidex((int *)out, leaf, 0); }
W2V_TARGET("xsave") static uint32_t saved_registers(void) { return (uint32_t)_xgetbv(0); }
#else
#include <cpuid.h>
static void identify(int leaf, uint32_t out[4]) {
    __cpuid_count(leaf, 0, out[EAX], out[EBX], out[ECX], out[EDX]);
}
static uint32_t saved_registers(void) {
    uint32_t low;
    __asm__ volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
    return low;
}
#endif

static bool has_all(uint32_t bits, uint32_t wanted) { return (bits & wanted) == wanted; }

/* The processor must have the instructions, and the operating system must save their registers. */
static int list_x86_kernels(const w2v_kernel **kernels) {
    const uint32_t fma = 1u << 12, os_saves = 1u << 27, avx2 = 1u << 5, vnni = 1u << 11;
    const uint32_t avx512 = 1u << 16 | 1u << 17 | 1u << 28 | 3u << 30; /* F, DQ, CD, BW, VL */
    const uint32_t ymm = 0x06, zmm = 0xE6;
    uint32_t leaves[4], basic[4], extended[4];
    identify(0, leaves), identify(1, basic), identify(7, extended);
    if (leaves[EAX] < 7 || !has_all(basic[ECX], fma | os_saves)) return 0;

    int count = 0;
    const uint32_t saved = saved_registers();
    if (has_all(saved, zmm) && has_all(extended[EBX], avx512) && has_all(extended[ECX], vnni))
        kernels[count++] = &w2v_avx512;
    if (has_all(saved, ymm) && has_all(extended[EBX], avx2)) kernels[count++] = &w2v_avx2;
    return count;
}
#endif

int w2v_list_kernels(const w2v_kernel *kernels[W2V_MOST_KERNELS]) {
    int count = 0;
#if defined(W2V_X86)
    count = list_x86_kernels(kernels);
#elif defined(W2V_ARM)
    kernels[count++] = &w2v_neon;
#endif
    kernels[count++] = &w2v_portable;
    return count;
}
