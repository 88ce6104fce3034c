"""What a command may write over, what it says it wrote, and where its work goes if it cannot write.

A command replaces only an earlier output of the same kind, which is told by its content.
"""

import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

from w2v._support.files import STANDARD_INPUT, DraftKeptError, PathLike, check_writable
from w2v._support.messages import warn
from w2v._support.streams import split_suffixes
from w2v.cli.terminal import activity, show, suffix_of
from w2v.formats import model2vec, native
from w2v.formats.columns import names_in
from w2v.formats.layout import find_layout
from w2v.formats.stream import LONGEST_ROW, open_stream
from w2v.formats.word2vec import keys_path
from w2v.formats.writing import FORMAT_BY_SUFFIX, FORMATS, choose_format, files_of
from w2v.text.files import list_files
from w2v.text.portable import check_portable
from w2v.text.settings import Tokenization
from w2v.training.storage import corpus_beside
from w2v.vectors.vectors import Vectors, table_of

COLUMNS = {
    "neighbours": ["key", "rank", "neighbour", "score"],
    "classes": ["key", "class"],
    "recommendations": ["group", "rank", "item", "score"],
}

_CELL = rb'(?:"(?:[^"]|"")*"|[^\n]*)'
_JSON_KEY = rb'\{"key": (?:"(?:[^"\\]|\\.)*"|-?\d+), '
_STARTS = {
    "npy": rb"\x93NUMPY....\{'descr': '<f4', 'fortran_order': False, 'shape': \(\d+, \d+\)",
    "neighbours": rb'key([,\t])rank\1neighbour\1score(\1count)?\n|\[?%b"neighbours": \['
    % _JSON_KEY,
    "classes": rb'key([,\t])class\n%b\1"?-?\d"?\n|\[%b"class": -?\d\}' % (_CELL, _JSON_KEY),
    "recommendations": rb"group([,\t])(group\d+\1)*rank\1item\1score(\1name)?\n"
    rb'|\[?\{"group": [^\n]*, "items": \[',
    "picture": rb"(?:\x89PNG.{,99}Software\0|<\?xml.{,999}<dc:title>)w2v",
    "report": rb'<!doctype html>.*<canvas [^>]*"A map of the keys',
}
_DESCRIPTIONS = {name: f"vectors in the {name} format" for name in FORMATS} | {
    "model": "a model",
    "ensemble": "an ensemble",
    "checkpoint": "an unfinished checkpoint",
    "checkpoint corpus": "the corpus of a checkpoint",
    "corpus": "an encoded corpus",
    "phrases": "phrases",
    "w2v": "bare vectors in w2v's own format",
    "projector": "a pair of files for the projector",
    "npy": "a matrix of float32",
    "neighbours": "a table of neighbours",
    "classes": "a table of classes",
    "recommendations": "a table of recommendations",
    "recommender": "a recommender",
    "index": "an index",
    "walks": "known to be walks, which look like any other text",
    "picture": "a plot",
    "report": "a report",
}


class Destination(NamedTuple):
    files: list[str]  # the first is the one that was named
    format: str
    dtype: str

    @classmethod
    def checked(
        cls,
        output: str,
        format: str | None,
        inputs: Sequence[Path | None],
        force: bool,
        dtype: str = "float32",
    ) -> Self:
        chosen = choose_format(output, format, dtype)
        check_output(output, chosen, inputs, force)
        if format is None and split_suffixes(output)[1].lower() not in ("", *FORMAT_BY_SUFFIX):
            warn(f"{output} gets w2v's own format, whatever its name; --format chooses another")
        return cls(files_of(output, chosen), chosen, dtype)

    def save(self, vectors: Vectors) -> tuple[str, dict[str, Any]]:
        """Returns what was written, in words and for JSON."""
        with activity("Writing"):
            vectors.save(self.files[0], self.format, dtype=self.dtype)
        record = {"files": self.files, "format": self.format, **size_of(vectors)}
        return describe_output(self.files, self.format, vectors), record

    def save_and_tell(self, vectors: Vectors, as_json: bool) -> None:
        description, record = self.save(vectors)
        show(as_json, record, [("Wrote", description)])


def describe_output(files: list[str], format: str, vectors: Vectors) -> str:
    parts = model2vec.files_in(files[0]) if format == "model2vec" else map(Path, files)
    megabytes = sum(part.stat().st_size for part in parts) / 1e6
    written = "{keys:,} vectors of {dimension} dimensions".format(**size_of(vectors))
    return f"{' and '.join(files)}: {written} ({format} format, {megabytes:,.1f} MB)"


def size_of(vectors: Vectors) -> dict[str, int]:
    return {"keys": len(vectors), "dimension": table_of(vectors).dimension}


def check_output(output: str, kind: str, inputs: Iterable[Path | None], force: bool) -> None:
    """`kind` is a format of vectors, or another of those that have a description."""
    if Path(output) == STANDARD_INPUT:
        raise ValueError("--output must name a file")
    if kind in COLUMNS and suffix_of(output) == ".parquet":
        choose_format(output, "parquet")  # which refuses a further compression
    if kind == "model2vec":  # not even --force replaces another's files in a folder
        check_spared(inputs, [output])
        return model2vec.check_folder(output)
    files = files_of(output, kind)
    check_spared(inputs, files)
    for file in files:
        check_writable(file)
    taken = [file for file in files if os.path.exists(file) and os.path.getsize(file)]
    if taken and not force and not _holds(Path(output), kind):
        found, wanted = _native_kind(Path(taken[0])), _description(kind)
        problem = f"holds {_description(found)}, not" if found else "exists, and is not"
        raise FileExistsError(
            f"{taken[0]} {problem} {wanted}; give the output another name, or add --force to "
            "replace it"
        )


def check_tokenization(how: Tokenization, format: str) -> None:
    """Raise now what writing would raise after the work is done."""
    if format == "model2vec":
        check_portable(how)


def check_spared(
    inputs: Iterable[Path | None], outputs: Iterable[PathLike], role: str = "an input"
) -> None:
    """Refuse to write over an input, or into a folder that is one."""
    named = [path for path in inputs if path]
    files = list_files(named)
    for output in outputs:
        if any(_is_read_with(file, output) for file in files):
            raise ValueError(f"{output} is {role}; write to another file")
        for folder in filter(Path.is_dir, named):
            if _is_listed_in(folder, output):
                raise ValueError(
                    f"{output} is inside {folder}, so the next command would read it as input; "
                    "write it outside that folder"
                )


def is_same_file(first: PathLike, second: PathLike) -> bool:
    """Or would be, once written."""
    with suppress(OSError):
        return os.path.samefile(first, second)
    return os.path.realpath(first) == os.path.realpath(second)


def _is_read_with(file: Path, output: PathLike) -> bool:
    """Whether `output` is the file, a checkpoint's corpus, or the keys of a projector's rows."""
    with suppress(OSError, ValueError):  # the output is new, or the input is no table of numbers
        written = os.stat(output)
        if file == STANDARD_INPUT:
            return os.path.samestat(os.fstat(sys.stdin.fileno()), written)
        if is_same_file(file, output) or is_same_file(corpus_beside(file), output):
            return True
        if file.is_file() and os.path.samestat(keys_path(file).stat(), written):
            with open_stream(file) as stream:
                return find_layout(stream).kind == "keyless"
    return False


def _is_listed_in(folder: Path, output: PathLike) -> bool:
    folder, file = folder.resolve(), Path(output).resolve()
    return file.is_relative_to(folder) and not any(
        part.startswith(".") for part in file.relative_to(folder).parts
    )


@contextmanager
def kept_on_failure(format: str, **savers: Callable[[str], None]) -> Iterator[None]:
    """If the block cannot write, the first of these that can saves to the temporary folder."""
    try:
        yield
    except (OSError, ValueError) as error:
        if isinstance(error, DraftKeptError) and format != "projector":  # that is half of a pair
            raise
        for name, save in savers.items():
            with suppress(OSError):
                raise RuntimeError(
                    f"{error}. The work is not lost: {_saved_aside(name, save)} holds the {name}"
                ) from error
        raise


def _saved_aside(name: str, save: Callable[[str], None]) -> str:
    descriptor, path = tempfile.mkstemp(".w2v", f"{name}-")
    os.close(descriptor)
    try:
        save(path)
    except BaseException:
        os.unlink(path)
        raise
    return path


def _description(kind: str) -> str:
    """The other kinds are the classes of `w2v.compat.gensim`."""
    return _DESCRIPTIONS.get(kind, f"a saved {kind}")


def _holds(path: Path, kind: str) -> bool:
    """For the projector, `path` is the first of the pair."""
    # We write only what can be read.
    with suppress(OSError, ValueError), open_stream(path) as stream:
        while len(stream.data) < LONGEST_ROW and stream.read_more():
            pass
        if kind in COLUMNS and (names := names_in(path, stream.data)):
            required = [x for x in names if not re.fullmatch(r"group\d+|name|count", x)]
            return required == COLUMNS[kind]
        if kind in _STARTS:
            return bool(re.match(_STARTS[kind], stream.data, re.DOTALL))
        if kind in FORMATS:
            return FORMATS[kind].wrote(path, stream.data)
    return _native_kind(path) == kind


def _native_kind(path: Path) -> str | None:
    """Finer than `native.kind_of`, for which a checkpoint is a model, and gensim's is vectors."""
    with suppress(OSError, ValueError), native.blaming(path):
        if contents := native.peek(path):
            if "compat" in contents.metadata:
                return str(contents.metadata["compat"]["class"])
            if contents.metadata.get("run", {}).get("totals"):
                return "checkpoint"
            if (
                contents.kind in ("shards", "graph", "tagged")
                or path.resolve().suffix == ".checkpoint-corpus"
            ):
                return "checkpoint corpus"
            return "w2v" if contents.kind == "vectors" else contents.kind
    return None
