"""`changes`: the words whose use differs between periods by more than chance."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, overload

import numpy as np

from w2v._support.arrays import Floats, Integers, Key, Values, blocks
from w2v._support.keys import Keys
from w2v._support.messages import counted, setting
from w2v._support.notebooks import html_table
from w2v._support.options import TRUE_OR_FALSE, number
from w2v._support.progress import Move, progress_bar
from w2v.analysis.contexts import MeanContexts
from w2v.analysis.permutation import (
    FEWEST_BLOCKS,
    BlockPermutation,
    Movement,
    q_values,
    significance,
)
from w2v.models.word2vec import SkipGram
from w2v.text.counting import IDS_AT_A_TIME
from w2v.text.periods import Division, Periods, read_dated, read_periods
from w2v.text.settings import ReadingSettings
from w2v.training.settings import Settings
from w2v.vectors.queries import as_list
from w2v.vectors.search import unit_rows
from w2v.vectors.vectors import Vectors, table_of

NOT_FOR_CHANGES = "context", "subwords", "buckets", "counting_memory", "reproducible"

_LEAST_COUNT = 20  # of a word that is tested unasked
_RATE = number("from 0.001 to 0.5", lambda x: 0.001 <= x <= 0.5)
_SHUFFLES = 200, 2000  # the least q-value of a word that changed alone is one over these
_SHUFFLES_OF_ALL_WORDS = 200_000
_NEIGHBOURS, _EXAMPLES = 8, 3
_LEAST_COUNT_OF_NEIGHBOUR = 5  # in its period
_CHANCE = 0.95  # the quantile of the shuffles


@dataclass(frozen=True)
class Change:
    """What was found of one word. Each dict goes by period."""

    key: Key
    changed: bool
    q: float  # the false discovery rate at which it would be reported
    distance: float  # 1 - cosine between its mean contexts in `between`, and in the other periods
    noise: float  # the median of that in the shuffles
    between: tuple[tuple[Any, ...], tuple[Any, ...]]  # the periods that differ most, and the rest
    counts: dict[Any, int]
    neighbours: dict[Any, list[Key]]
    examples: dict[Any, list[str]]
    distances: dict[Any, float]  # from its first period; NaN where it is too rare
    by_chance: dict[Any, float]  # the distance that 95% of the shuffles stay within


@dataclass(frozen=True)
class _Finding:
    movement: Movement
    q: float


class ChangedWords(Sequence[Change]):
    """The words that changed, those that moved furthest first. `of` gives any other's `Change`.

    `periods` has their names, `tested` the words that were common enough to test, and `passages`
    the number of pieces that were shuffled.

    >>> changes({"1990s": "early.txt", "2020s": "late.txt"}).of("bank").changed
    True
    """

    def __init__(
        self,
        periods: Periods,
        vectors: Vectors,
        contexts: MeanContexts,
        test: BlockPermutation,
        findings: Mapping[int, _Finding],
        rate: float,
    ) -> None:
        self._periods, self._table = periods, table_of(vectors)
        self._contexts, self._test, self._findings = contexts, test, findings
        self.periods, self.false_discovery_rate = periods.names, rate
        self.passages = len(test.cuts) - 1
        self.tested = tuple(self._table.keys.at(list(findings)))
        moved = {row: x.movement for row, x in findings.items() if x.q <= rate}
        self._rows = sorted(moved, key=lambda row: moved[row].noise - moved[row].distance)

    @property
    def keys(self) -> tuple[Key, ...]:
        """Those of the words that changed."""
        return tuple(self._table.keys.at(self._rows))

    def __len__(self) -> int:
        return len(self._rows)

    def __contains__(self, word: object) -> bool:
        return self._table.row(word.key if isinstance(word, Change) else word) in self._rows

    @overload
    def __getitem__(self, place: int) -> Change: ...
    @overload
    def __getitem__(self, place: slice) -> list[Change]: ...
    def __getitem__(self, place: int | slice) -> Change | list[Change]:
        rows = self._rows[place]
        return list(map(self._change, rows)) if isinstance(rows, list) else self._change(rows)

    def of(self, word: Key) -> Change:
        """Any word that was tested, whether it changed or not."""
        row = self._table.tokenizing().known_row_of(word, self._table.keys)
        if row not in self._findings:
            counts = dict(zip(self.periods, self._counts[:, row].tolist(), strict=True))
            raise ValueError(
                f"{word!r:.60} was not tested; its counts are {counts!r:.200}. It must be among "
                f"any {setting('words')}, or else be seen {_LEAST_COUNT} times, and it needs "
                f"{FEWEST_BLOCKS} separate passages on each side"
            )
        return self._change(row)

    def __str__(self) -> str:
        return (
            f"{len(self):,} of {counted(len(self.tested), 'word')} changed over "
            f"{len(self.periods)} periods, in {self.passages:,} passages, at a false discovery "
            f"rate of {100 * self.false_discovery_rate:g}%"
        )

    def __repr__(self) -> str:
        first = ", ".join(f"{key!r:.30}" for key in self.keys[:10]) + ", ..." * (len(self) > 10)
        return f"<ChangedWords: {self}{': ' * bool(first)}{first}>"

    def _repr_html_(self) -> str:
        def summary(change: Change) -> str:
            near = (f"{p}: {', '.join(map(str, n[:4]))}" for p, n in change.neighbours.items() if n)
            return " → ".join(near)

        return html_table(str(self), ((str(each.key), summary(each)) for each in self[:20]))

    def _change(self, row: int) -> Change:
        def by_period(values: Iterable[Any]) -> dict[Any, Any]:
            return dict(zip(self.periods, values, strict=True))

        movement, q = self._findings[row].movement, self._findings[row].q
        side = self._test.sides[movement.comparison]
        first, rest = (
            tuple(p for p, is_in in by_period(each).items() if is_in) for each in (side, ~side)
        )
        positions = self._contexts.occurrences(row)
        contexts, periods = self._contexts.at(positions), self._contexts.periods_of(positions)
        own = [periods == n for n in range(len(self.periods))]
        trajectory = self._test.trajectory(row)
        return Change(
            key=self._table.keys.at([row])[0],
            changed=q <= self.false_discovery_rate,
            q=q,
            distance=movement.distance,
            noise=movement.noise,
            between=(first, rest),
            counts=by_period(self._counts[:, row].tolist()),
            neighbours=by_period(
                self._nearest(row, n, contexts[is_in]) for n, is_in in enumerate(own)
            ),
            examples=by_period(self._examples(positions[is_in], contexts[is_in]) for is_in in own),
            distances=by_period(trajectory[0].tolist()),
            by_chance=by_period(np.quantile(trajectory[1:], _CHANCE, axis=0).tolist()),
        )

    def _nearest(self, row: int, period: int, contexts: Floats) -> list[Key]:
        """Among the words that the period had."""
        candidates = np.flatnonzero(self._counts[period] >= _LEAST_COUNT_OF_NEIGHBOUR)
        if len(contexts) < FEWEST_BLOCKS or not len(candidates):
            return []
        unit = unit_rows(contexts.sum(axis=0, keepdims=True) @ self._induction)
        rows = self._table.search.among(candidates).nearest(unit, np.array([[row]]), _NEIGHBOURS)[0]
        return list(self._table.keys.at(rows[rows >= 0].tolist()))

    def _examples(self, positions: Integers, contexts: Floats) -> list[str]:
        """Those that are most like the period's others."""
        typical = np.argsort(-contexts @ contexts.sum(axis=0), kind="stable")[: 4 * _EXAMPLES]
        quotes = map(self._periods.quote, positions[typical].tolist())
        return list(dict.fromkeys(quotes))[:_EXAMPLES]

    @cached_property
    def _induction(self) -> Values:
        return self._contexts.induction()

    @cached_property
    def _counts(self) -> Integers:
        """(periods, V)"""
        counts = np.zeros((len(self.periods), len(self._table)), np.int64)
        bounds = self._periods.bounds
        for own, start, stop in zip(counts, bounds, bounds[1:], strict=False):
            ids = self._periods.corpus.ids[start:stop]
            for block in blocks(len(ids), IDS_AT_A_TIME):
                own += np.bincount(ids[block], minlength=len(own))
        return counts


def changes(
    texts: Any,
    *,
    time: str | None = None,
    periods: Division | None = None,
    day_first: bool | None = None,
    per_file: bool = False,
    words: Iterable[Key] | None = None,
    false_discovery_rate: float = 0.01,
    progress: bool | None = None,
    **settings: Any,
) -> ChangedWords:
    """The words, of all or of these `words`, that moved more than they do between shuffled periods.

    `texts` maps each period's name to its text, in order of time. Or it is a table whose column
    `time` has dates or years, which `periods` divides: into so many of equal size (by default 2),
    by "day", "month", "year" or "decade", or at a list of starts. Each line or row is a document,
    or with `per_file` each file. The `settings` are those of `SkipGram`.

    >>> found = changes({"1990s": "early.txt", "2020s": "late.txt"})
    >>> neighbours = {each.key: each.neighbours["2020s"] for each in found}
    """
    rate = _RATE.check("false_discovery_rate", false_discovery_rate)
    progress = TRUE_OR_FALSE.or_none().check("progress", progress)
    per_file = TRUE_OR_FALSE.check("per_file", per_file)
    day_first = TRUE_OR_FALSE.or_none().check("day_first", day_first)
    if unused := [name for name in NOT_FOR_CHANGES if name in settings]:
        raise TypeError(f"{setting(unused[0])} does not apply to changes; leave it out")
    asked, reading = Settings.from_keywords(settings), ReadingSettings.among(settings)
    if time is None:
        if not isinstance(texts, Mapping) or periods is not None or day_first is not None:
            raise TypeError(
                f"give a text for each period, or name a table's dates as {setting('time')}"
            )
        read = read_periods(texts, per_file, reading)
    elif per_file or isinstance(texts, Mapping):
        raise TypeError(f"{setting('time')} is for one table, whose rows are the documents")
    else:
        read = read_dated(texts, time, 2 if periods is None else periods, day_first, reading)

    if read.files is None and read.corpus.sentences < 2 * FEWEST_BLOCKS:
        raise ValueError(
            f"whole {'files' if per_file else 'rows'} are shuffled, and {read.corpus.sentences} "
            f"are too few, since a word needs {FEWEST_BLOCKS} on each side; to compare these very "
            f"texts, give one a period, with no {setting('per_file' if per_file else 'time')}"
        )
    rows = _rows_to_test(read, words)
    training = {name: value for name, value in settings.items() if name not in reading}
    corpus: Any = read.corpus
    model = SkipGram(corpus, **training, threads=asked.threads, reproducible=True)
    vectors, random = model.train(progress=progress).vectors, np.random.default_rng(asked.seed)
    with progress_bar(progress) as move:
        contexts = MeanContexts(read, vectors.matrix, asked.window_size, random)
        wanted = max(_SHUFFLES_OF_ALL_WORDS // max(len(rows), 1), 2 / rate)
        shuffles = int(np.clip(wanted, *_SHUFFLES))
        test = BlockPermutation(read, contexts, shuffles, random)
        findings = _findings(test, rows, rate, move)
    if not findings:
        raise ValueError(
            f"no word{' of those given' * (words is not None)} is common enough to test: it needs "
            f"{FEWEST_BLOCKS} separate passages on each side of a comparison; give more text"
        )
    return ChangedWords(read, vectors, contexts, test, findings, rate)


def _rows_to_test(periods: Periods, words: Iterable[Key] | None) -> list[int]:
    vocabulary, tokenization = periods.corpus.vocabulary, periods.corpus.settings
    if words is None:
        return list(range(np.count_nonzero(vocabulary.counts >= _LEAST_COUNT)))
    keys = Keys.of(vocabulary.words)
    return list(dict.fromkeys(tokenization.known_row_of(word, keys) for word in as_list(words)))


def _findings(
    test: BlockPermutation, rows: list[int], rate: float, move: Move
) -> dict[int, _Finding]:
    movements = {}
    for done, row in enumerate(rows, 1):
        if movement := test.movement(row):
            movements[row] = movement
        move(done / len(rows), "Shuffling", f"{done:,} of {len(rows):,} words")
    if not movements:
        return {}
    p = significance(np.array([movement.ratios for movement in movements.values()]))
    tested, q = list(movements.items()), q_values(p)
    for place in np.flatnonzero(q <= rate).tolist():
        row, movement = tested[place]
        if (without := test.p_without_collocates(row, movement.comparison)) > rate:
            p[place] = max(p[place], without)
    return {
        row: _Finding(movement, q)
        for (row, movement), q in zip(tested, q_values(p).tolist(), strict=True)
    }
