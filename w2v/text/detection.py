"""Telling from its start whether a text is prose, a table, or markup, and opening it as that."""

import io
import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple, TypeAlias

from w2v._support.files import STANDARD_INPUT, display_name
from w2v._support.messages import setting
from w2v._support.streams import BLOCK_SIZE, read_bytes, split_suffixes
from w2v.formats import parquet
from w2v.text.columns import Cells, Tally, TextColumn, for_a_log, text_column
from w2v.text.dialects import TABLE_SUFFIXES, find_log, find_table
from w2v.text.files import UP_TO_LAST_LINE_END, TextFile, regrouped
from w2v.text.settings import ReadingSettings
from w2v.text.tables import DelimitedTable, ParquetTable, Records, Table

_BLOCKS_SAMPLED = 2
_JSON_LINES_SUFFIXES = ".jsonl", ".ndjson"
_RECORD = r"""\{\s*["'][^"']*["']\s*:|\[\s*"[^"]*"\s*,"""
_WIKI_TAG = r"\n<(?:doc id=[^\n]*|/doc)>[ \t]*(?=\n)"

_KMERS = (
    "join the lines of each sequence s, leave out its heading, and train on lists of k-mers, such "
    "as [s[i : i + 6] for i in range(len(s) - 5)]"
)
_AS_TABLE = "save it as CSV, JSON Lines or Parquet"
_UNTAGGED = "take its text out of the tags first"
_BINARY = {
    rb"ARROW1\0|\xff\xff\xff\xff.{4}\x10\0\0\0": f"an Arrow file; {_AS_TABLE}",
    rb"\xd0\xcf\x11\xe0": f"an Office document; {_AS_TABLE}, or as plain text",
    rb"SQLite format 3\0": f"an SQLite database; select its text, and {_AS_TABLE}",
    rb"%PDF-": "a PDF; take its text out first, as with pdftotext",
}
_MARKUP = {
    r"(;.*\n)*>\S.*\n([A-Z]{10}[A-Z*-]*|[ACGTUNacgtun]{4,})$\n?(>|[A-Za-z*-]*$)": (
        f"FASTA; {_KMERS}"
    ),
    r"@\S.*\n[A-Za-z.]+\n\+.*\n[!-~]+$": f"FASTQ; {_KMERS}",
    r"(<\?xml[^>]*>\s*)?<mediawiki\b": "a raw XML dump of a wiki; run WikiExtractor on it first",
    r"(?i)(<\?xml[^>]*>\s*)?<(!doctype html|html\b)": f"HTML; {_UNTAGGED}",
    r"<\?xml|<!DOCTYPE ": f"XML; {_UNTAGGED}",
    r"<(?!doc id=)\w+( [^<>\n]*)?(?<!/)>(\n\s*)?<\w[\s\S]*</\w+>": f"XML or HTML; {_UNTAGGED}",
    r'\[\s*\{\s*"|\{ *\n\s*"': (
        "JSON, but not JSON Lines; put each record on a line of its own, as `jq -c '.[]'` does, "
        "or read it into a data frame"
    ),
    r"\{\\rtf1": "RTF; save it as plain text",
    r"WARC/\d\.\d\n": "a web archive (WARC); take the text out of its records first",
    r"(#.*\n)*1(-2)?(\t[^\t\n]+){9}\n": "CoNLL-U; put the words of each sentence on one line first",
}


class WikiText(NamedTuple):
    """WikiExtractor's output. Its tags become empty lines, so the others keep their numbers."""

    name: str
    texts: Iterator[str]

    def batches(self) -> Iterator[Cells]:
        for text in regrouped(self.texts, UP_TO_LAST_LINE_END):
            kept, tags = re.subn(_WIKI_TAG, "\n", "\n" + text.removesuffix("\n") + "\n")
            yield Cells([kept[1:-1]] * bool(text), str, self.name, Tally(lines_left_out=tags))


class OpenText(NamedTuple):
    """Prose in a file that the caller has opened."""

    texts: Iterator[str]


Structured: TypeAlias = TextColumn | WikiText


class Opening(NamedTuple):
    """A text, with enough of its start to tell what it is."""

    name: str
    start: str
    is_whole: bool
    suffix: str
    read: Callable[[bool], Iterator[str]]  # gives all of it, and is told whether that is in rows


def open_file(path: Path, settings: ReadingSettings) -> TextFile | Structured:
    if settings.column is False:
        return TextFile(path, settings)
    file, opening = peek_file(path, settings)
    if opening is None:
        return text_column(ParquetTable(path), settings)
    return _recognised(opening, settings) or file


def open_stream(file: IO[str], settings: ReadingSettings) -> OpenText | Structured:
    """As `open_file`, for one that the caller has opened as text."""
    opening = peek_stream(file)
    found = None if settings.column is False else _recognised(opening, settings)
    return found or OpenText(opening.read(False))


def peek_file(path: Path, settings: ReadingSettings) -> tuple[TextFile, Opening | None]:
    """Parquet has no opening, and other binary files are refused."""
    name, rest = display_name(path), read_bytes(path)
    head = list(islice(rest, _BLOCKS_SAMPLED))
    if is_whole := len(head) < _BLOCKS_SAMPLED:
        file = TextFile(path, settings, head)
    elif path != STANDARD_INPUT and path.is_file():
        file = TextFile(path, settings)
        rest.close()
    else:
        file = TextFile(path, settings, chain(head, rest))
    start = b"".join(head)
    if start.startswith(parquet.SIGNATURE):
        return file, None
    for signature, description in _BINARY.items():
        if re.match(signature, start, re.DOTALL):
            raise ValueError(f"{name} is {description}")

    text = "".join(islice(TextFile(path, settings, head).read(in_rows=True), len(head)))
    suffix = split_suffixes(path)[1].lower()
    return file, Opening(name, text, is_whole, suffix, file.read)


def peek_stream(file: IO[str]) -> Opening:
    blocks = chain(iter(lambda: file.read(BLOCK_SIZE), ""), [""])
    line_ends = io.IncrementalNewlineDecoder(None, translate=True)
    rest = (line_ends.decode(block, final=not block) for block in blocks)
    head = list(islice(rest, _BLOCKS_SAMPLED))
    text = "".join(head).removeprefix("\N{BYTE ORDER MARK}")
    texts, name = chain([text], rest), str(getattr(file, "name", "the file"))
    suffix = split_suffixes(name)[1].lower()
    return Opening(name, text, len(text) < BLOCK_SIZE, suffix, lambda _: texts)


def _recognised(source: Opening, settings: ReadingSettings) -> Structured | None:
    """None for prose."""
    name, start, is_whole, suffix, read = source
    if not (opening := start.lstrip()):
        return None
    for pattern, description in _MARKUP.items():
        if suffix != ".md" and re.match(pattern, opening, re.M):  # Markdown may start with tags
            raise ValueError(
                f"{name} is {description}. To read it as it is, pass {setting('column', False)}"
            )

    table: Table | None = None
    if is_json_lines(opening, suffix):
        table = Records.of_json_lines(name, read(True))
    else:
        text, column, delimiter = start + "\n" * is_whole, settings.column_name, settings.delimiter
        found = find_table(text, suffix, column, settings.needs_column)
        if settings.reads_ids:
            found = find_log(text, str(column))
        elif found and delimiter and column is None and found.is_of_events:
            raise ValueError(
                f"{name} has the header {', '.join(found.first.fields)!r:.200}, so its rows are no "
                f"baskets. {for_a_log()}. To read it as it is, pass {setting('column', False)}"
            )
        if found and not (delimiter and column is None and found.could_be_baskets(delimiter)):
            table = DelimitedTable(name, read(True), found)
    is_named = settings.needs_column or (suffix in TABLE_SUFFIXES and not settings.delimiter)
    if table is None and is_named and not is_whole and "\n" not in opening:
        raise ValueError(
            f"a table's first line may take up to {BLOCK_SIZE:,} bytes, and that of {name} is "
            f"longer; keep fewer columns. If it is plain text, pass {setting('column', False)}"
        )
    if table is None and settings.needs_column:
        raise ValueError(
            f"{name} has no header that names {settings.column!r:.80}: it starts with "
            f"{opening.partition(chr(10))[0]!r:.200}. If it is plain text, leave out "
            f"{setting('column')}"
        )
    if table:
        return text_column(table, settings)
    return WikiText(name, read(False)) if re.search(_WIKI_TAG, f"\n{start}\n") else None


def is_json_lines(opening: str, suffix: str) -> bool:
    """A first line that is broken must not hide the others. Python's own quotes count as broken."""
    are_records = [bool(re.match(_RECORD, line)) for line in opening.split("\n", 3)[:3]]
    is_named = suffix in _JSON_LINES_SUFFIXES and opening.startswith(("{", "[", '"'))
    return is_named or are_records[0] or sum(are_records) > 1
