# Declarations of csrc/train; the headers have the comments.

from libc.stdint cimport int16_t, int32_t, int64_t, uint32_t, uint64_t


cdef extern from "train/rows.h" nogil:
    enum: W2V_LINE, W2V_ONE

    ctypedef struct w2v_layout:
        bint fixed
        size_t dimension
        size_t stride

    ctypedef struct w2v_conversion:
        float *floats
        int16_t *fixed
        size_t rows
        size_t float_stride
        size_t fixed_stride
        const float *ones

    bint w2v_to_fixed(const w2v_conversion *)
    void w2v_to_floats(const w2v_conversion *)


cdef extern from "train/targets.h" nogil:
    enum: W2V_LEVELS, W2V_LONGEST_PATH

    ctypedef enum w2v_loss: W2V_NEGATIVE, W2V_HIERARCHICAL, W2V_SOFTMAX
    const char *W2V_LOSS_NAMES

    ctypedef struct w2v_column:
        pass

    ctypedef struct w2v_tree:
        int64_t *starts
        uint32_t *turns

    ctypedef struct w2v_sigmoid:
        pass

    ctypedef struct w2v_part:
        uint32_t row
        uint32_t rank
        float share
        float rate

    ctypedef struct w2v_parts:
        const int64_t *starts
        const w2v_part *items
        uint32_t batch

    ctypedef struct w2v_hot_rows:
        char *rows
        uint32_t count
        const uint32_t *due
        const uint32_t *ranked

    ctypedef struct w2v_clock:
        uint32_t ticks, pairs, pairs_per_tick

    ctypedef struct w2v_documents:
        char *rows
        bint skips_words
        const float *rates

    ctypedef struct w2v_model:
        w2v_layout layout
        char *inputs
        char *outputs
        const float *output_rates
        w2v_parts parts
        w2v_documents documents
        uint32_t size
        bint cbow, summed
        w2v_loss loss
        uint32_t negatives
        const w2v_column *sampler
        w2v_tree tree
        w2v_sigmoid sigmoid
        w2v_hot_rows hot_inputs, hot_outputs
        w2v_clock *clock

    ctypedef struct w2v_targets:
        const uint32_t *items
        size_t count

    bint w2v_build_sampler(const double *chances, uint32_t size, w2v_column *columns)
    bint w2v_build_tree(const int64_t *counts, uint32_t size, w2v_tree *)
    void w2v_free_tree(w2v_tree *)
    void w2v_fill_sigmoid(w2v_sigmoid *)
    w2v_targets w2v_choose_targets(const w2v_model *, uint32_t centre, uint64_t *random,
                                   uint32_t *buffer)
    uint32_t w2v_target_row(uint32_t target)
    float w2v_target_label(uint32_t target)


cdef extern from "train/hot_rows.h" nogil:
    void w2v_exchange_all(const w2v_model *)


cdef extern from "train/windows.h" nogil:
    ctypedef struct w2v_shape:
        uint32_t reach
        bint left
        bint right
        bint dynamic

    ctypedef struct w2v_tags:
        const int64_t *starts
        const uint32_t *rows

    ctypedef struct w2v_corpus:
        const uint32_t *ids
        const int64_t *offsets
        size_t sentences
        const uint32_t *drop_below
        const uint32_t *words
        w2v_shape shape
        w2v_tags tags

    ctypedef struct w2v_chunk:
        int64_t begin
        int64_t end
        uint64_t seed
        int64_t words_before
        double first_step
        double step_fall

    ctypedef struct w2v_window:
        uint32_t centre
        float step
        uint64_t random

    ctypedef struct w2v_plan:
        uint32_t *words
        w2v_window *windows
        size_t word_count, window_count
        int64_t survivors
        w2v_shape shape

    ctypedef struct w2v_context:
        uint32_t first, end

    ctypedef struct w2v_totals:
        double loss, predictions

    bint w2v_plan_chunk(const w2v_corpus *, const w2v_chunk *, w2v_plan *)
    w2v_context w2v_draw_context(const w2v_shape *, const w2v_window *)
    void w2v_widen(const w2v_corpus *, const w2v_chunk *, int64_t *begin, int64_t *end)
    void w2v_copy_marked(const w2v_corpus *, int64_t begin, int64_t end, uint32_t *ids)
    void w2v_free_plan(w2v_plan *)


cdef extern from "train/pairwise.h" nogil:
    ctypedef float (*w2v_sdot)(int64_t *, float *, int64_t *, float *, int64_t *) noexcept
    ctypedef void (*w2v_saxpy)(int64_t *, float *, float *, int64_t *, float *, int64_t *) noexcept

    ctypedef struct w2v_blas:
        w2v_sdot sdot
        w2v_saxpy saxpy

    bint w2v_train_pairwise(const w2v_model *, const w2v_plan *, const w2v_blas *, w2v_totals *)


cdef extern from "train/fused/kernels.h" nogil:
    enum: W2V_MOST_KERNELS

    ctypedef struct w2v_kernel:
        const char *name

    int w2v_list_kernels(const w2v_kernel **kernels)


cdef extern from "train/peak.h" nogil:
    int32_t w2v_peak(const w2v_model *, size_t input_rows, int32_t *peaks)


cdef extern from "train/fused/loop.h" nogil:
    bint w2v_train_fused(const w2v_model *, const w2v_plan *, const w2v_kernel *, w2v_totals *)


cdef extern from "train/infer.h" nogil:
    ctypedef struct w2v_inference:
        const w2v_model *models
        size_t count
        const w2v_kernel *kernel
        const int64_t *epochs
        const double *first_steps
        double last_step
        uint64_t seed

    bint w2v_infer(const w2v_inference *, const w2v_corpus *, char *rows)


cdef extern from "train/fused/tiles.h" nogil:
    enum: W2V_ROWS

    ctypedef struct w2v_arena:
        bint failed

    ctypedef struct w2v_cells:
        float row[W2V_ROWS]

    ctypedef struct w2v_columns:
        size_t count
        uint32_t *rows
        w2v_cells *weights

    ctypedef struct w2v_tile:
        int row_count
        size_t tags
        w2v_columns inputs, outputs
        float heaviest, step
        uint64_t random

    ctypedef struct w2v_tiler:
        pass

    bint w2v_release(w2v_arena *)
    void w2v_start_tiler(w2v_tiler *, const w2v_model *, const w2v_plan *, w2v_arena *)
    w2v_tile w2v_empty_tile(const w2v_tiler *, w2v_arena *)
    bint w2v_next_tile(w2v_tiler *, w2v_tile *)


cdef extern from "train/walks.h" nogil:
    ctypedef struct w2v_strength:
        pass

    ctypedef struct w2v_graph:
        uint32_t nodes
        const int64_t *offsets
        const uint32_t *targets
        bint directed
        const float *weights
        w2v_column *samplers
        w2v_strength *strengths

    ctypedef struct w2v_walks:
        double p
        double q
        uint64_t seed
        const int64_t *numbers
        const uint32_t *starts
        size_t count
        size_t length

    bint w2v_weigh_graph(const w2v_graph *)
    void w2v_walk(const w2v_graph *, const w2v_walks *, uint32_t *nodes, int64_t *lengths)
