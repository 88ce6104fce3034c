# cython: language_level=3, boundscheck=False, wraparound=False
"""Adding up what replicas and a cluster's workers have trained, from csrc/merge."""

from libc.stdint cimport int16_t, uint16_t, uint32_t

from w2v._core.checks cimport require

import numpy as np

DUE = np.dtype([("row", np.uint32), ("along", np.float32), ("across", np.float32)])


cdef extern from "merge/copies.h" nogil:
    enum: W2V_LINE

    ctypedef struct w2v_due:
        uint32_t row
        float along
        float across

    ctypedef struct w2v_layout:
        bint fixed
        size_t dimension
        size_t stride

    ctypedef struct w2v_copies:
        w2v_layout layout
        char *base
        char *copies
        char *result
        size_t replicas
        size_t rows
        const float *direction

    void w2v_merge_rows(const w2v_copies *, const w2v_due *, size_t count, float *sum)


cdef extern from "merge/changes.h" nogil:
    enum: W2V_RUN

    ctypedef struct w2v_changes:
        uint32_t *rows
        uint16_t *values
        size_t count
        size_t dimension

    void w2v_take_changes(const float *now, const float *before, size_t size, size_t stride,
                          size_t share, size_t shares, w2v_changes *)
    void w2v_add_changes(float *matrix, float *mirror, size_t stride, const w2v_changes *)


ctypedef fused weight:
    float
    int16_t


def merge_rows(weight[:, ::1] base not None, weight[:, :, ::1] copies not None,
               weight[:, ::1] result, const w2v_due[::1] due not None,
               const float[::1] direction not None):
    cdef Py_ssize_t rows = base.shape[0], stride = base.shape[1], d
    require(copies.shape[1] == rows and copies.shape[2] == direction.shape[0] == stride
            and stride * sizeof(weight) % W2V_LINE == 0
            and (result is None or (result.shape[0] == rows and result.shape[1] == stride)),
            "copies of one padded matrix")
    cdef w2v_copies matrix
    matrix.layout.fixed, matrix.layout.dimension = weight is int16_t, stride
    matrix.layout.stride = stride * sizeof(weight)
    matrix.base, matrix.copies = <char *>&base[0, 0], <char *>&copies[0, 0, 0]
    matrix.result = NULL if result is None else <char *>&result[0, 0]
    matrix.replicas, matrix.rows, matrix.direction = copies.shape[0], rows, &direction[0]
    cdef float[::1] scratch = np.empty(stride, np.float32)
    cdef uint32_t highest = 0
    with nogil:
        for d in range(due.shape[0]):
            highest = max(highest, due[d].row)
        if highest < rows:
            w2v_merge_rows(&matrix, &due[0], due.shape[0], &scratch[0])
    require(highest < rows, "rows within the matrix")


cdef bint are_alike(const float[:, ::1] matrix, const float[:, ::1] other) noexcept:
    return other is None or (len(other) == len(matrix) and other.shape[1] == matrix.shape[1])


def rows_in_share(size_t size, size_t shares):
    require(0 < shares < 2**16, "a number of shares")
    return min(size, W2V_RUN * (size // (W2V_RUN * shares) + 1))


def take_changes(const float[:, ::1] now not None, const float[:, ::1] before, size_t dimension,
                 size_t share=0, size_t shares=1, room=None):
    cdef size_t size = now.shape[0], stride = now.shape[1]
    require(are_alike(now, before) and 0 < dimension <= stride and size < 2**32,
            "two states of one matrix")
    shape = rows_in_share(size, shares), dimension
    rows = np.empty(shape[0], np.uint32)
    values = np.empty(shape, np.uint16) if room is None else room
    require(share < shares and np.shape(values) == shape, "a share of the rows, and room for it")
    cdef uint32_t[::1] row_view = rows
    cdef uint16_t[:, ::1] value_view = values
    cdef w2v_changes changes = w2v_changes(&row_view[0], &value_view[0, 0], 0, dimension)
    cdef const float *earlier = NULL
    if before is not None:
        earlier = &before[0, 0]
    with nogil:
        w2v_take_changes(&now[0, 0], earlier, size, stride, share, shares, &changes)
    return rows[:changes.count], values[:changes.count]


def add_changes(float[:, ::1] matrix not None, float[:, ::1] mirror,
                const uint32_t[::1] rows not None, const uint16_t[:, ::1] values not None):
    require(are_alike(matrix, mirror) and values.shape[0] == rows.shape[0]
            and values.shape[1] <= matrix.shape[1]
            and (len(rows) == 0 or np.max(rows) < len(matrix)), "changes to rows of the matrix")
    cdef w2v_changes changes = w2v_changes(<uint32_t *>&rows[0], <uint16_t *>&values[0, 0],
                                           len(rows), values.shape[1])
    cdef float *second = NULL if mirror is None else &mirror[0, 0]
    with nogil:
        w2v_add_changes(&matrix[0, 0], second, matrix.shape[1], &changes)
