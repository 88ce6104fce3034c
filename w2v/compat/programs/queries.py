"""distance.c, word-analogy.c and compute-accuracy.c, with the output that pipelines parse."""

import codecs
import itertools
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from w2v._support.messages import printable
from w2v.vectors.search import unit_rows
from w2v.vectors.table import EmbeddingTable
from w2v.vectors.vectors import Vectors, table_of

_RESULTS = 40
_SEMANTIC_SECTIONS = 5
_DECODED = re.compile("[^\udc80-\udcff]+")


def distance(path: Path) -> None:
    table = table_of(Vectors.load(path))
    for words in _queries("word or sentence"):
        if rows := _positions(table, words):
            _show_nearest(table, rows, [1] * len(rows), "Cosine distance", -1)


def word_analogy(path: Path) -> None:
    table = table_of(Vectors.load(path))
    for words in _queries("three words"):
        if len(words) != 3:
            _write(b"%d words were entered; three words are needed\n" % len(words))
        elif rows := _positions(table, words):
            _show_nearest(table, rows, [-1, 1, 1], "Distance", 0)


def _queries(wanted: str) -> Iterator[list[bytes]]:
    lines = _lines()
    while True:
        _write(f"Enter {wanted} (EXIT to break): ".encode())
        if (words := next(lines, [b"EXIT"])) == [b"EXIT"]:
            return
        if words:
            yield words


def _lines() -> Iterator[list[bytes]]:
    for line in sys.stdin.buffer:  # any may have a byte order mark, if files are joined by cat
        yield from map(bytes.split, line.removeprefix(codecs.BOM_UTF8).splitlines())


def _positions(table: EmbeddingTable, words: Sequence[bytes]) -> list[int]:
    """None at all if one word is unknown."""
    rows = []
    for word in words:
        key = table.keys.typed(word.decode(errors="surrogateescape"))
        rows.append(table.keys.find(key))
        _write(b"\nWord: %b  Position in vocabulary: %d\n" % (_shown(key), rows[-1]))
        if rows[-1] < 0:
            _write(b"Out of dictionary word!\n")
            return []
    return rows


def _show_nearest(
    table: EmbeddingTable, rows: list[int], signs: list[int], heading: str, least: float
) -> None:
    unit = unit_rows(np.array([signs]) @ unit_rows(table.matrix[rows]))
    (found,), (cosines,) = table.search.nearest(unit, np.array([rows]), _RESULTS)
    keys, cosines = table.keys.at(found[cosines > least].tolist()), cosines[cosines > least]
    _write(f"\n{'Word':>50}{heading:>22}\n{'-' * 72}\n".encode())
    _write(b"".join(b"%50b\t\t%f\n" % row for row in zip(map(_shown, keys), cosines, strict=True)))


def compute_accuracy(path: Path, limit: int) -> None:
    """Words match in ASCII's capitals. Only the three given rows are barred from answering."""
    table = table_of(Vectors.load(path, limit=limit or None))
    words = [str(key).encode(errors="surrogateescape").upper() for key in table.keys.all]
    first_rows = {word: row for row, word in reversed(list(enumerate(words)))}
    canonical = np.array([*map(first_rows.__getitem__, words), -1])

    totals, asked = np.zeros((2, 2), np.int64), 0  # semantic and syntactic; right and seen
    for number, (name, questions) in enumerate(_sections()):
        rows = np.array([[first_rows.get(word, -1) for word in question] for question in questions])
        known = rows[(rows >= 0).all(axis=1)] if questions else np.empty((0, 4), np.int64)
        answers, cosines = table.search.analogies(known[:, :3])
        right = int(np.sum(canonical[np.where(cosines > 0, answers, -1)[:, 0]] == known[:, 3]))
        totals[int(number >= _SEMANTIC_SECTIONS)] += right, len(known)
        asked += len(questions)
        overall, semantic, syntactic = (_percent(*pair) for pair in (totals.sum(axis=0), *totals))
        _write(
            b"%b:\nACCURACY TOP1: %.2f %%  (%d / %d)\n"
            b"Total accuracy: %.2f %%   Semantic accuracy: %.2f %%   Syntactic accuracy: %.2f %% \n"
            % (name, _percent(right, len(known)), right, len(known), overall, semantic, syntactic)
        )
    seen = totals[:, 1].sum()
    _write(b"Questions seen / total: %d %d   %.2f %% \n" % (seen, asked, _percent(seen, asked)))


def _sections() -> list[tuple[bytes, list[list[bytes]]]]:
    sections: list[tuple[bytes, list[list[bytes]]]] = []
    lines = itertools.takewhile(lambda words: words != [b"EXIT"], _lines())
    for number, words in enumerate(lines, 1):
        if words[:1] == [b":"]:
            sections.append((_shown(b" ".join(words[1:]).decode(errors="surrogateescape")), []))
        elif sections and len(words) == 4:
            sections[-1][1].append([word.upper() for word in words])
        elif words:
            wanted = "four words, or ': name'" if sections else "': name'"
            found = b" ".join(words).decode(errors="replace")
            raise ValueError(
                f"standard input, line {number}: expected {wanted} to open a section, but found "
                f"{found!r:.100}; mend or remove the line"
            )
    if not sections:
        raise ValueError("standard input holds no questions; give them with < questions-words.txt")
    return sections


def _percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else float("nan")


def _shown(key: object) -> bytes:
    """Control characters are escaped. Bytes of another encoding go into a pipe as they came."""
    if sys.stdout.isatty():
        return printable(key).encode()
    return _DECODED.sub(lambda run: printable(run[0]), str(key)).encode(errors="surrogateescape")


def _write(data: bytes) -> None:
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()
