"""What the benchmarks share."""

import lzma
import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

CORPUS = "corpora/enwiki-100mb.txt.xz"
SMALL_LINES = 19_000


def prose(data: Path) -> Iterator[str]:
    with lzma.open(data / CORPUS, "rt", encoding="utf-8") as file:
        yield from (line for line in file if not line.startswith(("<doc", "</doc")))


def tidy_lines(data: Path) -> list[str]:
    from w2v import preprocess_line

    return [" ".join(words) for words in map(preprocess_line, prose(data)) if words]


def prepare(data: Path, folder: Path) -> None:
    lines = [f"{line}\n" for line in tidy_lines(data)]
    (folder / "whole").write_text("".join(lines), "utf-8")
    (folder / "small").write_text("".join(lines[:SMALL_LINES]), "utf-8")


def in_new_process(function: Callable[..., T], *arguments: object) -> T:
    """A child starts from its parent's peak memory, so this process imports nothing large."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def print_row(*cells: object) -> None:
    print("|", " | ".join(str(cell).replace("nan", "") for cell in cells), "|", flush=True)
