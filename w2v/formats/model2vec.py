"""A folder that Model2Vec and sentence-transformers load. It is written, and never read."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

from w2v._support.arrays import Floats, contiguous_blocks
from w2v._support.files import DraftKeptError, PathLike, check_writable, whole_file
from w2v._support.resources import check_space
from w2v.formats.native import Contents

# By default Model2Vec reads only a text's first 512 tokens.
_CONFIG = {"written_by": "w2v", "model_type": "model2vec", "normalize": False, "max_length": None}
_MODULE = {
    "idx": 0,
    "name": "0",
    "path": ".",
    "type": "sentence_transformers.models.StaticEmbedding",
}
# sentence-transformers would count an unknown token in its mean, so there is none. With no merges,
# BPE finds a whole word, or else drops each of its characters that is no token. None is one, since
# every word gets a space before it.
_WHOLE_WORDS = {"type": "BPE", "ignore_merges": True, "merges": []}
_SPACE_BEFORE = {
    "type": "Metaspace",
    "replacement": " ",
    "prepend_scheme": "always",
    "split": False,
}
_SIGNS = {  # near the start of each file. Either library, if it saves the model again, drops some
    "config.json": b'{"written_by": "w2v"',
    "modules.json": json.dumps([_MODULE]).encode(),
    "tokenizer.json": json.dumps(_WHOLE_WORDS).encode()[:-1],
    "model.safetensors": b'{"written_by": "w2v"}',
}


def files_in(path: PathLike) -> list[Path]:
    return [Path(path, name) for name in _SIGNS]


def wrote(path: Path, start: bytes) -> bool:
    """Of one file in the folder."""
    return path.name in _SIGNS and _SIGNS[path.name] in start


def check_folder(path: PathLike) -> None:
    """Raise now what writing would. Its files have common names, and may well be another's."""
    if not os.path.lexists(path):
        return check_writable(Path(path))
    if not os.path.isdir(path):
        raise NotADirectoryError(f"cannot write {path}: it is no folder; give it another name")
    for file in files_in(path):
        check_writable(file)
        with suppress(FileNotFoundError), file.open("rb") as opened:
            if (start := opened.read(200)) and not wrote(file, start):
                raise FileExistsError(
                    f"{file} is not from an earlier export of w2v's; move it away, or write to "
                    "another folder"
                )


def write(path: PathLike, contents: Contents) -> None:
    """The metadata are a `normalizer`, the pattern of a `token` after it, and the rows' `names`."""
    check_folder(path)
    matrix = contents.arrays["vectors"]
    tokenizer = json.dumps(_tokenizer(contents.metadata), ensure_ascii=False).encode()
    files = [Path(os.path.realpath(file)) for file in files_in(path)]
    check_space(files[-1] if os.path.isdir(path) else path, matrix.nbytes, len(tokenizer))
    parts: list[Iterable[bytes]] = [
        [json.dumps(_CONFIG | {"hidden_dim": matrix.shape[1]}).encode()],
        [_SIGNS["modules.json"]],
        [tokenizer],
        _safetensors(matrix),
    ]
    with _undone_on_failure(Path(path), files), ExitStack() as stack:
        for file, blocks in zip(files, parts, strict=True):
            with stack.enter_context(whole_file(file)).open("wb") as draft:
                draft.writelines(blocks)
                draft.flush()
                os.fsync(draft.fileno())  # now, so that only renaming is left
        # All the old go before any new comes, so not even a kill leaves a mixture that would load.
        for file in filter(Path.exists, files):
            file.replace(_aside(file))


def _tokenizer(described: Mapping[str, Any]) -> dict[str, Any]:
    vocabulary = {f" {name}": row for row, name in enumerate(described["names"])}
    pattern = {"Regex": described["token"]}
    split = {"type": "Split", "pattern": pattern, "behavior": "Removed", "invert": True}
    return {
        "version": "1.0",
        "model": _WHOLE_WORDS | {"vocab": vocabulary},
        "normalizer": {"type": "Sequence", "normalizers": described["normalizer"]},
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [split, _SPACE_BEFORE]},
        "added_tokens": [],
    }


def _safetensors(matrix: Floats) -> Iterator[bytes]:
    tensor = {"dtype": "F32", "shape": matrix.shape, "data_offsets": [0, matrix.nbytes]}
    header = json.dumps({"__metadata__": {"written_by": "w2v"}, "embeddings": tensor}).encode()
    header += b" " * (-len(header) % 8)
    blocks = (block.tobytes() for block in contiguous_blocks(matrix))
    return chain([len(header).to_bytes(8, "little"), header], blocks)


@contextmanager
def _undone_on_failure(folder: Path, files: list[Path]) -> Iterator[None]:
    """The folder itself is never renamed, since it may hold other files, or be in use."""
    is_new, old = not folder.exists(), list(filter(Path.exists, files))
    folder.mkdir(exist_ok=True)
    for file in files:  # a killed writer's must not be taken for those to put back
        _aside(file).unlink(missing_ok=True)
    try:
        yield
    except BaseException as error:
        _remove(file for file in files if file not in old or _aside(file).exists())
        for file in old:
            with suppress(FileNotFoundError):
                _aside(file).replace(file)
        if isinstance(error, DraftKeptError):  # one file of the four is of no use
            _remove([error.draft])
            raise OSError(f"cannot write {folder}: {error.__cause__}; choose another") from error
        raise
    finally:
        if is_new:
            with suppress(OSError):  # as it is after success, when the folder is not empty
                folder.rmdir()
    _remove(map(_aside, files))


def _aside(file: Path) -> Path:
    return file.with_name(f".w2v-old-{file.name}")


def _remove(files: Iterable[Path]) -> None:
    for file in files:
        with suppress(OSError):
            file.unlink()
