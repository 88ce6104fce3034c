"""Approximate cosine search, on FAISS's inverted lists of 8-bit rows (Jégou et al. 2011).

k-means puts each row in a list, and a query scans only the lists whose centroids are nearest. Files
hold plain arrays, which are checked here, and never FAISS's own format, whose parser trusts them.
"""

import math
import os
import sys
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from w2v._support.arrays import Floats, Integers, Mask, blocks
from w2v._support.messages import require
from w2v.formats.native import Arrays
from w2v.vectors.search import QUERIES_AT_A_TIME, Found, Search, empty_results, unit_rows

_LISTS = 3  # times the root of the rows; more are slower to choose from, and fewer to scan
_ROWS_FOR_A_LIST, _ITERATIONS = 40, 10  # of k-means
_ROWS_AT_A_TIME = 1 << 16
_SHORTEST = 0.25  # a squared length; a row with less was zero
_QUERIES, _TOP = 1000, 10  # to measure recall


@cache
def _guard_forks(faiss: Any) -> None:
    """In a forked process, OpenMP would wait for ever for the threads that its parent had."""
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=lambda: faiss.omp_set_num_threads(1))


class InvertedLists:
    def __init__(self, dimension: int, lists: int) -> None:
        require("faiss", "search", "indexes")
        import faiss

        _guard_forks(faiss)
        self._faiss: Any = faiss
        self._width = -(-dimension // 8) * 8
        self._index = self._faiss.index_factory(self._width, f"IVF{lists:d},SQ8")
        self._index.make_direct_map()
        self.dimension, self.lists = dimension, lists
        self._zeros: Integers = np.empty(0, np.int64)
        self._not_zeros: NDArray[np.uint8] | None = None  # as bits, if there are any zeros

    @property
    def probes(self) -> int:
        """The lists that a query scans."""
        return int(self._index.nprobe)

    @classmethod
    def of(cls, matrix: Floats) -> Self:
        size, random = len(matrix), np.random.default_rng(0)
        lists = max(1, min(int(_LISTS * math.sqrt(size)), size // _ROWS_FOR_A_LIST))
        self, sample = (
            cls(matrix.shape[1], lists),
            random.permutation(size)[: _ROWS_FOR_A_LIST * lists],
        )
        self._index.cp.niter, self._index.cp.min_points_per_centroid = _ITERATIONS, 1
        self._index.train(self._padded(unit_rows(matrix[np.sort(sample)])))
        self._fill(matrix)
        return self

    def _fill(self, matrix: Floats) -> None:
        """FAISS would clip each value to the range that it had in the sample of k-means."""
        index, lists, bounds = self._index, np.empty(len(matrix), np.int64), []
        centroids = index.quantizer.reconstruct_n()
        for block in blocks(len(matrix), _ROWS_AT_A_TIME):
            units = self._padded(unit_rows(matrix[block]))
            lists[block] = index.quantizer.assign(units, 1)[:, 0]
            units -= centroids[lists[block]]
            bounds += [units.min(axis=0), units.max(axis=0)]
        index.sq.train(np.array(bounds))
        for block in blocks(len(matrix), _ROWS_AT_A_TIME):
            units = self._padded(unit_rows(matrix[block]))
            self._add(lists[block], index.sq.compute_codes(units - centroids[lists[block]]))
        self._find_zeros()

    def _add(self, lists: Integers, codes: NDArray[np.uint8]) -> None:
        """Each of FAISS's codes starts with its list's number."""
        numbers = lists[:, None].astype("<i8").view(np.uint8)[:, : self._index.coarse_code_size()]
        self._index.add_sa_codes(np.hstack([numbers, codes]))

    def _find_zeros(self) -> None:
        """By its distance, a zero row would have a cosine of 0.5, so searches leave those out."""
        origin, everywhere = np.zeros((1, self._width), np.float32), self._how(self.lists, None)
        self._zeros = np.sort(self._index.range_search(origin, _SHORTEST, params=everywhere)[2])
        if len(self._zeros):
            self._not_zeros = _bits(~np.isin(np.arange(len(self)), self._zeros))

    def _how(self, probes: int, bits: NDArray[np.uint8] | None) -> Any:
        only = {} if bits is None else {"sel": self._faiss.IDSelectorBitmap(bits)}
        return self._faiss.SearchParametersIVF(nprobe=probes, **only)

    def _padded(self, rows: Floats) -> Floats:
        """FAISS scans several times as fast in whole registers."""
        padded = np.zeros((len(rows), self._width), np.float32)
        padded[:, : self.dimension] = rows
        return padded

    def __len__(self) -> int:
        return int(self._index.ntotal)

    def row(self, number: int) -> Floats:
        """At length 1, as nearly as 8 bits hold it."""
        row: Floats = self._index.reconstruct(number)[: self.dimension]
        return row if row @ row >= _SHORTEST else np.zeros_like(row)

    def nearest(
        self, units: Floats, excluded: Integers, top: int, allowed: Mask | None = None
    ) -> Found:
        """As `Search.nearest`. With fewer candidates it scans more lists."""
        probes, zeros, bits = self.probes, self._zeros, self._not_zeros
        if allowed is not None:
            zeros = zeros[allowed[zeros]]
            bits = _bits(allowed) if bits is None else _bits(allowed) & bits
            probes = math.ceil(probes / max(allowed.mean(), probes / self.lists))
        wanted = top + excluded.shape[1]
        while True:
            how = None if bits is None and probes == self.probes else self._how(probes, bits)
            distances, rows = self._index.search(self._padded(units), wanted, params=how)
            if probes >= self.lists or rows[:, -1].min() >= 0:
                break
            probes = min(4 * probes, self.lists)
        cosines = 1 - np.minimum(distances, 4) / 2
        cosines[~units.any(axis=1)] = 0
        if len(zeros):
            rows = np.hstack([rows, np.tile(zeros[:wanted], (len(rows), 1))])
            cosines = np.pad(cosines, ((0, 0), (0, len(zeros[:wanted]))))
        rows[(rows[:, :, None] == excluded[:, None]).any(axis=2)] = -1
        cosines[rows < 0] = -np.inf
        order = np.arange(len(rows))[:, None], (-cosines).argsort(kind="stable")[:, :top]
        return rows[order], cosines[order]

    def tune(self, exact: Search, recall: float) -> float:
        """Scan as few lists as give this recall at 10. Returns that of other queries.

        The queries are its own rows. A result that ties with the tenth best is as good as that.
        """
        drawn = np.random.default_rng(1).permutation(len(self))[: 2 * _QUERIES]
        own, top = drawn[:, None], min(_TOP, len(self) - 1)
        if not top:
            return 1
        units, (rows, scores) = unit_rows(exact.matrix[drawn]), empty_results(len(drawn), top)
        for block in blocks(len(drawn), QUERIES_AT_A_TIME):
            rows[block], scores[block] = exact.nearest(units[block], own[block], top)

        def recalls(half: slice) -> Any:
            found, _ = self.nearest(units[half], own[half], top)
            cosines = (
                np.einsum("nd,nkd->nk", units[half], exact.matrix[found]) * exact.scales[found]
            )
            return ((cosines >= scores[half, -1:] - 1e-6) & (found >= 0)).mean(axis=1)

        reached: list[float] = []
        while self.probes < self.lists:
            each = recalls(slice(0, None, 2))
            reached.append(each.mean())
            is_sure = reached[-1] - 2 * each.std() / math.sqrt(len(each)) >= recall
            # With 8 bits, recall ends a little short of 1.
            if is_sure or (len(reached) > 12 and reached[-1] - reached[-8] < 1e-3):
                break
            self._index.nprobe = min(math.ceil(1.1 * self.probes), self.lists)
        return float(recalls(slice(1, None, 2)).mean())

    def arrays(self) -> Arrays:
        index, faiss = self._index, self._faiss
        lists, codes = np.empty(len(self), np.int64), np.empty((len(self), index.d), np.uint8)
        for number in range(self.lists):
            if size := index.invlists.list_size(number):
                rows = faiss.rev_swig_ptr(index.invlists.get_ids(number), size)
                own = faiss.rev_swig_ptr(index.invlists.get_codes(number), size * index.d)
                lists[rows], codes[rows] = number, own.reshape(size, -1)
        return {
            "index.centroids": index.quantizer.reconstruct_n(),
            "index.ranges": faiss.vector_to_array(index.sq.trained),
            "index.lists": lists,
            "index.codes": codes,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays, dimension: int, probes: int) -> Self:
        centroids, ranges, lists, codes = (
            arrays[f"index.{name}"] for name in ("centroids", "ranges", "lists", "codes")
        )
        are_sound = np.isfinite(centroids).all() and np.isfinite(ranges).all()
        are_sound &= len(ranges) == 2 * codes.shape[1] == 16 * -(-dimension // 8) > 0
        are_sound &= 1 <= probes <= len(centroids)
        if not (are_sound and 0 <= lists.min() <= lists.max() < len(centroids)):
            raise ValueError("its lists do not fit its centroids")
        self = cls(dimension, len(centroids))
        index = self._index
        index.quantizer.add(centroids)
        self._faiss.copy_array_to_vector(ranges.copy(), index.sq.trained)
        index.is_trained, index.nprobe = True, probes
        for block in blocks(len(codes), _ROWS_AT_A_TIME):
            self._add(lists[block], codes[block])
        self._find_zeros()
        return self


def _bits(mask: Mask) -> NDArray[np.uint8]:
    return np.packbits(mask, bitorder="little")
