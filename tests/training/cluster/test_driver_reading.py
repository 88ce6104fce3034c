"""The workers' shards against one machine's corpus."""

import gzip
import os
from collections import Counter

import numpy as np
import pytest

import w2v
from tests.corpora import TEXT, decode
from tests.text.tabular import as_json_lines, as_parquet, write
from tests.training.cluster.rig import PoolInProcess, on_cluster
from w2v.models.model import state_of
from w2v.training.cluster.connection import WorkerLost

pytestmark = pytest.mark.usefixtures("without_ray")


@pytest.fixture
def folder(tmp_path):
    """Many counts are tied, and many words reach `min_count` only over several shards."""
    random = np.random.default_rng(0)
    (folder := tmp_path / "texts").mkdir()
    for name, pack in ("a", bytes), ("b", gzip.compress), ("c", lambda _: b""), ("d", bytes):
        ids = (900 * random.random((400, 6)) ** 2).astype(int)
        lines = [" ".join(chr(0x4E00 + id) for id in row) for row in ids.tolist()]
        lines += ["New York 12, times", "los angeles 1", "alone"] * 3
        lines += ["los_angeles 一"] * (name == "d")
        (folder / name).write_bytes(pack("\r\n".join(lines).encode("utf-8-sig")))
    return folder


def phrases():
    text = [["new", "york"], ["los", "angeles"], ["一", "丁"]] * 20
    return w2v.Phrases(text, threshold=0.1, min_count=1)


@pytest.mark.parametrize("workers", [1, 2, 7])
@pytest.mark.parametrize(
    "settings",
    [
        {"tokenizer": "clean"},
        {"tokenizer": "unicode", "segment": False},
        {"max_vocabulary": 40, "context": "left"},
        {"delimiter": " ", "min_count": 1},
        {"tokenizer": lambda line: map(ord, line), "context": "right"},
        {"phrases": phrases()},
    ],
)
def test_the_same_vocabulary_and_text(folder, workers, settings):
    model = on_cluster(folder, workers, **settings)
    shards = state_of(model).run.corpus
    corpus = state_of(w2v.SkipGram(folder, **{"tokenizer": "whitespace", **settings})).run.corpus
    assert list(model.word2count.items()) == list(corpus.vocabulary.counts_by_word.items())
    texts = [decode(worker._corpus) for worker in model._pool._workers]
    assert [sentence for text in texts for sentence in text if sentence] == decode(corpus)
    assert sorted(zip(*shards.vocabulary.rare, strict=True)) == sorted(
        zip(*corpus.vocabulary.rare, strict=True)
    )
    assert (shards.stats, shards.longest_sentence) == (corpus.stats, corpus.longest_sentence)
    context = model.settings.context
    np.testing.assert_array_equal(shards.unpaired(context), corpus.unpaired(context))


@pytest.mark.parametrize(("chinese", "segment"), [(10, False), (100, True)])
def test_the_whole_text_decides_if_it_is_segmented(tmp_path, chinese, segment):
    pytest.importorskip("icu4py")
    (path := tmp_path / "text").write_text(TEXT + "我们今天去北京\n" * chinese, "utf-8")
    model = on_cluster(path, 8, tokenizer="unicode")
    assert bool(model.settings.segment) is ("北京" in model.idx2word) is segment
    assert model.word2count == w2v.SkipGram(path).word2count


def test_phrases_come_after_words_of_their_count(tmp_path):
    (path := tmp_path / "text").write_text("los angeles a\n" * 5 + "new york b c\n" * 5)
    here = w2v.SkipGram(path, tokenizer="whitespace", phrases=phrases())
    assert here.idx2word[:3] == ("a", "b", "c")
    assert on_cluster(path, 2, phrases=phrases()).idx2word == here.idx2word


@pytest.mark.parametrize("workers", [1, 8])
def test_pruning_is_reported_and_the_counts_are_those_of_the_ids(tmp_path, workers):
    lines = (f"the w{n} x{n % 20_000} y{n % 100}\n" for n in range(40_000))
    (path := tmp_path / "text").write_text(
        "".join(["late\n", *lines, "late\n" * 50])
    )  # pruned at first
    with pytest.warns(UserWarning, match="pruned while counting"):
        model = on_cluster(path, workers, counting_memory=1, min_count=1)
    shards = (decode(worker._corpus) for worker in model._pool._workers)
    assert Counter(word for shard in shards for line in shard for word in line) == model.word2count
    assert (np.diff(list(model.word2count.values())) <= 0).all()
    assert model.total_words + state_of(model).run.corpus.stats.tokens_pruned <= 160_051


def test_more_workers_than_lines(tmp_path):
    (path := tmp_path / "text").write_text(" ".join(TEXT.split()))
    model = on_cluster(path, 4, subsampling=None)
    assert [shard.words for shard in state_of(model).run.corpus.shards] == [6000, 0, 0, 0]
    assert [epoch.words_trained for epoch in model.train().history] == [6000] * 3


@pytest.mark.parametrize("method", ["count", "lexicon", "encode"])
def test_a_worker_that_is_lost_while_reading_is_replaced(text, monkeypatch, method):
    calm, doomed = state_of(on_cluster(text, 3)).run.corpus, [(1, method)]

    def lose(pool, number, called, arguments):
        if (number, called) in doomed:
            pool.restart(doomed.pop()[0])
            raise WorkerLost("a worker was lost")

    monkeypatch.setattr(PoolInProcess, "before_call", lose)
    with pytest.warns(UserWarning, match="its reading is being redone"):
        assert state_of(on_cluster(text, 3)).run.corpus.shards == calm.shards


def test_uneven_shards_are_reported(tmp_path):
    (path := tmp_path / "text").write_text("a,b," * 600_000)
    with pytest.warns(UserWarning, match="one of the 3 workers has 100% of the text"):
        on_cluster(path, 3, delimiter=",")


def test_what_workers_cannot_read(tmp_path, text):
    corpus = w2v.Corpus(text, tokenizer="whitespace")
    corpus.save(tmp_path / "encoded")
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "empty").touch()
    for sentences, kind, message in [
        (["a line"], TypeError, "cannot read text from this process"),
        (corpus, TypeError, "cannot read text from this process"),
        ("-", ValueError, "cannot read a pipe"),
        ([text, tmp_path / "pipe"], ValueError, "cannot read a pipe"),
        (tmp_path / "encoded", ValueError, "is a w2v file"),
        (tmp_path / "absent", FileNotFoundError, "does not exist"),
        (tmp_path / "empty", ValueError, "holds no words"),
    ]:
        with pytest.raises(kind, match=message):
            on_cluster(sentences, 2)
    with pytest.raises(ValueError, match="limited to 2,048"):
        on_cluster(text, 2, embedding_dimension=2049)
    (mixed := tmp_path / "mixed").write_text("a\n1")
    with pytest.raises(TypeError, match="both strings and integers"):
        on_cluster(mixed, 2, tokenizer=lambda line: [int(line) if line.isdigit() else line])


@pytest.mark.parametrize(
    "arguments",
    [
        ("host",),
        ("ray://host:10001",),
        ("host:99999",),
        ("",),
        (None,),
        ("local", 0),
        ("auto", 257),
    ],
)
def test_a_wrong_cluster(arguments):
    with pytest.raises(ValueError, match=r"`(address|workers)` must be"):
        w2v.RayCluster(*arguments)


def test_an_address_in_place_of_a_cluster(text):
    with pytest.raises(ValueError, match="must be a RayCluster"):
        w2v.SkipGram(text, cluster="local")


@pytest.mark.parametrize("workers", [1, 5])
@pytest.mark.parametrize("split", [str, str.split])
def test_tables_are_shared_out(tmp_path, workers, split):
    columns = {
        "id": range(903),
        "text": [*map(split, TEXT.splitlines()[:300] * 3), None, None, None],
    }
    write(tmp_path / "tables" / "a", as_json_lines(columns))
    write(tmp_path / "tables" / "b", as_parquet(columns))
    model = on_cluster(tmp_path / "tables", workers, column="text")
    corpus = w2v.Corpus(tmp_path / "tables", column="text")
    texts = [decode(worker._corpus) for worker in model._pool._workers]
    assert [sentence for text in texts for sentence in text if sentence] == decode(corpus)
    assert model.summary == corpus.summary
    assert model.summary.missing_cells == 6


def test_workers_read_the_column_that_the_first_table_gave(tmp_path):
    lines = TEXT.splitlines()
    write(tmp_path / "all" / "a", TEXT)
    write(tmp_path / "all" / "b", as_json_lines({"body": lines, "title": ["x"] * 600}))
    write(tmp_path / "all" / "c", as_json_lines({"body": ["y z"] * 600, "title": lines}))
    with pytest.warns(UserWarning, match="the column 'body'"):
        model = on_cluster(tmp_path / "all", 3)
    assert (model.total_words, model.summary.columns) == (13_200, ("body",))
