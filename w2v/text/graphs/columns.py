"""Which columns of a table hold the two ends of an edge, and which its weight."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from w2v._support.arrays import Floats
from w2v._support.frames import is_missing
from w2v._support.messages import setting, warn
from w2v._support.options import TRUE_OR_FALSE, Options, Rule, option
from w2v.formats.tables import counts_up
from w2v.text.dialects import folded
from w2v.text.events import COLUMN
from w2v.text.settings import Tokenization
from w2v.text.tables import Table
from w2v.text.times import moment

_NUMBER = re.compile(r"(?i)[-+]?((\d+([.,]\d*)*|[.,]\d+)(e[-+]?\d+)?|nan|inf(inity)?)")

# Headings, in lower case and with nothing between their words.
_ENDS = [
    ("source", "target|destination|dest"),
    ("src", "dst|dest|tgt|trg|target"),
    ("from", "to"),
    ("origin", "destination|dest"),
    ("start", "end"),
    ("head", "tail"),
    ("subject", "object"),
    ("parent", "child"),
    ("sender", "receiver|recipient"),
    ("follower", "followee|followed|following"),
    ("citing", "cited"),
]
_OF_NODE = "(?:node|vertex|user|account|station|airport|page)?(?:id|name)?"
_WEIGHT = r"(edge|combined)?(weights?|w|value|count|score|strength|similarity|rating)"
_NO_PART = (
    r"|unnamed0|index|(edge)?(id|key)|t|ts|.*(date|time|timestamp)|(creat|updat)edat|year|month|day"
)
_NO_WEIGHT = r".*(dist|distance|length|km|miles|cost|pvalue|type|label|class|relation|sign|id)"

_WEIGHTS = Rule(
    str, "the name of one column, or False for none", lambda v: COLUMN.accepts(v) or v is False
)
_WIDEST_UNNAMED = 10  # columns of numbers
_FEW_ZEROS = 0.01
_FEWEST_RISING = 20  # distinct values
# Years, dates such as 20200331, and Unix times from 1985 to 2100, in seconds to nanoseconds.
_TIMES = [(1800, 2100), (18e6, 21e6), *((5e8 * 1000**n, 4.1e9 * 1000**n) for n in range(4))]


@dataclass(frozen=True, kw_only=True)
class EdgeSettings(Options):
    source: str | int | None = option(
        None, COLUMN.or_none(), "The column that edges start from. By default, the first."
    )
    target: str | int | None = option(
        None, COLUMN.or_none(), "The column that edges lead to. By default, the second."
    )
    weight: str | int | bool | None = option(
        None,
        _WEIGHTS.or_none(),
        "The column or the NetworkX attribute of the weights, or False for none. By default, one "
        "that is named so, or a third column of numbers.",
    )
    bipartite: bool | None = option(
        None,
        TRUE_OR_FALSE.or_none(),
        "Whether the two columns number different things. If so, a node's name starts with its "
        "column's, as in user:7.",
    )
    delimiter: str | None = option(
        None,
        Tokenization.rule("delimiter"),
        "What separates a file's columns. By default, as its first lines show.",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.source is None) != (self.target is None):
            raise ValueError(f"pass both {setting('source')} and {setting('target')}, or neither")

    @property
    def headings(self) -> set[str]:
        """The columns that are given by name, and not by number."""
        given = self.source, self.target, self.weight
        return {folded(name) for name in given if isinstance(name, str) and not name.isdigit()}


def is_number(cell: Any) -> bool:
    return bool(_NUMBER.fullmatch(str(cell).strip()))


def named_ends(headings: Sequence[str]) -> tuple[int, int] | None:
    """Their places, if headings such as from and to, or gene_a and gene_b, show them."""
    bare = list(map(_bare, headings[:100]))
    for pair in _ENDS:
        patterns = [f"{_OF_NODE}({each}){_OF_NODE}" for each in pair]
        found = [
            [n for n, name in enumerate(bare) if re.fullmatch(each, name)] for each in patterns
        ]
        if all(found):
            return found[0][0], found[1][0]
    for (n, a), (m, b) in combinations(enumerate(bare), 2):
        if re.fullmatch(r"(\D{2,})(?:1(id|) \1[2]\2|a \1b)|u v|i j", f"{a} {b}"):
            return n, m
    return None


def choose_columns(table: Table, settings: EdgeSettings) -> list[int]:
    """The places of the source, the target and any weight."""
    parts = [n for n in range(len(table.columns)) if not _is_headed(table, n, _NO_PART)]
    if settings.source is not None:
        ends = [table.place_of(str(name)) for name in (settings.source, settings.target)]
    else:
        ends = list(
            (table.has_header and named_ends(table.columns)) or _first_two(table, parts, settings)
        )
    if settings.weight is None and ends[0] != ends[1]:
        return ends + _weight_among(table, [n for n in parts if n not in ends], ends)
    is_given = settings.weight is not None and settings.weight is not False
    places = [*ends, table.place_of(str(settings.weight))] if is_given else ends
    if len(set(places)) < len(places):
        raise ValueError(
            f"{setting('source')}, {setting('target')} and {setting('weight')} must each be a "
            f"column of its own; {table.name} has {table.listing()}"
        )
    return places


def _first_two(table: Table, parts: list[int], settings: EdgeSettings) -> list[int]:
    """Unless more names follow, as in a knowledge graph's subject, relation and object."""
    if len(table.columns) == 2 and not _is_headed(table, 1, "weights?"):
        return [0, 1]
    _check_is_no_matrix(table)
    given = table.places_of(str(settings.weight))
    parts = [n for n in parts if not (n in given or _is_headed(table, n, _WEIGHT))]
    is_figure = [_mostly(is_number, table, n) or _mostly(moment, table, n) for n in parts[2:3]]
    if len(parts) < 2 or not all(is_figure):
        raise ValueError(
            f"{table.name} does not show which columns are the nodes. Pass {setting('source')} and "
            f"{setting('target')} with two of {table.listing()}"
        )
    return parts[:2]


def _check_is_no_matrix(table: Table) -> None:
    """Its first column may name its rows."""
    width = len(table.columns)
    is_square = width > 3 and len(table.sample[0]) in (width - 1, width)
    if (is_square or width > _WIDEST_UNNAMED) and all(
        _mostly(is_number, table, n) for n in range(1, min(width, _WIDEST_UNNAMED))
    ):
        raise ValueError(
            f"{table.name} looks like a matrix with a row and a column for each node; pass it as "
            "a NumPy array, or through networkx.from_pandas_adjacency. If each row is an edge, "
            f"pass {setting('source')} and {setting('target')}"
        )


def _weight_among(table: Table, others: list[int], ends: list[int]) -> list[int]:
    if named := [n for n in others if _is_headed(table, n, _WEIGHT)]:
        return [min(named, key=lambda n: _bare(table.columns[n]) != "weight")]
    is_numbered = not table.has_header or counts_up(list(filter(None, table.columns)))
    numbers = [n for n in others if _mostly(is_number, table, n)]
    is_third = numbers[:1] == others[:1] == [max(ends) + 1] and (len(others) == 1 or is_numbered)
    if is_third and not _is_headed(table, numbers[0], _NO_WEIGHT):
        return numbers[:1]
    if numbers:
        warn_unweighted(table, numbers[0], "holds numbers")
    return []


def warn_unweighted(table: Table, place: int, reason: str) -> None:
    name = table.columns[place]
    warn(
        f"{table.describe(place)} {reason}, and is not taken for weights; pass "
        f"{setting('weight', name)} if it should be, or else {setting('weight', False)}"
    )


def are_times(table: Table, place: int, values: Floats | None) -> bool:
    """Of a column that is not headed as weights. A log's own clock only rises."""
    if values is None or not len(values) or _is_headed(table, place, _WEIGHT):
        return False
    steps = np.diff(values)
    is_rising = steps.min(initial=0) >= 0 and np.count_nonzero(steps) >= _FEWEST_RISING
    is_clock = is_rising and (values.max() > 1000 or not (values % 1).any())
    least, most = values.min(where=values > 0, initial=np.inf), values.max()  # 0 is an unknown one
    return bool(is_clock or any(low <= least <= most <= high for low, high in _TIMES))


def warn_of_zeros(table: Table, place: int, values: Floats | None) -> None:
    """A column that is not headed as weights may number the kinds of edge, from 0."""
    if values is None or _is_headed(table, place, _WEIGHT):
        return
    if (zeros := len(values) - np.count_nonzero(values)) > _FEW_ZEROS * len(values):
        name = table.columns[place]
        warn(
            f"{table.describe(place)} is taken for weights, so the {zeros:,} of "
            f"{len(values):,} rows with 0 in it are no edges; pass {setting('weight', False)} if "
            f"they should be, or else {setting('weight', name)}"
        )


def are_of_two_kinds(table: Table, source: int, target: int) -> bool:
    """Whether the headings are as user_id and movie_id are."""
    a, b = (_bare(table.columns[place]) for place in (source, target))
    owners = r"(user|customer|client|order|invoice|session)(id|no)?"
    things = r"(item|movie|film|product|song|track|book|article|business|sku|stock)(id|code)?"
    return any(re.fullmatch(f"{owners} {things}", pair) for pair in (f"{a} {b}", f"{b} {a}"))


def _bare(heading: str) -> str:
    return re.sub(r"[\W_]", "", folded(heading[:100]))


def _is_headed(table: Table, place: int, pattern: str) -> bool:
    return table.has_header and bool(re.fullmatch(pattern, _bare(table.columns[place])))


def _mostly(test: Callable[[Any], object], table: Table, place: int) -> bool:
    cells = [cell for cell in table.sample[place] if not is_missing(cell) and str(cell).strip()]
    return 2 * sum(test(cell) not in (None, False) for cell in cells) >= len(cells)
