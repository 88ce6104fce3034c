/* From a tile's scores to their gradients; sigmoid.h has the algebra.
 *
 * The gradient takes no vec_fma, whose rounding differs between instruction sets.
 *
 * Written in the vocabulary of kernels.h, and included once per instruction set.
 */

/* sigmoid(-size), for size >= 0. */
SIMD vec sigmoid_tail(const w2v_sigmoid *sigmoid, vec size) {
    const vec scaled = vec_mul(size, vec_splat(W2V_PIECES_PER_UNIT));
    const vec place = vec_min(scaled, vec_splat(W2V_LAST_PLACE));
    const vec within = vec_sub(place, vec_trunc(place));
    vec q = vec_lookup(sigmoid->terms[W2V_TERMS - 1], place);
    W2V_UNROLL for (int k = W2V_TERMS - 2; k >= 0; k--) {
        q = vec_add(vec_mul(q, within), vec_lookup(sigmoid->terms[k], place));
    }
    return q;
}

SIMD_ENTRY static float logistic(const w2v_sigmoid *sigmoid, const w2v_cells *weights,
                                 size_t columns, float step, w2v_cells *scores) {
    const vec half = vec_splat(0.5f);
    vec loss = vec_splat(0);
    for (size_t c = 0; c < columns; c += LANES / W2V_ROWS) {
        const vec weight = vec_load(weights[c].row), score = vec_load(scores[c].row);
        const vec margin = vec_flip(score, weight), size = vec_abs(score);
        const vec q = sigmoid_tail(sigmoid, size);

        const vec error = vec_sub(half, vec_flip(vec_sub(half, q), margin));
        vec_store(scores[c].row, vec_mul(vec_mul(weight, vec_splat(step)), error));

        vec series = vec_fma(q, vec_splat(W2V_LOG_C), vec_splat(W2V_LOG_B));
        series = vec_fma(q, vec_fma(q, series, vec_splat(W2V_LOG_A)), vec_splat(1));
        const vec cost = vec_fma(q, series, vec_mul(half, vec_sub(size, margin)));
        loss = vec_fma(vec_abs(weight), cost, loss);
    }
    const vec first[LANES] = {loss};
    _Alignas(W2V_LINE) float sums[LANES];
    vec_store(sums, vec_sums(first));
    return sums[0];
}
