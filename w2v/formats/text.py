"""The text of word2vec, GloVe and fastText's .vec.

    header   V, space, d, LF; GloVe has none
    row      key, d times (space, number), maybe a space, LF

csrc/vectors/text_row.h says where a key ends.
"""

from collections.abc import Iterator, Sequence
from itertools import chain

from w2v._core.vectors import format_rows, inspect_line, read_text_rows
from w2v._support.arrays import Floats, blocks
from w2v._support.threads import available_cores, map_ahead
from w2v.formats.dialects import PLAIN
from w2v.formats.layout import Layout
from w2v.formats.rows import CutShortError, Rows
from w2v.formats.stream import Stream

_NUMBERS_AT_A_TIME = 1 << 16
_MOST_THREADS = 4  # one thread writes all that they format


def read(stream: Stream, layout: Layout, rows: Rows) -> None:
    stream.skip(layout.rows[0].start)
    if layout.dialect != PLAIN:
        stream = stream.with_lines(layout.dialect.to_plain)
    if layout.kind == "keyless":
        stream = stream.with_lines(lambda line: b"-\t" + line if line.strip() else line)

    number = layout.rows[0].number
    while True:
        matrix = rows.with_room_for(len(stream.data) // (2 * rows.dimension) + 1)
        size, lines = read_text_rows(stream.data, rows.keys, matrix)
        stream.skip(size)
        number += lines
        place, (line, line_end, _) = f"line {number}", stream.data.partition(b"\n")
        if rows.is_full:
            break
        if line_end:
            raise rows.error(place, _fault(line, layout), "mend the line")
        if not stream.extend_row(place):
            if line.strip():
                _read_last_line(line, place, layout, rows)
            break


def _read_last_line(line: bytes, place: str, layout: Layout, rows: Rows) -> None:
    """With no LF, its last number may have lost digits, unless it is as long as any other."""
    *others, last = (field.lstrip(b"-") for field in line.split()[-rows.dimension :])
    longest = max(map(len, others), default=len(last) + 1)
    looks_whole = line[-1:].isspace() or len(last) >= longest
    if not looks_whole and (len(rows) + 1 < (rows.declared or 0) or _lacks_places(last, others)):
        remedy = "get a whole copy, or end the line if it is whole"
        raise rows.error(place, "the file is cut short inside this line", remedy, CutShortError)
    if not read_text_rows(line + b"\n", rows.keys, rows.with_room_for(1))[0]:
        raise rows.error(place, f"{_fault(line, layout)}, and the file ends here", "mend the line")
    if not looks_whole:
        rows.report(
            [len(rows) - 1],
            f"{place} has no line end, so its last number may be cut short; if not, add one",
        )


def _lacks_places(last: bytes, others: Sequence[bytes]) -> bool:
    """Whether the others were all printed to a fixed number of places, and this has fewer."""
    own, *places = (len(number.partition(b".")[2]) for number in (last, *others))
    return len(places) > 1 and max(own, 3) < min(places) == max(places)


def _fault(line: bytes, layout: Layout) -> str:
    key, count, stray = inspect_line(line)
    if stray:
        return f"{_shown(layout.dialect.swap(stray))} is not a number"
    owner = "" if layout.kind == "keyless" else f" after {_shown(key)}"
    source = "most of the first rows have" if layout.declared_rows is None else "the header says"
    return f"found {count} numbers{owner}, but {source} {layout.dimension}"


def _shown(field: bytes) -> str:
    return repr(field[:60].decode(errors="backslashreplace"))


def format_numbers(matrix: Floats, separator: str) -> Iterator[bytes]:
    """A line for each row."""
    parts = blocks(len(matrix), 1 + _NUMBERS_AT_A_TIME // matrix.shape[1])
    threads = min(available_cores(), _MOST_THREADS)
    lines = map_ahead(lambda part: format_rows(matrix[part], ord(separator)), parts, threads)
    return chain.from_iterable(lines)


def encode_rows(keys: Sequence[bytes], matrix: Floats) -> Iterator[bytes]:
    return map(b" ".join, zip(keys, format_numbers(matrix, " "), strict=True))
