"""Words, analogies, changes and the loss, as matplotlib figures. None touches pyplot's state.

The libraries are optional, and are imported on first use.
"""

import io
import math
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from w2v._support.arrays import Floats, Key, Mask, Values
from w2v._support.files import PathLike
from w2v._support.messages import printable, require, setting, warn
from w2v._support.options import whole_number
from w2v.analysis.algebra import Relation
from w2v.analysis.words import Pairs, checked
from w2v.vectors.linear import mean_of, principal_axes
from w2v.vectors.queries import as_list, units_of
from w2v.vectors.vectors import Vectors, table_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from w2v.analysis.semantic_change import Change
    from w2v.models.model import Model

# Dark enough to read as text on white.
COLOURS = (
    "#1f62a8", "#c2500a", "#22793a", "#b3243b", "#7048a8",
    "#7c5136", "#b5338a", "#0b7a85", "#6f7400", "#4d5563",
)  # fmt: skip
_MOST_LABELS = 400
_MOST_PANELS, _MOST_TICKS = 12, 5

_INK, _FAINT = "#1d2330", "#6b7280"
_FEWEST_FOR_TSNE, _MOST_FOR_EXACT_TSNE = 15, 300

_LONGEST_LABEL = 40
# By default, $x$ would be typeset.
_PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False, "ha": "center", "va": "center"}
_DOT, _GAP = 3.5, 1  # all lengths are in points
_REACHES = 5, 12, 20, 30, 42, 56, 72, 90, 115, 145  # past the first, a line leads to the label
_TURNS = np.array([0, 8, 4, 12, 2, 14, 6, 10, 1, 15, 7, 9, 3, 13, 5, 11]) / 16  # the best first
_WAYS = np.column_stack([np.cos(2 * np.pi * _TURNS), np.sin(2 * np.pi * _TURNS)])
_DETOURS = np.arange(len(_REACHES)).repeat(len(_WAYS)) / 2  # a cost, like an area that is covered
_STOPS = 8  # points along a line, at which it is checked for crossings


def check_installed() -> None:
    for module in "matplotlib", "sklearn":
        require(module, "plot", "pictures")


def plot_words(
    vectors: Vectors, words: Key | Iterable[Key], *, neighbours: int = 8, seed: int = 0
) -> "Figure":
    """Each word in bold, with its nearest `neighbours` in its colour.

    >>> plot_words(vectors, ["guitar", "wheat"], neighbours=4).savefig("words.png")
    """
    check_installed()
    asked = list(dict.fromkeys(map(checked(vectors).key, as_list(words))))
    neighbours = whole_number(0).check("neighbours", neighbours)
    seed = whole_number(0, 2**32 - 1).check("seed", seed)
    remedy = f"give fewer words, or lower {setting('neighbours')}"
    _check_size(len(asked) * (1 + neighbours), remedy)
    groups = _with_neighbours(vectors, asked, neighbours)
    keys = list(groups)
    places, method = by_neighbours(units_of(table_of(vectors), keys), max(3 * neighbours, 15), seed)

    figure, axes = _plane(places, f"{method} of {len(keys):,} vectors")
    colours = [COLOURS[group % len(COLOURS) if neighbours else 0] for group in groups.values()]
    is_bold = [neighbours > 0 and n < len(asked) for n in range(len(keys))]
    sizes = [44 if bold else 14 for bold in is_bold]
    axes.scatter(places[:, 0], places[:, 1], s=sizes, c=colours, linewidths=0)
    styles = [
        {"color": colour, "size": 12 if bold else 9.5, "weight": "bold" if bold else "normal"}
        for colour, bold in zip(colours, is_bold, strict=True)
    ]
    _add_labels(axes, places, keys, styles)
    return figure


def plot_analogies(vectors: Vectors, pairs: Pairs) -> "Figure":
    """An arrow from the first word of each pair to its second.

    >>> plot_analogies(vectors, {"france": "paris", "italy": "rome"}).savefig("capitals.png")
    """
    check_installed()
    relation = Relation(vectors, pairs)
    keys = list(dict.fromkeys(key for pair in relation.examples for key in pair))
    _check_size(len(keys), "give fewer pairs")
    places = _by_variance(units_of(table_of(vectors), keys))
    caption = f"PCA of {len(keys):,} vectors"
    if not math.isnan(cosine := relation.consistency):
        caption += f". In all dimensions, two arrows have a mean cosine of {cosine:.2f}"

    figure, axes = _plane(places, caption)
    ends = places[[[keys.index(key) for key in pair] for pair in relation.examples]]
    arrow = {"arrowstyle": "-|>", "color": "#9aa3b2", "shrinkA": 4, "shrinkB": 4}
    for start, end in ends:
        axes.annotate("", end, start, arrowprops=arrow, zorder=1)
    firsts = {first for first, _ in relation.examples}
    colours = [COLOURS[key not in firsts] for key in keys]
    axes.scatter(places[:, 0], places[:, 1], s=24, c=colours, linewidths=0, zorder=2)
    shafts = np.linspace(ends[:, 0], ends[:, 1], 2 + min(60, 1200 // len(ends))).reshape(-1, 2)
    _add_labels(axes, places, keys, [{"color": colour, "size": 11} for colour in colours], shafts)
    return figure


def plot_loss(model: "Model") -> "Figure":
    """The mean loss of each epoch.

    >>> plot_loss(w2v.load("wiki.w2v")).savefig("loss.png")
    """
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


def plot_changes(changes: Sequence["Change"]) -> "Figure":
    """Each word's distance from its first period, beside chance, with its nearest neighbours.

    It shows the first 12 of `ChangedWords`, or of a list of their items.

    >>> found = changes({"1990s": "early.txt", "2020s": "late.txt"})
    >>> plot_changes([found.of("bank")]).savefig("bank.png")
    """
    check_installed()
    if not (shown := changes[:_MOST_PANELS]):
        raise ValueError("there is nothing to plot: no word changed")
    columns = min(len(shown), 3)
    rows = -(-len(shown) // columns)
    figure = _blank(max(4.2 * columns, 6), 3 * rows + 0.4)
    figure.set_layout_engine("constrained")
    for number, change in enumerate(shown, 1):
        _draw_change(figure.add_subplot(rows, columns, number), change)
    figure.supylabel("Distance from its first period", color=_INK, size=10)
    caption = "Grey: where 95% of shuffled periods fall. Words: the nearest in that period."
    figure.supxlabel(caption, color=_FAINT, size=8.5)
    return figure


def _draw_change(axes: "Axes", change: "Change") -> None:
    distances, by_chance = (
        np.array([*each.values()]) for each in (change.distances, change.by_chance)
    )
    known, names = np.flatnonzero(~np.isnan(distances)), list(change.distances)
    axes.fill_between(known, by_chance[known], color="#d9dde4", linewidth=0)
    axes.plot(known, distances[known], color=COLOURS[0], marker="o", markersize=4)
    ticks = np.arange(0, len(names), math.ceil(len(names) / _MOST_TICKS))
    for place in np.intersect1d(ticks, known).tolist():
        words = "\n".join(map(_label_of, change.neighbours[names[place]][:2]))
        style: dict[str, Any] = _PLAIN | {"va": "bottom", "size": 8, "color": _INK}
        axes.annotate(words, (place, distances[place]), (0, 6), textcoords="offset points", **style)
    labels = [_label_of(names[n]).replace(" to ", " to\n") for n in ticks]
    axes.set_xticks(ticks, labels, size=8, parse_math=False)
    verdict = "" if change.changed else " (within chance)"
    axes.set_title(_label_of(change.key) + verdict, color=_INK, weight="bold", parse_math=False)
    highest = np.nanmax([distances, by_chance], initial=0.01)
    axes.set(xlim=(-0.15 * len(names), 1.15 * len(names) - 1), ylim=(0, 1.3 * highest))
    axes.spines[["top", "right"]].set_visible(False)


def _with_neighbours(vectors: Vectors, words: list[Key], count: int) -> dict[Key, int]:
    """The words and then their neighbours, each with the number of the word that it is nearest."""
    groups = {word: number for number, word in enumerate(words)}
    if count:
        rows, cosines = vectors.neighbours(words, top=count)
        nearest_first = np.unravel_index(np.argsort(-cosines, None), rows.shape)
        for group, rank in zip(*nearest_first, strict=True):
            if rows[group, rank] >= 0:
                groups.setdefault(vectors.keys[rows[group, rank]], int(group))
    return groups


def _check_size(labels: int, remedy: str) -> None:
    if not labels:
        raise ValueError("there is nothing to plot; give a word")
    if labels > _MOST_LABELS:
        raise ValueError(
            f"a plot has room for {_MOST_LABELS} labels, not {labels:,}; {remedy}, or see the map "
            "in a report"
        )


def _blank(width: float, height: float) -> "Figure":
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    figure = FigureCanvasAgg(Figure((width, height), dpi=150, facecolor="white")).figure
    vars(figure)["_repr_png_"] = partial(_inline, figure)  # or it shows only after pyplot is used
    return figure


def _inline(figure: "Figure") -> tuple[bytes, dict[str, int]]:
    return rendered(figure, "png"), {"width": round(90 * figure.get_figwidth())}


def _plane(places: Values, caption: str) -> tuple["Figure", "Axes"]:
    """With one scale on both axes, and an area that grows with the number of labels."""
    width = max(8, 1.15 * math.sqrt(len(places)))
    low, high = places.min(axis=0), places.max(axis=0)
    spans = np.maximum(high - low, 1e-6)
    shape = np.array([1, np.clip(spans[1] / spans[0], 0.5, 1)])
    figure = _blank(*(shape * width))
    axes = figure.add_axes((0.02, 0.05, 0.96, 0.93))
    axes.set_axis_off()
    sides = shape * axes.get_position().size
    half = sides * (spans / sides).max() * 0.62
    (left, bottom), (right, top) = (low + high) / 2 - half, (low + high) / 2 + half
    axes.set(xlim=(left, right), ylim=(bottom, top))
    figure.text(0.02, 0.015, caption, color=_FAINT, size=8.5)
    return figure, axes


def _by_variance(units: Floats) -> Values:
    """Places (n, 2) for rows of length 1, by PCA, under which parallel offsets stay so."""
    mean = mean_of(units)
    places = (units - mean) @ principal_axes(units, mean).directions[:, :2]
    return np.pad(places, ((0, 0), (0, 2 - places.shape[1])))


def by_neighbours(units: Floats, perplexity: float, seed: int) -> tuple[Values, str]:
    """t-SNE, which keeps neighbours together but not distances; and the method's name."""
    from sklearn.manifold import TSNE

    start = _by_variance(units)
    if len(units) < _FEWEST_FOR_TSNE or units.shape[1] <= 2 or start[:, 1].std() < 1e-6:
        return start, "PCA"
    tsne = TSNE(
        perplexity=min(perplexity, (len(units) - 1) / 2),
        init=start * (1e-4 / start[:, 0].std()),
        method="exact" if len(units) <= _MOST_FOR_EXACT_TSNE else "barnes_hut",
        early_exaggeration=4 if len(units) <= _MOST_FOR_EXACT_TSNE else 12,
        max_iter=750,
        random_state=seed,
    )
    return tsne.fit_transform(units).astype(np.float64), "t-SNE"


def picture_format(path: PathLike) -> str:
    if (suffix := Path(path).suffix.lower()) not in (".png", ".svg"):
        raise ValueError(f"cannot tell the format of {path}; end its name in .png or .svg")
    return suffix[1:]


def rendered(figure: "Figure", format: str) -> bytes:
    """The same figure gives the same bytes. In SVG, words stay text that can be searched."""
    from matplotlib import rc_context

    file = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "w2v"}):
        metadata = {"Creator": "w2v", "Date": None} if format == "svg" else {"Software": "w2v"}
        figure.savefig(file, format=format, metadata=metadata)
    return file.getvalue()


@contextmanager
def one_warning_for_fonts(format: str) -> Iterator[None]:
    """matplotlib warns of each missing character each time that it measures it."""
    with warnings.catch_warnings(record=True) as caught:
        yield
    missing = [str(each.message) for each in caught if str(each.message).startswith("Glyph ")]
    for each in caught:
        if str(each.message) not in missing:
            warn(str(each.message), each.category)
    if missing and format == "png":
        warn(
            f"the font lacks {len(set(missing)):,} of the characters, which show as boxes; "
            "write an .svg, where the viewer picks the font"
        )


def _label_of(key: Key) -> str:
    text = printable(key)
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"


def _add_labels(
    axes: "Axes",
    places: Values,
    keys: Sequence[Key],
    styles: Sequence[dict[str, Any]],
    obstacles: Values | None = None,
) -> None:
    """Each takes the nearest free spot, in order. The limits of `axes` must be final.

    `obstacles` are more points to keep clear, such as those along an arrow.
    """
    per_pixel = 72 / axes.figure.dpi
    marked = places if obstacles is None else np.vstack([places, obstacles])
    points = axes.transData.transform(marked) * per_pixel
    frame = axes.get_window_extent().get_points() * per_pixel
    taken = np.hstack([points - _DOT, points + _DOT])  # boxes: left, bottom, right, top
    lines = np.empty((0, 2))  # points along those that lead to labels
    for place, point, key, style in zip(places, points, keys, styles, strict=False):
        label = axes.annotate(
            _label_of(key), tuple(place), (0, 0), textcoords="offset points", **_PLAIN | style
        )
        half = np.array(label.get_window_extent().size) * per_pixel / 2 + _GAP
        shifts = np.vstack([_WAYS * reach + (1.5 * _WAYS).clip(-1, 1) * half for reach in _REACHES])
        boxes = np.hstack([point + shifts - half, point + shifts + half])
        outside = ((boxes[:, :2] < frame[0]) | (boxes[:, 2:] > frame[1])).any(axis=1)
        ends = point.clip(boxes[:, :2], boxes[:, 2:])  # of the line that would lead to each
        stops = np.linspace(point, ends, _STOPS, axis=1)  # (boxes, stops, 2)
        crossings = _inside(stops, taken[len(points) :]).any(axis=2).sum(axis=1)
        crossings += _inside(lines, boxes).sum(axis=0)
        best = int(np.argmin(_overlaps(boxes, taken) + crossings + _DETOURS + 1e6 * outside))
        label.set_position(tuple(shifts[best]))
        taken = np.vstack([taken, boxes[best]])
        if best >= len(_WAYS):
            lines = np.vstack([lines, stops[best, 1:]])
            end = axes.transData.inverted().transform(ends[best] / per_pixel)
            line = np.transpose([place, end])
            axes.plot(*line, color=style["color"], lw=0.5, alpha=0.5, scalex=False, scaley=False)


def _inside(points: Values, boxes: Values) -> Mask:
    """(..., boxes), for points (..., 2)."""
    each = points[..., None, :]
    return np.asarray(((boxes[:, :2] < each) & (each < boxes[:, 2:])).all(axis=-1))


def _overlaps(boxes: Values, taken: Values) -> Values:
    """The area of `taken` that each box covers."""
    low = np.maximum(boxes[:, None, :2], taken[:, :2])
    high = np.minimum(boxes[:, None, 2:], taken[:, 2:])
    return np.asarray((high - low).clip(min=0).prod(axis=2).sum(axis=1))
