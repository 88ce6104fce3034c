# cython: language_level=3, boundscheck=False, wraparound=False
"""Rows of vector files, keys, lengths and top scores, from csrc/vectors."""

from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memcpy

from w2v._core.checks cimport require, spans

import os

import numpy as np


cdef extern from "vectors/binary_row.h":
    const char *w2v_binary_key_end(const char *first_space, size_t size)


cdef extern from "vectors/format_float.h":
    enum: W2V_FLOAT_ROOM


cdef extern from "vectors/text_row.h" nogil:
    ctypedef struct w2v_text_row:
        const char *key
        const char *key_end
        size_t count
        const char *stray

    w2v_text_row w2v_parse_row(const char *line, const char *end, float *values, size_t dimension)
    char *w2v_format_row(const float *values, size_t dimension, char separator, char *out)


cdef extern from "vectors/key_index.h" nogil:
    ctypedef struct w2v_key_index:
        const uint8_t *text
        const int64_t *offsets
        size_t size
        uint32_t *slots
        size_t mask
        uint64_t seed

    int64_t w2v_index_keys(w2v_key_index *)
    int64_t w2v_find_key(const w2v_key_index *, const uint8_t *key, size_t length)


cdef extern from "vectors/length.h" nogil:
    double w2v_length(const float *values, size_t dimension)


cdef extern from "vectors/ngrams.h" nogil:
    size_t w2v_hash_ngrams(const uint8_t *word, size_t length, size_t shortest, size_t longest,
                           uint32_t *hashes)


cdef extern from "vectors/top.h" nogil:
    ctypedef struct w2v_top:
        float *scores
        int64_t *rows
        size_t size
        const int64_t *excluded
        size_t excluded_count

    void w2v_top_offer(w2v_top, const float *products, const float *scales, const int64_t *rows,
                       size_t count)
    void w2v_top_sort(w2v_top)


def inspect_line(bytes line not None):
    cdef const char *start = line
    cdef w2v_text_row row = w2v_parse_row(start, start + len(line), NULL, 0)
    if row.key == NULL:
        return b"", 0, b""
    stray = line[row.stray - start:].replace(b"\t", b" ").split(b" ")[0] if row.stray else b""
    return row.key[:row.key_end - row.key], row.count, stray


def read_text_rows(bytes data not None, list keys not None, float[:, ::1] matrix not None):
    cdef const char *start = data
    cdef const char *line = start
    cdef const char *end = start + len(data)
    cdef const char *line_end
    cdef size_t lines = 0, dimension = matrix.shape[1]
    cdef w2v_text_row row
    while len(keys) < matrix.shape[0]:
        line_end = <const char *>memchr(line, b"\n", end - line)
        if line_end == NULL:
            break
        row = w2v_parse_row(line, line_end, &matrix[len(keys), 0], dimension)
        if row.key != NULL:
            if row.count != dimension or row.stray != NULL:
                break
            keys.append(row.key[:row.key_end - row.key])
        line = line_end + 1
        lines += 1
    return line - start, lines


cdef inline bint is_line_end(const char *place, const char *end):
    return place < end and place[0] == b"\n"


def read_binary_rows(bytes data not None, list keys not None, float[:, ::1] matrix not None,
                     bint line_ends):
    cdef const char *start = data
    cdef const char *key = start
    cdef const char *end = start + len(data)
    cdef const char *space
    cdef const char *later
    cdef Py_ssize_t size = matrix.shape[1] * sizeof(float)
    while len(keys) < matrix.shape[0]:
        space = <const char *>memchr(key, b" ", end - key)
        if space == NULL or end - space <= size:
            break
        later = w2v_binary_key_end(space, size)
        if not line_ends or is_line_end(later + 1 + size, end):
            space = later
        if end - space <= size or (line_ends and not is_line_end(space + 1 + size, end)):
            break
        if memchr(key, 0, space - key) != NULL:
            break
        memcpy(&matrix[len(keys), 0], space + 1, size)
        keys.append(key[:space - key])
        key = space + 1 + size + line_ends
    return key - start


def format_rows(const float[:, ::1] matrix not None, char separator):
    cdef Py_ssize_t row, rows = matrix.shape[0], dimension = matrix.shape[1]
    cdef uint8_t[::1] buffer = np.empty(rows * dimension * W2V_FLOAT_ROOM + 1, np.uint8)
    cdef int64_t[::1] ends = np.zeros(rows + 1, np.int64)
    cdef char *text = <char *>&buffer[0]
    with nogil:
        for row in range(rows):
            ends[row + 1] = w2v_format_row(&matrix[row, 0], dimension, separator,
                                           text + ends[row]) - text
    return [text[ends[row]:ends[row + 1]] for row in range(rows)]


def row_lengths(const float[:, ::1] matrix not None):
    lengths = np.empty(matrix.shape[0])
    cdef double[::1] out = lengths
    with nogil:
        for row in range(matrix.shape[0]):
            out[row] = w2v_length(&matrix[row, 0], matrix.shape[1])
    return lengths


def hash_ngrams(tuple words not None, size_t shortest, size_t longest):
    cdef int64_t[::1] starts = np.zeros(len(words) + 1, np.int64)
    cdef bytes word
    cdef Py_ssize_t w
    for w, word in enumerate(words):
        starts[w + 1] = starts[w] + w2v_hash_ngrams(word, len(word), shortest, longest, NULL)
    cdef uint32_t[::1] hashes = np.empty(starts[len(words)], np.uint32)
    for w, word in enumerate(words):
        w2v_hash_ngrams(word, len(word), shortest, longest, &hashes[starts[w]])
    return starts.base, hashes.base


def sum_rows(matrix not None, const int64_t[::1] starts not None, const int64_t[::1] rows not None):
    bounds, listed = np.asarray(starts), np.asarray(rows)
    require(len(bounds) and np.all((0 <= bounds) & (bounds <= len(rows)))
            and np.all((0 <= listed) & (listed < len(matrix))) and matrix.dtype == np.float32,
            "rows of a float32 matrix to add up")
    # As bytes, since the floats in fastText's files are not aligned.
    cdef const uint8_t[:, :] data = matrix.view(np.uint8)
    cdef float[:, ::1] sums = np.zeros((len(starts) - 1, matrix.shape[1]), np.float32)
    cdef Py_ssize_t group, at, column
    cdef const uint8_t *row
    cdef float value
    with nogil:
        for group in range(sums.shape[0]):
            for at in range(starts[group], starts[group + 1]):
                row = &data[rows[at], 0]
                for column in range(sums.shape[1]):
                    memcpy(&value, row + column * sizeof(float), sizeof(float))
                    sums[group, column] += value
    return sums.base


cdef class KeyIndex:
    cdef w2v_key_index index
    cdef tuple arrays  # keeps alive what `index` points into
    cdef readonly int64_t first_repeat

    def __cinit__(self, const uint8_t[::1] text not None, const int64_t[::1] offsets not None):
        if not (len(offsets) < 2**32 and spans(offsets, len(text), 0)):
            raise ValueError("the offsets of the keys are wrong")
        cdef uint32_t[::1] slots = np.zeros(2 << int(len(offsets)).bit_length(), np.uint32)
        self.arrays = (text, offsets, slots)
        self.index = w2v_key_index(&text[0], &offsets[0], len(offsets) - 1, &slots[0],
                                   len(slots) - 1, int.from_bytes(os.urandom(8)))
        with nogil:
            self.first_repeat = w2v_index_keys(&self.index)

    def find(self, bytes key not None):
        return w2v_find_key(&self.index, key, len(key))

    def decode(self, rows):
        return [self.decode_one(row) for row in rows]

    cdef str decode_one(self, size_t row):
        if row >= self.index.size:
            raise IndexError(row)
        cdef const int64_t *bounds = self.index.offsets + row
        return PyUnicode_DecodeUTF8(<const char *>self.index.text + bounds[0],
                                    bounds[1] - bounds[0], "surrogatepass")


cdef class TopScores:
    cdef float[:, ::1] scores
    cdef int64_t[:, ::1] rows
    cdef const int64_t[:, ::1] excluded

    def __cinit__(self, Py_ssize_t size, excluded):
        require(size > 0, "room for a score")
        self.excluded = np.sort(np.ascontiguousarray(excluded), axis=1)
        self.scores = np.full((len(excluded), size), -np.inf, np.float32)
        self.rows = np.full((len(excluded), size), -1, np.int64)

    cdef w2v_top of(self, Py_ssize_t query) noexcept nogil:
        return w2v_top(&self.scores[query, 0], &self.rows[query, 0], self.scores.shape[1],
                       &self.excluded[query, 0], self.excluded.shape[1])

    def offer(self, const float[:, ::1] products not None, const float[::1] scales not None,
              const int64_t[::1] rows not None):
        require(products.shape[0] == self.scores.shape[0]
                and products.shape[1] == scales.shape[0] == rows.shape[0],
                "a product for each query and candidate")
        with nogil:
            for query in range(products.shape[0]):
                w2v_top_offer(self.of(query), &products[query, 0], &scales[0], &rows[0],
                              rows.shape[0])

    def finish(self):
        with nogil:
            for query in range(self.scores.shape[0]):
                w2v_top_sort(self.of(query))
        return self.rows.base, self.scores.base
