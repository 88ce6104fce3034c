# cython: language_level=3, boundscheck=False, wraparound=False
"""Splitting, counting, joining, renumbering and co-occurrence, from csrc/text."""

cimport cython
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_KIND
from libc.string cimport memcpy

from w2v._core.checks cimport require, spans

import re
import sys

import numpy as np


cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object)
    Py_ssize_t PyUnicode_GET_LENGTH(object)
    void PyObject_GC_UnTrack(void *)


SPACE, LINE_END, DELETE, DELETE_DIGIT = W2V_SPACE, W2V_LINE_END, W2V_DELETE, W2V_DELETE_DIGIT
KIND_SHIFT = W2V_KIND_SHIFT
NORMAL, NORMAL_UNLESS_STACKED, DOUBTFUL = W2V_NORMAL, W2V_NORMAL_UNLESS_STACKED, W2V_DOUBTFUL
SENTENCE_END, DROPPED = W2V_SENTENCE_END, W2V_DROPPED
OUTSIDER, MEMBER, CONNECTOR = W2V_OUTSIDER, W2V_MEMBER, W2V_CONNECTOR
MAYBE_BARE, DOUBLED, BACKSLASHED = W2V_MAYBE_BARE, W2V_DOUBLED, W2V_BACKSLASHED
LONGEST_TOKEN = 100_000_000
LAST_MARKS = W2V_TOKEN_PADDING // sizeof(uint32_t)


cdef had_room(bint success):
    if not success:
        raise MemoryError("there is no room for more distinct words; lower `counting_memory`")


cdef w2v_text as_text(str text):
    return w2v_text(PyUnicode_DATA(text), len(text), PyUnicode_KIND(text))


def find_doubtful(str text not None, const uint8_t[::1] checks not None):
    cdef w2v_text source = as_text(text)
    cdef int64_t[::1] bounds = np.empty(len(text) + 1, np.int64)
    cdef size_t count
    with nogil:
        count = w2v_find_doubtful(source, &checks[0], checks.shape[0], &bounds[0])
    return bounds.base[:count]


cdef str unescaped(str cell, w2v_quoting quoting):
    if quoting != W2V_BACKSLASHED:
        return cell.replace('""', '"')
    return re.sub(r'\\(["\\])|"(")', r"\1\2", cell)


def split_rows(str text not None, Py_UCS4 separator, w2v_quoting quoting, size_t line,
               size_t most=sys.maxsize):
    cdef w2v_text source = as_text(text)
    cdef w2v_cell cell
    cdef size_t used = 0, line_ends
    cdef list rows = [], lines = [], row
    while <size_t>len(rows) < most:
        row, line_ends, cell.next, cell.ending = [], 0, used, W2V_AT_SEPARATOR
        while cell.ending == W2V_AT_SEPARATOR:
            cell = w2v_find_cell(source, cell.next, separator, quoting)
            spelt = text[cell.start:cell.end]
            row.append(unescaped(spelt, quoting) if cell.has_escapes else spelt)
            line_ends += cell.line_ends
        if cell.ending == W2V_UNFINISHED:
            break
        PyObject_GC_UnTrack(<void *>row)  # strings make no cycles, and looking for them is slow
        rows.append(row if cell.ending == W2V_AT_LINE_END else [])
        lines.append(line)
        used, line = cell.next, line + line_ends
    return rows, lines, used, line


cdef class Tokens:
    cdef w2v_tokens tokens
    cdef uint8_t[::1] data
    cdef size_t[::1] bounds

    cdef hold(self, data, bounds):
        self.data, self.bounds = data, bounds
        self.tokens.bytes, self.tokens.bounds = &self.data[0], &self.bounds[0]

    cdef refuse_long_ones(self):
        cdef size_t *bounds = self.tokens.bounds
        cdef size_t t, longest = LONGEST_TOKEN
        if self.tokens.count == 0 or bounds[self.tokens.count] <= longest:
            return
        for t in range(self.tokens.count):
            if bounds[t + 1] - bounds[t] > longest:
                start = (<char *>self.tokens.bytes + bounds[t])[:30].decode("utf-8", "ignore")
                raise ValueError(f"a token may take up to {longest:,} bytes, and the one that "
                                 f"starts with {start!r} is longer; split it, or remove it")

    @property
    def numbers_deleted(self):
        return self.tokens.numbers_deleted

    @property
    def unspaced(self):
        return self.tokens.unspaced

    @staticmethod
    def of_text(str text not None, const uint32_t[::1] table not None):
        cdef w2v_text source = as_text(text)
        cdef Tokens self = Tokens()
        self.hold(np.empty(4 * len(text) + W2V_TOKEN_PADDING, np.uint8),
                  np.empty(len(text) + 2, np.uintp))
        cdef int64_t[::1] ends = np.empty(len(text) // 2 + 2, np.int64)
        self.tokens.sentence_ends = &ends[0]
        with nogil:
            w2v_split(source, w2v_characters(&table[0], table.shape[0]), &self.tokens)
        return self, ends.base[:self.tokens.sentence_count]

    @staticmethod
    def of_strings(list strings not None):
        cdef Tokens self = Tokens()
        cdef size_t used = 0, length, t, count = len(strings)
        cdef const char *characters
        self.hold(np.empty(8 * count + W2V_TOKEN_PADDING, np.uint8), np.zeros(count + 1, np.uintp))
        for t in range(count):
            with cython.boundscheck(True):
                string = strings[t]
            if isinstance(string, str) and PyUnicode_IS_ASCII(string):
                characters = <const char *>PyUnicode_DATA(string)
                length = PyUnicode_GET_LENGTH(string)
            else:
                encoded = str.encode(string, "utf-8", "surrogatepass")
                characters, length = encoded, len(encoded)
            if used + length + W2V_TOKEN_PADDING > <size_t>self.data.shape[0]:
                self.hold(np.resize(self.data, 2 * (used + length + W2V_TOKEN_PADDING)), self.bounds)
            memcpy(self.tokens.bytes + used, characters, length)
            used += length
            self.tokens.bounds[t + 1] = used
        self.tokens.count = count
        return self

    @staticmethod
    def of_bytes(data not None, lengths not None):
        cdef Tokens self = Tokens()
        bounds = np.concatenate([[0], lengths], dtype=np.int64, casting="unsafe").cumsum()
        padded = bytearray(data) + bytes(W2V_TOKEN_PADDING)
        require(spans(bounds, len(padded) - W2V_TOKEN_PADDING, 0),
                "lengths that add up to that of the bytes")
        self.hold(padded, bounds.astype(np.uintp))
        self.tokens.count = len(lengths)
        return self


cdef class Lexicon:
    cdef w2v_lexicon lexicon

    def __dealloc__(self):
        w2v_lexicon_free(&self.lexicon)

    def __len__(self):
        return self.lexicon.size

    @property
    def long_word_bytes(self):
        return self.lexicon.spill_size

    def count(self, Tokens tokens not None, int64_t weight=1):
        tokens.refuse_long_ones()
        cdef uint32_t[::1] ids = np.empty(tokens.tokens.count, np.uint32)
        cdef bint success
        with nogil:
            success = w2v_lexicon_count(&self.lexicon, &tokens.tokens, weight, &ids[0])
        had_room(success)
        return ids.base

    def add(self, Tokens tokens not None, const int64_t[::1] counts not None):
        require(<size_t>len(counts) == tokens.tokens.count, "a count for each token")
        cdef uint32_t[::1] ids = self.count(tokens, 0)
        for t in range(len(counts)):
            self.lexicon.entries[ids[t]].count += counts[t]

    def add_ids(self, const uint32_t[::1] ids not None):
        for t in range(ids.shape[0]):
            if ids[t] < self.lexicon.size:
                self.lexicon.entries[ids[t]].count += 1

    def find(self, Tokens tokens not None):
        cdef int64_t[::1] ids = np.empty(tokens.tokens.count, np.int64)
        cdef size_t *bounds = tokens.tokens.bounds
        cdef size_t t
        for t in range(tokens.tokens.count):
            ids[t] = w2v_lexicon_find(
                &self.lexicon, w2v_word(tokens.tokens.bytes + bounds[t], bounds[t + 1] - bounds[t]))
        return ids.base

    def look_up(self, Lexicon other not None):
        cdef uint32_t[::1] ids = np.full(other.lexicon.size, DROPPED, np.uint32)
        with nogil:
            w2v_lexicon_look_up(&self.lexicon, &other.lexicon, &ids[0])
        return ids.base

    def merge(self, Lexicon other not None, uint32_t[::1] ids=None):
        if ids is None:
            ids = np.full(other.lexicon.size, DROPPED, np.uint32)
        require(other is not self and len(ids) == len(other), "two lexicons, and an id for each word")
        cdef bint success
        with nogil:
            success = w2v_lexicon_merge(&self.lexicon, &other.lexicon, &ids[0])
        had_room(success)
        return ids.base

    def prune(self, int64_t count):
        with nogil:
            w2v_lexicon_prune(&self.lexicon, count)

    def counts(self):
        cdef int64_t[::1] counts = np.empty(self.lexicon.size, np.int64)
        for id in range(self.lexicon.size):
            counts[id] = self.lexicon.entries[id].count
        return counts.base

    def fingerprints(self):
        cdef uint64_t[::1] fingerprints = np.empty(self.lexicon.size, np.uint64)
        for id in range(self.lexicon.size):
            fingerprints[id] = w2v_fingerprint(w2v_lexicon_word(&self.lexicon, id))
        return fingerprints.base

    def words(self, const int64_t[::1] ids not None):
        cdef w2v_word word
        cdef list words = []
        for i in range(ids.shape[0]):
            require(<size_t>ids[i] < self.lexicon.size, "ids within the lexicon")
            word = w2v_lexicon_word(&self.lexicon, ids[i])
            words.append((<const char *>word.bytes)[:word.length])
        return words


cdef class Stream:
    cdef w2v_stream stream
    cdef uint32_t[::1] ids
    cdef w2v_cursor cursor

    def __cinit__(self, uint32_t[::1] ids not None):
        self.ids = ids
        self.stream.ids, self.stream.length = &ids[0], len(ids)

    @property
    def is_read(self):
        return self.cursor.read == self.stream.length

    @property
    def written(self):
        return self.ids.base[:self.cursor.written]

    cdef size_t stop(self, size_t count) noexcept nogil:
        return self.cursor.read + min(count, self.stream.length - self.cursor.read)

    cdef take_roles(self, const uint8_t[::1] roles):
        last = self.ids.base[max(0, len(self.ids) - LAST_MARKS):]
        require(len(last) == LAST_MARKS and last.min() >= len(roles), "marks at the stream's end")
        self.stream.roles, self.stream.role_count = &roles[0], len(roles)

    def count_candidates(self, size_t count, const uint8_t[::1] roles not None,
                         Lexicon candidates not None):
        cdef size_t stop = self.stop(count)
        cdef bint success
        self.take_roles(roles)
        with nogil:
            success = w2v_count_candidates(&self.stream, self.cursor.read, stop,
                                           &candidates.lexicon)
        had_room(success)
        self.cursor = w2v_cursor(stop, stop)

    def join_phrases(self, size_t count, const uint8_t[::1] roles not None,
                     Lexicon phrases not None, const uint32_t[::1] joined not None,
                     Lexicon words not None):
        require(len(joined) == len(phrases) and np.all(np.asarray(joined) < len(words))
                and len(roles) <= len(words), "a word for each phrase and each role")
        self.take_roles(roles)
        with nogil:
            w2v_join_phrases(&self.stream, &self.cursor, self.stop(count), &phrases.lexicon,
                             &joined[0], &words.lexicon)


cdef class PairCounter:
    cdef w2v_sentences text
    cdef const uint32_t[::1] ids
    cdef const int64_t[::1] offsets, counts

    def __cinit__(self, const uint32_t[::1] ids not None, const int64_t[::1] offsets not None,
                  const int64_t[::1] counts not None, uint32_t reach):
        require(spans(offsets, len(ids), 0), "offsets that rise from 0 to the number of ids")
        require(np.max(ids) < len(counts) and 0 <= np.min(counts) and np.max(counts) <= len(ids),
                "a count for each id")
        self.ids, self.offsets, self.counts = ids, offsets, counts
        self.text = w2v_sentences(&ids[0], &offsets[0], len(offsets) - 1, reach)

    cdef tuple find_places(self, uint32_t first, uint32_t stop, w2v_rows *rows):
        """Returns what `rows` points into."""
        require(first <= stop <= <size_t>len(self.counts), "rows within the vocabulary")
        cdef int64_t[::1] starts = np.cumsum(np.append(0, self.counts[first:stop]))
        cdef uint8_t[:, ::1] places = np.empty((starts[stop - first], sizeof(w2v_place)), np.uint8)
        cdef int64_t[::1] scratch = np.empty(stop - first, np.int64)
        cdef bint suits
        rows[0] = w2v_rows(first, stop - first, &starts[0], <w2v_place *>&places[0, 0])
        with nogil:
            suits = w2v_find_places(&self.text, rows, &scratch[0])
        require(suits, "the true count of each word")
        return starts, places

    def rows(self, uint32_t first, uint32_t stop, size_t room):
        cdef w2v_rows rows
        held = self.find_places(first, stop, &rows)
        cdef int64_t[::1] lengths = np.empty(rows.count, np.int64)
        cdef uint32_t[::1] columns = np.empty(room, np.uint32)
        cdef int64_t[::1] values = np.empty(room, np.int64)
        cdef int64_t[::1] sums = np.zeros(len(self.counts), np.int64)
        cdef uint32_t[::1] met = np.empty(len(self.counts) + 1, np.uint32)
        with nogil:
            w2v_count_rows(&rows, &sums[0], &met[0],
                           w2v_cells(&lengths[0], &columns[0], &values[0], room))
        return lengths.base, columns.base, values.base

    def heaviest(self, uint32_t first, uint32_t stop, const float[:, ::1] weights not None,
                 uint32_t most):
        require(weights.shape[0] == 2 and weights.shape[1] == self.text.reach > 0,
                "a weight for each distance on each side")
        cdef w2v_rows rows
        held = self.find_places(first, stop, &rows)
        cdef int64_t[::1] lengths = np.empty(rows.count, np.int64)
        cdef float[::1] totals = np.empty(rows.count, np.float32)
        cdef uint32_t[::1] columns = np.empty(<size_t>rows.count * most, np.uint32)
        cdef float[::1] values = np.empty(len(columns), np.float32)
        cdef float[::1] sums = np.zeros(len(self.counts), np.float32)
        cdef uint32_t[::1] met = np.empty(len(self.counts) + 1, np.uint32)
        cdef size_t count
        with nogil:
            count = w2v_weigh_rows(&rows, &sums[0], &met[0], w2v_heaviest(
                &weights[0, 0], &weights[1, 0], most, &lengths[0], &totals[0], &columns[0], &values[0]))
        return lengths.base, totals.base, np.array(columns[:count]), np.array(values[:count])


def translate(uint32_t[::1] ids not None, const uint32_t[::1] table not None):
    with nogil:
        w2v_translate(&ids[0], ids.shape[0], w2v_table(&table[0], table.shape[0]))


def renumber(uint32_t[::1] ids not None, const uint32_t[::1] table not None):
    cdef size_t length = len(ids), sentences
    cdef int64_t[::1] ends = np.empty(length, np.int64)
    with nogil:
        sentences = w2v_renumber(&ids[0], &length, w2v_table(&table[0], table.shape[0]), &ends[0])
    return ids.base[:length], np.array(ends[:sentences])
