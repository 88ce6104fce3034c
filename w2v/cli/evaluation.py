"""`w2v evaluate`."""

import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import typer

from w2v._support.decoding import ENCODING
from w2v._support.options import whole_number
from w2v._support.printing import span, three_places
from w2v.analysis import SentenceEncoder, evaluate_sentences
from w2v.analysis.comparison import compare
from w2v.analysis.evaluation import (
    RESTRICT,
    AnalogyScore,
    SimilarityScore,
    evaluate_analogies,
    evaluate_similarity,
)
from w2v.analysis.vocabulary import rows_in_any_case
from w2v.cli.arguments import AsJson, Encoding, Limit, open_vectors
from w2v.cli.terminal import activity, print_json, print_table
from w2v.formats.benchmarks import Pair, holds_analogies, read_analogies, read_pairs
from w2v.formats.reading import holds_vectors
from w2v.formats.sentence_pairs import holds_sentences, read_sentence_pairs
from w2v.text.sources import list_files
from w2v.vectors.vectors import Vectors

Score: TypeAlias = SimilarityScore | AnalogyScore
Scorer: TypeAlias = Callable[[Vectors], Score]
Record: TypeAlias = dict[str, Any]


def evaluate(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="MODEL... BENCHMARK...",
            help="Files of vectors, then files of scored pairs of words or sentences, or of "
            "analogies; or folders of them. Each later model is compared with the first.",
            readable=False,
        ),
    ],
    restrict: Annotated[
        int, typer.Option(help="Analogies use only this many of the commonest words.")
    ] = RESTRICT,
    score_column: Annotated[
        int | None, typer.Option(help="The column of the scores, from 1, if that is unclear.")
    ] = None,
    sections: Annotated[
        bool, typer.Option("--sections", help="Add a row for each section of the analogies.")
    ] = False,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    """Score vectors on word-similarity, sentence-similarity and analogy benchmarks."""
    whole_number(1).check("restrict", restrict)
    whole_number(1).or_none().check("score_column", score_column)
    ENCODING.check("encoding", encoding)
    models, benchmarks = sort_out(paths, encoding, partial(scorer_of, restrict, score_column))

    def score_all(model: Path) -> list[Score]:
        vectors = open_vectors(model, limit, encoding)
        with activity("Scoring"):
            return [scorer(vectors) for _, scorer in benchmarks]

    by_benchmark = zip(*map(score_all, models), strict=True)
    records = [
        {"benchmark": str(benchmark), "model": str(model)}
        | _record(score, scores[0] if number else None)
        for (benchmark, _), scores in zip(benchmarks, by_benchmark, strict=True)
        for number, (model, score) in enumerate(zip(models, scores, strict=True))
    ]
    if as_json:
        print_json(records)
    else:
        print_table(_table(records, len(models) > 1, sections))


def sort_out(
    paths: list[Path], encoding: str, prepare: Callable[[Path], Scorer]
) -> tuple[list[Path], list[tuple[Path, Scorer]]]:
    """The models and the benchmarks. The first file named is a model; the rest go by content."""
    models = [] if paths[0].is_dir() else list_files(paths[:1])
    benchmarks = []
    for path in paths[len(models) :]:
        for file in list_files([path]):
            try:
                if not file.is_file():  # telling its kind would use it up
                    raise ValueError(f"only the first model may be a pipe; save {file} as a file")
                if holds_vectors(file, encoding):
                    models.append(file)
                else:
                    benchmarks.append((file, prepare(file)))
            except ValueError as error:
                if not path.is_dir():
                    raise
                warnings.warn(f"{error}. This file is left out", stacklevel=1)
    if not (models and benchmarks):
        missing = "benchmark of word pairs or analogies" if models else "file of vectors"
        raise ValueError(f"found no {missing}; name the models, and then the benchmarks")
    return models, benchmarks


def scorer_of(restrict: int, score_column: int | None, path: Path) -> Scorer:
    """Reads the benchmark once now, so that a fault in it shows before any model is loaded."""
    if score_column is None and holds_sentences(path):
        with warnings.catch_warnings(action="ignore"):
            pairs = read_sentence_pairs(path)
        return partial(_score_sentences, path, pairs)
    is_analogies = holds_analogies(path)
    with warnings.catch_warnings(action="ignore"):  # scoring gives them
        _ = read_analogies(path) if is_analogies else read_pairs(path, score_column)
    if is_analogies:
        return partial(evaluate_analogies, path=path, restrict=restrict)
    return partial(evaluate_similarity, path=path, score_column=score_column)


def _score_sentences(path: Path, pairs: list[Pair], vectors: Vectors) -> Score:
    """Unless they are not sentences at all, but long keys such as the titles of products."""
    long = [pair[:2] for pair in pairs if " " in pair.first]
    if long and (rows_in_any_case(vectors.keys, long) >= 0).all(axis=1).any():
        return evaluate_similarity(vectors, path)
    tokenizer = None
    if vectors._pipeline and callable(vectors._pipeline.tokenizer):
        message = f"a custom tokenizer is not saved, so {path} is split by the tokenizer 'unicode'"
        warnings.warn(message, stacklevel=1)
        tokenizer = "unicode"
    return evaluate_sentences(SentenceEncoder(vectors, tokenizer=tokenizer), path)


def _record(score: Score, baseline: Any) -> Record:
    """`baseline` is the first model's score of the same kind, or None."""
    record: Record = {"measure": score._measure, "score": score._value}
    record |= {"interval": score.interval, "covered": score.covered, "total": score.total}
    if baseline:
        record["comparison"] = asdict(compare(baseline, score))
    if isinstance(score, AnalogyScore) and score.sections:
        record["sections"] = {
            name: _record(section, baseline and baseline.sections[name])
            for name, section in score.sections.items()
        }
    return record


def _table(records: list[Record], has_models: bool, has_sections: bool) -> Iterator[list[str]]:
    def row(benchmark: str, model: str, record: Record) -> list[str]:
        cells = [
            record["measure"],
            three_places(record["score"]),
            f"{record['covered']:,} of {record['total']:,}",
            span(record["interval"]),
        ]
        if not has_models:
            return [benchmark, *cells]
        return [benchmark, model, *cells, _difference(record.get("comparison"))]

    headings = ["Measure", "Score", "Covered", "95% interval"]
    yield ["Benchmark", *(["Model", *headings, "Against the first"] if has_models else headings)]
    for record in records:
        yield row(record["benchmark"], record["model"], record)
        for name, section in record.get("sections", {}).items() if has_sections else ():
            yield row(f"  {name}", record["model"], section)


def _difference(comparison: Record | None) -> str:
    if not comparison:
        return ""
    if math.isnan(difference := comparison["difference"]):
        return "-"
    interval = span(comparison["interval"], "+.3f")
    return f"{difference:+.3f} ({interval}) on {comparison['covered']:,}"
