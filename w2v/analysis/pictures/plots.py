"""Words, analogies and the loss, as matplotlib figures. None of them touches pyplot's state."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from w2v._support.arrays import Key
from w2v._support.options import whole_number
from w2v.analysis.algebra import Relation
from w2v.analysis.bootstrap import Values
from w2v.analysis.pairs import Pairs
from w2v.analysis.pictures import check_installed
from w2v.analysis.pictures.layout import by_neighbours, by_variance
from w2v.analysis.vocabulary import checked, units_of
from w2v.vectors.queries import as_list
from w2v.vectors.vectors import Vectors

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from w2v.training.models import Model

# Dark enough to read as text on white.
COLOURS = (
    "#1f62a8", "#c2500a", "#22793a", "#b3243b", "#7048a8",
    "#7c5136", "#b5338a", "#0b7a85", "#6f7400", "#4d5563",
)  # fmt: skip
MOST_LABELS = 400

_INK, _FAINT = "#1d2330", "#6b7280"


def plot_words(
    vectors: Vectors, words: Key | Iterable[Key], *, neighbours: int = 8, seed: int = 0
) -> "Figure":
    """Each word in bold, with its nearest `neighbours` in its colour."""
    check_installed()
    from w2v.analysis.pictures.labels import add_labels

    asked = list(dict.fromkeys(map(checked(vectors)._key, as_list(words))))
    neighbours = whole_number(0).check("neighbours", neighbours)
    seed = whole_number(0, 2**32 - 1).check("seed", seed)
    _check_size(len(asked) * (1 + neighbours), "give fewer words, or lower `neighbours`")
    groups = _with_neighbours(vectors, asked, neighbours)
    keys = list(groups)
    places, method = by_neighbours(units_of(vectors, keys), max(3 * neighbours, 15), seed)

    figure, axes = _plane(places, f"{method} of {len(keys):,} vectors")
    colours = [COLOURS[group % len(COLOURS) if neighbours else 0] for group in groups.values()]
    is_bold = [neighbours > 0 and n < len(asked) for n in range(len(keys))]
    axes.scatter(
        places[:, 0],
        places[:, 1],
        s=[44 if bold else 14 for bold in is_bold],
        c=colours,
        linewidths=0,
    )
    styles = [
        {"color": colour, "size": 12 if bold else 9.5, "weight": "bold" if bold else "normal"}
        for colour, bold in zip(colours, is_bold, strict=True)
    ]
    add_labels(axes, places, keys, styles)
    return figure


def plot_analogies(vectors: Vectors, pairs: Pairs) -> "Figure":
    """An arrow from the first word of each pair to its second."""
    check_installed()
    from w2v.analysis.pictures.labels import add_labels

    relation = Relation(vectors, pairs)
    keys = list(dict.fromkeys(key for pair in relation.examples for key in pair))
    _check_size(len(keys), "give fewer pairs")
    places = by_variance(units_of(vectors, keys))
    caption = f"PCA of {len(keys):,} vectors"
    if not math.isnan(relation.consistency):
        caption += (
            f". In all dimensions, two arrows have a mean cosine of {relation.consistency:.2f}"
        )

    figure, axes = _plane(places, caption)
    ends = places[[[keys.index(key) for key in pair] for pair in relation.examples]]
    arrow = {"arrowstyle": "-|>", "color": "#9aa3b2", "shrinkA": 4, "shrinkB": 4}
    for start, end in ends:
        axes.annotate("", end, start, arrowprops=arrow, zorder=1)
    firsts = {first for first, _ in relation.examples}
    colours = [COLOURS[key not in firsts] for key in keys]
    axes.scatter(places[:, 0], places[:, 1], s=24, c=colours, linewidths=0, zorder=2)
    shafts = np.linspace(ends[:, 0], ends[:, 1], 2 + min(60, 1200 // len(ends))).reshape(-1, 2)
    add_labels(axes, places, keys, [{"color": colour, "size": 11} for colour in colours], shafts)
    return figure


def plot_loss(model: "Model") -> "Figure":
    """The mean loss of each epoch."""
    check_installed()
    from matplotlib.ticker import MaxNLocator

    if not (losses := [epoch.loss for epoch in getattr(model, "history", ())]):
        raise ValueError(f"{model!r:.80} has no history of training; give a trained model")
    figure = _blank(6.4, 3.6)
    axes = figure.add_axes((0.13, 0.15, 0.84, 0.8))
    marker = "o" if len(losses) <= 50 else ""
    axes.plot(np.arange(len(losses)) + 1, losses, color=COLOURS[0], marker=marker, markersize=4)
    axes.set_xlabel("Epoch", color=_INK)
    axes.set_ylabel("Mean loss per pair", color=_INK)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.3)
    return figure


def _with_neighbours(vectors: Vectors, words: list[Key], count: int) -> dict[Key, int]:
    """The words and then their neighbours, each with the number of the word that it is nearest."""
    groups = {word: number for number, word in enumerate(words)}
    if count:
        rows, cosines = vectors.neighbours(words, top=count)
        for group, rank in zip(
            *np.unravel_index(np.argsort(-cosines, None), rows.shape), strict=True
        ):
            if rows[group, rank] >= 0:
                groups.setdefault(vectors.keys[rows[group, rank]], int(group))
    return groups


def _check_size(labels: int, remedy: str) -> None:
    if not labels:
        raise ValueError("there is nothing to plot; give a word")
    if labels > MOST_LABELS:
        raise ValueError(
            f"a plot has room for {MOST_LABELS} labels, not {labels:,}; {remedy}, or see the map "
            "in a report"
        )


def _blank(width: float, height: float) -> "Figure":
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    return FigureCanvasAgg(Figure((width, height), dpi=150, facecolor="white")).figure


def _plane(places: Values, caption: str) -> tuple["Figure", "Axes"]:
    """With one scale on both axes, and an area that grows with the number of labels."""
    width = max(8, 1.15 * math.sqrt(len(places)))
    low, high = places.min(axis=0), places.max(axis=0)
    spans = np.maximum(high - low, 1e-6)
    shape = np.array([1, np.clip(spans[1] / spans[0], 0.5, 1)])
    figure = _blank(*(shape * width))
    axes = figure.add_axes((0.02, 0.05, 0.96, 0.93))
    axes.set_axis_off()
    room = shape * axes.get_position().size
    half = room * (spans / room).max() * 0.62
    (left, bottom), (right, top) = (low + high) / 2 - half, (low + high) / 2 + half
    axes.set(xlim=(left, right), ylim=(bottom, top))
    figure.text(0.02, 0.015, caption, color=_FAINT, size=8.5)
    return figure, axes
