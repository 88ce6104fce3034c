"""The command `changes`."""

import re
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import click

from w2v import analysis
from w2v._support.files import whole_file
from w2v._support.messages import counted, printable, warn
from w2v.analysis.plots import check_installed, one_warning_for_fonts, picture_format, rendered
from w2v.analysis.semantic_change import NOT_FOR_CHANGES, Change
from w2v.cli.arguments import AsJson, Force
from w2v.cli.outputs import check_output
from w2v.cli.parameters import Argument, Option
from w2v.cli.settings import with_flags_for
from w2v.cli.terminal import print_json, print_table, tell
from w2v.formats.native import kind_of
from w2v.text.files import list_files
from w2v.text.periods import Division
from w2v.training.settings import Settings


@with_flags_for(Settings, without=NOT_FOR_CHANGES)
def changes(
    texts: Annotated[
        list[Path],
        Argument(
            help="A file or a folder for each period, in order; or tables, with --time.",
        ),
    ],
    time: Annotated[str | None, Option(help="The column of the dates or years.")] = None,
    periods: Annotated[
        str | None,
        Option(
            help="With --time: how many of equal size (by default 2); or day, month, year or "
            "decade; or where new ones start, as in 1990,2005-06."
        ),
    ] = None,
    day_first: Annotated[
        bool | None, Option(help="Whether 01/02/2024 is in February, if no date shows it.")
    ] = None,
    per_file: Annotated[
        bool, Option("--per-file", help="Each file is one document, and not each line.")
    ] = False,
    words: Annotated[
        list[str] | None, Option("--word", help="Test only this; may be repeated.")
    ] = None,
    false_discovery_rate: Annotated[
        float, Option(help="The share of the words reported that may be due to chance.")
    ] = 0.01,
    top: Annotated[int, Option(min=0, help="How many words to show in full.")] = 20,
    output: Annotated[
        str | None, Option("--plot", metavar="PATH", help="Draw them, as PNG or SVG.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
    **settings: Any,
) -> None:
    if output:
        check_installed()
        picture_format(output)
        check_output(output, "picture", texts, force)
    if time is None and len(texts) == 1:
        raise click.UsageError("give a text for each period, or name a table's dates with --time")
    if kind_of(texts[0]) not in (None, "corpus"):
        raise ValueError(
            f"{texts[0]} is no text; give the texts, or compare vectors by `w2v drift`"
        )
    found = analysis.changes(
        list_files(texts) if time else _by_name(texts),
        time=time,
        periods=None if periods is None else _division(periods),
        day_first=day_first,
        per_file=per_file,
        words=words,
        false_discovery_rate=false_discovery_rate,
        **settings,
    )
    shown = list(_of_each(found, words)) if words else found[:top]
    if as_json:
        record = {"periods": found.periods, "tested": len(found.tested), "changed": found.keys}
        print_json(record | {"passages": found.passages, "words": list(map(asdict, shown))})
    else:
        print(f"{found}.")
        for change in shown:
            _print(change)
        if not words and len(found) > top:
            print("\nAlso:", *map(printable, found.keys[top:]))
    if output and not shown:
        warn(f"there is no word to draw, so {output} is not written; name some with --word")
    elif output:
        with one_warning_for_fonts(format := picture_format(output)), whole_file(output) as draft:
            draft.write_bytes(rendered(analysis.plot_changes(shown), format))


def _by_name(paths: list[Path]) -> dict[str, list[Path]]:
    names = [path.name.partition(".")[0] for path in paths]
    if len(set(names) - {""}) < len(names):
        names = list(map(str, paths))
    if len(set(names)) < len(names):
        raise ValueError("one text is given twice; each period needs its own")
    return {name: list_files([path]) for name, path in zip(names, paths, strict=True)}


def _division(text: str) -> Division:
    """A number of three digits or more is a year, except 100, the most periods there may be."""
    if re.fullmatch(r"\d\d?|100", text := text.strip().lower()):
        return int(text)
    return text if text.isalpha() else text.replace(",", " ").split()


def _of_each(found: analysis.ChangedWords, words: list[str]) -> Iterator[Change]:
    for word in words:
        try:
            yield found.of(word)
        except ValueError as error:
            tell("note", error)


def _print(change: Change) -> None:
    verdict = "changed" if change.changed else "within chance"
    print(
        f"\n{printable(change.key)}: {verdict}; distance {change.distance:.2f}, "
        f"noise {change.noise:.2f}, q {change.q:.2g}"
    )
    rows = []
    for period, count in change.counts.items():
        near = ", ".join(map(str, change.neighbours[period][:5]))
        rows.append(["", period, counted(count, "time"), near and f"near {near}"])
        rows += [["", "", "", f"“{example}”"] for example in change.examples[period][:1]]
    print_table(rows)
