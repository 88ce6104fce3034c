"""The arguments and flags that several commands share."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from w2v._support.arrays import Key
from w2v._support.decoding import all_lines
from w2v._support.files import check_readable, check_writable
from w2v._support.packing import STANDARD_INPUT
from w2v.cli.terminal import activity
from w2v.formats.dictionaries import read_dictionary, split_pair
from w2v.text.sources import list_files
from w2v.vectors.vectors import Vectors

# readable=False leaves the check to the library, which words it better.
VectorsFile = Annotated[
    Path,
    typer.Argument(
        help="A w2v file, or word2vec, GloVe or fastText vectors, compressed or not.",
        readable=False,
    ),
]
CorpusFiles = Annotated[
    list[Path],
    typer.Argument(
        help="Text with one sentence or paragraph a line: files (compressed or not), folders, or "
        "- for standard input. Or one file from `w2v encode`.",
        readable=False,
    ),
]
Output = Annotated[str, typer.Option("--output", "-o", metavar="PATH", help="The file to write.")]
Top = Annotated[int, typer.Option(help="How many results to give.")]
Among = Annotated[
    Path | None,
    typer.Option(help="A file of the keys that may be results, one a line.", readable=False),
]
Limit = Annotated[int | None, typer.Option(help="Read only this many rows of the vectors.")]
Encoding = Annotated[str, typer.Option(help="The encoding of the vectors' keys.")]
PairFlags = Annotated[
    list[str] | None,
    typer.Option("--pair", metavar="TEXT", help='Two keys, as in "france paris"; may be repeated.'),
]
PairsFile = Annotated[
    Path | None, typer.Option(help="A file with two keys on each line.", readable=False)
]
Seed = Annotated[int, typer.Option(help="Seeds the random choices.")]
AsJson = Annotated[bool, typer.Option("--json", help="Give the results as JSON.")]


def open_vectors(path: Path, limit: int | None, encoding: str) -> Vectors:
    with activity("Reading"):
        return Vectors.load(path, limit=limit, encoding=encoding)


def typed_key(text: str, vectors: Vectors) -> Key:
    return vectors._keys.typed(text)


def lines_of(path: Path, errors: str = "strict") -> list[str]:
    if path != STANDARD_INPUT:
        check_readable(path)
    return all_lines(path, "utf-8-sig", errors, "save the file as UTF-8")


def read_among(path: Path | None) -> list[str] | None:
    if path is None:
        return None
    return [line for line in lines_of(path, "surrogateescape") if line.strip()]


def known_keys(lines: list[str] | None, vectors: Vectors) -> list[Key] | None:
    """A catalogue often has items that were too rare to be trained."""
    if lines is None:
        return None
    keys = [line if line in vectors else typed_key(line.strip(), vectors) for line in lines]
    unknown = [key for key in keys if key not in vectors]
    if len(unknown) == len(keys):
        raise ValueError("no line of the --among file is a key; put one key on each line")
    if unknown:
        warnings.warn(
            f"{len(unknown):,} of the {len(keys):,} keys for --among have no vector, "
            f"such as {unknown[0]!r:.60}, and are left out",
            stacklevel=1,
        )
    return [key for key in keys if key in vectors]


def given_pairs(typed: list[str] | None, path: Path | None) -> list[tuple[str, str]]:
    return [*map(split_pair, typed or ()), *(read_dictionary(path) if path else ())]


def check_output(output: str, inputs: Iterable[Path], role: str) -> None:
    if output == "-":
        raise ValueError("--output must name a file")
    check_writable(output)
    if Path(output).exists() and any(file.exists() and file.samefile(output) for file in inputs):
        raise ValueError(f"{output} is {role}; give the output another name")


def corpus_files(corpus: list[Path], outputs: Iterable[str]) -> list[Path]:
    """The files to read, once it is clear that writing `outputs` spares them."""
    files = list_files(corpus)
    for output in outputs:
        check_output(output, files, "part of the corpus")
        for folder in filter(Path.is_dir, corpus):
            if Path(output).resolve().is_relative_to(folder.resolve()):
                message = f"{output} is inside {folder}; move it before you read that folder again"
                warnings.warn(message, stacklevel=1)
    return files
