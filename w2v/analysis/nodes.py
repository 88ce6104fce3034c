"""Node classification, as the DeepWalk and node2vec papers score it.

Some of the labelled nodes train a logistic regression for each label, with LIBLINEAR's defaults.
Each other node is given as many labels as it really has: those that score highest.
"""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from w2v._support.arrays import Floats, Integers, Mask
from w2v._support.files import PathLike
from w2v._support.frames import cells_of, columns_of, index_of, is_frame, is_missing
from w2v._support.keys import Keys
from w2v._support.messages import counted, require, setting, warn
from w2v._support.options import COUNT, SEED, SHARE
from w2v._support.threads import available_cores, map_ahead
from w2v.analysis.words import checked
from w2v.formats.tables import read_table
from w2v.text.ids import as_id, listed, row_of_id
from w2v.vectors.vectors import Vectors

_MOST_LABELS = 1000


class F1(NamedTuple):
    micro: float
    macro: float


@dataclass(frozen=True, repr=False)
class NodeScores:
    """Means over the splits. `print` shows them as a table."""

    micro_f1: float
    macro_f1: float
    deviation: F1  # standard, between splits
    commonest: F1  # if every node is given the commonest labels
    nodes: int
    labels: int
    unknown: int  # labelled nodes that have no vector, and are left out

    def rows(self) -> list[list[str]]:
        """The table's, with its headings."""
        means = self.micro_f1, self.macro_f1
        ours = (f"{m:.3f} (SD {d:.3f})" for m, d in zip(means, self.deviation, strict=True))
        return [
            ["", "Micro-F1", "Macro-F1"],
            ["Vectors", *ours],
            ["Commonest labels", *(f"{each:.3f}" for each in self.commonest)],
        ]

    def notes(self) -> list[tuple[str, object]]:
        left_out = f"; {self.unknown:,} more have no vector" * bool(self.unknown)
        return [("Labelled", f"{self.nodes:,} nodes, with {self.labels:,} labels{left_out}")]

    def __repr__(self) -> str:
        table = ["{:18}{:18}{}".format(*row) for row in self.rows()]
        return "\n".join([*table, *(f"{name:18}{note}" for name, note in self.notes())])


def evaluate_nodes(
    vectors: Vectors, labels: Any, *, share: float = 0.5, splits: int = 10, seed: int = 0
) -> NodeScores:
    """Micro-F1 and macro-F1 of the labels that vectors predict, when a `share` of them is known.

    `labels` maps each node to a label or a list of them, as a dictionary or a pandas series does.
    Or it is a file or a data frame, whose rows have a node and then labels.

    >>> evaluate_nodes(w2v.Node2Vec("friends.edges").train().vectors, "clubs.txt").micro_f1 > 0.9
    True
    """
    require("sklearn", "sklearn", "scores of nodes")
    table, share = checked(vectors), SHARE.check("share", share)
    splits, random = COUNT.check("splits", splits), np.random.default_rng(SEED.check("seed", seed))
    rows, truth, unknown = _label_matrix(_pairs_of(labels, table.keys), table.keys)
    if not 2 <= (known := round(share * len(rows))) < len(rows):
        raise ValueError(
            f"{setting('share', share)} of {counted(len(rows), 'labelled node')} leaves too few to "
            "train on, or none to score"
        )
    features, scores = table.matrix[rows], []
    for _ in range(splits):
        train, test = np.split(random.permutation(len(rows)), [known])
        logits = _logits(features[train], truth[train], features[test])
        counts = np.broadcast_to(truth[train].sum(axis=0), logits.shape)
        scores.append([_f1(each, truth[test]) for each in (logits, counts)])
    (ours, commonest), (deviation, _) = np.mean(scores, 0).tolist(), np.std(scores, 0).tolist()
    sizes = len(rows), truth.shape[1], unknown
    return NodeScores(ours[0], ours[1], F1(*deviation), F1(*commonest), *sizes)


def _logits(features: Floats, truth: Mask, others: Floats) -> Any:
    from sklearn.linear_model import LogisticRegression

    # The papers use LIBLINEAR, which scikit-learn is dropping. It penalises the intercept too.
    features, others = (np.column_stack([rows, np.ones(len(rows))]) for rows in (features, others))

    def of_label(has_it: Mask) -> Any:
        if has_it.all() or not has_it.any():
            return np.full(len(others), np.inf if has_it[0] else -np.inf)
        model = LogisticRegression(solver="newton-cg", fit_intercept=False).fit(features, has_it)
        return model.decision_function(others)

    return np.column_stack(list(map_ahead(of_label, truth.T, available_cores())))


def _f1(scores: Any, truth: Mask) -> F1:
    """A label that no node has and none is given counts as 0, as in the papers' code."""
    ranks = np.argsort(np.argsort(-scores, axis=1, kind="stable"), axis=1)
    given = ranks < truth.sum(axis=1, keepdims=True)
    hits, both = 2 * (given & truth).sum(axis=0), given.sum(axis=0) + truth.sum(axis=0)
    return F1(hits.sum() / both.sum(), (hits / both.clip(min=1)).mean())


def _label_matrix(pairs: Iterable[tuple[Any, Any]], keys: Keys) -> tuple[Integers, Mask, int]:
    """The rows of the labelled nodes, their labels, and how many others have no vector."""
    found = [(row_of_id(node, keys), str(node), str(as_id(label))) for node, label in pairs]
    found = [each for each in found if each[2]]
    if not (known := [(row, label) for row, _, label in found if row >= 0]):
        raise ValueError(
            f"no labelled node has a vector; the labelled ones are like "
            f"{found[0][1] if found else None!r:.60}, and the keys like {keys.at([0])[0]!r:.60}"
        )
    unknown = {node for row, node, _ in found if row < 0}
    # By name, so that the splits do not depend on the order of the vectors.
    names, rows = sorted({label for _, label in known}), sorted({row for row, _ in known})
    order = np.array(rows)[np.argsort(list(map(str, keys.at(rows))))]
    if not 2 <= len(names) <= min(_MOST_LABELS, len(rows)):
        raise ValueError(
            f"there must be from 2 to {_MOST_LABELS:,} different labels, and no more than nodes. "
            f"There are {len(names):,}, such as {names[0]!r:.60}, for "
            f"{counted(len(rows), 'node')}; give each node first, and then its labels"
        )
    if len(unknown) > len(rows):
        warn(f"{len(unknown):,} labelled nodes have no vector, such as {min(unknown)!r:.60}")
    places, columns = ({key: n for n, key in enumerate(each)} for each in (order.tolist(), names))
    truth = np.zeros((len(rows), len(names)), bool)
    truth[[places[row] for row, _ in known], [columns[label] for _, label in known]] = True
    return order, truth, len(unknown)


def _pairs_of(labels: Any, keys: Keys) -> Iterator[tuple[Any, Any]]:
    items: Iterable[tuple[Any, Any]]
    if isinstance(labels, str | os.PathLike):
        items = _read_labels(labels, keys)
    elif is_frame(labels) and len(columns := columns_of(labels)) == 2:
        items = zip(cells_of(columns[0][1]), cells_of(columns[1][1]), strict=True)
    elif isinstance(labels, Mapping) or (index_of(labels) is not None and not is_frame(labels)):
        items = labels.items()
    else:
        raise TypeError(
            "`labels` must be a path, a dictionary or a pandas series from nodes to labels, or a "
            "data frame with a column of each"
        )
    return ((node, x) for node, own in items for x in listed(own) if not is_missing(x))


def _read_labels(path: PathLike, keys: Keys) -> list[tuple[str, list[str]]]:
    """Rows above the first known node are a header or titles, unless their labels come again."""
    rows = [fields for _, fields in read_table(path, lambda fields: len(fields) > 1, "\t;,| ")]
    if rows and len(rows[0]) > 2 and not rows[0][0]:  # above pandas' index
        rows = [row[1:] for row in rows if row[1:]]
    first = next((n for n, row in enumerate(rows) if row_of_id(row[0], keys) >= 0), 0)
    seen = Counter(label for row in rows[first:] for label in row[1:])
    titles = [row for row in rows[:first] if seen.keys().isdisjoint(row[1:])]
    if (
        titles
        and len(header := titles[-1]) > 2
        and all(len(r) == len(header) for r in rows[first:])
    ):
        raise ValueError(
            f"{path} has the columns {header!r:.200}; keep only two, of the nodes and their labels"
        )
    return [(row[0], row[1:]) for row in rows if not seen.keys().isdisjoint(row[1:])]
