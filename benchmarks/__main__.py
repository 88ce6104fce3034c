"""Measure w2v's speed, memory and quality, and print Markdown tables.

Each job's method is in its docstring, in benchmarks/. benchmarks/data.py lists what DATA holds.
"""

import argparse
import tempfile
from pathlib import Path

from benchmarks import (
    cluster,
    dependents,
    documents,
    ensembles,
    graphs,
    items,
    long_jobs,
    sentences,
    studies,
    training,
    vectors,
)
from benchmarks.running import Bench, in_new_process

SUITES = [
    module.SUITE
    for module in (
        training,
        long_jobs,
        items,
        graphs,
        documents,
        ensembles,
        dependents,
        vectors,
        sentences,
        cluster,
        studies,
    )
]
GROUPS = {name: jobs for suite in SUITES for name, jobs in suite.groups.items()}
DEFAULT_GROUP = "training"


def listing() -> str:
    width = max(len(job) for jobs in GROUPS.values() for job in jobs)
    lines = ["The jobs, by group:"]
    for group, jobs in GROUPS.items():
        lines += [f"\n{group}:", *(f"  {job:{width}}  {line}" for job, line in jobs.items())]
    return "\n".join(lines)


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="scripts/benchmark",
        usage="%(prog)s DATA [--jobs NAME...] [--seeds N] [--threads N...]",
        description=__doc__,
        epilog=listing(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="the folder of the corpora and the test sets")
    add(
        "--jobs",
        nargs="+",
        default=[DEFAULT_GROUP],
        metavar="NAME",
        help=f"jobs, or whole groups (default {DEFAULT_GROUP})",
    )
    add("--seeds", type=int, default=3, metavar="N", help="runs of what is repeated (default 3)")
    add(
        "--threads",
        type=int,
        nargs="+",
        default=[2],
        metavar="N",
        help=f"each is tried, in the groups {', '.join(training.SUITE.groups)} (default 2)",
    )
    return parser


def main() -> None:
    parser = make_parser()
    asked = parser.parse_args()
    if min(asked.seeds, *asked.threads) < 1:
        parser.error("--seeds and --threads must be at least 1")
    names = dict.fromkeys(job for name in asked.jobs for job in GROUPS.get(name, [name]))
    for name in names:
        if not any(name in suite.jobs for suite in SUITES):
            parser.error(f"there is no job or group {name!r}; --help lists them")
    work = [(suite, own) for suite in SUITES if (own := [n for n in names if n in suite.jobs])]
    for path in (asked.data / file for suite, _ in work for file in suite.files):
        if not path.is_file():
            parser.error(f"{path} is missing")

    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(asked.data, Path(folder), range(asked.seeds), asked.threads)
        for suite, own in work:
            # What one suite imports or holds must not count in the memory of another's runs.
            in_new_process(suite.run, bench, own)


if __name__ == "__main__":
    main()
