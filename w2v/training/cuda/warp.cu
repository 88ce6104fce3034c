/* What the kernels are written in: rows that are shared out among a block's threads, and sums.
 *
 * kernels.py joins the .cu files in order, after the constants of its `KernelShape`.
 */
typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long i64;

#define INLINE __device__ __forceinline__
#define UNROLL _Pragma("unroll")

constexpr int WARP = 32, WARPS = THREADS / WARP;
constexpr u32 ALL_LANES = 0xFFFFFFFF;

INLINE int lane() { return threadIdx.x % WARP; }
INLINE int warp() { return threadIdx.x / WARP; }
INLINE u32 votes_for(bool vote) { return __ballot_sync(ALL_LANES, vote); }
INLINE int count_before_lane(u32 votes) { return __popc(votes & ((1u << lane()) - 1)); }

template <class T>
INLINE T of_lane(T value, int source) {
    return __shfl_sync(ALL_LANES, value, source);
}

/* One thread's four floats of a row. A thread meets the same four of every row, so it always sees
 * its own changes. Past the end of the row they are zero. */
typedef float4 Slice;

INLINE float dot(Slice a, Slice b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
INLINE Slice operator+(Slice a, Slice b) { return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w}; }
INLINE Slice operator*(float a, Slice b) { return {a * b.x, a * b.y, a * b.z, a * b.w}; }

/* Rows are read past the multiprocessor's own cache, which would not see the others' changes. */
#if __CUDA_ARCH__ >= 900
INLINE Slice load(const float *matrix, u32 row) {
    const Slice *slices = (const Slice *)(matrix + (u64)row * STRIDE);
    return 4 * threadIdx.x < DIMENSION ? __ldcg(slices + threadIdx.x) : Slice{};
}

INLINE void add(float *matrix, u32 row, Slice change) {
    Slice *slices = (Slice *)(matrix + (u64)row * STRIDE);
    if (4 * threadIdx.x < DIMENSION) atomicAdd(slices + threadIdx.x, change);
}
#else /* Older cards add one float at a time, so neighbouring threads take neighbouring floats. */
INLINE Slice load(const float *matrix, u32 row) {
    float floats[4];
    UNROLL for (u32 i = 0, at = threadIdx.x; i < 4; i++, at += THREADS) {
        floats[i] = at < DIMENSION ? __ldcg(matrix + (u64)row * STRIDE + at) : 0;
    }
    return {floats[0], floats[1], floats[2], floats[3]};
}

INLINE void add(float *matrix, u32 row, Slice change) {
    const float floats[4] = {change.x, change.y, change.z, change.w};
    UNROLL for (u32 i = 0, at = threadIdx.x; i < 4; i++, at += THREADS) {
        if (at < DIMENSION) atomicAdd(matrix + (u64)row * STRIDE + at, floats[i]);
    }
}
#endif

/* Lane n gets the warp's sum of terms[n], for n below N, which is a power of two. Partners swap
 * the halves that they do not keep, so that 32 sums take 31 shuffles and not 160. */
template <int N>
INLINE float sums_over_warp(float (&terms)[N]) {
    UNROLL for (int half = N / 2; half > 0; half /= 2) {
        const bool is_upper = lane() & half;
        UNROLL for (int n = 0; n < N / 2; n++) {
            if (n >= half) continue;
            const float lower = terms[n], upper = terms[n + half];
            const float taken = __shfl_xor_sync(ALL_LANES, is_upper ? lower : upper, half);
            terms[n] = (is_upper ? upper : lower) + taken;
        }
    }
    UNROLL for (int apart = N; apart < WARP; apart *= 2) {
        terms[0] += __shfl_xor_sync(ALL_LANES, terms[0], apart);
    }
    return terms[0];
}

/* Each of a lane's values becomes its sum over that lane of every warp. */
template <int N>
INLINE void sum_over_warps(float (&values)[N]) {
    if constexpr (WARPS > 1) {
        __shared__ float table[N][WARPS][WARP];
        __syncthreads();
        UNROLL for (int n = 0; n < N; n++) table[n][warp()][lane()] = values[n];
        __syncthreads();
        UNROLL for (int n = 0; n < N; n++) {
            values[n] = 0;
            UNROLL for (int w = 0; w < WARPS; w++) values[n] += table[n][w][lane()];
        }
    }
}
