/* The few things that C11 has no spelling for. */
#ifndef W2V_COMPILER_H
#define W2V_COMPILER_H

#if defined(__x86_64__) || defined(_M_X64)
#define W2V_X86 1
#elif defined(__aarch64__)
#define W2V_ARM 1
#endif

#if defined(__GNUC__) || defined(__clang__)
#define W2V_INLINE static inline __attribute__((always_inline))
#define W2V_TARGET(features) __attribute__((target(features)))
#define W2V_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define W2V_IN_REGISTER(variable) __asm__("" : "+r"(variable))
#define W2V_PREFETCH(address) __builtin_prefetch(address, 1)
#define W2V_PREFETCH_TO_READ(address) __builtin_prefetch(address, 0)
#ifdef __clang__ /* given a count, it would unroll a template before its bounds are known */
#define W2V_UNROLL _Pragma("clang loop unroll(full)")
#else
#define W2V_UNROLL _Pragma("GCC unroll 16")
#endif
#define W2V_KEEP_LOOP _Pragma("GCC unroll 1")
/* Name a type for a register of 32-bit integers. Its own type has lanes of 64 bits, and with that
 * gcc would convert each sum twice in every pass. */
#define W2V_INTS(name, own) typedef uint32_t name __attribute__((vector_size(sizeof(own))))
#define W2V_AS(type, integers) ((type)(integers))

#else /* MSVC, whose registers are unions that cannot be cast. setup.py names its targets. */
#define W2V_INLINE static __forceinline
#define W2V_TARGET(features)
#define W2V_LIKELY(condition) (condition)
#define W2V_IN_REGISTER(variable) ((void)(variable))
#ifdef W2V_X86
#include <intrin.h>
#define W2V_PREFETCH(address) _m_prefetchw((void *)(address))
#define W2V_PREFETCH_TO_READ(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else
#define W2V_PREFETCH(address) ((void)(address))
#define W2V_PREFETCH_TO_READ(address) ((void)(address))
#endif
#define W2V_UNROLL
#define W2V_KEEP_LOOP
#define W2V_INTS(name, own) typedef own name
#define W2V_AS(type, integers) (integers)
#endif

#endif
