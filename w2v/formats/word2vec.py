"""word2vec's files. GloVe, fastText's .vec and TensorBoard's projector are variants of its text.

header   V, space, d, LF, in ASCII; GloVe and the projector have none
text     key, d times (space, number), maybe a space, LF; csrc/vectors/text_row.h ends the key
binary   key, space, d little-endian float32, and then LF from word2vec.c but not from gensim
counts   on each line a word, a space and its count

The projector has a pair of files: rows of tab-separated numbers, and a key on each line.
"""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

import numpy as np

from w2v._core.vectors import (
    format_rows,
    inspect_line,
    read_binary_rows,
    read_text_rows,
    row_lengths,
)
from w2v._support.arrays import Floats, Key, blocks
from w2v._support.files import PathLike, check_writable
from w2v._support.keys import Keys
from w2v._support.messages import setting, warn
from w2v._support.streams import lines_of, read_text, split_suffixes, write_bytes
from w2v._support.threads import available_cores, map_ahead
from w2v.formats.layout import PLAIN, Layout
from w2v.formats.stream import Stream, open_stream
from w2v.formats.tables import counts_up

_UNDECODED = re.compile("[\udc80-\udcff]")
_QUOTED = re.compile(rb'"(?:[^"]|"")*"')
_SPACE, _QUOTE = b' "'
_BINARY_HEADER = re.compile(rb" *\d+[ \t]+\d+ *\n")
_ROWS_JUDGED = 100  # for their byte order
_NUMBERS_AT_A_TIME = 1 << 16
_MOST_THREADS = 4  # one thread writes all that they format

# The projector skips a blank line, and a spreadsheet runs a formula, so an apostrophe goes before
# these. Apostrophes may lead, so that taking one off undoes it. -1 and @user need none.
_NEEDS_GUARD = re.compile(r"""'*(?:[\s\ufeff]+\Z|[\s"]*(?![-+@][\w.]*\Z)[-+=@].)""", re.DOTALL)
# A spreadsheet may have changed the space, and a word may itself be such a separator.
_COUNT = re.compile(r"(.+?)[ \t]+([0-9]{1,18})|(.+)[,;]([0-9]{1,18})")


class CutShortError(ValueError, EOFError):
    pass


class RowBuffer:
    """Memory follows the size of the file and the bytes that arrive, never a header's claim."""

    def __init__(self, stream: Stream, layout: Layout, limit: int | None) -> None:
        self.keys: list[bytes] = []
        self.dimension, self.declared = layout.dimension, layout.declared_rows
        self._name, self.layout, self._limit = stream.name, layout, limit or sys.maxsize
        # One allocation is much quicker than growing, and the part left over is never touched.
        expected = int(1.25 * stream.size_on_disk() / layout.bytes_per_row())
        self._matrix = np.empty((min(expected, self._limit), self.dimension), np.float32)

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def is_full(self) -> bool:
        return len(self) == self._limit

    def reserve(self, more: int) -> Floats:
        """The matrix, of which the first len(self) rows are taken. Keep no view of it."""
        if len(self) + more > len(self._matrix):
            self._resize(min(len(self) + len(self) // 8 + more, self._limit))
        return self._matrix

    def error(
        self, place: str, problem: str, remedy: str, kind: type[ValueError] = ValueError
    ) -> ValueError:
        return kind(f"{self._name}, {place}: {problem}; {remedy}{self.salvage()}")

    def salvage(self) -> str:
        advice = f", or pass {setting('limit', len(self))} for the rows before it"
        return advice if self.keys else ""

    def report(self, rows: Sequence[int], problem: str) -> None:
        _report(self._name, self.keys, rows, problem)

    def finish(self, encoding: str, errors: str | None = None) -> tuple[Keys, Floats]:
        """Distinct keys, and their finite vectors."""
        self._resize(len(self))
        self._report_count()
        self._unquote_keys()
        self._report_doubtful_keys()
        keys = decode_keys(self._name, self.keys, encoding, errors)
        finite = np.isfinite(row_lengths(self._matrix))
        if finite.all() and not keys.repeated:
            return keys, self._matrix

        firsts: dict[Key, int] = {}
        usable = np.flatnonzero(finite).tolist()
        repeats = [row for row in usable if firsts.setdefault(keys.all[row], row) != row]
        if 2 * len(firsts) < len(self):
            raise ValueError(
                f"{self._name}: of its {len(self):,} rows, {len(self) - len(usable):,} hold NaN or "
                f"infinity, and {len(repeats):,} repeat an earlier key; did training diverge, "
                "or is the first column not the keys?"
            )
        self.report(np.flatnonzero(~finite).tolist(), "left out, for NaN or infinity in float32")
        self.report(repeats, "left out, since an earlier row has the same key")
        for place, row in enumerate(firsts.values()):  # in place: the matrix may fill the memory
            self._matrix[place] = self._matrix[row]
        self._resize(len(firsts))
        return Keys.of(firsts), self._matrix

    def _resize(self, size: int) -> None:
        self._matrix.resize((size, self.dimension), refcheck=False)  # realloc need not copy

    def _unquote_keys(self) -> None:
        """A CSV writer quotes only the keys that need it, which the first rows may not show."""
        layout = self.layout
        if layout.kind != "text" or layout.dialect != PLAIN or layout.base64_keys:
            return
        quoted = {row: key for row, key in enumerate(self.keys) if _QUOTE in key}
        need = b" " if layout.space_ends_keys else b'""'
        is_needed = any(need in key[1:-1] for key in quoted.values())
        if is_needed and all(map(_QUOTED.fullmatch, quoted.values())):
            for row, key in quoted.items():
                self.keys[row] = key[1:-1].replace(b'""', b'"')

    def _report_doubtful_keys(self) -> None:
        empty = [row for row, key in enumerate(self.keys) if not key]
        self.report(empty, "the key is empty; check that this is meant")
        if self.layout.space_ends_keys:
            spaced = [row for row, key in enumerate(self.keys) if _SPACE in key]
            self.report(spaced, "the key has a space in it; check that this is meant")

    def _report_count(self) -> None:
        found, declared = len(self), self.declared
        if declared is None or found == declared or (self.is_full and found < declared):
            return
        outcome = "is it cut short?" if found < declared else "they are read all the same"
        warn(
            f"{self._name}: the header declares {declared} rows, but the file "
            f"{'goes on to' if self.is_full else 'ends after'} row {found}; {outcome}"
        )


def decode_keys(name: str, keys: Sequence[bytes], encoding: str, errors: str | None = None) -> Keys:
    """With no `errors`, stray bytes are kept, and reported."""
    if encoding == "utf-8":
        with suppress(UnicodeDecodeError):
            b"\n".join(keys).decode()  # valid keys are already as we keep them
            return Keys.of_utf8(keys)
    if errors:
        try:
            return Keys.of([key.decode(encoding, errors) for key in keys])
        except UnicodeDecodeError as error:
            error.add_note(f"in the key of row {keys.index(error.object) + 1:,} of {name}")
            raise
    texts = [key.decode(encoding, "surrogateescape") for key in keys]
    _report(
        name,
        keys,
        [row for row, text in enumerate(texts) if _UNDECODED.search(text)],
        f"the key is not {encoding} text, so its stray bytes are kept as by surrogateescape; if "
        f"the file has another encoding, pass it, such as {setting('encoding', 'cp1252')}",
    )
    return Keys.of(texts)


def _report(name: str, keys: Sequence[bytes], rows: Sequence[int], problem: str) -> None:
    """One warning, however many rows share the problem."""
    if rows:
        key = keys[rows[0]].decode(errors="backslashreplace")[:60]
        others = f" and {len(rows) - 1:,} more" if len(rows) > 1 else ""
        warn(f"{name}, row {rows[0] + 1:,} ({key!r}){others}: {problem}")


def read_plain(stream: Stream, rows: RowBuffer) -> None:
    layout = rows.layout
    stream.skip(layout.rows[0].start)
    if layout.dialect != PLAIN:
        stream = stream.with_lines(layout.dialect.to_plain)
    if layout.kind == "keyless":
        stream = stream.with_lines(lambda line: b"-\t" + line if line.strip() else line)

    number = layout.rows[0].number
    while True:
        matrix = rows.reserve(len(stream.data) // (2 * rows.dimension) + 1)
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
                _read_last_line(line, place, rows)
            break


def _read_last_line(line: bytes, place: str, rows: RowBuffer) -> None:
    """With no LF, its last number may have lost digits, unless it is as long as any other."""
    *others, last = (field.lstrip(b"-") for field in line.split()[-rows.dimension :])
    longest = max(map(len, others), default=len(last) + 1)
    looks_whole = line[-1:].isspace() or len(last) >= longest
    if not looks_whole and (len(rows) + 1 < (rows.declared or 0) or _lacks_places(last, others)):
        remedy = "get a whole copy, or end the line if it is whole"
        raise rows.error(place, "the file is cut short inside this line", remedy, CutShortError)
    if not read_text_rows(line + b"\n", rows.keys, rows.reserve(1))[0]:
        problem = f"{_fault(line, rows.layout)}, and the file ends here"
        raise rows.error(place, problem, "mend the line")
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


def _format_numbers(matrix: Floats, separator: str) -> Iterator[bytes]:
    """A line for each row."""
    parts = blocks(len(matrix), 1 + _NUMBERS_AT_A_TIME // matrix.shape[1])
    threads = min(available_cores(), _MOST_THREADS)
    lines = map_ahead(lambda part: format_rows(matrix[part], ord(separator)), parts, threads)
    return chain.from_iterable(lines)


def text_rows(keys: Sequence[bytes], matrix: Floats) -> Iterator[bytes]:
    return map(b" ".join, zip(keys, _format_numbers(matrix, " "), strict=True))


def read_binary(stream: Stream, rows: RowBuffer) -> None:
    """Any bytes make numbers, so a wrong dimension shows only in what lies between the vectors.

    All rows or none end in LF, no key has a NUL, and the file ends where a row does.
    """
    if not (header := _BINARY_HEADER.match(stream.data)):
        problem = "this binary file was saved or sent as text, which spoils its values"
        raise rows.error("line 1", problem, "get an unconverted copy")
    stream.skip(header.end())
    size = 4 * rows.dimension
    line_ends = _has_line_ends(stream, rows.dimension)
    while True:
        matrix = rows.reserve(len(stream.data) // size + 1)
        stream.skip(read_binary_rows(stream.data, rows.keys, matrix, line_ends))
        place, (key, _, rest) = f"row {len(rows) + 1}", stream.data.partition(b" ")
        # Spaces in a key may put its values up to `size` bytes further on.
        if rows.is_full or b"\0" in key or len(rest) > 2 * size or not stream.extend_row(place):
            break
    if len(rest) == size and b"\0" not in key and not rows.is_full:  # only the last LF is missing
        stream.skip(read_binary_rows(stream.data, rows.keys, rows.reserve(1), False))
    if could_be_big_endian(rows.reserve(0)[: len(rows)]):
        raise ValueError(
            f"{stream.name} holds big-endian floats, as Java writes them, but word2vec's binary "
            "format is little-endian; write it again in that byte order, or as text"
        )
    if rows.is_full:
        return
    if b"\0" in key or len(rest) > size:
        problem = f"this is not a key and {rows.dimension} float32 values, as the header says"
        raise rows.error(place, problem, "check the header, get an undamaged copy")
    if stream.data.strip(b"\n"):
        raise rows.error(
            place,
            f"the file ends inside this row, of the {rows.declared} that its header declares",
            f"if the dimension really is {rows.dimension}, get a whole copy",
            CutShortError,
        )


def could_be_big_endian(matrix: Floats) -> bool:
    """With their bytes in the wrong order, most floats have sizes that no trained vector has."""
    sample = matrix[:: 1 + len(matrix) // _ROWS_JUDGED]
    values = sample[sample.view(np.uint32) != 0]
    absurd = _count_absurd(values)
    return absurd > len(values) / 4 and absurd > 10 * _count_absurd(values.byteswap())


def _count_absurd(values: Floats) -> int:
    sizes = np.abs(values)
    return int(np.count_nonzero(~((sizes == 0) | ((sizes > 1e-15) & (sizes < 1e15)))))


def _has_line_ends(stream: Stream, dimension: int) -> bool:
    row_end = stream.data.find(b" ") + 1 + 4 * dimension
    while len(stream.data) <= 2 * row_end and stream.read_more():
        pass
    if not stream.data.startswith(b"\n", row_end):  # the key may have spaces in it
        row_end = read_binary_rows(stream.data, [], np.empty((1, dimension), np.float32), False)
    return stream.data.startswith(b"\n", row_end)


def binary_rows(keys: Sequence[bytes], matrix: Floats) -> Iterator[bytes]:
    return (b"%b %b\n" % (key, row.tobytes()) for key, row in zip(keys, matrix, strict=True))


def keys_path(path: PathLike) -> Path:
    stem, suffix, compression = split_suffixes(path)
    return Path(path).with_name(f"{stem}_metadata{suffix}{compression}")


def read_projector(stream: Stream, rows: RowBuffer) -> None:
    path = keys_path(stream.path)
    if not path.is_file():
        raise ValueError(
            f"{stream.name} seems to hold numbers with no keys; put them in {path}, one a line. "
            "If its first column is the keys, add a first line 'rows dimension'"
        )
    with open_stream(path) as file:
        lines = b"".join(file).splitlines()
    keys = [line for line in lines if line.strip()]
    if len(keys) > 1 and b"\t" in keys[0]:  # several columns, which the projector wants headed
        keys = _key_column(keys[1:])
    elif list(map(_guarded, bare := list(map(_unguarded, keys)))) == keys:  # as we write them
        keys = bare

    read_plain(stream, rows)
    if len(keys) < len(rows) or (len(keys) > len(rows) and not rows.is_full):
        raise ValueError(
            f"{path} has {len(keys):,} keys, but {stream.name} has {len(rows):,} rows; "
            "they must be a pair, and both whole"
        )
    rows.keys = keys[: len(rows)]


def _key_column(lines: Sequence[bytes]) -> list[bytes]:
    """The first, unless it only numbers the rows and the second tells them apart."""
    first, second, *_ = zip(*((line + b"\t").split(b"\t") for line in lines), strict=False)
    return list(second if counts_up(first) and len(set(second)) == len(second) else first)


def _guarded(key: bytes) -> bytes:
    return b"'" + key if _NEEDS_GUARD.match(key.decode(errors="replace")) else key


def _unguarded(key: bytes) -> bytes:
    return key[1:] if _guarded(key[1:]) == key else key


def write_projector(path: PathLike, keys: Sequence[bytes], matrix: Floats) -> None:
    check_writable(path)
    with write_bytes(keys_path(path)) as keys_file:
        keys_file.writelines(_guarded(key) + b"\n" for key in keys)
        keys_file.close()  # a full disk shows now, while neither file has been replaced
        with write_bytes(path) as file:
            file.writelines(_format_numbers(matrix, "\t"))


def read_counts(path: PathLike) -> dict[bytes, int]:
    """The vocabulary file of word2vec.c and gensim. Its words may be in any encoding."""
    counts: dict[bytes, int] = {}
    for number, line in enumerate(lines_of(read_text(Path(path), errors="surrogateescape")), 1):
        if not line.strip(" \t,;"):
            continue
        if not (row := _COUNT.fullmatch(line.strip(" \t"))):
            raise ValueError(
                f"{path}, line {number}: expected a word and then its count, but found "
                f"{line!r:.100}; mend or remove the line"
            )
        word, count = filter(None, row.groups())
        if (key := word.encode(errors="surrogateescape")) in counts:
            raise ValueError(
                f"{path}, line {number}: {word!r:.100} is listed twice; add up its counts"
            )
        counts[key] = int(count)
    if not counts:
        raise ValueError(f"{path} is empty; was it written in full?")
    return counts


def encode_counts(words: Iterable[bytes], counts: Iterable[int]) -> Iterable[bytes]:
    return (b"%b %d\n" % row for row in zip(words, counts, strict=True))
