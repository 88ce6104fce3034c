"""The arguments and flags that several commands share."""

import warnings
from pathlib import Path
from typing import Annotated

import typer

from w2v._support.arrays import Key
from w2v._support.decoding import all_lines
from w2v._support.files import check_readable
from w2v._support.packing import STANDARD_INPUT
from w2v.cli.terminal import activity
from w2v.formats.dictionaries import read_dictionary, split_pair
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
Force = Annotated[
    bool,
    typer.Option("--force", help="Replace a file that is not an earlier output of this kind."),
]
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
    keys = list(map(vectors._key, keys))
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
