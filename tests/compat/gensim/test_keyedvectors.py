"""Every query and evaluation of `KeyedVectors` beside gensim's, on the same vectors."""

import inspect
from pathlib import Path

import gensim.models.callbacks
import gensim.test.utils
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import w2v.compat.gensim as ours
from tests.compat.alike import assert_alike, outcome
from w2v.compat.gensim.models import keyedvectors

pytestmark = pytest.mark.filterwarnings(
    "ignore:Call to deprecated `init_sims`",  # within gensim
    "ignore:invalid escape sequence",  # within POT, whenever its source is compiled
)

# In each, a, b and c are keys, and v is a vector.
QUERIES = """
kv[a]
kv[[a, b]]
kv.get_vector(a, norm=True)
kv.get_normed_vectors()
kv.fill_norms() or kv.norms
kv.get_index(a), kv.get_index("?", 7)
kv.has_index_for(a), kv.has_index_for(10**6), a in kv, len(kv)
kv.get_mean_vector([a, b, "?"])
kv.get_mean_vector([a, v, b], [1, -2, 0.5], pre_normalize=False, post_normalize=True)
kv.most_similar(a)
kv.most_similar(v, topn=1)
kv.most_similar(np.arange(kv.vector_size), topn=2)
kv.most_similar([a, b], [c], topn=5)
kv.most_similar([(a, 2), v], [(c, -0.3), b])
kv.most_similar(negative=a, restrict_vocab=40)
kv.most_similar(a, clip_start=20, clip_end=90)
kv.most_similar(a, topn=None)
kv.most_similar(a, topn=None, restrict_vocab=9)
kv.most_similar(a, topn=0)
kv.most_similar(kv[[a, b]])
len(kv.most_similar(a, topn=10**6))
kv.most_similar_cosmul(a)
kv.most_similar_cosmul([a, b], [c], topn=4)
kv.most_similar_cosmul([a, v], topn=None)
kv.similar_by_word(a, 3), kv.similar_by_key(a, 3, 50), kv.similar_by_vector(v, 3)
kv.similarity(a, b), kv.distance(a, b), kv.n_similarity([a, b, "?"], [c])
kv.distances(a)
kv.distances(v, [a, b])
kv.cosine_similarities(v, kv[[a, b]])
kv.doesnt_match([a, b, c, "?"])
kv.rank_by_centrality([a, b, c]), kv.rank_by_centrality([a, b, c], use_norm=False)
kv.closer_than(a, b), kv.rank(a, b)
kv.most_similar_to_given(a, [b, c])
kv.relative_cosine_similarity(a, b, 5)
kv.wmdistance([a, b, b, "?"], [c, a]), kv.wmdistance([a], [b, c], norm=False)
kv.wmdistance([], [a])
kv.vectors_for_all([c, "?", a, c]).vectors, kv.vectors_for_all([c, "?", a], False).index_to_key
""".strip().splitlines()

REFUSED = """
kv["?"]
kv[300]
kv[-1]
kv[[]]
kv.vocab
kv.index2word
kv.get_vecattr("w1", "count")
kv.get_mean_vector([])
kv.get_mean_vector(["w1"], [1, 2])
kv.get_mean_vector(["?"], ignore_missing=False)
kv.most_similar()
kv.most_similar("?")
kv.most_similar(np.ones(5))
kv.most_similar_cosmul(negative="w1")
kv.similarity("w1", "?")
kv.n_similarity([], ["w1"])
kv.distances("w1", ["?"])
kv.doesnt_match(["?"])
kv.most_similar_to_given("w1", [])
kv.relative_cosine_similarity("w1", "w2", 0)
kv.add_vectors(["x"], np.ones((1, 5)))
kv["w1"].__setitem__(0, 1)
""".strip().splitlines()


BY_ROW = ["kv[3]", "kv[np.array([3, 1])]", "kv.most_similar(3, topn=2)"]


def assert_queries_agree(pair, seed, queries=QUERIES + BY_ROW):
    random = np.random.default_rng(seed)
    a, b, c = random.choice(pair[0].index_to_key, 3, replace=False).tolist()
    v = random.normal(size=pair[0].vector_size).astype(np.float32)
    for query in queries:
        names = {"np": np, "a": a, "b": b, "c": c, "v": v}
        assert_alike(*(eval(query, names | {"kv": kv}) for kv in pair))


@pytest.mark.parametrize("seed", range(10))
def test_queries_agree(tables, seed, monkeypatch):
    monkeypatch.setattr(keyedvectors, "_VALUES_AT_A_TIME", 400)
    assert_queries_agree(tables, seed)


@pytest.mark.parametrize("seed", range(3))
def test_queries_agree_with_ngrams(seed):
    path = gensim.test.utils.datapath("lee_fasttext_new.bin")
    pair = ours.load_facebook_vectors(path), gensim.models.fasttext.load_facebook_vectors(path)
    assert_queries_agree(pair, seed, QUERIES)  # gensim would spell a row's number
    for query in (
        "kv['unheard'], kv[''], kv.get_vector('é', norm=True), 'unheard' in kv",
        "kv.most_similar('unheard'), kv.get_sentence_vector(['the', 'unheard'])",
        "kv.vectors, kv.vectors_vocab, kv.vectors_ngrams, kv.buckets_word[:50]",
    ):
        assert_alike(*(eval(query, {"kv": kv}) for kv in pair))


@pytest.mark.parametrize("query", REFUSED)
def test_errors_have_the_same_types(tables, query):
    mine, expected = (outcome(eval, query, {"kv": kv, "np": np}) for kv in tables)
    assert issubclass(expected, Exception)
    assert mine is expected


def write_benchmarks(table):
    random = np.random.default_rng(1)
    words = [*table.index_to_key, "unknown", "W200"]
    pairs = (f"{a}\t{b}\t{random.random():.3f}\n" for a, b in random.choice(words, (200, 2)))
    Path("pairs.tsv").write_text("".join(["# a comment\n", *pairs]))
    lines = []
    for n, (a, b, c) in enumerate(random.choice(table.index_to_key, (600, 3))):
        near = [key for key, _ in table.most_similar([b, c], [a], topn=2)]
        lines += [f": part {n // 200 % 2}"] * (n % 200 == 0)
        lines.append(f"{a} {b} {c} {random.choice([*near, 'unknown', a])}")
    Path("questions.txt").write_text("\n".join([*lines, ": empty\n"]))


@pytest.mark.parametrize("restrict_vocab", [300000, 280, 100])
@pytest.mark.parametrize("case_insensitive", [True, False])
@pytest.mark.parametrize("dummy4unknown", [True, False])
def test_evaluations_agree(tables, restrict_vocab, case_insensitive, dummy4unknown):
    write_benchmarks(tables[1])
    options = restrict_vocab, case_insensitive, dummy4unknown
    assert_alike(*(kv.evaluate_word_pairs("pairs.tsv", "\t", "utf8", *options) for kv in tables))
    mine, expected = (kv.evaluate_word_analogies("questions.txt", *options) for kv in tables)
    assert_alike(mine, expected)
    assert 0 < mine[0] < 1


def test_everything_agrees_on_real_vectors(real_data):
    path = real_data / "formats" / "euclidean_vectors.bin"
    pair = [m.KeyedVectors.load_word2vec_format(path, binary=True) for m in (ours, gensim.models)]
    for seed in range(5):
        assert_queries_agree(pair, seed)
    assert_alike(*(kv.evaluate_word_pairs(real_data / "similarity" / "men.txt") for kv in pair))
    questions = real_data / "analogy" / "questions-words.txt"
    assert_alike(*(kv.evaluate_word_analogies(questions) for kv in pair))


def test_arguments_that_gensim_ignores_are_honoured(tables):
    table = tables[0]
    assert {key for key, _ in table.most_similar_cosmul("w9", restrict_vocab=3)} == {
        "w0",
        "w1",
        "w2",
    }
    triples = np.random.default_rng(0).choice(table.index_to_key, (50, 3)).tolist()
    lines = [f"{a} {b} {c} {table.most_similar_cosmul([b, c], [a])[0][0]}" for a, b, c in triples]
    Path("q.txt").write_text("\n".join([": all", *lines]))
    scores = [
        table.evaluate_word_analogies("q.txt", case_insensitive=False, similarity_function=name)[0]
        for name in ("most_similar", "most_similar_cosmul")
    ]
    assert scores[0] < scores[1] == 1


def test_benchmarks_as_people_save_them(tables, caplog):
    write_benchmarks(table := tables[0])
    for name, evaluate in (
        ("pairs.tsv", table.evaluate_word_pairs),
        ("questions.txt", table.evaluate_word_analogies),
    ):
        text = Path(name).read_text().replace("\n", "\r\n\r\n")
        Path("saved").write_bytes(f"\N{BYTE ORDER MARK}{text}one line too many at last".encode())
        assert_alike(evaluate("saved"), evaluate(name))
    assert caplog.text.count("1 lines, such as line") == 2
    rows = Path("pairs.tsv").read_text().splitlines()[1:]
    Path("sheet").write_text("".join('"' + row.replace("\t", '";"') + '";\n' for row in rows))
    assert_alike(table.evaluate_word_pairs("sheet", ";"), table.evaluate_word_pairs("pairs.tsv"))
    with pytest.raises(ValueError, match="no line of two words and a score, with ',' between"):
        table.evaluate_word_pairs("pairs.tsv", delimiter=",")
    Path("bare").write_text("w1 w2 w3 w4\n")
    with pytest.raises(ValueError, match="before any line ': name'"):
        table.evaluate_word_analogies("bare")


def plane(**rows):
    table = ours.KeyedVectors(2)
    table.add_vectors(list(rows), list(rows.values()))
    table.most_similar("a")
    return table


@pytest.mark.parametrize("change", ["kv['b'] = 30, 40", "kv.vectors[1] = 30, 40"])
def test_nothing_cached_outlives_a_change(change):
    table = plane(a=(1, 0), b=(1, 1), c=(0, 1))
    exec(change, {"kv": table})
    assert_alike(table.most_similar("a"), [("b", 0.6), ("c", 0.0)])
    table.add_vector("d", (4, 3))
    assert_alike(table.most_similar("a"), [("d", 0.8), ("b", 0.6), ("c", 0.0)])


def test_reordering_changes_no_answer():
    table = plane(a=(1, 0), b=(3, 4), c=(0, 10))
    for count, key in enumerate("abc"):
        table.set_vecattr(key, "count", count)
    table.sort_by_descending_frequency()
    assert table.index_to_key == ["c", "b", "a"]
    assert_alike(table.most_similar("b"), [("c", 0.8), ("a", 0.6)])


def test_an_integer_key_is_never_a_row():
    table = ours.Word2Vec([[100, 200, 300]], min_count=1).wv
    assert (100 in table, 1 in table) == (True, False)
    with pytest.raises(KeyError):
        table[1]
    mixed = plane(a=(1, 0), b=(0, 1))
    assert 1 in mixed
    mixed[[100, "<unk>"]] = np.eye(2)
    assert 1 not in mixed


def test_rows_that_are_set_aside_or_zero_are_harmless():
    table = ours.KeyedVectors(2, count=4)
    rows = [table.add_vector(*item) for item in [("a", (1, 0)), ("z", (0, 0)), ("a", (5, 5))]]
    assert (rows, table.most_similar("a"), table["a"].tolist()) == ([0, 1, 0], [("z", 0)], [1, 0])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(st.lists(st.tuples(st.lists(st.sampled_from("abcdefghijklmnopqrstuvwxyz")), st.booleans())))
def test_any_series_of_additions_is_as_in_a_dict(additions):
    table, expected, values = ours.KeyedVectors(1), {}, iter(range(10**6))
    for keys, replace in additions:
        given = [next(values) for _ in keys]
        table.add_vectors(keys, np.c_[given], {"n": given}, replace)
        for key, value in zip(keys, given, strict=True):
            expected[key] = value if replace else expected.get(key, value)
    assert table.index_to_key == list(table.key_to_index) == list(expected)
    assert {key: (table[key][0], table.get_vecattr(key, "n")) for key in expected} == {
        key: (value, value) for key, value in expected.items()
    }


ABSENT = {
    "add_lifecycle_event",
    "log_accuracy",
    "log_evaluate_word_pairs",
    "similarity_unseen_docs",
}
ABSENT |= {
    "load_binary_data",
    "load_fasttext_format",
    "init_post_load",
    "recalc_char_ngram_buckets",
}


@pytest.mark.parametrize("name", [name for name in ours.__all__ if callable(getattr(ours, name))])
def test_signatures_are_gensims(name):
    def parameters(function):
        listed = inspect.signature(function).parameters.values()
        return [(p.name, p.default) for p in listed if p.kind == p.POSITIONAL_OR_KEYWORD]

    models = gensim.models
    modules = "word2vec fasttext doc2vec phrases callbacks keyedvectors"
    homes = [getattr(models, module) for module in modules.split()]
    theirs = next(getattr(home, name) for home in homes if hasattr(home, name))
    assert parameters(getattr(ours, name)) == parameters(theirs)
    for member, method in inspect.getmembers(theirs, inspect.isroutine):
        if member[0] != "_" and member not in {*ABSENT, "save", "load"}:
            assert parameters(getattr(getattr(ours, name), member)) == parameters(method), member
