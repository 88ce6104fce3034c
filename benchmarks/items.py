"""The recommender and the index. Everything has two threads, and w2v has no other setting."""

import csv
from collections.abc import Callable
from pathlib import Path
from statistics import mean, median
from typing import Any

import numpy as np

from benchmarks.data import CORPUS
from benchmarks.long_jobs import time_and_private_memory
from benchmarks.running import (
    Bench,
    Suite,
    Table,
    in_new_process,
    jobs_apart,
    peak_megabytes,
    summaries,
    timed,
)

SESSIONS, FILMS, RETAIL = (
    f"events/{name}.csv.xz"
    for name in ("ecommerce-sessions", "movielens-small-ratings", "online-retail")
)
GROCERIES = "baskets/groceries.csv"
TOP = 10

Sequences = list[list[Any]]
Scorer = Callable[[int, list[Any]], Any]  # every item's score, from a sequence's number and items


def als(train: Sequences, seed: int) -> tuple[list[Any], Scorer]:
    from implicit.als import AlternatingLeastSquares
    from scipy.sparse import csr_matrix
    from threadpoolctl import threadpool_limits

    items, columns = np.unique(
        np.array([x for each in train for x in each], np.int64), return_inverse=True
    )
    rows = np.arange(len(train)).repeat(list(map(len, train)))
    with threadpool_limits(1, "blas"):
        model = AlternatingLeastSquares(random_state=seed, num_threads=2)
        model.fit(csr_matrix((np.ones(len(rows)), (rows, columns))), show_progress=False)
    return items.tolist(), lambda number, _: model.item_factors @ model.user_factors[number]


def tuned_gensim(train: Sequences, seed: int) -> tuple[list[Any], Scorer]:
    from gensim.models import Word2Vec

    tuned = {"vector_size": 50, "window": 3, "epochs": 140, "sample": 1e-3, "ns_exponent": 1}
    vectors = Word2Vec(train, sg=1, min_count=1, workers=2, seed=seed, **tuned).wv
    units = vectors.get_normed_vectors()

    def scores(_: int, history: list[Any]) -> Any:
        cosines = units @ units[last := vectors.key_to_index[history[-1]]]
        cosines[last] = -np.inf
        return cosines

    return vectors.index_to_key, scores


def peer_hit_rate(
    peer: Callable[..., Any], sequences: Sequences, repeats: bool, seed: int
) -> float:
    items, scorer = peer(train := [each[:-1] for each in sequences], seed)
    rows, hits = {item: row for row, item in enumerate(items)}, 0
    for number, (history, sequence) in enumerate(zip(train, sequences, strict=True)):
        scores = scorer(number, history)
        scores[[] if repeats else [rows[item] for item in history]] = -np.inf
        hits += rows.get(sequence[-1]) in np.argpartition(-scores, TOP)[:TOP].tolist()
    return hits / len(sequences)


def next_item(bench: Bench) -> Table:
    """Hit rate at 10 on each sequence's last item, beside `implicit`'s ALS and a tuned gensim.

    Scores are means of the seeds. ALS has its defaults. gensim has the settings that Caselles-Dupré
    et al. 2018 found for these shop sessions, and ranks by the cosine to the latest item. Films
    that a user has seen are left out for all.
    """
    import w2v
    from w2v.analysis import evaluate_next_item
    from w2v.text.corpus import read_corpus

    logs = {
        "Shop sessions": w2v.Corpus(bench.data / SESSIONS, delimiter=",", min_count=1),
        "Films": w2v.Corpus.from_events(
            bench.data / FILMS, group="userId", item="movieId", time="timestamp"
        ),
    }
    yield "Data", "w2v", "Counting", "Popularity", "ALS", "gensim, tuned"
    for name, log in logs.items():
        runs = [evaluate_next_item(log, seed=seed, threads=2) for seed in bench.seeds]
        rates = [
            mean(getattr(run, each).hit_rate.value for run in runs)
            for each in ("recommender", "counting", "popularity")
        ]
        encoded, repeats = read_corpus(log, {}), runs[0].choice.blend.repeats
        sequences = [each.tolist() for each in np.split(encoded.ids, encoded.offsets[1:-1])]
        for peer in als, tuned_gensim:
            rates.append(mean(peer_hit_rate(peer, sequences, repeats, s) for s in bench.seeds))
        yield name, *(f"{rate:.3f}" for rate in rates)


def baskets(bench: Bench) -> Table:
    """Hit rate at 10 on an item that is hidden from a basket of groceries.

    Each seed, from 1, holds out another fifth of the baskets. The recipe is a CBOW that was tuned
    for this data, and `scripts/basket-recipe` has it.
    """
    import runpy

    from w2v.analysis import evaluate_next_item

    recipe = runpy.run_path(str(Path(__file__).parents[1] / "scripts" / "basket-recipe"))
    with (bench.data / GROCERIES).open(encoding="utf-8", newline="") as file:
        rows = [[item.strip() for item in row] for row in csv.reader(file)]
    yield "Seed", "w2v", "Counting", "Popularity", "Recipe"
    for seed in range(1, len(bench.seeds) + 1):
        run = evaluate_next_item(
            bench.data / GROCERIES, delimiter=",", context="sentence", seed=seed, threads=2
        )
        rates = [each.hit_rate.value for each in (run.recommender, run.counting, run.popularity)]
        yield seed, *(f"{rate:.4f}" for rate in (*rates, recipe["hit_rates"](rows, seed)[0, -1]))


def to_recommender(log: Path, columns: tuple[str, str, str], output: Path) -> int:
    import w2v

    group, item, when = columns
    events = w2v.Corpus.from_events(log, group=group, item=item, time=when, threads=2)
    shop = w2v.Recommender(events, threads=2).train(progress=False)
    shop.save(output)
    return len(shop.items)


def costs(log: Path, columns: tuple[str, str, str], output: Path) -> list[str]:
    seconds, private, items = time_and_private_memory(to_recommender, log, columns, output)
    return [f"{items:,}", f"{seconds:.1f}", f"{private:,.0f}", f"{peak_megabytes():,.0f}"]


def retail(bench: Bench) -> Table:
    """From the Online Retail log to a saved recommender, with its tuning. Linux only."""
    columns = "CustomerID", "StockCode", "InvoiceDate"
    yield "Items", "Seconds", "Peak private MB", "Peak MB with mapped files"
    for _ in bench.seeds:
        yield in_new_process(costs, bench.data / RETAIL, columns, bench.scratch / "shop.w2v")


def write_log(path: Path, events: int) -> None:
    """A user has about 25 events, most of them in one of 20,000 categories of 50 items."""
    random, users = np.random.default_rng(0), events // 25
    tastes = (20_000 * random.random(users) ** 1.5).astype(np.int64)
    with path.open("w") as file:
        file.write("user,item,time\n")
        for start in range(0, events, step := 1_000_000):
            user = random.integers(users, size=step)
            category = np.where(
                random.random(step) < 0.8, tastes[user], random.integers(20_000, size=step)
            )
            item = 50 * category + (50 * random.random(step) ** 1.5).astype(np.int64)
            when = 1_600_000_000 + start + np.arange(step)
            rows = zip(user.tolist(), item.tolist(), when.tolist(), strict=True)
            file.writelines(f"u{u},sku{i},{t}\n" for u, i, t in rows)


def large_log(bench: Bench) -> Table:
    """The same for made-up logs of 5 and 50 million events, of a million items. Linux only."""
    log, output = bench.scratch / "log.csv", bench.scratch / "shop.w2v"
    yield "Events", "Items", "Seconds", "Peak private MB", "Peak MB with mapped files"
    for events in 5_000_000, 50_000_000:
        in_new_process(write_log, log, events)
        yield f"{events:,}", *in_new_process(costs, log, ("user", "item", "time"), output)


def million_vectors(corpus: Path) -> dict[str, Any]:
    import w2v

    words = corpus.read_text("utf-8").split()
    model = w2v.SkipGram(corpus, tokenizer="whitespace", threads=2).train(progress=False)
    passages = (" ".join(words[start : start + 15]) for start in range(0, 15_000_000, 15))
    encoded = w2v.analysis.SentenceEncoder(model.vectors).fit_transform(list(passages))

    random, centres = np.random.default_rng(0), model.vectors.matrix
    centres = centres / np.linalg.norm(centres, axis=1, keepdims=True)
    around = centres[random.integers(len(centres), size=len(encoded))]
    around += 0.05 * random.standard_normal(around.shape, np.float32)
    return {"Around real words": around, "Passages": encoded}


def index(bench: Bench) -> Table:
    """One query among a million vectors of 100 dimensions, by the index and by exact search.

    One set lies around the corpus's word vectors, at a cosine of about 0.9 to them. The other is
    real: the vectors of the corpus's passages of 15 words. Times are medians for 300 keys, taken in
    turns, and the recall is that of the same queries.
    """
    import w2v

    yield "Vectors", "Building, s", "Exact, ms", "Index, ms", "Speed-up", "Recall", "As reported"
    for name, matrix in million_vectors(bench.corpus()).items():
        vectors = w2v.Vectors(range(len(matrix)), matrix)
        building, built = timed(vectors.index)
        runs = [
            [[timed(search.most_similar, key) for key in keys] for search in (vectors, built)]
            for keys in np.random.default_rng(2).integers(len(matrix), size=(10, 30)).tolist()
        ]
        exact, approximate = ([each for run in runs for each in run[n]] for n in (0, 1))
        pairs = zip(exact, approximate, strict=True)
        recall = mean(len(dict(a).keys() & dict(b).keys()) / TOP for (_, a), (_, b) in pairs)
        slow, fast = (1000 * median(t for t, _ in each) for each in (exact, approximate))
        times = f"{building:.0f}", f"{slow:.1f}", f"{fast:.2f}", f"{slow / fast:.0f}"
        yield name, *times, f"{recall:.3f}", f"{built.recall:.3f}"


JOBS = {
    job.__name__.replace("_", "-"): job for job in (next_item, baskets, retail, large_log, index)
}


SUITE = Suite(
    jobs_apart(JOBS), {"items": summaries(JOBS)}, [CORPUS, SESSIONS, FILMS, RETAIL, GROCERIES]
)
