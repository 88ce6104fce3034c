"""The commands that judge vectors: `evaluate`, `plot` and `report`."""

import math
import warnings
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import click

from w2v._support.files import check_readable, whole_file
from w2v._support.messages import span, three_places, warn
from w2v._support.options import COUNT
from w2v._support.streams import ENCODING
from w2v.analysis.evaluation import (
    RESTRICT,
    AnalogyScore,
    Score,
    compare,
    evaluate_analogies,
    evaluate_similarity,
)
from w2v.analysis.plots import (
    check_installed,
    one_warning_for_fonts,
    picture_format,
    plot_analogies,
    plot_loss,
    plot_words,
    rendered,
)
from w2v.analysis.report import WORDS_ON_MAP, write_report
from w2v.analysis.sentences import SentenceEncoder, evaluate_sentences
from w2v.analysis.words import rows_in_any_case
from w2v.cli.arguments import (
    AsJson,
    Encoding,
    Force,
    Limit,
    Output,
    PairFlags,
    PairsFile,
    Seed,
    VectorsFile,
    given_pairs,
    open_vectors,
    typed_keys,
)
from w2v.cli.outputs import check_output
from w2v.cli.parameters import Argument, Option
from w2v.cli.terminal import activity, show
from w2v.formats.benchmarks import (
    ScoredPair,
    kind_of_benchmark,
    read_analogies,
    read_sentence_pairs,
    read_word_pairs,
)
from w2v.formats.detection import holds_vectors
from w2v.formats.native import kind_of
from w2v.models.loading import load, load_model
from w2v.text.files import list_files
from w2v.vectors.vectors import Vectors, table_of

BenchmarkScorer: TypeAlias = Callable[[Vectors], Score]
Record: TypeAlias = dict[str, Any]


def evaluate(
    paths: Annotated[
        list[Path],
        Argument(
            metavar="MODEL... BENCHMARK...",
            help="Files of vectors, then files of scored pairs of words or sentences, or of "
            "analogies; or folders of them. Each later model is compared with the first.",
        ),
    ],
    restrict: Annotated[
        int, Option(help="Analogies use only this many of the commonest words.")
    ] = RESTRICT,
    score_column: Annotated[
        int | None, Option(help="The column of the scores, from 1, if that is unclear.")
    ] = None,
    sections: Annotated[
        bool, Option("--sections", help="Add a row for each section of the analogies.")
    ] = False,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    as_json: AsJson = False,
) -> None:
    COUNT.check("restrict", restrict)
    COUNT.or_none().check("score_column", score_column)
    ENCODING.check("encoding", encoding)
    models, benchmarks = _sort_out(paths, encoding, restrict, score_column)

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
    show(as_json, records, _table(records, len(models) > 1, sections))


def plot(
    model: VectorsFile,
    output: Output,
    words: Annotated[list[str] | None, Argument(help="Keys to show with their neighbours.")] = None,
    neighbours: Annotated[
        int, Option("--neighbours", "--neighbors", help="How many to show for each key.")
    ] = 8,
    pair: PairFlags = None,
    pairs: PairsFile = None,
    loss: Annotated[bool, Option("--loss", help="Plot the loss of each epoch.")] = False,
    seed: Seed = 0,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    if sum(map(bool, (words, pair or pairs, loss))) != 1:
        raise click.UsageError("give one of: words to show, --pair or --pairs, and --loss")
    check_installed()
    format = picture_format(output)
    check_output(output, "picture", [model, pairs], force)
    check_readable(model)
    if loss and kind_of(model) != "model":
        raise ValueError(
            f"{model} has no history of training; give a single model from `w2v train`"
        )
    with one_warning_for_fonts(format):
        if loss:
            figure = plot_loss(load_model(model))
        elif words:
            vectors = open_vectors(model, limit, encoding)
            keys = typed_keys(words, vectors)
            figure = plot_words(vectors, keys, neighbours=neighbours, seed=seed)
        else:
            examples = given_pairs(pair, pairs)
            figure = plot_analogies(open_vectors(model, limit, encoding), examples)
        picture = rendered(figure, format)
    with whole_file(output) as draft:
        draft.write_bytes(picture)
    show(as_json, {"files": [output]}, [("Wrote", output)])


def report(
    model: VectorsFile,
    output: Output,
    benchmarks: Annotated[
        list[Path] | None,
        Argument(help="Files or folders to score on, as for `w2v evaluate`."),
    ] = None,
    words: Annotated[int, Option(help="How many of the commonest keys to map.")] = 3000,
    title: Annotated[str | None, Option(help="By default, the model's file name.")] = None,
    seed: Seed = 0,
    limit: Limit = None,
    encoding: Encoding = "utf-8",
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    check_installed()
    WORDS_ON_MAP.check("words", words)
    check_readable(model)
    check_output(output, "report", [model, *(benchmarks or ())], force)
    models, scorers = _sort_out([model, *benchmarks], encoding) if benchmarks else ([model], [])
    if len(models) > 1:
        raise ValueError(f"{models[1]} holds vectors, and a report is of one model; leave it out")

    # With --limit the vectors are no longer the model's, so its settings and loss are left out.
    trained = load(model) if limit is None and kind_of(model) in ("model", "ensemble") else None
    vectors = trained.vectors if trained else open_vectors(model, limit, encoding)
    names_clash = len({path.name for path, _ in scorers}) < len(scorers)
    with activity("Scoring"):
        scores = {str(path) if names_clash else path.name: run(vectors) for path, run in scorers}
    with activity("Mapping"):
        name = model.name if title is None else title
        write_report(trained or vectors, output, scores, words=words, title=name, seed=seed)
    show(as_json, {"files": [output]}, [("Wrote", output)])


def _sort_out(
    paths: list[Path], encoding: str, restrict: int = RESTRICT, score_column: int | None = None
) -> tuple[list[Path], list[tuple[Path, BenchmarkScorer]]]:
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
                    benchmarks.append((file, _scorer_of(file, restrict, score_column)))
            except ValueError as error:
                if not path.is_dir():
                    raise
                warn(f"{error}. This file is left out")
    if not (models and benchmarks):
        missing = "benchmark of word pairs or analogies" if models else "file of vectors"
        raise ValueError(f"found no {missing}; name the models, and then the benchmarks")
    return models, benchmarks


def _scorer_of(path: Path, restrict: int, score_column: int | None) -> BenchmarkScorer:
    """Reads the benchmark once now, so that a fault in it shows before any model is loaded."""
    kind = kind_of_benchmark(path)
    with warnings.catch_warnings(action="ignore"):  # scoring gives them
        if kind == "sentences" and score_column is None:
            return partial(_score_sentences, path, read_sentence_pairs(path))
        if kind == "analogies":
            read_analogies(path)
            return partial(evaluate_analogies, path=path, restrict=restrict)
        read_word_pairs(path, score_column)
        return partial(evaluate_similarity, path=path, score_column=score_column)


def _score_sentences(path: Path, pairs: list[ScoredPair], vectors: Vectors) -> Score:
    """Unless they are not sentences at all, but long keys such as the titles of products."""
    long = [pair[:2] for pair in pairs if " " in pair.first]
    if long and (rows_in_any_case(vectors.keys, long) >= 0).all(axis=1).any():
        return evaluate_similarity(vectors, path)
    tokenizer = None
    if callable(table_of(vectors).tokenizing().tokenizer):
        warn(f"a custom tokenizer is not saved, so {path} is split by the tokenizer 'unicode'")
        tokenizer = "unicode"
    return evaluate_sentences(SentenceEncoder(vectors, tokenizer=tokenizer), path)


def _record(score: Score, baseline: Any) -> Record:
    """`baseline` is the first model's score of the same kind, or None."""
    record: Record = {"measure": score.measure, "score": score.value}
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
