"""Random walks as a corpus that is never held: each is drawn when it is needed.

Walk n of an epoch has the `walk_length` positions from n * walk_length, and leaves those empty that
come after a dead end.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Self

import numpy as np

from w2v._support.arrays import Ids, Integers, Mask, blocks, checksum, ranges, spans
from w2v._support.options import TRUE_OR_FALSE, Options, number, option, whole_number
from w2v._support.threads import available_cores, map_ahead
from w2v.formats.native import Contents
from w2v.text.corpus import CorpusInfo
from w2v.text.graphs.graph import EdgeStats, Graph, GraphSummary
from w2v.text.settings import ReadingSettings
from w2v.text.summary import ReadingStats
from w2v.text.vocabulary import Vocabulary

_BIAS = number("from 1e-30 to 1e30", lambda x: 1e-30 <= x <= 1e30)
_STEPS_AT_A_TIME = 1 << 17
_STEPS_COUNTED = 1 << 18  # at least, and a walk from every node


@dataclass(frozen=True, kw_only=True)
class WalkSettings(Options):
    p: float = option(1, _BIAS, "A step back to the last node is 1/p times as likely.")
    q: float = option(
        1,
        _BIAS,
        "A step away from the last node's neighbours is 1/q times as likely. With p and q at 1, "
        "this is DeepWalk.",
    )
    walk_length: int = option(80, whole_number(2, 100_000), "The nodes in a walk.")
    walks_per_node: int = option(
        10, whole_number(1, 1_000_000), "The walks from each node, in each epoch."
    )
    directed: bool | None = option(
        None,
        TRUE_OR_FALSE.or_none(),
        "Follow edges only from source to target. By default, only for a NetworkX DiGraph.",
    )


@dataclass(frozen=True, eq=False, repr=False)
class Walks:
    """Each depends only on a seed and its number."""

    graph: Graph
    settings: WalkSettings

    def __len__(self) -> int:
        return len(self.graph.nodes) * self.settings.walks_per_node

    def draw(self, numbers: range, seed: int, both_ways: bool = True) -> tuple[Ids, Integers]:
        """Their nodes, end to end, and where each walk starts among those.

        Few walks may come upon a dead end, and one from there has no step. So that it is trained
        as other nodes are, `both_ways` has its own walks go against the edges.
        """
        graph, length = self.graph, self.settings.walk_length
        each = np.arange(numbers.start, numbers.stop)
        starts = self._starts.take(each % len(self._starts))
        how: dict[str, Any] = {"p": self.settings.p, "q": self.settings.q, "seed": seed}
        nodes, lengths = graph.walker.walk(starts, each, length, **how)
        if lengths.sum() == nodes.size:
            return nodes.ravel(), np.arange(0, nodes.size + 1, length)
        if both_ways and (back := graph.dead_ends[starts]).any():
            walker = graph.reversed.walker
            nodes[back], lengths[back] = walker.walk(starts[back], each[back], length, **how)
        firsts = np.arange(0, nodes.size, length)
        places, offsets = ranges(firsts, firsts + lengths)
        return nodes.take(places), offsets

    def draw_first(
        self, count: int, seed: int, threads: int | None, both_ways: bool = True
    ) -> Iterator[tuple[Ids, Integers]]:
        """As `draw`, a block at a time, on other threads."""
        size = max(1, _STEPS_AT_A_TIME // self.settings.walk_length)
        numbers = (range(count)[block] for block in blocks(count, size))
        self.prepare()
        draw = partial(self.draw, seed=seed, both_ways=both_ways)
        return map_ahead(draw, numbers, threads or available_cores())

    def visits(self, threads: int | None) -> Integers:
        """About how often each node comes in an epoch, from a sample of walks."""
        size, most = len(self.graph.nodes), self.settings.walks_per_node
        rounds = min(math.ceil(_STEPS_COUNTED / size / self.settings.walk_length), most)
        counts = np.zeros(size, np.int64)
        for nodes, _ in self.draw_first(rounds * size, 0, threads):
            np.add.at(counts, nodes, 1)
        return counts * most // rounds

    def prepare(self) -> None:
        """Before threads share it, or each would build the tables."""
        _ = (
            self._starts,
            self.graph.walker,
            self.graph.dead_ends.any() and self.graph.reversed.walker,
        )

    @cached_property
    def _starts(self) -> Ids:
        """Nodes that are listed together are often neighbours, and training should mix them."""
        return np.random.default_rng(0).permutation(len(self.graph.nodes)).astype(np.uint32)


@dataclass(frozen=True, eq=False, repr=False)
class WalkCorpus(CorpusInfo):
    walks: Walks
    ids: Ids  # each node's, in the vocabulary

    @classmethod
    def of(cls, walks: Walks, reading: ReadingSettings) -> Self:
        counts, nodes = walks.visits(reading.threads), walks.graph.nodes
        order, ids = np.argsort(-counts, kind="stable"), np.empty(len(nodes), np.uint32)
        ids[order] = np.arange(len(nodes))
        vocabulary = Vocabulary(tuple(map(nodes.__getitem__, order.tolist())), counts[order])
        stats = ReadingStats(vocabulary.total, len(nodes), 0, 0)
        return cls(vocabulary, reading, stats, (), walks, ids)

    @classmethod
    def from_stored(cls, contents: Contents) -> Self:
        keys, arrays, metadata = contents
        facts, vocabulary = metadata["graph"], Vocabulary.from_stored(keys, arrays)
        ids, offsets, targets = (arrays[f"graph.{x}"].copy() for x in ("ids", "offsets", "targets"))
        weights = arrays["graph.weights"].copy() if "graph.weights" in arrays else None
        settings, stats = WalkSettings(**facts["walks"]), EdgeStats.from_stored(facts["edges"])
        nodes = tuple(map(vocabulary.words.__getitem__, ids.tolist()))
        graph = Graph(nodes, offsets, targets, weights, bool(settings.directed), stats)
        reading = ReadingSettings.from_stored(metadata["settings"], arrays)
        common = vocabulary, reading, ReadingStats.from_stored(facts), ()
        self = cls(*common, Walks(graph, settings), ids)
        if self.checksum != facts["checksum"]:
            raise ValueError("its checksum is wrong")
        if not (len(offsets) == len(ids) + 1 and spans(offsets, len(targets))):
            raise ValueError("its edges do not fit its nodes")
        if vocabulary.total > self.length:
            raise ValueError("its counts do not fit its walks")
        self.walks.prepare()
        return self

    @property
    def sentences(self) -> int:
        return len(self.walks)

    @property
    def longest_sentence(self) -> int:
        return self.walks.settings.walk_length

    @property
    def length(self) -> int:
        return self.sentences * self.longest_sentence

    @cached_property
    def checksum(self) -> int:
        return checksum(*self.vocabulary.keys_and_counts(), *self._arrays().values())

    def unpaired(self, context: str) -> Mask:
        found = np.empty(len(self.ids), bool)
        found[self.ids] = self.walks.graph.isolated
        return found

    def summary(self, context: str | None = "window") -> GraphSummary:
        return self.walks.graph.summary(self.vocabulary.total)

    def contents(self) -> Contents:
        graph = self.walks.graph
        settings = vars(replace(self.walks.settings, directed=graph.directed))
        return self._contents("graph", self._arrays(), walks=settings, edges=graph.stats._asdict())

    def _arrays(self) -> dict[str, Any]:
        graph = self.walks.graph
        arrays: dict[str, Any] = {"ids": self.ids, "offsets": graph.offsets}
        arrays |= {"targets": graph.targets, "weights": graph.weights}
        return {f"graph.{name}": array for name, array in arrays.items() if array is not None}
