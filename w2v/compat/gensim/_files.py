"""The files that `KeyedVectors` take, by gensim's rules: word2vec's formats, and benchmarks."""

import codecs
import math
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from w2v._support.arrays import Integers
from w2v._support.files import PathLike
from w2v._support.messages import warn
from w2v._support.options import COUNT
from w2v._support.streams import ENCODING, lines_of, read_text, write_bytes
from w2v.analysis.words import rows_in_any_case
from w2v.compat.gensim._unsupported import logger
from w2v.formats import word2vec
from w2v.formats.benchmarks import Question
from w2v.formats.detection import open_vectors, read_rows

Array: TypeAlias = NDArray[Any]

_ANSWERS_TRIED = 5  # the first that is no casing of a, b or c stands


def read(
    path: PathLike,
    binary: bool,
    encoding: str,
    errors: str,
    limit: int | None = None,
    dtype: DTypeLike = np.float32,
    no_header: bool = False,
) -> tuple[Sequence[Any], Array]:
    """The content decides the layout, and flags that disagree with it get a warning."""
    if binary and no_header:
        raise NotImplementedError("a binary file always has a header; leave `no_header` out")
    limit = COUNT.or_none().check("limit", limit or None)
    with open_vectors(path, ENCODING.check("encoding", encoding)) as stream:
        rows, encoding = read_rows(stream, limit, encoding)
    if len(rows) < (rows.declared or 0) and not rows.is_full:
        problem = f"the file ends, but its header declares {rows.declared} rows"
        raise rows.error(
            f"row {len(rows) + 1}", problem, "get a whole copy", word2vec.CutShortError
        )
    is_binary = rows.layout.kind == "binary"
    for name, given, true in (
        ("binary", binary, is_binary),
        ("no_header", no_header, rows.declared is None),
    ):
        if bool(given) != true:
            warn(f"{path} is read with `{name}={true}`, as its content needs")
    keys, matrix = rows.finish(encoding, errors)
    if np.dtype(dtype).itemsize > matrix.itemsize and not is_binary:
        matrix = _with_all_digits(path, rows.layout.rows[0].number if len(rows) else 1, matrix)
    return keys.all, matrix.astype(dtype, copy=False)


def _with_all_digits(path: PathLike, first_line: int, rounded: Array) -> Array:
    """Our parser makes float32, so wider floats take a second, slower pass."""
    exact = np.zeros(rounded.shape)
    with open_vectors(path, "utf-8") as stream:
        lines = filter(bytes.strip, b"".join(stream).splitlines()[first_line - 1 :])
    try:
        for row, line in zip(exact, lines, strict=False):
            row[:] = list(map(float, line.split()[-len(row) :]))
        if np.allclose(exact, rounded, rtol=1e-6, atol=1e-37):
            return exact
    except ValueError:
        pass
    raise ValueError(f"{path} is not laid out plainly enough for float64; leave `datatype` out")


def counts_of(path: PathLike, keys: Sequence[Any], encoding: str, errors: str) -> Array:
    counts = {word.decode(encoding, errors): n for word, n in word2vec.read_counts(path).items()}
    if missing := [key for key in keys if key not in counts]:
        warn(f"{path} lacks {len(missing):,} keys, such as {missing[0]!r:.60}; they count 0")
    return np.array([counts.get(key, 0) for key in keys], np.int64)


def encode_rows(keys: Sequence[bytes], matrix: Array, binary: bool) -> Iterable[bytes]:
    if binary:  # with no LF after a row, unlike word2vec.c's
        return map(b" ".join, zip(keys, map(bytes, matrix.astype("<f4", copy=False)), strict=True))
    if not (finite := np.isfinite(matrix).all(axis=1)).all():
        raise ValueError(f"the vector of {keys[int(finite.argmin())]!r} holds NaN or infinity")
    if matrix.dtype == np.float32:
        return word2vec.text_rows(keys, matrix)
    numbers = (f"{' '.join(map(str, row))}\n".encode() for row in matrix)
    return map(b" ".join, zip(keys, numbers, strict=True))


def write(path: PathLike, lines: Iterable[bytes], append: bool) -> None:
    """An append that fails is taken back."""
    from xopen import xopen

    if not (append and os.path.exists(path)):
        with write_bytes(path) as file:
            return file.writelines(lines)
    size = os.path.getsize(path)
    try:
        with xopen(path, "ab", threads=0) as file:
            file.writelines(lines)
    except BaseException:
        os.truncate(path, size)
        raise


def score_pairs(
    table: Any,
    path: PathLike,
    delimiter: str,
    encoding: str,
    restrict: int | None,
    fold: bool,
    with_unknown: bool,
) -> tuple[Any, Any, float]:
    from scipy.stats import pearsonr, spearmanr

    def as_pair(line: str) -> tuple[str, str, float]:
        cells = list(filter(str.strip, line.split(delimiter)))
        is_quoted = all(cell[0] == cell[-1] == '"' for cell in cells)  # by a spreadsheet
        first, second, score = (cell[1:-1] if is_quoted else cell for cell in cells)
        if not math.isfinite(float(score)):
            raise ValueError
        return first, second, float(score)

    form = f"two words and a score, with {delimiter!r} between them"
    listed = _parsed(path, encoding, as_pair, form, comments=True)
    rows = _rows_of(table, [pair[:2] for pair in listed], restrict, fold)
    if not (known := (rows >= 0).all(axis=1)).any():
        raise ValueError(f"no pair of {path} has both its words in the vocabulary")
    keys, cosines = table.index_to_key, np.zeros(len(listed))
    cosines[known] = [table.similarity(keys[a], keys[b]) for a, b in rows[known].tolist()]
    columns = np.array([[score for *_, score in listed], cosines])[:, known | with_unknown]
    pearson, spearman = pearsonr(*columns), spearmanr(*columns)
    unknown = 100 * float(np.mean(~known))
    notice = "%s: Pearson %.4f, Spearman %.4f, %.1f%% unknown"
    logger.info(notice, path, pearson[0], spearman[0], unknown)
    return pearson, spearman, unknown


def score_analogies(
    table: Any,
    path: PathLike,
    restrict: int | None,
    fold: bool,
    with_unknown: bool,
    nearest: Callable[[Integers, int, int], Integers],
) -> tuple[float, list[dict[str, Any]]]:
    """`nearest` gives, for (n, 3) rows, the best few of the first so many rows; -1 for none."""
    names, asked = _read_questions(path, str.upper if fold else str)
    rows = _rows_of(table, [question for _, question in asked], restrict, fold)
    if not ((known := (rows >= 0).all(axis=1)).any() or with_unknown):
        raise ValueError(f"no question of {path} has all its words in the vocabulary")
    right = np.zeros(len(asked), bool)
    if known.any():
        candidates = [[key] for key in table.index_to_key[:restrict]]
        words = _rows_of(table, candidates, restrict, fold)[:, 0]  # the row of each one's word
        best = nearest(given := rows[known, :3], _ANSWERS_TRIED, len(words))
        found = np.where(best >= 0, words[best], -1)
        usable = (found[:, :, None] != given[:, None]).all(axis=2)
        usable[:, -1] = True
        right[known] = found[np.arange(len(found)), usable.argmax(axis=1)] == rows[known, 3]

    sections: list[dict[str, Any]] = [
        {"section": name, "correct": [], "incorrect": []} for name in [*names, "Total accuracy"]
    ]
    for n in np.flatnonzero(known | with_unknown).tolist():
        number, question = asked[n]
        for section in sections[number], sections[-1]:
            section["correct" if right[n] else "incorrect"].append(question)
    for section in sections:
        name, correct, incorrect = section.values()
        logger.info("%s: %d right, %d wrong", name, len(correct), len(incorrect))
    return int(right.sum()) / int((known | with_unknown).sum()), sections


def _rows_of(
    table: Any, items: Sequence[Sequence[Any]], restrict: int | None, fold: bool
) -> Integers:
    keys = table.index_to_key[:restrict]
    if fold:
        return rows_in_any_case(keys, items)
    rows = np.array([[table.key_to_index.get(word, -1) for word in item] for item in items])
    return np.where(rows < len(keys), rows, -1)


def _read_questions(
    path: PathLike, fold: Callable[[str], str]
) -> tuple[list[str], list[tuple[int, Question]]]:
    """The sections' names, and each question with the number of its section."""

    def as_name_or_question(line: str) -> str | Question:
        if line.startswith(": "):
            return line.lstrip(": ").strip()
        a, b, c, d = map(fold, line.split())
        return a, b, c, d

    names: list[str] = []
    asked = []
    for item in _parsed(path, "utf-8", as_name_or_question, "four words, or ': name'"):
        if isinstance(item, str):
            names.append(item)
        elif not names:
            raise ValueError(f"{path} has a question before any line ': name'; add one at its top")
        else:
            asked.append((len(names) - 1, item))
    if not asked:
        raise ValueError(f"{path} has no line of four words with spaces between them")
    return names, asked


def _parsed(
    path: PathLike, encoding: str, parse: Callable[[str], Any], form: str, comments: bool = False
) -> list[Any]:
    """Lines that `parse` refuses are left out, as in gensim, but with a warning."""
    encoding = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    lines = lines_of(read_text(Path(path), encoding))
    items, refused = [], []
    for number, line in enumerate(lines, 1):
        if line.strip() and not (comments and line.startswith("#")):
            try:
                items.append(parse(line))
            except ValueError:
                refused.append(number)
    if not items:
        raise ValueError(f"{path} has no line of {form}")
    if refused:
        notice = "%s: %d lines, such as line %d, are not %s, and are left out"
        logger.warning(notice, path, len(refused), refused[0], form)
    return items
