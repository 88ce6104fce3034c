"""The arguments and flags that commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import click

from w2v._support.arrays import Key
from w2v._support.messages import warn
from w2v._support.streams import lines_of, read_text
from w2v.cli.parameters import Argument, Option
from w2v.cli.terminal import activity, tell
from w2v.formats.benchmarks import read_dictionary, split_pair
from w2v.formats.writing import FORMAT_BY_SUFFIX, FORMATS
from w2v.vectors.vectors import Vectors, table_of


def file_option(meaning: str, metavar: str = "FILE") -> Any:
    return Option(metavar=metavar, help=meaning)


def output_option(meaning: str) -> Any:
    return Option("--output", "-o", metavar="PATH", help=meaning)


VectorsFile = Annotated[
    Path,
    Argument(
        help="A w2v file, or word2vec, GloVe or fastText vectors, compressed or not.",
    ),
]
CORPUS_HELP = (
    "Text with one sentence or paragraph a line, or CSV, JSON Lines or Parquet tables: files "
    "(compressed or not), folders, or - for standard input. Or one file from `w2v encode`."
)
CorpusFiles = Annotated[list[Path], Argument(help=CORPUS_HELP)]
Output = Annotated[str, output_option("The file to write.")]
_BY_SUFFIX = "By default it goes by the name: {}, and any other is w2v".format(
    ", ".join(f"{suffix} is {name}" for suffix, name in FORMAT_BY_SUFFIX.items() if name != "w2v")
)
FormatFlag = Annotated[str | None, Option(help=f"{_BY_SUFFIX}.", choices=[*FORMATS])]
Force = Annotated[
    bool, Option("--force", help="Replace a file that is not an earlier output of this kind.")
]
NoColumn = Annotated[
    bool,
    Option(
        "--no-column",
        help="Read every line as plain text, even if it is a table's.",
        section="Reading",
    ),
]
Checkpoint = Annotated[
    Path | None, file_option("Save the run here after each epoch, at intervals, and when stopped.")
]
CheckpointInterval = Annotated[float, Option(help="The seconds between saves.")]
Resume = Annotated[bool, Option("--resume", help="Go on from the checkpoint.")]
InitialVectors = Annotated[Path | None, file_option("Start from these vectors.")]
ModelFormat = Annotated[
    str | None, Option(help=f"{_BY_SUFFIX}. Only w2v holds the whole model.", choices=[*FORMATS])
]
Top = Annotated[int, Option(help="How many results to give.")]
Among = Annotated[Path | None, file_option("The keys that may be results, one a line.")]
MinCount = Annotated[int, Option(help="Leave out results that were seen less often.")]
Counts = Annotated[
    bool | None,
    Option(help="Say how often each was seen. By default, on a terminal or for an ensemble."),
]
Limit = Annotated[int | None, Option(help="Read only this many rows of the vectors.")]
Encoding = Annotated[str, Option(help="The encoding of the vectors' keys.")]
PairFlags = Annotated[
    list[str] | None,
    Option("--pair", metavar="TEXT", help='Two keys, as in "france paris"; may be repeated.'),
]
PairsFile = Annotated[Path | None, file_option("A file with two keys on each line.")]
Seed = Annotated[int, Option(help="Seeds the random choices.")]
AsJson = Annotated[bool, Option("--json", help="Give the results as JSON.")]


def column_for(
    column: str | None, is_off: bool, flag: str = "column"
) -> str | Literal[False] | None:
    """The setting that a pair of flags such as --column and --no-column give."""
    if is_off and column is not None:
        raise click.UsageError(f"pass --{flag} or --no-{flag}, not both")
    return False if is_off else column


def open_vectors(path: Path, limit: int | None, encoding: str) -> Vectors:
    with activity("Reading"):
        return Vectors.load(path, limit=limit, encoding=encoding)


def typed_keys(texts: Iterable[str] | None, vectors: Vectors) -> list[Key]:
    """With a note on what stands in for a word that is no key, unless only its capitals go."""
    table = table_of(vectors)
    keys = list(map(table.keys.typed, texts or ()))
    for key in keys:
        if (known := table.key(key)) in vectors:
            if known not in (key, str(key).lower()):
                tell("note", f"the model's tokenizer reads {key!r:.60} as {known!r:.60}")
        elif table.spelt(key) is not None:
            tell("note", f"{key!r:.60} is not in the vocabulary; its vector comes from its n-grams")
    return keys


def open_among(
    among: Path | None, model: Path, limit: int | None, encoding: str
) -> tuple[Vectors, list[Key] | None]:
    """The vectors, and the keys that may be results. A catalogue often lists unknown ones."""
    if among is None:
        return open_vectors(model, limit, encoding), None
    lines = list(filter(str.strip, lines_of(read_text(among, errors="surrogateescape"))))
    table = table_of(vectors := open_vectors(model, limit, encoding))
    keys = [key if key in vectors else table.key(table.keys.typed(key.strip())) for key in lines]
    unknown = [key for key in keys if key not in vectors]
    if len(unknown) == len(keys):
        raise ValueError("no line of the --among file is a key; put one key on each line")
    if unknown:
        warn(
            f"{len(unknown):,} of the {len(keys):,} keys for --among have no vector, "
            f"such as {unknown[0]!r:.60}, and are left out"
        )
    return vectors, [key for key in keys if key in vectors]


def given_pairs(typed: list[str] | None, path: Path | None) -> list[tuple[str, str]]:
    return [*map(split_pair, typed or ()), *(read_dictionary(path) if path else ())]
