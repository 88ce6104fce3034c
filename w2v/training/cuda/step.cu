/* The step of a window whose context words share their negatives, for one block of threads, all
 * in registers.
 *
 * With input rows A (m, d), output rows B (n, d) and labels y = +1 or -1:
 *
 *     G = y * sigmoid(-y * A B^T)                 (m, n)
 *     A += step * G B,   B += step * G^T A        both from the old values, and atomically
 *
 * B is taken TILE rows at a time. A sweep scores as many input rows against those as leaves each
 * pair a lane of its own, which then takes that pair's sigmoid.
 */
constexpr int ROWS = CBOW ? 1 : GROUP;
constexpr int TILES = 1 + NEGATIVES / 8, TILE = 1 + NEGATIVES / TILES;
constexpr int SWEEP = WARP / TILE < ROWS ? WARP / TILE : ROWS, SWEEPS = 1 + (ROWS - 1) / SWEEP;
constexpr int PAIRS = SWEEP * TILE > 8 ? WARP : 8; /* with room to spare, as a power of two */

/* As in csrc/train/negatives.h. */
struct __align__(8) Column {
    u32 share, alias;
};

/* A row takes the share `rate` of the step, but no more than `cap`; see staleness.py. */
struct __align__(8) Limit {
    float rate, cap;
};

struct Matrix {
    float *rows;         /* (V, STRIDE) */
    const Limit *limits; /* (V) */
};

INLINE float step_of(const Matrix &matrix, u32 row, float step) {
    const Limit limit = matrix.limits[row];
    return fminf(limit.rate * step, limit.cap);
}

struct Model {
    Matrix inputs, outputs;
    const Column *sampler; /* (V) */
    u32 size;
};

/* What the input rows of one step predict. */
struct Goal {
    u32 centre;
    u64 random;
    float step;
};

struct Target {
    u32 row;
    float label; /* 0 for a negative that is the centre, and past the last negative */
};

/* Number 0 is the centre, and the negatives follow. */
INLINE Target draw_target(const Model &model, const Goal &goal, int number) {
    if (number == 0) return {goal.centre, 1};
    const u64 bits = random_at(goal.random, number);
    const u32 own = random_below(bits, model.size);
    const Column column = model.sampler[own];
    const u32 row = (u32)bits < column.share ? own : column.alias;
    return {row, number <= NEGATIVES && row != goal.centre ? -1.0f : 0};
}

/* Returns -d loss / d score, and adds to `loss`; a label of 0 gives neither. */
INLINE float logistic_gradient(float score, float label, float &loss) {
    const float margin = label * score, odds = __expf(-fabsf(score));
    loss += fabsf(label) * (fmaxf(-margin, 0) + __logf(1 + odds));
    return label * __fdividef(margin < 0 ? 1 : odds, 1 + odds);
}

/* Lane i * TILE + j of scores[s] gets inputs[s * SWEEP + i] . outputs[j]. */
INLINE void score(const Slice (&inputs)[ROWS], int count, const Slice (&outputs)[TILE],
                  float (&scores)[SWEEPS]) {
    UNROLL for (int s = 0; s < SWEEPS; s++) {
        scores[s] = 0;
        if (s * SWEEP >= count) continue;
        float terms[PAIRS] = {};
        UNROLL for (int pair = 0; pair < SWEEP * TILE; pair++) {
            const int i = s * SWEEP + pair / TILE;
            if (i < ROWS) terms[pair] = dot(inputs[i], outputs[pair % TILE]);
        }
        scores[s] = sums_over_warp(terms);
    }
    sum_over_warps(scores);
}

/* Train the first `count` inputs: `correct(i, slice)` is given row i of G B, a tile at a time.
 * Each lane adds the loss of its own pairs. */
template <class Correct>
INLINE void logistic_step(const Model &model, const Slice (&inputs)[ROWS], int count,
                          const Goal &goal, float &loss, Correct correct) {
    _Pragma("unroll 1") for (int tile = 0; tile < TILES; tile++) {
        const Target target = draw_target(model, goal, tile * TILE + lane() % TILE);
        const float step = step_of(model.outputs, target.row, goal.step);
        Slice outputs[TILE];
        UNROLL for (int j = 0; j < TILE; j++) {
            outputs[j] = load(model.outputs.rows, of_lane(target.row, j));
        }

        float gradients[SWEEPS];
        score(inputs, count, outputs, gradients);
        UNROLL for (int s = 0; s < SWEEPS; s++) {
            const bool is_pair = lane() < min(SWEEP, count - s * SWEEP) * TILE;
            gradients[s] = logistic_gradient(gradients[s], is_pair ? target.label : 0, loss);
        }

        Slice changes[TILE] = {};
        UNROLL for (int i = 0; i < ROWS; i++) {
            if (i >= count) break;
            Slice correction = {};
            UNROLL for (int j = 0; j < TILE; j++) {
                const float gradient = of_lane(gradients[i / SWEEP], i % SWEEP * TILE + j);
                correction = correction + gradient * outputs[j];
                changes[j] = changes[j] + gradient * inputs[i];
            }
            correct(i, correction);
        }
        UNROLL for (int j = 0; j < TILE; j++) {
            add(model.outputs.rows, of_lane(target.row, j), of_lane(step, j) * changes[j]);
        }
    }
}
