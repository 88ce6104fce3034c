/* The three matrix products of a tile, on either kind of row.
 *
 * Functions with `const` number parameters are templates: once inlined with constants, their loops
 * unroll and their arrays are registers. `m` is the number of rows.
 *
 * Written in the vocabulary of kernels.h, and included once per instruction set.
 */

enum {
    SLICE = LANES * sizeof(float), /* the bytes of a row that fill a register */
    BLOCK = 64,                    /* columns that are summed, and rounded, together */
    SCORED = LANES > 8 ? 4 : 2     /* columns that are scored together */
};

/* Each of these holds what one kind of row needs, and the compiler drops the other half. */

typedef struct {
    vec floats;
    ints fixed;
} dot_product;

/* A slice of two rows. */
typedef struct {
    vec floats[2];
    shorts_pair fixed;
} slice_pair;

/* What a slice will gain. Floats are summed in two halves, so as not to wait for each other. */
typedef struct {
    vec floats[2];
    ints fixed[2];
} change;

SIMD const void *slice_of(const void *row, size_t at) { return (const char *)row + at; }

SIMD size_t used_bytes(const w2v_layout *layout, const bool fixed) {
    return layout->dimension * (fixed ? sizeof(int16_t) : sizeof(float));
}

SIMD void add_products(const bool fixed, dot_product *sum, const void *a, const void *b) {
    if (fixed)
        sum->fixed = shorts_dot(sum->fixed, shorts_load(a), shorts_load(b));
    else
        sum->floats = vec_fma(vec_load(a), vec_load(b), sum->floats);
}

SIMD vec add_up(const bool fixed, const dot_product sums[LANES]) {
    vec floats[LANES];
    ints whole[LANES];
    W2V_UNROLL for (int i = 0; i < LANES; i++) floats[i] = sums[i].floats, whole[i] = sums[i].fixed;
    return fixed ? vec_mul(ints_sums(whole), vec_splat(1.0f / W2V_ONE / W2V_ONE))
                 : vec_sums(floats);
}

SIMD slice_pair load_pair(void *const rows[2], size_t at) {
    const void *a = slice_of(rows[0], at), *b = slice_of(rows[1], at);
    return (slice_pair){{vec_load(a), vec_load(b)}, shorts_zip(shorts_load(a), shorts_load(b))};
}

SIMD change no_change(w2v_rounding rounding) {
    const ints dither = ints_splat(rounding.dither);
    return (change){{vec_splat(-0.0f), vec_splat(-0.0f)}, {dither, dither}};
}

/* The pair's weights are `first` and `second`, or `rounded` (2) in fixed point. */
SIMD void add_pair(const bool fixed, change *sum, slice_pair pair, float first, float second,
                   const int16_t *rounded) {
    if (fixed) {
        shorts_mix(sum->fixed, pair.fixed, rounded);
    } else {
        sum->floats[0] = vec_fma(vec_splat(first), pair.floats[0], sum->floats[0]);
        sum->floats[1] = vec_fma(vec_splat(second), pair.floats[1], sum->floats[1]);
    }
}

SIMD void apply(const bool fixed, const change *sum, w2v_rounding rounding, void *row, size_t at) {
    void *slice = (char *)row + at;
    if (fixed)
        shorts_store(slice, shorts_add(shorts_load(slice), sum->fixed, rounding.shift));
    else
        vec_store(slice, vec_add(vec_add(vec_load(slice), sum->floats[0]), sum->floats[1]));
}

SIMD void round_cells(const w2v_cells *cells, size_t n, int shift, int16_t (*rounded)[W2V_ROWS]) {
    const vec scale = vec_splat((float)(1 << shift));
    for (size_t c = 0; c < w2v_padded(n); c += LANES / W2V_ROWS)
        shorts_round(rounded[c], vec_mul(vec_load(cells[c].row), scale));
}

SIMD w2v_coming take_coming(w2v_coming *coming, size_t most) {
    const w2v_coming taken = {coming->rows, coming->count < most ? coming->count : most};
    coming->rows += taken.count, coming->count -= taken.count;
    return taken;
}

SIMD void fetch(w2v_coming coming, size_t which, size_t at) {
    if (which < coming.count) W2V_PREFETCH(slice_of(coming.rows[which], at));
}

SIMD void score_rows(const bool fixed, const int m, const w2v_product *product, w2v_cells *scores) {
    const size_t bytes = used_bytes(product->layout, fixed);
    const void *rows[W2V_ROWS];
    W2V_UNROLL for (int r = 0; r < m; r++) rows[r] = product->rows[r];
    for (size_t c = 0; c < product->column_count; c += SCORED) {
        const w2v_coming coming = take_coming(product->coming, SCORED / 2);
        const void *columns[SCORED], *fetched[SCORED / 2];
        W2V_UNROLL for (int j = 0; j < SCORED; j++) columns[j] = product->columns[c + j];
        W2V_UNROLL for (size_t j = 0; j < SCORED / 2; j++) fetched[j] =
            j < coming.count ? coming.rows[j] : rows[0];
        dot_product sums[SCORED * W2V_ROWS];
        W2V_UNROLL for (int s = 0; s < SCORED * W2V_ROWS; s++) sums[s] =
            (dot_product){vec_splat(0), ints_splat(0)};
        for (size_t at = 0; at < bytes; at += SLICE) {
            W2V_UNROLL for (int j = 0; j < SCORED; j++) {
                if (j % 2 == 0) W2V_PREFETCH(slice_of(fetched[j / 2], at));
                W2V_UNROLL for (int r = 0; r < m; r++) {
                    add_products(fixed, &sums[j * W2V_ROWS + r], slice_of(rows[r], at),
                                 slice_of(columns[j], at));
                }
            }
        }
        W2V_UNROLL for (int s = 0; s < SCORED * W2V_ROWS; s += LANES)
            vec_store(scores[c + s / W2V_ROWS].row, add_up(fixed, sums + s));
    }
}

/* For n columns from `first` on, two at a time. */
SIMD void gather_block(const bool fixed, const int m, const w2v_product *product, size_t first,
                       size_t n, const w2v_cells *cells, w2v_rounding rounding) {
    _Alignas(W2V_LINE) int16_t rounded[BLOCK][W2V_ROWS], paired[BLOCK / 2][W2V_ROWS][2];
    if (fixed) {
        round_cells(cells, n, rounding.shift, rounded);
        for (size_t c = 0; c < n; c += 2) shorts_interleave(paired[c / 2][0], rounded[c]);
    }
    void *const *columns = product->columns + first;
    const w2v_coming coming = take_coming(product->coming, (n + 1) / 2);
    const size_t bytes = used_bytes(product->layout, fixed);
    for (size_t at = 0; at < bytes; at += SLICE) {
        change sums[W2V_ROWS];
        W2V_UNROLL for (int r = 0; r < m; r++) sums[r] = no_change(rounding);
        for (size_t p = 0; 2 * p < n; p++) {
            fetch(coming, p, at);
            const slice_pair pair = load_pair(columns + 2 * p, at);
            W2V_UNROLL for (int r = 0; r < m; r++) {
                add_pair(fixed, &sums[r], pair, cells[2 * p].row[r], cells[2 * p + 1].row[r],
                         paired[p][r]);
            }
        }
        W2V_UNROLL for (int r = 0; r < m; r++)
            apply(fixed, &sums[r], rounding, product->rows[r], at);
    }
}

/* One slice of `n` columns. Their addresses are loaded before any store, which might alias them. */
SIMD void scatter_slice(const bool fixed, const int m, const int n, const slice_pair *pairs,
                        void *const *columns, size_t at, const w2v_cells *cells,
                        int16_t (*rounded)[W2V_ROWS], w2v_rounding rounding) {
    void *rows[4];
    W2V_UNROLL for (int c = 0; c < n; c++) rows[c] = columns[c];
    W2V_UNROLL for (int c = 0; c < n; c++) {
        change sum = no_change(rounding);
        W2V_UNROLL for (int r = 0; r < m; r += 2) add_pair(
            fixed, &sum, pairs[r / 2], cells[c].row[r], cells[c].row[r + 1], &rounded[c][r]);
        apply(fixed, &sum, rounding, rows[c], at);
    }
}

/* As gather_block, with the rows two at a time. */
SIMD void scatter_block(const bool fixed, const int m, const w2v_product *product, size_t first,
                        size_t n, const w2v_cells *cells, w2v_rounding rounding) {
    _Alignas(W2V_LINE) int16_t rounded[BLOCK][W2V_ROWS];
    if (fixed) round_cells(cells, n, rounding.shift, rounded);
    void *const *columns = product->columns + first;
    const w2v_coming coming = take_coming(product->coming, n / 4);
    const size_t bytes = used_bytes(product->layout, fixed);
    for (size_t at = 0; at < bytes; at += SLICE) {
        slice_pair pairs[W2V_ROWS / 2];
        W2V_UNROLL for (int r = 0; r < m; r += 2) pairs[r / 2] = load_pair(product->rows + r, at);
        size_t c = 0;
        for (; c + 4 <= n; c += 4) {
            fetch(coming, c / 4, at);
            scatter_slice(fixed, m, 4, pairs, columns + c, at, cells + c, rounded + c, rounding);
        }
        for (; c < n; c++)
            scatter_slice(fixed, m, 1, pairs, columns + c, at, cells + c, rounded + c, rounding);
    }
}

/* Call a template with the product's kind of row, and with its rows made up to 1, 2 or 4. */
#define FOR_ROWS(function, fixed, ...)                           \
    (product->row_count > 2    ? function(fixed, 4, __VA_ARGS__) \
     : product->row_count == 2 ? function(fixed, 2, __VA_ARGS__) \
                               : function(fixed, 1, __VA_ARGS__))
#define SPECIALISED(function, ...)                                  \
    (product->layout->fixed ? FOR_ROWS(function, true, __VA_ARGS__) \
                            : FOR_ROWS(function, false, __VA_ARGS__))

SIMD size_t block_from(const w2v_product *product, size_t first) {
    return product->column_count - first < BLOCK ? product->column_count - first : BLOCK;
}

SIMD_ENTRY static void score(const w2v_product *product, w2v_cells *scores) {
    SPECIALISED(score_rows, product, scores);
}

SIMD_ENTRY static void gather(const w2v_product *product, const w2v_cells *cells,
                              w2v_rounding rounding) {
    for (size_t c = 0; c < product->column_count; c += BLOCK)
        SPECIALISED(gather_block, product, c, block_from(product, c), cells + c, rounding);
}

SIMD_ENTRY static void scatter(const w2v_product *product, const w2v_cells *cells,
                               w2v_rounding rounding) {
    for (size_t c = 0; c < product->column_count; c += BLOCK)
        SPECIALISED(scatter_block, product, c, block_from(product, c), cells + c, rounding);
}
