# cython: language_level=3, boundscheck=False, wraparound=False
"""Splitting, counting and renumbering, from csrc/text."""

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_DecodeUTF8, PyUnicode_KIND
from libc.stdint cimport int64_t, uint8_t, uint32_t

import numpy as np


cdef extern from "text/split.h" nogil:
    enum: W2V_SPACE, W2V_LINE_END, W2V_DELETE, W2V_DELETE_DIGIT, W2V_TOKEN_PADDING

    ctypedef struct w2v_text:
        const void *characters
        size_t length
        int width

    ctypedef struct w2v_tokens:
        uint8_t *bytes
        size_t *bounds
        int64_t *sentence_ends
        size_t count, sentence_count, numbers_deleted

    void w2v_split(w2v_text, const uint32_t *table, size_t table_size, w2v_tokens *)


cdef extern from "text/lexicon.h" nogil:
    ctypedef struct w2v_entry:
        int64_t count, first_seen

    ctypedef struct w2v_lexicon:
        w2v_entry *entries
        size_t size

    bint w2v_lexicon_count(w2v_lexicon *, const w2v_tokens *, int64_t position, uint32_t *ids)
    bint w2v_lexicon_merge(w2v_lexicon *, const w2v_lexicon *other, uint32_t *ids)
    const uint8_t *w2v_lexicon_word(const w2v_lexicon *, size_t id, size_t *length)
    void w2v_lexicon_free(w2v_lexicon *)


cdef extern from "text/renumber.h" nogil:
    const uint32_t W2V_DROPPED

    int64_t w2v_renumber(const uint32_t *ids, size_t count, const uint32_t *ranks,
                         size_t rank_count, int64_t *sentence_ends, size_t sentence_count,
                         uint32_t *out, size_t room)


SPACE, LINE_END, DELETE, DELETE_DIGIT = W2V_SPACE, W2V_LINE_END, W2V_DELETE, W2V_DELETE_DIGIT
DROPPED = W2V_DROPPED


cdef class Lexicon:
    cdef w2v_lexicon lexicon
    cdef const uint32_t[::1] table
    cdef size_t room  # the characters that these buffers can take
    cdef uint8_t[::1] token_bytes
    cdef size_t[::1] bounds
    cdef int64_t[::1] sentence_ends
    cdef readonly size_t numbers_deleted

    def __init__(self, const uint32_t[::1] table not None):
        self.table = table

    def __dealloc__(self):
        w2v_lexicon_free(&self.lexicon)

    cdef reserve(self, size_t characters):
        if characters >= self.room:
            room = characters + characters // 8 + 1
            self.token_bytes = np.empty(4 * room + W2V_TOKEN_PADDING, np.uint8)
            self.bounds = np.empty(room // 2 + 3, np.uintp)
            self.sentence_ends = np.empty(room // 2 + 2, np.int64)
            self.room = room

    def encode(self, str text not None, int64_t position):
        cdef w2v_text source = w2v_text(PyUnicode_DATA(text), len(text), PyUnicode_KIND(text))
        cdef w2v_tokens tokens
        cdef bint counted
        self.reserve(source.length)
        tokens.bytes = &self.token_bytes[0]
        tokens.bounds = &self.bounds[0]
        tokens.sentence_ends = &self.sentence_ends[0]
        with nogil:
            w2v_split(source, &self.table[0], self.table.shape[0], &tokens)

        ids = np.empty(tokens.count, np.uint32)
        cdef uint32_t[::1] out = ids
        with nogil:
            counted = w2v_lexicon_count(&self.lexicon, &tokens, position, &out[0])
        if not counted:
            raise MemoryError("there is no room for more distinct words")
        self.numbers_deleted += tokens.numbers_deleted
        return ids, np.array(self.sentence_ends.base[:tokens.sentence_count])

    def merge(self, Lexicon other not None):
        if other is self:
            return np.arange(self.lexicon.size, dtype=np.uint32)
        ids = np.empty(other.lexicon.size, np.uint32)
        cdef uint32_t[::1] out = ids
        if not w2v_lexicon_merge(&self.lexicon, &other.lexicon, &out[0]):
            raise MemoryError("there is no room for more distinct words")
        self.numbers_deleted += other.numbers_deleted
        return ids

    def statistics(self):
        columns = np.empty((2, self.lexicon.size), np.int64)
        cdef int64_t[:, ::1] out = columns
        for id in range(self.lexicon.size):
            out[0, id] = self.lexicon.entries[id].count
            out[1, id] = self.lexicon.entries[id].first_seen
        return columns[0], columns[1]

    def word(self, size_t id):
        if id >= self.lexicon.size:
            raise IndexError(id)
        cdef size_t length
        cdef const uint8_t *word = w2v_lexicon_word(&self.lexicon, id, &length)
        return PyUnicode_DecodeUTF8(<const char *>word, length, "surrogatepass")


def renumber(const uint32_t[::1] ids not None, const uint32_t[::1] ranks not None,
             int64_t[::1] sentence_ends not None, uint32_t[::1] out not None):
    cdef int64_t written
    with nogil:
        written = w2v_renumber(&ids[0], ids.shape[0], &ranks[0], ranks.shape[0],
                               &sentence_ends[0], sentence_ends.shape[0], &out[0], out.shape[0])
    if written < 0:
        raise ValueError("the ids, their ranks and the sentence ends do not fit together")
    return written
