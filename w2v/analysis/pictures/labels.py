"""Labels that cover neither each other nor any point."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from w2v._support.arrays import Key
from w2v._support.printing import printable
from w2v.analysis.bootstrap import Values

_LONGEST_LABEL = 40
# By default, $x$ would be typeset.
_PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False, "ha": "center", "va": "center"}
_DOT, _GAP = 3.5, 1  # all lengths are in points
_REACHES = 5, 12, 20, 30, 42, 56, 72, 90, 115, 145  # past the first, a line leads to the label
_TURNS = np.array([0, 8, 4, 12, 2, 14, 6, 10, 1, 15, 7, 9, 3, 13, 5, 11]) / 16  # the best first
_WAYS = np.column_stack([np.cos(2 * np.pi * _TURNS), np.sin(2 * np.pi * _TURNS)])


_DETOURS = np.arange(len(_REACHES)).repeat(len(_WAYS)) / 2  # a cost, like an area that is covered
_STOPS = 8


def label_of(key: Key) -> str:
    text = printable(key)
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"


def add_labels(
    axes: Axes,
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
            label_of(key), tuple(place), (0, 0), textcoords="offset points", **_PLAIN | style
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
            line = np.transpose(
                [place, axes.transData.inverted().transform(ends[best] / per_pixel)]
            )
            axes.plot(*line, color=style["color"], lw=0.5, alpha=0.5, scalex=False, scaley=False)


def _inside(points: Values, boxes: Values) -> NDArray[np.bool_]:
    """(..., boxes), for points (..., 2)."""
    each = points[..., None, :]
    return np.asarray(((boxes[:, :2] < each) & (each < boxes[:, 2:])).all(axis=-1))


def _overlaps(boxes: Values, taken: Values) -> Values:
    """The area of `taken` that each box covers."""
    low = np.maximum(boxes[:, None, :2], taken[:, :2])
    high = np.minimum(boxes[:, None, 2:], taken[:, 2:])
    return np.asarray((high - low).clip(min=0).prod(axis=2).sum(axis=1))
