# cython: language_level=3, boundscheck=False, wraparound=False
"""The trainer, from csrc/train. Arrays are checked here once, so that C can trust them."""

from cpython.pycapsule cimport PyCapsule_GetName, PyCapsule_GetPointer
from libc.stdint cimport uint8_t, uintptr_t
from libc.string cimport memset

from w2v._core.checks cimport require, spans

from collections import namedtuple

import numpy as np

LINE, ONE, LEVELS = W2V_LINE, W2V_ONE, W2V_LEVELS
PART = np.dtype([("row", "u4"), ("rank", "u4"), ("share", "f4"), ("rate", "f4")])

cdef list LOSSES = W2V_LOSS_NAMES.decode().split()
cdef const w2v_kernel *KERNELS[W2V_MOST_KERNELS]
cdef int KERNEL_COUNT = w2v_list_kernels(KERNELS)


def kernels():
    return [KERNELS[i].name.decode() for i in range(KERNEL_COUNT)]


cdef allocated(bint success):
    if not success:
        raise MemoryError("the trainer ran out of memory")


cdef w2v_layout layout_of(matrix, size_t dimension) except *:
    require(matrix.dtype in (np.float32, np.int16) and matrix.ndim == 2
            and 0 < dimension <= matrix.shape[1] < 2**29, "rows of floats or of fixed point")
    return w2v_layout(matrix.dtype == np.int16, dimension, matrix.shape[1] * matrix.itemsize)


cdef char *start_of(matrix, w2v_layout layout) except? NULL:
    cdef uint8_t[:, ::1] rows = matrix.view(np.uint8)
    require(layout_of(matrix, layout.dimension).fixed == layout.fixed
            and <size_t>rows.shape[1] == layout.stride and layout.stride % W2V_LINE == 0
            and (len(rows) == 0 or <uintptr_t>&rows[0, 0] % W2V_LINE == 0),
            "rows of one kind, which are aligned and padded to cache lines")
    return <char *>&rows[0, 0]


cdef w2v_conversion conversion(float[:, ::1] floats, int16_t[:, ::1] fixed,
                               const float[::1] ones) except *:
    require(len(floats) == len(fixed) == len(ones) and floats.shape[1] <= fixed.shape[1],
            "matrices of one shape")
    return w2v_conversion(&floats[0, 0], &fixed[0, 0], len(floats), floats.shape[1], fixed.shape[1],
                          &ones[0])


def to_fixed(floats not None, fixed not None, ones not None):
    cdef w2v_conversion matrix = conversion(floats, fixed, ones)
    cdef bint is_exact
    with nogil:
        is_exact = w2v_to_fixed(&matrix)
    return is_exact


def to_floats(floats not None, fixed not None, ones not None):
    cdef w2v_conversion matrix = conversion(floats, fixed, ones)
    with nogil:
        w2v_to_floats(&matrix)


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


cdef class Walker:
    cdef w2v_graph graph
    cdef list arrays  # keeps alive what `graph` points into

    def __cinit__(self, const int64_t[::1] offsets not None, const uint32_t[::1] targets not None,
                  const float[::1] weights, bint directed):
        require(1 < len(offsets) < 2**31 and spans(offsets, len(targets), 0)
                and np.diff(offsets).max() < len(offsets), "offsets that rise to the edges' count")
        require(np.max(targets, initial=0) < len(offsets) - 1, "targets within the graph")
        self.arrays = [offsets, targets]
        self.graph.nodes, self.graph.directed = len(offsets) - 1, directed
        self.graph.offsets, self.graph.targets = &offsets[0], &targets[0]
        if weights is not None:
            self.take_weights(weights, len(targets))

    cdef take_weights(self, const float[::1] weights, Py_ssize_t edges):
        require(len(weights) == edges and 0 < np.min(weights) and np.max(weights) < np.inf,
                "a positive weight for each edge")
        cdef uint32_t[:, ::1] samplers = np.empty((edges, 2), np.uint32)
        cdef double[:, ::1] strengths = np.empty((self.graph.nodes, 2))
        cdef bint success
        self.arrays += [weights, samplers, strengths]
        self.graph.weights, self.graph.samplers = &weights[0], <w2v_column *>&samplers[0, 0]
        self.graph.strengths = <w2v_strength *>&strengths[0, 0]
        with nogil:
            success = w2v_weigh_graph(&self.graph)
        allocated(success)

    def walk(self, const uint32_t[::1] starts not None, const int64_t[::1] numbers not None,
             size_t length, *, double p, double q, uint64_t seed):
        require(np.max(starts, initial=0) < self.graph.nodes and len(numbers) == len(starts),
                "a start within the graph for each number")
        require(length > 0 and p > 0 and q > 0, "a positive length, p and q")
        cdef uint32_t[:, ::1] nodes = np.zeros((len(starts), length), np.uint32)
        cdef int64_t[::1] lengths = np.empty(len(starts), np.int64)
        cdef w2v_walks walks = w2v_walks(p, q, seed, &numbers[0], &starts[0], len(starts), length)
        with nogil:
            w2v_walk(&self.graph, &walks, &nodes[0, 0], &lengths[0])
        return nodes.base, lengths.base


cdef class Windows:
    cdef w2v_corpus corpus
    cdef size_t vocabulary_size, tag_count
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
        self.corpus.shape = w2v_shape(reach, left, right, dynamic)

    def set_tags(self, const int64_t[::1] starts not None, const uint32_t[::1] rows not None):
        require(<size_t>len(starts) == self.corpus.sentences + 1 and spans(starts, len(rows), 0),
                "the tags of each sentence")
        self.arrays += (starts, rows)
        self.tag_count = int(np.max(rows)) + 1 if len(rows) else 0
        self.corpus.tags = w2v_tags(&starts[0], &rows[0])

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
        plan.vocabulary_size, plan.tag_count = self.vocabulary_size, self.tag_count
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
    cdef size_t vocabulary_size, tag_count

    def __dealloc__(self):
        w2v_free_plan(&self.plan)

    @property
    def survivors(self):
        return self.plan.survivors

    def __iter__(self):
        cdef w2v_window window
        cdef w2v_context drawn
        cdef uint32_t i
        for w in range(self.plan.window_count):
            window = self.plan.windows[w]
            drawn = w2v_draw_context(&self.plan.shape, &window)
            context = [self.plan.words[i] for i in range(drawn.first, drawn.end)]
            centre = context.pop(window.centre - drawn.first)
            if context:
                yield centre, context, window.step, window.random


Tile = namedtuple("Tile", "inputs input_weights outputs output_weights heaviest step random tags")


cdef tuple listed(w2v_columns columns, int row_count):
    weights = [[columns.weights[c].row[r] for r in range(row_count)] for c in range(columns.count)]
    rows = [columns.rows[c] for c in range(columns.count)]
    return rows, np.array(weights, np.float32).reshape(len(rows), row_count)


cdef class Trainer:
    cdef w2v_model model
    cdef const w2v_kernel *kernel  # NULL for the BLAS backend
    cdef w2v_blas blas
    cdef Py_ssize_t input_rows
    cdef readonly tuple matrices, parts
    cdef list arrays  # keeps alive what else `model` points into

    def __init__(self, inputs not None, outputs not None, *, size_t dimension, bint cbow, str loss,
                 uint32_t negatives, str kernel, chances=None, paths=None, bint summed=False):
        require(0 < len(outputs) <= len(inputs) < 2**31, "an input and an output row per word")
        require(negatives < 2**24, "fewer negatives")
        self.arrays = []
        self.input_rows, self.model.size = len(inputs), len(outputs)
        self.model.cbow, self.model.summed = cbow, summed
        self.model.loss = <w2v_loss><int>LOSSES.index(loss)
        self.model.negatives = negatives
        w2v_fill_sigmoid(&self.model.sigmoid)

        if chances is not None or self.model.loss == W2V_NEGATIVE:
            self.take_sampler(alias_table(np.asarray(chances, np.float64)))
        if paths is not None or self.model.loss == W2V_HIERARCHICAL:
            starts, turns = paths
            self.take_paths(np.asarray(starts), np.asarray(turns))

        if kernel == "blas":
            self.blas.sdot = <w2v_sdot>blas_function("sdot")
            self.blas.saxpy = <w2v_saxpy>blas_function("saxpy")
        else:
            self.kernel = KERNELS[<int>kernels().index(kernel)]
        self.take_matrices(inputs, outputs, dimension)

    cdef take_matrices(self, inputs, outputs, size_t dimension):
        cdef w2v_layout layout = layout_of(inputs, dimension)
        require(len(inputs) == self.input_rows and len(outputs) == self.model.size,
                "as many rows as its weights have")
        require(not layout.fixed or (self.kernel != NULL and self.model.loss != W2V_SOFTMAX),
                "floats for BLAS and for exact softmax")
        self.model.inputs, self.model.outputs = start_of(inputs, layout), start_of(outputs, layout)
        self.model.documents.rows = self.model.inputs + self.model.size * layout.stride
        self.model.layout, self.matrices = layout, (inputs, outputs)

    def peak(self):
        require(self.model.layout.fixed, "rows in fixed point")
        cdef int32_t[::1] peaks = np.empty(self.input_rows, np.int32)
        cdef int32_t found
        with nogil:
            found = w2v_peak(&self.model, self.input_rows, &peaks[0])
        return found

    def on(self, inputs not None, outputs not None):
        cdef Trainer other = Trainer.__new__(Trainer)
        other.model, other.kernel, other.blas = self.model, self.kernel, self.blas
        other.input_rows, other.parts, other.arrays = self.input_rows, self.parts, list(self.arrays)
        other.take_matrices(inputs, outputs, self.model.layout.dimension)
        return other

    cdef take_paths(self, const int64_t[::1] starts, const uint32_t[::1] turns):
        require(len(starts) == self.model.size + 1 and spans(starts, len(turns), 0)
                and np.diff(starts).max() <= W2V_LONGEST_PATH
                and w2v_target_row(np.max(turns, initial=0)) < self.model.size,
                "a path through the output rows for each word")
        self.arrays += [starts, turns]
        self.model.tree = w2v_tree(<int64_t *>&starts[0], <uint32_t *>&turns[0])

    cdef take_sampler(self, const uint32_t[:, ::1] columns):
        require(len(columns) == self.model.size, "a chance per word")
        self.arrays.append(columns)
        self.model.sampler = <w2v_column *>&columns[0, 0]

    def set_parts(self, starts, items, uint32_t batch):
        cdef const int64_t[::1] start_view = starts
        cdef const w2v_part[::1] item_view = items
        require(len(starts) == self.model.size + 1 and spans(start_view, len(items), 1)
                and items["row"].max() < self.input_rows and batch > 0, "parts for each word")
        self.parts = starts, items, batch
        self.model.parts = w2v_parts(&start_view[0], &item_view[0], batch)

    def set_output_rates(self, const float[::1] rates not None):
        require(len(rates) == self.model.size, "a rate for each output row")
        self.arrays.append(rates)
        self.model.output_rates = &rates[0]

    def set_documents(self, bint skips_words, const float[::1] rates=None):
        require(not (skips_words and self.model.cbow), "words in CBOW's contexts")
        self.model.documents.skips_words = skips_words
        if rates is not None:
            require(len(rates) == self.input_rows and self.kernel != NULL,
                    "a rate for each input row, and a fused kernel")
            self.arrays.append(rates)
            self.model.documents.rates = &rates[0]

    cdef check_suits(self, Plan plan):
        require(plan.vocabulary_size <= self.model.size, "a plan over its own vocabulary")
        require(plan.tag_count <= (0 if self.parts else self.input_rows - self.model.size)
                and not (self.parts and self.model.documents.rates != NULL),
                "a row for each tag")

    def train(self, Plan plan not None):
        return self.run(&self.model, plan)

    cdef run(self, const w2v_model *model, Plan plan):
        self.check_suits(plan)
        cdef w2v_totals totals
        cdef bint success
        with nogil:
            if self.kernel:
                success = w2v_train_fused(model, &plan.plan, self.kernel, &totals)
            else:
                success = w2v_train_pairwise(model, &plan.plan, &self.blas, &totals)
        allocated(success)
        return totals.loss, totals.predictions

    def tiles(self, Plan plan not None):
        self.check_suits(plan)
        cdef w2v_arena arena
        cdef w2v_tiler tiler
        memset(&arena, 0, sizeof(arena))
        w2v_start_tiler(&tiler, &self.model, &plan.plan, &arena)
        cdef w2v_tile tile = w2v_empty_tile(&tiler, &arena)
        try:
            while not arena.failed and w2v_next_tile(&tiler, &tile):
                yield Tile(*listed(tile.inputs, tile.row_count),
                           *listed(tile.outputs, tile.row_count),
                           tile.heaviest, tile.step, tile.random, tile.tags)
        finally:
            allocated(w2v_release(&arena))

    def targets(self, uint32_t centre, uint64_t random):
        require(centre < self.model.size, "a word within the vocabulary")
        cdef uint32_t[::1] buffer = np.empty(1 + self.model.negatives, np.uint32)
        cdef w2v_targets chosen = w2v_choose_targets(&self.model, centre, &random, &buffer[0])
        rows = [w2v_target_row(chosen.items[j]) for j in range(chosen.count)]
        labels = [w2v_target_label(chosen.items[j]) for j in range(chosen.count)]
        return rows, labels, random


def infer(list trainers not None, Windows windows not None, rows not None,
          const int64_t[::1] epochs not None, const double[::1] first_steps not None,
          double last_step, uint64_t seed):
    require(0 < len(trainers) <= 2, "one or two losses")
    require(len(rows) == len(epochs) == len(first_steps) == <Py_ssize_t>windows.corpus.sentences
            and 0 < np.min(epochs) and np.max(epochs) < 2**24,
            "a row, some epochs and a step for each sentence")
    cdef w2v_model models[2]
    cdef Trainer trainer = None
    cdef char *start = NULL
    cdef bint success
    for n in range(len(trainers)):
        trainer = <Trainer?>trainers[n]
        require(trainer.kernel != NULL and not trainer.parts
                and windows.vocabulary_size <= trainer.model.size,
                "a fused kernel, on whole words of its own vocabulary")
        models[<int>n], start = trainer.model, start_of(rows, trainer.model.layout)
    cdef w2v_inference inference = w2v_inference(&models[0], len(trainers), trainer.kernel,
                                                 &epochs[0], &first_steps[0], last_step, seed)
    with nogil:
        success = w2v_infer(&inference, &windows.corpus, start)
    allocated(success)


cdef class Replica:
    cdef Trainer trainer
    cdef w2v_model model
    cdef w2v_clock clock
    cdef list arrays  # keeps alive what `model` points into

    def __cinit__(self, Trainer trainer not None, inputs, outputs, due_inputs, due_outputs,
                  uint32_t pairs_per_tick, const uint32_t[::1] ranked=None):
        require(trainer.kernel != NULL or len(inputs) + len(outputs) == 0,
                "a fused kernel for hot rows")
        self.trainer, self.model, self.arrays = trainer, trainer.model, [ranked]
        self.clock.pairs_per_tick, self.model.clock = pairs_per_tick, &self.clock
        self.model.hot_inputs = self.hold(inputs, due_inputs, trainer.input_rows)
        self.model.hot_outputs = self.hold(outputs, due_outputs, self.model.size)
        if trainer.parts:
            require(ranked is not None and 2 * len(ranked) == len(inputs)
                    and np.max(ranked, initial=0) < trainer.input_rows, "the rows of hot parts")
            self.model.hot_inputs.ranked = &ranked[0]
        self.exchange()

    cdef w2v_hot_rows hold(self, rows, const uint32_t[::1] due, size_t most) except *:
        require(due is not None and len(due) == W2V_LEVELS
                and len(rows) == 2 * np.max(due) == 2 * due[W2V_LEVELS - 1] <= 2 * most,
                "two copies of each hot row")
        self.arrays += [rows, due]
        return w2v_hot_rows(start_of(rows, self.model.layout), len(rows) // 2, &due[0], NULL)

    def train(self, Plan plan not None):
        return self.trainer.run(&self.model, plan)

    def exchange(self):
        with nogil:
            w2v_exchange_all(&self.model)
