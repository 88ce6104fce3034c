/* Just enough of CUDA to run our kernels on a CPU, slowly, and one block after another.
 *
 * A block's threads are coroutines, and take turns at each shuffle, vote and barrier. That works
 * because all of them meet the same ones in the same order.
 */
#include <ucontext.h>
#include <algorithm>
#include <cmath>
#include <utility>

#define __device__
#define __global__
#define __forceinline__ inline
#define __shared__ static
#define __launch_bounds__(...)
#define __align__(n) alignas(n)
#define __expf expf
#define __logf logf
#define __popc __builtin_popcount
#define __ffs __builtin_ffs

using std::max, std::min;
struct alignas(16) float4 {
    float x, y, z, w;
};
struct {
    unsigned x;
} threadIdx, blockIdx, blockDim, gridDim;

enum { MOST_THREADS = 1024, STACK = 1 << 16 };
static ucontext_t contexts[MOST_THREADS + 1];

static void __syncthreads() {
    const unsigned own = threadIdx.x;
    swapcontext(&contexts[own], &contexts[threadIdx.x = (own + 1) % blockDim.x]);
}

/* The values of this thread's warp. Two tables, since the first thread goes on to the next turn. */
template <class T>
const T *gathered(T value) {
    static T tables[2][MOST_THREADS];
    static unsigned turn;
    T *table = tables[turn ^= threadIdx.x == 0];
    table[threadIdx.x] = value;
    __syncthreads();
    return table + threadIdx.x / 32 * 32;
}

template <class T>
T __shfl_sync(unsigned, T value, int lane) {
    return gathered(value)[lane];
}
template <class T>
T __shfl_xor_sync(unsigned, T value, int bits) {
    return gathered(value)[(threadIdx.x ^ bits) % 32];
}

static unsigned lanes_equal(const unsigned *values, unsigned wanted) {
    unsigned lanes = 0;
    for (int lane = 0; lane < 32; lane++) lanes |= unsigned(values[lane] == wanted) << lane;
    return lanes;
}
static unsigned __ballot_sync(unsigned, unsigned vote) { return lanes_equal(gathered(vote), 1); }
static unsigned __match_any_sync(unsigned, unsigned own) { return lanes_equal(gathered(own), own); }

template <class T>
T __ldcg(const T *from) {
    return *from;
}
static float __fdividef(float a, float b) { return a / b; }
static void atomicAdd(float *to, float a) { *to += a; }
static void atomicAdd(float4 *to, float4 a) {
    *to = {to->x + a.x, to->y + a.y, to->z + a.z, to->w + a.w};
}

static void (*job)();

static void run_block() {
    static char stacks[MOST_THREADS][STACK];
    for (unsigned t = 0; t < blockDim.x; t++) {
        getcontext(&contexts[t]);
        contexts[t].uc_stack = {.ss_sp = stacks[t], .ss_size = STACK};
        contexts[t].uc_link = &contexts[t + 1];
        makecontext(&contexts[t], [] { job(), threadIdx.x++; }, 0);
    }
    swapcontext(&contexts[blockDim.x], &contexts[threadIdx.x = 0]);
}

template <class... Types, size_t... N>
void call(void (*kernel)(Types...), void **arguments, std::index_sequence<N...>) {
    kernel(*(Types *)arguments[N]...);
}

/* As for cuLaunchKernel, `arguments` has the address of each. */
template <class... Types>
void launch(void (*kernel)(Types...), unsigned blocks, unsigned threads, void **arguments) {
    static void (*launched)(Types...);
    static void **given;
    launched = kernel, given = arguments;
    job = [] { call(launched, given, std::index_sequence_for<Types...>()); };
    gridDim.x = blocks, blockDim.x = threads;
    for (blockIdx.x = 0; blockIdx.x < blocks; blockIdx.x++) run_block();
}
