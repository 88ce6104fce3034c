"""`Node2Vec`, and its walks for other tools."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from itertools import pairwise
from typing import Any, cast

import numpy as np

from w2v._support.arrays import Key, Values, blocks
from w2v._support.files import PathLike
from w2v._support.frames import cells_of, columns_of, is_frame
from w2v._support.keys import Keys, UnknownKeyError
from w2v._support.messages import setting
from w2v._support.options import signature_from
from w2v._support.streams import split_suffixes, write_bytes
from w2v.models.model import Model, suited_to
from w2v.text.graphs.columns import EdgeSettings
from w2v.text.graphs.graph import Graph, GraphSummary
from w2v.text.graphs.sources import read_graph
from w2v.text.graphs.walks import WalkCorpus, Walks, WalkSettings
from w2v.text.ids import listed, row_of_id
from w2v.text.settings import ReadingSettings
from w2v.training.backends import check_backend
from w2v.training.settings import GraphSettings, Settings
from w2v.vectors.vectors import Vectors, table_of

NOT_FOR_GRAPHS = (
    *("tokenizer", "segment", "phrases", "column", "subwords", "buckets", "context"),
    *("min_count", "max_vocabulary", "counting_memory"),
)
_PAIRS_AT_A_TIME = 1 << 14


@dataclass(frozen=True, kw_only=True)
class Node2VecSettings(EdgeSettings, GraphSettings):
    @classmethod
    def by_part(cls, given: Mapping[str, Any]) -> tuple[EdgeSettings, GraphSettings]:
        """Check them, and give those of the edge list, and those that a model keeps."""
        if unused := [name for name in NOT_FOR_GRAPHS if name in given]:
            raise TypeError(f"{setting(unused[0])} does not apply to a graph; leave it out")
        whole = cls.from_keywords(given)
        kept = replace(whole.only(GraphSettings), delimiter=None)
        check_backend(False, kept, False)
        return whole.only(EdgeSettings), kept


NOT_FOR_WALKS = sorted(
    {*GraphSettings.names()}
    - {*EdgeSettings.names(), *WalkSettings.names(), "encoding", "errors", "threads", "seed"}
)


@dataclass(frozen=True)
class _WalkArguments(Node2VecSettings):
    graph: Any


@dataclass(frozen=True)
class _Arguments(_WalkArguments):
    _: KW_ONLY
    initial_vectors: Vectors | None = None
    freeze: bool = False


def graph_and_settings(graph: Any, given: Mapping[str, Any]) -> tuple[Graph, GraphSettings]:
    """A `Graph` is taken as it is."""
    of_edges, settings = Node2VecSettings.by_part(given)
    if not isinstance(graph, Graph):
        graph = read_graph(graph, of_edges, settings.only(ReadingSettings), settings.directed)
    return graph, replace(settings, directed=graph.directed)


def check_scores_links(settings: Settings) -> None:
    if settings.loss != "negative":
        raise ValueError(f"scores of links need {setting('loss', 'negative')}")


def _rows_of_pair(pair: Any, keys: Keys) -> list[int]:
    if len(nodes := listed(pair)) != 2:
        raise TypeError(f"`pairs` must hold pairs of nodes, and one is {pair!r:.80}")
    if min(rows := [row_of_id(node, keys) for node in nodes]) < 0:
        raise UnknownKeyError(nodes[rows.index(-1)], keys)
    return rows


class Node2Vec(Model):
    """Skip-gram on random walks, so that nodes which are near in a graph get like vectors.

    >>> model = w2v.Node2Vec("friends.edges", p=1, q=0.5).train()
    >>> model.vectors["ada"].shape
    (128,)
    """

    _kind, _public_name = "node2vec", "w2v:Node2Vec"

    @signature_from(_Arguments, without=NOT_FOR_GRAPHS)
    def __init__(
        self,
        graph: Any,
        *,
        initial_vectors: Vectors | None = None,
        freeze: bool = False,
        **settings: Any,
    ) -> None:
        """Read `graph`; `train` then learns from it, with new walks in each epoch.

        `graph` is an edge list or any table, as a path or a data frame; (source, target) or
        (source, target, weight) tuples; a SciPy sparse matrix; or a NetworkX graph. Nodes start
        from their `initial_vectors`, if they have any, and with `freeze` they stay there.
        """
        graph, asked = graph_and_settings(graph, suited_to(initial_vectors, freeze, settings))
        corpus = WalkCorpus.of(Walks(graph, asked.only(WalkSettings)), asked.only(ReadingSettings))
        self._start(corpus, asked.with_schedule(corpus), initial_vectors, freeze)

    def score_links(self, pairs: Iterable[tuple[Key, Key]]) -> Values:
        """How likely an edge is between each pair of nodes. Scores rank pairs, and are not chances.

        Each is the log of how often walks would bring the two together, but for a constant. Unlike
        a cosine, that takes in how well linked each node is.
        """
        vectors, state = self.vectors, self._state  # which refuses weights that are not trained
        check_scores_links(state.settings)
        if is_frame(pairs):
            pairs = zip(*(cells_of(series) for _, series in columns_of(pairs)), strict=True)
        keys, counts = table_of(vectors).keys, state.vocabulary.counts
        ends = np.array([_rows_of_pair(pair, keys) for pair in pairs], np.int64).reshape(-1, 2)
        scores = np.log(counts[ends]).sum(axis=1) * (1 + state.settings.negative_exponent)
        for block in blocks(len(ends), _PAIRS_AT_A_TIME):
            inputs, outputs = state.weights.inputs[ends[block]], state.weights.outputs[ends[block]]
            scores[block] += np.einsum("ned,ned->n", inputs, outputs[:, ::-1])
        return np.asarray(scores / 2)

    @property
    def summary(self) -> GraphSummary | None:
        """What was read, merged and dropped; None for a model that was loaded."""
        return cast(GraphSummary | None, self._summary)


class RandomWalks:
    """node2vec's walks, as lists of nodes. They are drawn anew, and the same, each time.

    >>> walks = w2v.RandomWalks("friends.edges", walk_length=5)
    >>> len(next(iter(walks)))
    5
    """

    @signature_from(_WalkArguments, without=NOT_FOR_WALKS)
    def __init__(self, graph: Any, **settings: Any) -> None:
        """`graph` is anything that `Node2Vec` takes."""
        if unused := [name for name in NOT_FOR_WALKS if name in settings]:
            raise TypeError(f"{setting(unused[0])} does not apply to walks; leave it out")
        graph, self._settings = graph_and_settings(graph, settings)
        self._walks = Walks(graph, self._settings.only(WalkSettings))

    def __len__(self) -> int:
        return len(self._walks)

    def __iter__(self) -> Iterator[list[Key]]:
        return self._spelt(self._walks.graph.nodes)

    @property
    def summary(self) -> GraphSummary:
        """What was read, merged and dropped."""
        return self._walks.graph.summary(0)

    def save(self, path: PathLike) -> None:
        """Write a walk on each line, with spaces between its nodes, or in .jsonl as a list."""
        nodes = self._walks.graph.nodes
        if split_suffixes(path)[1].lower() == ".jsonl":
            lines = (f"[{', '.join(walk)}]\n" for walk in self._spelt(map(json.dumps, nodes)))
        elif unfit := [node for node in map(str, nodes) if node.split() != [node]]:
            raise ValueError(
                f"the node {unfit[0]!r:.60} would not be one word of a line; write the walks to a "
                "file that ends in .jsonl"
            )
        else:
            lines = (" ".join(walk) + "\n" for walk in self._spelt(map(str, nodes)))
        with write_bytes(path) as file:
            file.writelines(line.encode("utf-8", "surrogateescape") for line in lines)

    def __repr__(self) -> str:
        return f"<RandomWalks: {len(self):,} walks on {len(self._walks.graph.nodes):,} nodes>"

    def _spelt(self, names: Any) -> Iterator[list[Any]]:
        walks, spellings = self._walks, np.array(list(names), object)
        [seed] = np.random.SeedSequence(self._settings.seed).generate_state(1, np.uint64).tolist()
        drawn = walks.draw_first(len(walks), seed, self._settings.threads, both_ways=False)
        for nodes, offsets in drawn:
            spelt = spellings[nodes].tolist()
            yield from (spelt[start:end] for start, end in pairwise(offsets.tolist()))
