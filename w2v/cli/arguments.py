"""The arguments and flags that commands share, and the flags made from the library's settings."""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import typer

from w2v._support.arrays import Key
from w2v._support.messages import warn
from w2v._support.options import Options
from w2v._support.streams import lines_of, read_text
from w2v.cli.outputs import check_spared
from w2v.cli.terminal import activity, tell
from w2v.formats.benchmarks import read_dictionary, split_pair
from w2v.formats.writing import FORMAT_BY_SUFFIX, FORMATS, files_of
from w2v.text.corpus import Corpus
from w2v.text.events import EventSettings
from w2v.text.phrases import Phrases
from w2v.text.settings import ReadingSettings
from w2v.vectors.vectors import Vectors, table_of

Command: TypeAlias = Callable[..., None]


def file_option(meaning: str, metavar: str = "FILE") -> Any:
    """The library checks the path, since it words that better."""
    return typer.Option(metavar=metavar, help=meaning, readable=False)


def output_option(meaning: str) -> Any:
    return typer.Option("--output", "-o", metavar="PATH", help=meaning)


VectorsFile = Annotated[
    Path,
    typer.Argument(
        help="A w2v file, or word2vec, GloVe or fastText vectors, compressed or not.",
        readable=False,
    ),
]
CORPUS_HELP = (
    "Text with one sentence or paragraph a line, or CSV, JSON Lines or Parquet tables: files "
    "(compressed or not), folders, or - for standard input. Or one file from `w2v encode`."
)
CorpusFiles = Annotated[list[Path], typer.Argument(help=CORPUS_HELP, readable=False)]
Output = Annotated[str, output_option("The file to write.")]
FORMAT_HELP = f"{', '.join(FORMATS)}. By default, w2v, but " + ", ".join(
    f"{name} for {suffix}" for suffix, name in FORMAT_BY_SUFFIX.items() if name != "w2v"
)
FormatFlag = Annotated[str | None, typer.Option(help=f"{FORMAT_HELP}.")]
Force = Annotated[
    bool, typer.Option("--force", help="Replace a file that is not an earlier output of this kind.")
]
NoColumn = Annotated[
    bool,
    typer.Option("--no-column", help="Read every line as plain text, even if it is a table's."),
]
NoWeight = Annotated[bool, typer.Option("--no-weight", help="Weigh all edges alike.")]
Checkpoint = Annotated[
    Path | None, file_option("Save the run here after each epoch, at intervals, and when stopped.")
]
CheckpointInterval = Annotated[float, typer.Option(help="In seconds.")]
Resume = Annotated[bool, typer.Option("--resume", help="Go on from the checkpoint.")]
InitialVectors = Annotated[Path | None, file_option("Start from these vectors.")]
ModelFormat = Annotated[
    str | None, typer.Option(help=f"{FORMAT_HELP}. Only w2v holds the whole model.")
]
Top = Annotated[int, typer.Option(help="How many results to give.")]
Among = Annotated[Path | None, file_option("The keys that may be results, one a line.")]
MinCount = Annotated[int, typer.Option(help="Leave out results that were seen less often.")]
Counts = Annotated[
    bool | None,
    typer.Option(help="Say how often each was seen. By default, on a terminal or for an ensemble."),
]
Limit = Annotated[int | None, typer.Option(help="Read only this many rows of the vectors.")]
Encoding = Annotated[str, typer.Option(help="The encoding of the vectors' keys.")]
PairFlags = Annotated[
    list[str] | None,
    typer.Option("--pair", metavar="TEXT", help='Two keys, as in "france paris"; may be repeated.'),
]
PairsFile = Annotated[Path | None, file_option("A file with two keys on each line.")]
Seed = Annotated[int, typer.Option(help="Seeds the random choices.")]
AsJson = Annotated[bool, typer.Option("--json", help="Give the results as JSON.")]


def _number_or_word(text: str) -> float | str:
    with suppress(ValueError):
        return float(text)
    return text.lower()


_BY_NAME = inspect.Parameter.KEYWORD_ONLY
_TURNED_OFF_BY = {"column": NoColumn, "weight": NoWeight}
_FROM_TYPED: dict[str, Callable[[Any], object]] = {
    "connectors": lambda words: words.replace(",", " ").split(),
    "delimiter": lambda character: "\t" if character in (r"\t", "tab") else character,
    "phrases": Phrases.load,
    "subsampling": _number_or_word,
}


def with_flags_for(
    options: type[Options], without: Iterable[str] = (), events: bool = False, defaults: bool = True
) -> Callable[[Command], Command]:
    """Show Typer one option for each setting, in place of a command's `**settings`.

    The command gets only those that were typed, since a stored corpus or run has its own. With
    `events`, the settings of a log are among them, for `source_of`.
    """
    every = *dataclasses.fields(EventSettings if events else Options), *dataclasses.fields(options)
    fields = {field.name: field for field in every if field.name not in without}
    switches = {name: flag for name, flag in _TURNED_OFF_BY.items() if name in fields}

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(invocation: typer.Context, **arguments: Any) -> None:
            # The command gets the phrases without their path.
            if (phrases := arguments.get("phrases")) and arguments["output"]:
                written = files_of(arguments["output"], arguments.get("format", "w2v"))
                check_spared([phrases], written, "the file for --phrases")
            for name in fields:
                source = invocation.get_parameter_source(name)
                if source is None or source.name == "DEFAULT":
                    del arguments[name]
                elif name in _FROM_TYPED:
                    arguments[name] = _FROM_TYPED[name](arguments[name])
            for name in switches:
                if arguments.pop(f"no_{name}"):
                    arguments[name] = column_for(arguments.get(name), True, name)
            command(**arguments)

        *own, _ = inspect.signature(command).parameters.values()
        invocation = inspect.Parameter("invocation", _BY_NAME, annotation=typer.Context)
        parameters = [
            *own,
            invocation,
            *(_parameter(f, defaults) for f in fields.values()),
            *(
                inspect.Parameter(f"no_{name}", _BY_NAME, default=False, annotation=flag)
                for name, flag in switches.items()
            ),
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _parameter(field: dataclasses.Field[Any], has_default: bool) -> inspect.Parameter:
    value_type, meaning = field.metadata["rule"].kind, field.metadata["meaning"]
    meaning += " Give a file from `w2v phrases`." * (field.name == "phrases")
    meaning = meaning.replace(", or False for none", "")  # which has a flag of its own
    annotation = Annotated[value_type, typer.Option(help=meaning)]  # type: ignore[valid-type]
    default = field.default if has_default and field.default != () else None
    return inspect.Parameter(field.name, _BY_NAME, default=default, annotation=annotation)


def source_of(files: list[Path], settings: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The files, or their `Corpus` if they are a log; and the settings but for those of a log."""
    if not (of_log := EventSettings.among(settings)):
        return files, settings
    log = Corpus.from_events(files, **of_log, **ReadingSettings.among(settings))
    return log, {name: value for name, value in settings.items() if name not in of_log}


def column_for(
    column: str | None, is_off: bool, flag: str = "column"
) -> str | Literal[False] | None:
    """The setting that a pair of flags such as --column and --no-column give."""
    if is_off and column is not None:
        raise typer.BadParameter(f"pass --{flag} or --no-{flag}, not both")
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
