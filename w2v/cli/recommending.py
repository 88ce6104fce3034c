"""The commands for items: `recommender`, `recommend` and `evaluate-next-item`."""

import json
import os
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import click
import numpy as np

from w2v._support.arrays import Key, blocks
from w2v._support.keys import Keys
from w2v._support.messages import counted, in_units, warn
from w2v._support.streams import ENCODING, lines_of, read_text
from w2v.analysis import next_item
from w2v.cli.arguments import (
    AsJson,
    Force,
    Output,
    Top,
    file_option,
    output_option,
)
from w2v.cli.names import read_names
from w2v.cli.outputs import COLUMNS, check_output, is_same_file, kept_on_failure
from w2v.cli.parameters import Argument, Option
from w2v.cli.settings import source_of, with_flags_for
from w2v.cli.terminal import (
    activity,
    as_plain,
    opened,
    show,
    show_scores,
    suffix_of,
    tracked,
    write_records,
    write_table,
)
from w2v.formats.parquet import column_of, write_parquet
from w2v.models.recommender.model import NOT_FOR_ITEMS, Ranked, Recommender, RecommenderSettings
from w2v.text.files import list_files
from w2v.text.ids import mask_of, row_of_id
from w2v.text.tokenizers import split_items
from w2v.vectors.search import QUERIES_AT_A_TIME

Row: TypeAlias = list[Any]

Log = Annotated[
    list[Path],
    Argument(
        help="Tables with a row for each event, whose columns --group and --item name. Or text "
        "with one sequence of items a line.",
    ),
]


@with_flags_for(RecommenderSettings, NOT_FOR_ITEMS, events=True, defaults=False)
def recommender(
    log: Log,
    output: Output,
    update: Annotated[Path | None, file_option("Add the events to this recommender.")] = None,
    force: Force = False,
    as_json: AsJson = False,
    **settings: Any,
) -> None:
    replaces = update is not None and is_same_file(update, output)
    check_output(output, "recommender", [*log, None if replaces else update], force)
    started = time.perf_counter()
    with activity("Reading"):
        source, settings = source_of(list_files(log), settings)
        if update is None:
            shop = Recommender(source, **settings)
        else:
            if unused := set(settings) - {"threads", "encoding", "errors"}:
                flag = min(unused).replace("_", "-")
                raise click.UsageError(
                    f"--update keeps the recommender's settings; leave out --{flag}"
                )
            shop = Recommender.load(update).update(source, **settings)
    with activity("Tuning and training"):
        shop.train(progress=False)
    seconds = time.perf_counter() - started
    with activity("Writing"), kept_on_failure("w2v", recommender=shop.save):
        shop.save(output)
    wrote = f"{output}: a recommender ({in_units(os.path.getsize(output))}), in {seconds:.1f} s"
    show(as_json, {"files": [output], **record_of(shop)}, [*rows_of(shop), ("Wrote", wrote)])


def rows_of(shop: Recommender) -> list[tuple[str, object]]:
    return [*shop.summary.lines.items(), ("Chosen", shop.choice)]


def record_of(shop: Recommender) -> dict[str, Any]:
    lines = {name.lower(): text for name, text in shop.summary.lines.items()}
    return {"keys": len(shop.items), **lines, "choice": as_plain(shop.choice)}


def recommend(
    model: Annotated[Path, Argument(help="A file from `w2v recommender`.")],
    history: Annotated[list[str] | None, Argument(help="Items, oldest first.")] = None,
    user: Annotated[
        list[str] | None,
        Option(help="Take the history of this group of the log; once for each of its columns."),
    ] = None,
    everyone: Annotated[bool, Option("--all", help="Make a table for every group.")] = False,
    basket: Annotated[bool, Option("--basket", help="Give what goes with the items.")] = False,
    output: Annotated[
        str | None, output_option("With --all: .csv, .jsonl, .json, .parquet, or else tabs.")
    ] = None,
    top: Top = 10,
    among: Annotated[Path | None, file_option("The items that may be offered, one a line.")] = None,
    exclude: Annotated[Path | None, file_option("Items never to offer, one a line.")] = None,
    names: Annotated[Path | None, file_option("A table of items and their names.")] = None,
    name_column: Annotated[
        str | None, Option(help="Its column of names. By default, the first of text.")
    ] = None,
    encoding: Annotated[str, Option(help="That of those three files.")] = "utf-8-sig",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    if sum(map(bool, [history, user, everyone])) > 1 or (basket and everyone):
        raise click.UsageError("give items, --user or --all, and only one of those")
    if output is not None and not everyone:
        raise click.UsageError("--output is for the table of --all")
    if suffix_of(output) in (".xls", ".xlsx"):
        raise click.UsageError("w2v writes no workbooks; a spreadsheet opens a .csv file")
    if output is not None:
        check_output(output, "recommendations", [model, among, exclude, names], force)
    with activity("Reading"):
        shop = Recommender.load(model)
    keys, named, how = Keys.of(shop.items), None, dict[str, Any](top=top)
    if names:
        column = str(shop.columns.item) if shop.columns else ""
        named = read_names(names, keys, column, name_column, encoding)
    for name, path in ("among", among), ("exclude", exclude):
        if path:
            how[name] = mask_of(_listed_in(path, keys, encoding), keys, name)
    if among and not how["among"].any():
        raise ValueError("no line of the --among file is a known item; put one item on each line")
    shop.recommend_many([[]], **how)  # any error comes before the first line of output
    if everyone:
        return _write_all(shop, how, named, output, as_json)

    items: Sequence[Key] = history or []
    if user and not (items := shop.items_of(user)):
        warn(f"the log has no group {' '.join(user)!r:.80}, so these are the popular items")
    if 0 < len(unknown := [item for item in items if row_of_id(item, keys) < 0]) < len(items):
        warn(f"left out {counted(len(unknown), 'unknown item')}, such as {unknown[0]!r:.60}")
    ranked = (shop.goes_with if basket else shop.recommend)(items, **how)
    rows = ([item, f"{score:.3f}", *_name(item, named)] for item, score in ranked)
    show(as_json, _records(ranked, named), rows)


@with_flags_for(RecommenderSettings, NOT_FOR_ITEMS, events=True, defaults=False)
def evaluate_next_item(
    log: Log,
    split: Annotated[
        str, Option(help="Hold out each sequence's last item, or all from a date on.")
    ] = "last",
    top: Annotated[int, Option(help="How many items are offered.")] = 10,
    as_json: AsJson = False,
    **settings: Any,
) -> None:
    with activity("Reading, tuning and training"):
        source, settings = source_of(list_files(log), settings)
        scores = next_item.evaluate_next_item(source, split=split, top=top, **settings)
    show_scores(scores, as_json)


def _listed_in(path: Path, keys: Keys, encoding: str) -> list[str]:
    """A line that is no item may be a row of a CSV file, which starts with one."""
    lines = filter(str.strip, lines_of(read_text(path, ENCODING.check("encoding", encoding))))
    return [
        line
        if row_of_id(line, keys) >= 0
        else [*split_items(re.sub("[;\t]", ",", line), ","), ""][0]
        for line in lines
    ]


def _name(item: Key, named: dict[Key, str] | None) -> list[str]:
    return [] if named is None else [named.get(item, "")]


def _records(ranked: Ranked, named: dict[Key, str] | None) -> list[dict[str, Any]]:
    return [
        dict(zip(["key", "score", "name"], [item, score, *_name(item, named)], strict=False))
        for item, score in ranked
    ]


def _for_everyone(
    shop: Recommender, groups: list[Any], how: dict[str, Any], is_long: bool
) -> Iterator[tuple[Any, Ranked]]:
    steps = list(blocks(len(groups), QUERIES_AT_A_TIME))
    for block in tracked(steps, "Recommending") if is_long else steps:
        ranked = shop.recommend_many(map(shop.items_of, groups[block]), **how)
        yield from zip(groups[block], ranked, strict=True)


def _write_all(
    shop: Recommender,
    how: dict[str, Any],
    named: dict[Key, str] | None,
    output: str | None,
    as_json: bool,
) -> None:
    groups, suffix = shop.groups, suffix_of(output)
    found = _for_everyone(shop, groups, how, is_long=output is not None)
    group, *others = COLUMNS["recommendations"]
    width = len(groups[0]) if isinstance(groups[0], tuple) else 1
    headings = [
        group,
        *(f"{group}{n}" for n in range(2, width + 1)),
        *others,
        *["name"] * (named is not None),
    ]
    rows: Iterable[Row] = (
        [*(key if width > 1 else [key]), rank, item, round(score, 4), *_name(item, named)]
        for key, ranked in found
        for rank, (item, score) in enumerate(ranked, 1)
    )
    if output and suffix == ".parquet":
        cells = list(zip(*rows, strict=True)) or [()] * len(headings)
        return write_parquet(
            output,
            {
                name: np.array(column, np.float32) if name == "score" else column_of(column)
                for name, column in zip(headings, cells, strict=True)
            },
        )
    records = (json.dumps({group: key, "items": _records(ranked, named)}) for key, ranked in found)
    with opened(output) as file:
        if as_json or suffix in (".json", ".jsonl"):
            write_records(file, records, as_lines=suffix == ".jsonl")
        else:
            write_table(file, output, headings, rows)
