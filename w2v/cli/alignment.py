"""The commands on two tables: `align`, `translate` and `drift`."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import click

from w2v import analysis
from w2v._support.arrays import Key
from w2v._support.files import check_readable
from w2v._support.messages import three_places
from w2v._support.options import COUNT
from w2v.cli.arguments import (
    AsJson,
    Encoding,
    Force,
    FormatFlag,
    Limit,
    Seed,
    Top,
    VectorsFile,
    file_option,
    open_vectors,
    output_option,
    typed_keys,
)
from w2v.cli.outputs import Destination
from w2v.cli.parameters import Argument, Option
from w2v.cli.queries import converse
from w2v.cli.terminal import activity, print_json, print_table, show, show_results
from w2v.formats.benchmarks import read_dictionary
from w2v.vectors.vectors import Vectors, table_of

_TOPS_TESTED = 1, 5, 10
_HOW = {
    "dictionary": "from the dictionary",
    "spellings": "that are spelt alike",
    "self-learning": "found by self-learning",
}
Retrieval: TypeAlias = Literal["csls", "cosine"]
RetrievalFlag = Annotated[Retrieval, Option(help="How translations are ranked.")]
Dictionary = Annotated[Path | None, file_option("A source word and its translation on each line.")]


def align(
    source: VectorsFile,
    target: VectorsFile,
    output: Annotated[str | None, output_option("Write the source, mapped.")] = None,
    target_output: Annotated[
        str | None,
        Option(metavar="PATH", help="Write the target, centred and reweighted to suit it."),
    ] = None,
    dictionary: Dictionary = None,
    test: Annotated[Path | None, file_option("A dictionary to measure precision on.")] = None,
    spellings: Annotated[
        bool, Option(help="With no dictionary, go by the keys that are spelt alike.")
    ] = True,
    reweight: Annotated[
        bool, Option(help="Shrink the directions in which the pairs disagree.")
    ] = True,
    method: RetrievalFlag = "csls",
    seed: Seed = 0,
    format: FormatFlag = None,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """It goes by a dictionary, or by identical spellings, or else learns the pairs itself."""
    if output is None and test is None:
        raise click.UsageError("give --output to write the result, or --test to score it")
    inputs = source, target, dictionary, test
    outputs = {"source": output, "target": target_output}
    destinations = {
        side: Destination.checked(path, format, inputs, force)
        for side, path in outputs.items()
        if path is not None
    }
    files = [os.path.realpath(file) for each in destinations.values() for file in each.files]
    if len(set(files)) < len(files):
        raise ValueError("--output and --target-output are the same file; give them two names")
    pairs, tested = (read_dictionary(path) if path else None for path in (dictionary, test))

    sides = _open_both(source, target, limit, encoding)
    with activity("Aligning"):
        alignment = analysis.align(*sides, pairs, spellings=spellings, reweight=reweight, seed=seed)
    used = f"{alignment.pairs_used:,}" + (f" of {len(pairs):,}" if pairs else "")
    rows = [("Pairs", f"{used} {_HOW[alignment.method]}")]
    record: dict[str, Any] = {"method": alignment.method, "pairs_used": alignment.pairs_used}
    for top in _TOPS_TESTED if tested else ():
        with activity("Scoring"):
            score = analysis.evaluate_translation(alignment, tested or (), top, method=method)
        figure = f"{three_places(score.precision)} on {score.covered:,} of {score.total:,} words"
        rows.append((f"Precision at {top}", figure))
        record[f"precision_at_{top}"] = score.precision
        record |= {"covered": score.covered, "total": score.total}
    for side, destination in destinations.items():
        description, record[side] = destination.save(getattr(alignment, side))
        rows.append(("Wrote", description))
    show(as_json, record, rows)


def translate(
    source: VectorsFile,
    target: VectorsFile,
    words: Annotated[
        list[str] | None,
        Argument(help="With none, they are read from a prompt or from standard input."),
    ] = None,
    dictionary: Dictionary = None,
    aligned: Annotated[
        bool, Option("--aligned", help="Do not test whether the two share a space.")
    ] = False,
    top: Top = 5,
    method: RetrievalFlag = "csls",
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """The two come from `w2v align`, or else --dictionary aligns them now."""
    COUNT.check("top", top)
    pairs = read_dictionary(dictionary) if dictionary else None
    sides = _open_both(source, target, limit, encoding)
    alignment = analysis.align(*sides, pairs) if pairs else analysis.Alignment(*sides)
    if not (pairs or aligned or alignment.looks_aligned()):
        raise ValueError(
            f"{source} and {target} do not seem to share a space, so the answers would be random; "
            "run `w2v align` first, or give --dictionary. If they do share one, add --aligned"
        )

    def answer(text: str) -> None:
        [key] = typed_keys([text if text in alignment.source else text.strip()], alignment.source)
        show_results(alignment.translate(key, top, method=method), as_json)

    if words and len(words) == 1:
        answer(words[0])
    else:
        converse(answer, as_json, words or None, "a word")


def drift(
    before: VectorsFile,
    after: VectorsFile,
    words: Annotated[
        list[str] | None, Argument(help="Keys to rank, in place of the --top ones.")
    ] = None,
    top: Top = 40,
    restrict: Annotated[
        int | None, Option(help="Rank only this many of the commonest keys.")
    ] = None,
    control: Annotated[
        bool, Option(help="Measure each key against others that are as common.")
    ] = True,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    sides = _open_both(before, after, limit, encoding)
    keys = typed_keys(words, sides[0]) or None
    moved = analysis.drift(*sides, words=keys, top=top, restrict=restrict, control=control)
    neighbours = (_neighbours(side, [each.key for each in moved]) for side in sides)
    results = list(zip(moved, *neighbours, strict=True))
    if as_json:
        return print_json([each._asdict() | {"before": a, "after": b} for each, a, b in results])
    rows = (
        (key, f"{score:.2f}", f"{distance:.2f}", *(", ".join(map(str, near)) for near in both))
        for (key, score, distance), *both in results
    )
    print_table([("Key", "Score", "Distance", "Nearest before", "Nearest after"), *rows])


def _open_both(
    first: Path, second: Path, limit: int | None, encoding: str
) -> tuple[Vectors, Vectors]:
    check_readable(second)  # before the first is read
    return open_vectors(first, limit, encoding), open_vectors(second, limit, encoding)


def _neighbours(vectors: Vectors, keys: list[Key]) -> list[list[Key]]:
    found, _ = vectors.neighbours(keys, top=3)
    return [list(table_of(vectors).keys.at(rows)) for rows in found.tolist()]
