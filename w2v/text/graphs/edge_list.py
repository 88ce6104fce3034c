"""A file of edges as a table: its comments, its separator and its header."""

import re
from collections import Counter
from collections.abc import Iterator, Set

from w2v._core.text import DOUBLED, MAYBE_BARE
from w2v._support.messages import counted, setting, warn
from w2v.formats.tables import MOST_TITLE_LINES, Row, counts_up
from w2v.text.detection import Opening
from w2v.text.dialects import CsvDialect, TableStart, dialect_of, fits, folded, rows_in
from w2v.text.files import UP_TO_LAST_LINE_END, regrouped
from w2v.text.graphs.columns import is_number, named_ends
from w2v.text.tables import DelimitedTable

_SEPARATORS = "\t;,| "  # a tie goes to the earlier
_MOST = 0.9
_LINES_SAMPLED = 1000
_HASHTAG = r"[#%][^\s#%]"
_COMMENT, _PLAIN_COMMENT = r'(?m)^[ \t\ufeff"]*[#%].*', r'(?m)^[ \t\ufeff"]*[#%](?![^\s#%]).*'
# A name may have a # in it, but not if it is a number, or if spaces separate the cells.
_NOTE_AFTER_NUMBERS = rf"(?m)^([-+.\d{_SEPARATORS}]+)(?<=\s)# .*"
_NOTE_AFTER_NAMES = r'(?m)^( *+[^\s"]++ [^\n"]+?) # .*'
# As NetworkX writes an edge's attributes.
_ATTRIBUTES = re.compile(r"(?m)\{(?:\}$|'[^'\n]*': .*)")
_WEIGHT = re.compile(r"[{ ]'weight': (?:np\.\w+\()?([^,)}]+)")


class Comments:
    """They start with # or %. So do hashtags, which show themselves by being targets too."""

    def __init__(self, start: str) -> None:
        lines = list(filter(str.strip, re.sub(_PLAIN_COMMENT, "", start).split("\n")))
        tagged = [line for line in lines if re.match(f'"?{_HASHTAG}', line)]
        are_targets = any(re.search(f'[{_SEPARATORS}]"?{_HASHTAG}', line) for line in lines)
        are_most = len(tagged) > max(len(lines) / 2, MOST_TITLE_LINES) or tagged == lines
        self._pattern = re.compile(_PLAIN_COMMENT if are_targets or are_most else _COMMENT)
        attributes = _ATTRIBUTES.findall(start)  # here and there, {} may be a name
        self._has_attributes = bool({*attributes} - {"{}"}) or len(attributes) > len(lines) / 2
        self.count = 0

    def removed(self, text: str) -> tuple[str, list[str]]:
        """The text, in which lines keep their numbers, and its comments."""
        comments = self._pattern.findall(text) if "#" in text or "%" in text else []
        if " # " in text or "\t# " in text:
            text = re.sub(_NOTE_AFTER_NUMBERS, r"\1", text)
        if self._has_attributes:
            text = _ATTRIBUTES.sub(lambda found: [*_WEIGHT.findall(found[0]), "1"][0], text)
        return self._pattern.sub("", text) if comments else text, comments


class EdgeList(DelimitedTable):
    def __init__(self, opening: Opening, names: Set[str], separator: str | None) -> None:
        """`names` are of columns that the user has asked for."""
        lines = (opening.start + "\n" * opening.is_whole).split("\n")[:-1][:_LINES_SAMPLED]
        self._comments = Comments(start := "".join(f"{line}\n" for line in lines))
        text = self._comments.removed(start)[0]
        dialect, rows = _split(text, separator or _SEPARATORS)
        if not rows:
            raise ValueError(f"{opening.name} holds no edges")
        found = _start_of(dialect, rows, names)
        header = lines[found.first.line - 1].lstrip("\ufeff")
        # Files may have been joined. An edge may be spelt as pandas numbers its columns.
        self._header = header if found.has_header and not counts_up(found.first.fields) else None
        self.says_bipartite = start.startswith("% bip ")  # as KONECT's files do
        super().__init__(opening.name, self._cleaned(opening, found), found)
        above = [line for line in lines[: found.first.line - 1] if line.strip()]
        if above and not found.has_header:  # SNAP and NumPy write the header as a comment
            for row in rows_in(_spaced(above[-1].lstrip("#% ") + "\n", dialect), dialect):
                is_named = named_ends(_filled(row)) or names & set(map(folded, row.fields))
                if is_named and len(_filled(row)) == len(self.columns):
                    self.columns, self.has_header = _filled(row), True

    @property
    def lines_left_out(self) -> int:
        return self.titles + self._comments.count

    def _cleaned(self, opening: Opening, start: TableStart) -> Iterator[str]:
        line, has_warned = 1, False
        for block in regrouped(opening.read(True), UP_TO_LAST_LINE_END):
            text, comments = self._comments.removed(block.removesuffix("\n") + "\n")
            self._comments.count += len(comments)
            if comments and not has_warned:
                has_warned = self._warn_of_hashtag(block, comments, start, line)
            if self._header and text.count(f"{self._header}\n") > (line == 1):
                *above, rest = text.split("\n", start.first.line if line == 1 else 0)
                rest, count = re.subn(f"(?m)^\ufeff?{re.escape(self._header)}$", "", rest)
                text, self._comments.count = "\n".join([*above, rest]), self._comments.count + count
            line += text.count("\n")
            yield _spaced(text, start.dialect)

    def _warn_of_hashtag(
        self, block: str, comments: list[str], start: TableStart, line: int
    ) -> bool:
        """Among the edges, it may be an edge that is turned off, or one from a hashtag."""
        tagged = {each for each in comments if re.match(f'"?{_HASHTAG}', each)}
        for number, text in enumerate(block.split("\n") if tagged else (), line):
            if number > start.first.line and text in tagged:
                warn(
                    f"{self.name}, line {number}: {text!r:.80} is taken for a comment. If it is "
                    "an edge, give the edges as a data frame, or as Parquet"
                )
                return True
        return False

    def _misfit(self, row: list[str]) -> str:
        cells = list(filter(None, row))
        if len(cells) == 1:
            return one_node(cells[0])
        return f"the row has {counted(len(cells), 'cell')}, where others have {len(self.columns):,}"

    def _advice(self) -> str:
        return (
            "Each row must be one edge, with a weight in all or in none. Put quotes around a name "
            f"that holds {self.separator!r}, or pass another {setting('delimiter')}"
        )


def one_node(name: str) -> str:
    return f"{name!r:.80} is one node, and an edge needs two"


def _spaced(text: str, dialect: CsvDialect) -> str:
    """Where spaces separate the cells, so do tabs, and a lone # starts a comment."""
    if dialect.separator != " ":
        return text
    text = text.replace("\t", " ")
    return re.sub(_NOTE_AFTER_NAMES, r"\1", text) if " # " in text else text


def _split(text: str, separators: str) -> tuple[CsvDialect, list[Row]]:
    """By the first separator that nearly all rows have, below any titles."""
    dialects = [dialect_of(text, each) for each in separators if each != " "]
    if " " in separators:
        # A quote may be a node, in a graph of words.
        is_quoted = all(line.count('"') % 2 == 0 for line in text.split("\n"))
        dialects.append(CsvDialect(" ", DOUBLED if is_quoted else MAYBE_BARE))

    def merit(split: tuple[CsvDialect, list[Row]]) -> tuple[float, ...]:
        body = _body(rows := split[1])
        widths = Counter(len(row.fields) for row in body if len(_filled(row)) > 1)
        share = max(widths.values(), default=0) / max(len(body), 1)
        are_numbers = all(is_number(cell) for row in body for cell in _filled(row))
        is_named = any(_names_ends(row, body) for row in rows[: MOST_TITLE_LINES + 1])
        # Among numbers, spaces may mix with tabs.
        return is_named, min(share, _MOST), are_numbers, any(_width(row) > 1 for row in rows)

    return max(((each, rows_in(_spaced(text, each), each)) for each in dialects), key=merit)


def _body(rows: list[Row]) -> list[Row]:
    return rows[min(len(rows) // 2, MOST_TITLE_LINES) :]


def _filled(row: Row) -> list[str]:
    return list(filter(None, row.fields))


def _width(row: Row) -> int:
    return max((place + 1 for place, cell in enumerate(row.fields) if cell), default=0)


def _start_of(dialect: CsvDialect, rows: list[Row], names: Set[str]) -> TableStart:
    """A row that is unlike the others is a title only if it is words, or above a header."""
    widths = Counter(width for row in _body(rows) + rows if (width := _width(row)) > 1)
    width = max(widths, key=widths.__getitem__, default=2)
    first = next((n for n, row in enumerate(rows) if _width(row) >= width), 0)
    for n, row in enumerate(rows[: MOST_TITLE_LINES + 1]):
        below = [each.fields for each in rows[n + 1 :] if not _is_copy(each, row)]
        is_asked = names and names <= set(map(folded, row.fields))
        is_named = _names_ends(row, rows[n + 1 :] or [row]) and _is_unlike(row.fields, below)
        is_first = n >= first and all(_width(above) != width for above in rows[:n])
        if is_asked or is_named or (is_first and _heads(row.fields[: _width(row)], below, width)):
            return TableStart(dialect, row, True, n, rows[n + 1 :])

    def is_title(n: int) -> bool:
        words = re.findall(r"[^\W\d]+", " ".join(rows[n].fields))
        below = [row.fields for row in rows[n + 1 :]]
        return _width(rows[n]) != width and len(words) > 1 and _is_new(rows[n].fields, below)

    titles = next((n for n in range(min(len(rows) - 1, MOST_TITLE_LINES)) if not is_title(n)), 0)
    return TableStart(dialect, Row(rows[titles].line, [""] * width), False, titles, rows[titles:])


def _names_ends(row: Row, below: list[Row]) -> bool:
    """A title may have the words from and to as well."""
    return bool(named_ends(row.fields)) and any(fits(each.fields, row.fields) for each in below)


def _is_copy(row: Row, header: Row) -> bool:
    return [cell.lstrip("\ufeff") for cell in row.fields] == header.fields


def _is_new(row: list[str], below: list[list[str]]) -> bool:
    return {cell for each in below for cell in each[:2]}.isdisjoint(filter(None, row[:2]))


def _is_unlike(row: list[str], below: list[list[str]]) -> bool:
    """node1 is a heading above 17 or alice, and a name above node17."""
    own, *others = ([re.sub(r"\d+", "0", cell) for cell in each] for each in (row, *below))
    return _is_new(own, others)


def _heads(row: list[str], below: list[list[str]], width: int) -> bool:
    """Of headings that we do not know: they stand above numbers, or above codes."""
    if len(row) != width or not below:
        return False
    if not row[0] and width > 2 and counts_up([each[0] for each in below[:3] if each]):
        return True  # above pandas' index
    if not _is_unlike(row, below):
        return False
    if counts_up(row) or (not row[0] and width > 2):  # as pandas names columns
        return True
    columns = ([each[n] for each in below if each[n : n + 1]] for n in range(width))
    return not any(map(is_number, row[:2])) and any(
        len(cells) > 2 - 2 * (kind is is_number) and not kind(cell) and all(map(kind, cells))
        for cell, cells in zip(row, columns, strict=True)
        for kind in (is_number, _has_digit)
    )


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))
