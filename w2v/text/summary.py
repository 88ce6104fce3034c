"""What was read and what was dropped, as a model, a corpus and the command line tell it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from w2v._support.arrays import Mask
from w2v._support.messages import counted, printable, setting
from w2v._support.notebooks import html_table
from w2v.text.counting import Scan
from w2v.text.settings import ReadingSettings
from w2v.text.vocabulary import Vocabulary


class ReadingStats(NamedTuple):
    tokens_read: int
    distinct_tokens: int
    numbers_deleted: int
    tokens_pruned: int
    rows: int = 0  # these are a Tally's
    missing_cells: int = 0
    lines_left_out: int = 0
    columns: tuple[str, ...] = ()

    @classmethod
    def of(cls, scan: Scan) -> Self:
        distinct = int((scan.counts() > 0).sum())
        figures = scan.tokens_read, distinct, scan.numbers_deleted, scan.tokens_pruned
        return cls(*figures, **vars(scan.tally))

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        """Files before version 6 have no tally."""
        *figures, columns = map({**cls._field_defaults, **stored}.__getitem__, cls._fields)
        if not all(0 <= figure < 2**63 for figure in figures):
            raise ValueError("a figure of its reading is impossible")
        return cls._make([*map(int, figures), tuple(map(str, columns))])


@dataclass(frozen=True, repr=False)
class Summary:
    """`print` shows it in words. The last four figures are of tables and markup."""

    words_read: int
    words_dropped: int
    columns: tuple[str, ...]
    rows: int
    missing_cells: int
    lines_left_out: int
    lines: dict[str, str] = field(compare=False)  # by their headings

    @classmethod
    def of(
        cls,
        stats: ReadingStats,
        vocabulary: Vocabulary,
        settings: ReadingSettings,
        unpaired: Mask | None = None,
    ) -> Self:
        read = f"{stats.tokens_read:,} words, {stats.distinct_tokens:,} distinct"
        read += ", segmented by ICU" * bool(settings.segment)
        if stats.columns:
            names = " and ".join(f"{name!r:.60}" for name in stats.columns)
            read += f", from {counted(stats.rows, 'row')} of the column {names}"
        lines = {"Read": read, "Dropped": _dropped(stats, vocabulary, settings)}
        if unpaired is not None and (lone := int(unpaired.sum())):
            example = vocabulary.words[unpaired.argmax()]
            lines["Untrained"] = (
                f"{counted(lone, 'word')} with no neighbour, such as {example!r:.60}"
            )
        of_tables = stats.columns, stats.rows, stats.missing_cells, stats.lines_left_out
        return cls(stats.tokens_read, stats.tokens_read - vocabulary.total, *of_tables, lines)

    def of_events(
        self, stats: ReadingStats, groups: int, sequences: int, settings: ReadingSettings
    ) -> Self:
        """The same in the words of a log, where a missing cell costs its row."""
        read = f"{counted(self.words_read, 'event')} of {counted(stats.distinct_tokens, 'item')}"
        read += f", in {counted(groups, 'group')}"
        read += f" and {counted(sequences, 'session')}" * (sequences > groups)
        rare = (
            "are too rare" if settings.max_vocabulary else f"come under {settings.min_count} times"
        )
        dropped = [
            self.missing_cells
            and f"{counted(self.missing_cells, 'row')} with no group, item or time",
            self.words_dropped and f"{counted(self.words_dropped, 'event')} whose items {rare}",
            self.lines_left_out and f"{counted(self.lines_left_out, 'line')} of titles",
        ]
        lines = {"Read": read, "Dropped": "; ".join(map(str, filter(None, dropped))) or "nothing"}
        return replace(self, lines=self.lines | lines)

    def __repr__(self) -> str:
        width = max(map(len, self.lines))
        return "\n".join(f"{name:{width}}  {printable(text)}" for name, text in self.lines.items())

    def _repr_html_(self) -> str:
        return html_table("", self.lines.items())


def _dropped(stats: ReadingStats, vocabulary: Vocabulary, settings: ReadingSettings) -> str:
    read, distinct, numbers, pruned, _, missing, lines, _ = stats
    reason = f"seen fewer than {settings.min_count} times"
    if len(vocabulary) == settings.max_vocabulary:
        reason = f"outside the commonest {settings.max_vocabulary:,}"
    lost, rare = read - vocabulary.total - pruned, distinct - len(vocabulary)
    parts = [
        lost and f"{lost:,} words ({lost / max(read, 1):.1%}; {rare:,} distinct) {reason}",
        pruned and f"{pruned:,} words pruned to fit {setting('counting_memory')}",
        numbers and f"{numbers:,} numbers ({setting('tokenizer', 'unicode')} would keep them)",
        missing and counted(missing, "missing cell"),
        lines and f"{counted(lines, 'line')} of {'titles' if stats.columns else '<doc> tags'}",
        settings.errors == "ignore" and "any bytes that could not be decoded",
    ]
    return "; ".join(map(str, filter(None, parts))) or "nothing"
