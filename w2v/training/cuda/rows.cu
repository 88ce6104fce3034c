/* Rows of the weights, sixteen at a time, and the step that each of them may take.
 *
 * They are held as floats, and changes are added to them atomically. Each warp of a worker has
 * SLICES slices of 16 dimensions.
 */
constexpr u32 NO_ROW = 0xFFFFFFFF;

/* A row takes the share `rate` of the step, but no more than `cap`. */
struct __align__(8) Limit {
    float rate, cap;
};

/* A thread for each word; see staleness.py. It uses up `counts`, the word's windows in this batch.
 * Those of the whole corpus would miss a burst, which all the workers meet at once. */
extern "C" __global__ void __launch_bounds__(PLANNERS)
    set_caps(u32 *counts, const u32 *total, const float *negatives, u32 size, float input_cap,
             float output_cap, Limit *input_limits, Limit *output_limits) {
    const u32 word = blockIdx.x * PLANNERS + threadIdx.x;
    if (word >= size) return;
    const float share = (float)counts[word] / max(*total, 1u);
    input_limits[word].cap = input_cap / share;
    output_limits[word].cap = output_cap / (share + negatives[word]);
    counts[word] = 0;
}

struct Matrix {
    float *rows;         /* (V, STRIDE) */
    const Limit *limits; /* (V) */
};

/* A lane's two rows of the sixteen. */
struct Rows {
    float *starts[2]; /* null for NO_ROW, which reads as zeros */
    float steps[2];
};

/* Lane n names row n. */
INLINE Rows rows_of(const Matrix &matrix, u32 named, float step) {
    Rows rows = {};
    EACH(i, 2) {
        const u32 row = of_lane(named, row_at(i));
        if (row == NO_ROW) continue;
        const Limit limit = matrix.limits[row];
        rows.starts[i] = matrix.rows + (u64)row * STRIDE;
        rows.steps[i] = fminf(limit.rate * step, limit.cap);
    }
    return rows;
}

/* Any order of the dimensions gives the same products, so a lane takes those that suit memory. Rows
 * are read past the multiprocessor's own cache, which would not see the others' changes. */
#if __CUDA_ARCH__ >= 900 && (__CUDACC_VER_MAJOR__ != 12 || __CUDACC_VER_MINOR__ > 0)
/* CUDA 12.0 cannot add four floats atomically. */
INLINE int dimension_at(int slice) { return (warp() * SLICES + slice) * SIDE + lane() % 4 * 4; }

INLINE void load_four(const float *row, int slice, float (&four)[4]) {
    const int at = dimension_at(slice);
    const float4 got = row && at < DIMENSION ? __ldcg((const float4 *)(row + at)) : float4{};
    four[0] = got.x, four[1] = got.y, four[2] = got.z, four[3] = got.w;
}

INLINE void add_four(float *row, int slice, float step, const float (&four)[4]) {
    const float4 change = {step * four[0], step * four[1], step * four[2], step * four[3]};
    const int at = dimension_at(slice);
    if (row && at < DIMENSION) atomicAdd((float4 *)(row + at), change);
}
#else /* Older cards add one float at a time, so neighbouring lanes take neighbouring floats. */
INLINE int dimension_at(int slice, int j) {
    return (warp() * SLICES + slice) * SIDE + 4 * j + lane() % 4;
}

INLINE void load_four(const float *row, int slice, float (&four)[4]) {
    EACH(j, 4) {
        const int at = dimension_at(slice, j);
        four[j] = row && at < DIMENSION ? __ldcg(row + at) : 0;
    }
}

INLINE void add_four(float *row, int slice, float step, const float (&four)[4]) {
    EACH(j, 4) {
        const int at = dimension_at(slice, j);
        if (row && at < DIMENSION) atomicAdd(row + at, step * four[j]);
    }
}
#endif

/* All are asked for before any is used, so that their waits overlap. */
INLINE void load(const Rows &rows, Halves (&values)[SLICES]) {
    Floats floats[SLICES];
    __syncwarp(); /* another lane may just have changed one */
    EACH(s, SLICES) EACH(i, 2) load_four(rows.starts[i], s, floats[s].cells[i]);
    EACH(s, SLICES) values[s] = rounded(floats[s]);
}

INLINE void add(const Rows &rows, int slice, const Floats &gradient) {
    EACH(i, 2) add_four(rows.starts[i], slice, rows.steps[i], gradient.cells[i]);
}
