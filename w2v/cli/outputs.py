"""What a command may write over, and what becomes of its work if it cannot write."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from w2v._support.files import DraftKeptError, PathLike, check_writable
from w2v._support.packing import STANDARD_INPUT
from w2v.cli import kinds
from w2v.formats.layout import find_layout
from w2v.formats.projector import keys_path
from w2v.formats.stream import open_stream
from w2v.formats.writing import files_of
from w2v.text.sources import list_files
from w2v.training.storage import corpus_beside


def check_output(output: str, kind: str, inputs: Iterable[Path | None], force: bool) -> None:
    """`kind` is a format of vectors, or another of those in `kinds`."""
    if Path(output) == STANDARD_INPUT:
        raise ValueError("--output must name a file")
    files = files_of(output, kind)
    for file in files:
        check_writable(file)
    check_spared(inputs, files)
    taken = [file for file in files if os.path.exists(file) and os.path.getsize(file)]
    if taken and not force and not kinds.holds(Path(output), kind):
        found, wanted = kinds.native_kind(Path(taken[0])), kinds.description(kind)
        problem = f"holds {kinds.description(found)}, not" if found else "exists, and is not"
        raise FileExistsError(
            f"{taken[0]} {problem} {wanted}; give the output another name, or add --force to "
            "replace it"
        )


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
