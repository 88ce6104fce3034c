"""A graph as walks need it, and what becomes of the edges that it has no place for."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from w2v._core.train import Walker
from w2v._support.arrays import Floats, Ids, Integers, Key, Mask
from w2v._support.messages import counted
from w2v._support.sparse import Sparse, index_type
from w2v.text.summary import Summary


class Edges(NamedTuple):
    """As they were listed."""

    nodes: tuple[Key, ...]
    sources: Ids
    targets: Ids
    weights: Floats | None
    columns: tuple[str, ...] = ()  # of a table: the source's, the target's and any weight's
    lines_left_out: int = 0


class EdgeStats(NamedTuple):
    rows: int
    repeated_edges: int
    two_way_edges: int
    self_loops: int
    zero_weights: int
    lines_left_out: int
    columns: tuple[str, ...]

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        *figures, columns = map(stored.__getitem__, cls._fields)
        if not all(0 <= figure < 2**63 for figure in figures):
            raise ValueError("a figure of its edges is impossible")
        return cls._make([*map(int, figures), tuple(map(str, columns))])


@dataclass(frozen=True, repr=False)
class GraphSummary(Summary):
    """`rows` counts the edges as they were listed, and `words_read` an epoch's steps."""

    nodes: int
    edges: int
    repeated_edges: int
    two_way_edges: int
    self_loops: int
    zero_weights: int
    dead_ends: int
    isolated_nodes: int


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """As in csrc/train/walks.h."""

    nodes: tuple[Key, ...]
    offsets: Integers
    targets: Ids
    weights: Floats | None
    directed: bool
    stats: EdgeStats

    @classmethod
    def of(cls, edges: Edges, directed: bool) -> Self:
        """docs/graphs.md says what each kind of edge means."""
        from scipy.sparse import coo_array

        nodes, sources, targets, weights, columns, lines_left_out = edges
        rows, kept = len(sources), sources != targets
        loops = rows - np.count_nonzero(kept)
        values: Any = kept if weights is None else weights * kept  # repeats of True stay True
        listed = np.count_nonzero(values)
        ends = sources.view(np.int32), targets.view(np.int32)
        matrix = coo_array((values, ends), shape=(len(nodes),) * 2).tocsr()
        matrix.eliminate_zeros()
        distinct = matrix.nnz
        if not distinct:
            raise ValueError(
                f"there is nothing to walk on: the graph has {counted(len(nodes), 'node')}, and no "
                "edge joins two of them"
            )
        if not directed:
            matrix = matrix.maximum(matrix.T)
        two_way = 0 if directed else distinct - matrix.nnz // 2
        figures = rows, listed - distinct, two_way, loops, rows - loops - listed, lines_left_out
        stats = EdgeStats._make([*np.array(figures).tolist(), columns])
        return cls(nodes, *_arrays_of(matrix), directed, stats)

    @property
    def matrix(self) -> Sparse:
        from scipy.sparse import csr_array

        values = np.ones(len(self.targets), bool) if self.weights is None else self.weights
        offsets = self.offsets.astype(index_type(len(values)))
        parts: Any = values, self.targets.view(np.int32), offsets
        return csr_array(parts, shape=(len(self.nodes),) * 2)

    @property
    def edges(self) -> int:
        return len(self.targets) // (1 if self.directed else 2)

    @cached_property
    def isolated(self) -> Mask:
        """The nodes with no edge, in or out."""
        found: Mask = np.diff(self.offsets) == 0
        if self.directed:
            found[self.targets] = False
        return found

    @cached_property
    def dead_ends(self) -> Mask:
        """The nodes with edges in, and none out."""
        return np.asarray((np.diff(self.offsets) == 0) & ~self.isolated)

    @cached_property
    def walker(self) -> Walker:
        return Walker(self.offsets, self.targets, self.weights, self.directed)

    @cached_property
    def reversed(self) -> Self:
        return self.with_edges(self.matrix.T.tocsr())

    def with_edges(self, matrix: Sparse) -> Self:
        offsets, targets, weights = _arrays_of(matrix)
        return replace(self, offsets=offsets, targets=targets, weights=weights)

    def summary(self, visits: int) -> GraphSummary:
        rows, repeated, two_way, loops, zeros, lines_left_out, columns = self.stats
        dead_ends, isolated = int(self.dead_ends.sum()), int(self.isolated.sum())
        kind = "un" * (not self.directed) + "directed edge"
        read = f"{counted(len(self.nodes), 'node')} and {counted(self.edges, kind)}"
        if columns:
            read += f", from the columns {columns[0]!r:.60} and {columns[1]!r:.60}"
        if len(columns) > 2:
            read += f", weighted by {columns[2]!r:.60}"
        else:
            read += ", unweighted" if self.weights is None else ", weighted"
        lines = {
            "Read": read,
            "Merged": _listing(
                (repeated, "repeated edge", ""), (two_way, "edge", "listed both ways")
            ),
            "Dropped": _listing(
                (loops, "self-loop", ""),
                (zeros, "edge", "of weight 0"),
                (lines_left_out, "line", "of comments and headings"),
            )
            or "nothing",
            "Dead ends": _listing(
                (dead_ends, "node", self._such("with no edge out", self.dead_ends))
            ),
            "Isolated": _listing(
                (
                    isolated,
                    "node",
                    self._such("with no edge, and zeros for a vector", self.isolated),
                )
            ),
        }
        of_tables = columns, rows, 0, lines_left_out
        figures = len(self.nodes), self.edges, repeated, two_way, loops, zeros, dead_ends, isolated
        shown = {name: text for name, text in lines.items() if text}
        return GraphSummary(visits, 0, *of_tables, shown, *figures)

    def _such(self, description: str, nodes: Mask) -> str:
        return f"{description}, such as {self.nodes[nodes.argmax()]!r:.60}"


def _listing(*parts: tuple[int, str, str]) -> str:
    return "; ".join(f"{counted(n, noun)} {rest}".rstrip() for n, noun, rest in parts if n)


def _arrays_of(matrix: Sparse) -> tuple[Integers, Ids, Floats | None]:
    """Weights that are all alike are none."""
    matrix.sort_indices()
    weights = None if matrix.data.min() == matrix.data.max() else matrix.data
    targets = matrix.indices.astype(np.int32, copy=False).view(np.uint32)
    return matrix.indptr.astype(np.int64), targets, weights
