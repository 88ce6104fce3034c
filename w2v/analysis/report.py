"""One HTML page that needs no other file: settings, loss, scores and a map of the words.

Users' text reaches the page only through `html.escape`, or as JSON that the script treats as text.
"""

import base64
import hashlib
import html
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Any, cast

import numpy as np

from w2v._support.arrays import Floats, Integers, Key, Mask
from w2v._support.files import PathLike, check_writable, whole_file
from w2v._support.messages import printable, span, three_places
from w2v._support.options import whole_number
from w2v.analysis.algebra import k_means
from w2v.analysis.evaluation import Score
from w2v.analysis.plots import COLOURS, by_neighbours, check_installed, plot_loss, rendered
from w2v.analysis.words import checked, commonest_with_direction
from w2v.models.ensemble.model import Ensemble
from w2v.models.model import Model, state_of
from w2v.vectors.search import unit_rows
from w2v.vectors.vectors import Vectors, table_of

WORDS_ON_MAP = whole_number(1, 20_000)

_NEIGHBOURS, _PERPLEXITY = 10, 30
_KEYS_IN_LEGEND, _CANDIDATES_FOR_LEGEND = 3, 50
_SAMPLED_PER_BAND = 500


def write_report(
    model: Model | Ensemble | Vectors,
    path: PathLike,
    scores: Mapping[str, Score] | None = None,
    *,
    words: int = 3000,
    title: str = "Word vectors",
    seed: int = 0,
) -> None:
    """Write one HTML page about the vectors, with a map of the commonest `words`.

    `scores` names results of the `evaluate_` functions. An ensemble's page shows stability too.

    >>> write_report(vectors, "wiki.html", {"MEN": evaluate_similarity(vectors, "men.txt")})
    """
    check_installed()
    check_writable(path)
    words, seed = WORDS_ON_MAP.check("words", words), whole_number(0, 2**32 - 1).check("seed", seed)
    checked(vectors := model.vectors if isinstance(model, Model | Ensemble) else model)
    sections = [_scores(scores)] if scores else []
    if isinstance(model, Model):
        sections += [_loss(model)] if model.history else []
        facts = {"model": state_of(model).kind} | model.settings.stored()
        sections.append(_settings(facts, model.total_words))
    data, method, keys = _map(vectors, words, seed)
    if isinstance(model, Ensemble):
        if len(model.runs) > 1:
            data["stabilities"] = model.stability(keys, top=_NEIGHBOURS).round(2).tolist()
            sections.append(_stability(model, seed))
        total = cast(Integers, vectors.counts).sum()
        sections.append(_settings(model.settings.in_force(), total))

    script, style, page = map(_asset, ("map.js", "page.css", "page.html"))
    text = Template(page).substitute(
        title=_text(title),
        summary=f"{len(vectors):,} keys, {vectors.matrix.shape[1]:,} dimensions",
        caption=f"{method} of the {len(data['places']):,} commonest keys",
        legend=_legend(data),
        sections="\n".join(sections),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
        style=style,
    )
    with whole_file(path) as draft:
        draft.write_bytes(text.encode())


def _map(vectors: Vectors, words: int, seed: int) -> tuple[dict[str, Any], str, list[Key]]:
    """The data, the method, and the keys on the map. In the data, their neighbours follow them."""
    table = table_of(vectors)
    if not len(rows := commonest_with_direction(table)[:words]):
        raise ValueError("there is nothing to map: no vector differs from zero")
    units = unit_rows(vectors.matrix[rows])
    places, method = by_neighbours(units, _PERPLEXITY, seed)
    places -= (places.min(axis=0) + places.max(axis=0)) / 2
    classes = k_means(units, min(len(COLOURS), len(rows)), np.random.default_rng(seed))

    numbers = {row: number for number, row in enumerate(rows.tolist())}
    keys = list(table.keys.at(list(numbers)))
    found = vectors.neighbours(keys, top=_NEIGHBOURS)
    neighbours = [
        [
            (numbers.setdefault(row, len(numbers)), round(cosine, 3))
            for row, cosine in zip(*near, strict=True)
        ]
        for near in zip(*(part.tolist() for part in found), strict=True)
    ]
    return (
        {
            "keys": list(map(printable, table.keys.at(list(numbers)))),
            "places": (places / (np.abs(places).max() or 1)).round(4).tolist(),
            "classes": classes.tolist(),
            "colours": COLOURS,
            "counts": None if vectors.counts is None else vectors.counts[list(numbers)].tolist(),
            "neighbours": neighbours,
            "typical": [_typical(units, classes == number) for number in range(classes.max() + 1)],
        },
        method,
        keys,
    )


def _typical(units: Floats, is_member: Mask) -> list[int]:
    """Those of a class's commonest keys that are nearest to its centre."""
    common = np.flatnonzero(is_member)[:_CANDIDATES_FOR_LEGEND]
    order = np.argsort(-units[common] @ units[is_member].mean(axis=0))
    return cast(list[int], common[order[:_KEYS_IN_LEGEND]].tolist())


def _legend(data: Mapping[str, Any]) -> str:
    examples = (", ".join(data["keys"][n][:24] for n in typical) for typical in data["typical"])
    return "".join(
        f'<li style="color: {colour}">{_text(keys)}</li>'
        for colour, keys in zip(COLOURS, examples, strict=False)
    )


def _stability(ensemble: Ensemble, seed: int) -> str:
    counts, random, rows = cast(Integers, ensemble.vectors.counts), np.random.default_rng(seed), []
    powers = np.log10(counts).astype(int)
    for power in np.unique(powers)[::-1]:
        band = np.flatnonzero(powers == power)
        sample = [ensemble.idx2word[row] for row in random.permutation(band)[:_SAMPLED_PER_BAND]]
        mean = ensemble.stability(sample, top=_NEIGHBOURS).mean()
        seen = f"{counts[band].min():,} to {counts[band].max():,}"
        rows.append((seen, f"{len(band):,}", f"{mean:.0%}"))
    note = f"The share of a key's {_NEIGHBOURS} nearest that two of the runs have in common."
    table = _table(("Times seen", "Keys", "Mean stability"), rows)
    return _section("Stability", f'{table}<p class="faint">{note}</p>')


def _scores(scores: Mapping[str, Score]) -> str:
    rows = []
    for name, score in scores.items():
        if not isinstance(score, Score):
            raise TypeError(f"the score {name!r} must be the result of an `evaluate_` function")
        figures = three_places(score.value), span(score.interval)
        rows.append((name, score.measure, *figures, f"{score.covered:,} of {score.total:,}"))
    headings = "Benchmark", "Measure", "Score", "95% interval", "Covered"
    return _section("Scores", _table(headings, rows))


def _loss(model: Model) -> str:
    picture, history = _base64(rendered(plot_loss(model), "svg")), model.history
    description = (
        f"From {history[0].loss:.4f} in the first epoch to {history[-1].loss:.4f} in the last, "
        f"in {sum(epoch.seconds for epoch in history):,.1f} s of training."
    )
    image = f'<img alt="The loss by epoch" src="data:image/svg+xml;base64,{picture}">'
    return _section("Loss", f'{image}<p class="faint">{description}</p>')


def _settings(settings: Mapping[str, Any], total_words: int) -> str:
    facts = {"model": settings["model"], "words in the corpus": f"{total_words:,}"}
    items = (
        f"<div><dt>{_text(name)}</dt><dd>{_text(value)}</dd></div>"
        for name, value in (facts | dict(settings)).items()
    )
    return _section("Settings", f"<dl>{''.join(items)}</dl>")


def _section(heading: str, markup: str) -> str:
    return f'<section id="{heading.lower()}"><h2>{heading}</h2>{markup}</section>'


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def row(cells: Sequence[object], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{_text(cell)}</{tag}>' for cell in cells)}</tr>"

    return f"<table>{row(headings, 'th')}{''.join(row(cells, 'td') for cells in rows)}</table>"


def _text(value: object) -> str:
    return html.escape(printable(value))


def _asset(name: str) -> str:
    return (Path(__file__).with_name("report_page") / name).read_text("utf-8")


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
