# cython: language_level=3, boundscheck=False, wraparound=False
"""The trainer, from csrc/train. Arrays are checked here once, so that C can trust them."""

from cpython.pycapsule cimport PyCapsule_GetName, PyCapsule_GetPointer
from libc.stdint cimport uintptr_t

from w2v._core.checks cimport require, spans

import numpy as np

LINE, LEVELS = W2V_LINE, W2V_LEVELS

cdef dict LOSSES = {"negative": W2V_NEGATIVE, "hierarchical": W2V_HIERARCHICAL,
                    "softmax": W2V_SOFTMAX}
cdef w2v_kernel KERNELS[W2V_MOST_KERNELS]
cdef int KERNEL_COUNT = w2v_list_kernels(KERNELS)


def kernels():
    return [KERNELS[i].name.decode() for i in range(KERNEL_COUNT)]


cdef allocated(bint success):
    if not success:
        raise MemoryError("the trainer ran out of memory")


cdef bint is_aligned(const float[:, ::1] matrix) noexcept:
    return <uintptr_t>&matrix[0, 0] % (4 * W2V_LINE) == 0


cdef void *blas_function(str name) except NULL:
    # Not a cimport, which would load SciPy for every backend.
    from scipy.linalg import cython_blas
    capsule = cython_blas.__pyx_capi__[name]
    return PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule))


def huffman_paths(const int64_t[::1] counts not None):
    require(0 < len(counts) < 2**31 and np.min(counts) > 0 and (np.diff(counts) <= 0).all()
            and np.sum(counts, dtype=float) < 2.0**62, "falling, positive counts")
    cdef w2v_tree tree
    try:
        allocated(w2v_build_tree(&counts[0], len(counts), &tree))
        starts = np.array(<int64_t[:len(counts) + 1]>tree.starts)
        return starts, np.array(<uint32_t[:tree.starts[len(counts)] + 1]>tree.turns)[:starts.max()]
    finally:
        w2v_free_tree(&tree)


def alias_table(const double[::1] chances not None):
    require(0 < len(chances) < 2**31 and np.min(chances) >= 0 and np.isclose(np.sum(chances), 1),
            "a chance per word, which sum to 1")
    cdef uint32_t[:, ::1] columns = np.empty((len(chances), 2), np.uint32)
    allocated(w2v_build_sampler(&chances[0], len(chances), <w2v_column *>&columns[0, 0]))
    return columns.base


cdef class Windows:
    cdef w2v_corpus corpus
    cdef size_t vocabulary_size
    cdef tuple arrays  # keeps alive what `corpus` points into

    def __cinit__(self, const uint32_t[::1] ids not None, const int64_t[::1] offsets not None,
                  const uint32_t[::1] drop_below not None, *, uint32_t reach, bint dynamic,
                  bint left=True, bint right=True, const uint32_t[::1] words=None):
        require(spans(offsets, len(ids), 0), "offsets that rise from 0 to the number of ids")
        require(len(ids) > 0 and np.max(ids) < len(drop_below), "ids within the vocabulary")
        require(0 < reach < 2**30, "a positive reach")
        self.arrays = (ids, offsets, drop_below, words)
        self.vocabulary_size = len(drop_below)
        if words is not None:
            require(len(words) == len(drop_below), "a word for each id")
            self.vocabulary_size = int(np.max(words)) + 1
            self.corpus.words = &words[0]
        self.corpus.ids = &ids[0]
        self.corpus.offsets = &offsets[0]
        self.corpus.sentences = len(offsets) - 1
        self.corpus.drop_below = &drop_below[0]
        self.corpus.reach = reach
        self.corpus.left, self.corpus.right, self.corpus.dynamic = left, right, dynamic

    def __len__(self):
        return self.corpus.offsets[self.corpus.sentences]

    cdef bint holds(self, int64_t begin, int64_t end) noexcept:
        return 0 <= begin < end <= self.corpus.offsets[self.corpus.sentences]

    def plan(self, int64_t begin, int64_t end, *, uint64_t seed, int64_t words_before,
             double first_step, double step_fall):
        require(self.holds(begin, end) and end - begin < 2**30, "a chunk within the corpus")
        cdef w2v_chunk chunk = w2v_chunk(begin, end, seed, words_before, first_step, step_fall)
        cdef Plan plan = Plan()
        cdef bint success
        plan.vocabulary_size = self.vocabulary_size
        with nogil:
            success = w2v_plan_chunk(&self.corpus, &chunk, &plan.plan)
        allocated(success)
        return plan

    def excerpt(self, int64_t begin, int64_t end, uint64_t seed):
        require(self.holds(begin, end), "a chunk within the corpus")
        cdef w2v_chunk chunk = w2v_chunk(begin, end, seed, 0, 0, 0)
        cdef int64_t low, high
        w2v_widen(&self.corpus, &chunk, &low, &high)
        return low, begin, end, high

    def copy_marked(self, const int64_t[:, :] ranges not None, uint32_t[::1] ids not None):
        cdef int64_t begin, end, done = 0
        require(ranges.shape[1] == 2, "pairs of positions")
        for r in range(ranges.shape[0]):
            begin, end = ranges[r, 0], ranges[r, 1]
            require(self.holds(begin, end) and end - begin <= ids.shape[0] - done,
                    "ranges within the corpus, and room for them")
            with nogil:
                w2v_copy_marked(&self.corpus, begin, end, &ids[done])
            done += end - begin


cdef class Plan:
    cdef w2v_plan plan
    cdef size_t vocabulary_size

    def __dealloc__(self):
        w2v_free_plan(&self.plan)

    @property
    def survivors(self):
        return self.plan.survivors

    def __iter__(self):
        cdef w2v_window window
        cdef uint32_t i
        for w in range(self.plan.window_count):
            window = self.plan.windows[w]
            context = [self.plan.words[i] for i in range(window.first, window.end)]
            centre = context.pop(window.centre - window.first)
            yield centre, context, window.step, window.random


cdef class Trainer:
    cdef w2v_model model
    cdef w2v_kernel *kernel  # NULL for the BLAS backend
    cdef w2v_blas blas
    cdef Py_ssize_t input_rows
    cdef list arrays  # keeps alive what `model` points into

    def __cinit__(self, float[:, ::1] inputs not None, float[:, ::1] outputs not None, *,
                  size_t dimension, bint cbow, str loss, uint32_t negatives,
                  str kernel, chances=None, paths=None, bint summed=False):
        cdef size_t size = outputs.shape[0], stride = inputs.shape[1]
        require(0 < len(outputs) <= len(inputs) < 2**31, "an input and an output row per word")
        require(0 < dimension <= stride < 2**31 and stride == <size_t>outputs.shape[1]
                and stride % W2V_LINE == 0 and is_aligned(inputs) and is_aligned(outputs),
                "rows that are aligned and padded to cache lines")
        require(negatives < 2**24, "fewer negatives")
        self.arrays = [inputs, outputs]
        self.input_rows = len(inputs)
        self.model.inputs = &inputs[0, 0]
        self.model.outputs = &outputs[0, 0]
        self.model.size = size
        self.model.dimension = dimension
        self.model.stride = stride
        self.model.cbow, self.model.summed = cbow, summed
        self.model.loss = LOSSES[loss]
        self.model.negatives = negatives
        w2v_fill_sigmoid(&self.model.sigmoid)

        if self.model.loss == W2V_NEGATIVE:
            self.take_sampler(alias_table(np.asarray(chances, np.float64)))
        elif self.model.loss == W2V_HIERARCHICAL:
            starts, turns = paths
            self.take_paths(np.asarray(starts), np.asarray(turns))

        if kernel == "blas":
            self.blas.sdot = <w2v_sdot>blas_function("sdot")
            self.blas.saxpy = <w2v_saxpy>blas_function("saxpy")
        else:
            self.kernel = &KERNELS[<int>kernels().index(kernel)]

    cdef take_paths(self, const int64_t[::1] starts, const uint32_t[::1] turns):
        require(len(starts) == self.model.size + 1 and spans(starts, len(turns), 0)
                and w2v_target_row(np.max(turns, initial=0)) < self.model.size,
                "a path through the output rows for each word")
        turns = np.append(turns, np.uint32(0))  # an empty path's first turn is prefetched too
        self.arrays += [starts, turns]
        self.model.tree = w2v_tree(<int64_t *>&starts[0], <uint32_t *>&turns[0])

    cdef take_sampler(self, const uint32_t[:, ::1] columns):
        require(len(columns) == self.model.size, "a chance per word")
        self.arrays.append(columns)
        self.model.sampler = <w2v_column *>&columns[0, 0]

    def set_parts(self, const int64_t[::1] starts not None, const uint32_t[::1] rows not None,
                  const float[::1] rates not None, uint32_t batch):
        require(len(starts) == self.model.size + 1 and spans(starts, len(rows), 1)
                and np.max(rows) < len(rates) == self.input_rows and batch > 0,
                "parts for each word, and a rate for each input row")
        self.arrays += [starts, rows, rates]
        self.model.parts = w2v_parts(&starts[0], &rows[0], batch)
        self.model.input_rates = &rates[0]

    @property
    def has_parts(self):
        return self.model.parts.starts != NULL

    def set_output_rates(self, const float[::1] rates not None):
        require(len(rates) == self.model.size, "a rate for each output row")
        self.arrays.append(rates)
        self.model.output_rates = &rates[0]

    def train(self, Plan plan not None):
        return self.run(&self.model, plan)

    def train_copy(self, Plan plan not None, float[:, ::1] inputs not None,
                   float[:, ::1] outputs not None):
        cdef w2v_model model = self.model
        require(len(inputs) == self.input_rows and len(outputs) == model.size
                and inputs.shape[1] == outputs.shape[1] == <Py_ssize_t>model.stride
                and is_aligned(inputs) and is_aligned(outputs), "copies laid out like its weights")
        model.inputs, model.outputs = &inputs[0, 0], &outputs[0, 0]
        return self.run(&model, plan)

    cdef run(self, const w2v_model *model, Plan plan):
        require(plan.vocabulary_size <= model.size, "a plan over its own vocabulary")
        cdef double loss = 0
        cdef bint success
        with nogil:
            if self.kernel:
                success = self.kernel.train(model, &plan.plan, &loss)
            else:
                success = w2v_train_pairwise(model, &plan.plan, &self.blas, &loss)
        allocated(success)
        return loss, <int64_t>plan.plan.window_count if model.cbow else plan.plan.pairs

    def targets(self, uint32_t centre, uint64_t random):
        require(centre < self.model.size, "a word within the vocabulary")
        cdef uint32_t[::1] buffer = np.empty(1 + self.model.negatives, np.uint32)
        cdef w2v_targets chosen = w2v_choose_targets(&self.model, centre, &random, &buffer[0])
        rows = [w2v_target_row(chosen.items[j]) for j in range(chosen.count)]
        labels = [w2v_target_label(chosen.items[j]) for j in range(chosen.count)]
        return rows, labels, random


cdef class Replica:
    cdef Trainer trainer
    cdef w2v_model model
    cdef w2v_clock clock
    cdef list arrays  # keeps alive what `model` points into

    def __cinit__(self, Trainer trainer not None, inputs, outputs, due_inputs, due_outputs,
                  uint32_t pairs_per_tick):
        require((trainer.kernel != NULL or len(inputs) + len(outputs) == 0)
                and not (trainer.has_parts and len(inputs)),
                "a fused kernel for hot rows, and no parts for hot inputs")
        self.trainer, self.model, self.arrays = trainer, trainer.model, []
        self.clock.pairs_per_tick, self.model.clock = pairs_per_tick, &self.clock
        self.model.hot_inputs = self.hold(inputs, due_inputs)
        self.model.hot_outputs = self.hold(outputs, due_outputs)
        self.exchange()

    cdef w2v_hot_rows hold(self, float[:, ::1] rows, const uint32_t[::1] due) except *:
        require(rows is not None and due is not None and len(due) == W2V_LEVELS
                and len(rows) == 2 * np.max(due) == 2 * due[W2V_LEVELS - 1] <= 2 * self.model.size
                and rows.shape[1] == <Py_ssize_t>self.model.stride
                and (len(rows) == 0 or is_aligned(rows)), "two aligned copies of each hot row")
        self.arrays += [rows, due]
        return w2v_hot_rows(&rows[0, 0], len(rows) // 2, &due[0])

    def train(self, Plan plan not None):
        return self.trainer.run(&self.model, plan)

    def exchange(self):
        with nogil:
            w2v_exchange_all(&self.model)
