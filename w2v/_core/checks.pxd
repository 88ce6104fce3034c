# What every wrapper asks of its arguments, before C is trusted with them.

cimport cython
from libc.stdint cimport int64_t


cdef inline require(bint condition, str expectation):
    if not condition:
        raise ValueError(f"the C core needs {expectation}")


@cython.boundscheck(False)
@cython.wraparound(False)
cdef inline bint spans(const int64_t[::1] starts, int64_t length, int64_t least) noexcept:
    """Do they rise from 0 to `length`, each time by at least `least`?"""
    cdef Py_ssize_t last = starts.shape[0] - 1, i
    for i in range(last):
        if starts[i] > length or starts[i + 1] < starts[i] + least:
            return False
    return last >= 0 and starts[0] == 0 and starts[last] == length
