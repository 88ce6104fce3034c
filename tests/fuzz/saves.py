"""Our own files. One that opens must be usable."""

import re
from contextlib import suppress
from pathlib import Path
from unittest import mock

import w2v
from tests.corpora import decode, two_topics
from tests.fuzz.harness import Target, may_refuse
from w2v.baselines import cooccurrence
from w2v.compat import gensim
from w2v.models.model import state_of
from w2v.training.storage import corpus_beside

DATA = Path(__file__).parents[1] / "data"
SMALL = {"embedding_dimension": 3, "epochs": 2, "min_count": 1, "threads": 1, "subsampling": 0}
ONE_EPOCH = {"threads": 1, "callback": lambda *_: False}


def opened(path):
    """One of our files, without the length of its header, which mutations would always break."""
    data = path.read_bytes()
    end = 8 + int.from_bytes(data[:8], "little")
    return data[8:end].rstrip() + b"\n" + data[end:]


def write_closed(path, data):
    header, _, arrays = data.partition(b"\n")
    header += b" " * (-len(header) % 8)
    path.unlink(missing_ok=True)  # the last one may still be mapped
    path.write_bytes(len(header).to_bytes(8, "little") + header + arrays)


def any_checksum(module):
    """Whoever makes a wrong file can make its checksum right."""
    return mock.patch(f"w2v.text.{module}.checksum", return_value=mock.ANY)


def is_quick(data):
    """A file may ask for a long run, and that is no hang."""
    asked = re.findall(rb'(?:epochs|_length|_per_node|_rate|negative)\\": *(\d{1,9})', data)
    return all(int(number) <= 300 for number in asked)


def query(vectors):
    assert vectors.matrix.shape[0] == len(vectors.keys)
    for key in vectors.keys[:2]:
        assert key in vectors
    with may_refuse():  # such as a zero vector
        vectors.neighbours(vectors.keys[:2], top=2)
    with may_refuse(KeyError):
        vectors["unseen"]
    return vectors.matrix.shape


OLD_FILES = {  # 2 and 4 hold only vectors; 3, 5 and 6 are checkpoints without their corpora
    1: [(3, 4), (3, 4), (9, 4)],  # with the new words
    2: [(2, 2)],
    3: [(4, 4)] * 2,
    4: [(16, 4)],
    5: [(3, 2)] * 2,
    6: [(5, 2)] * 2,
}


def model_seeds(folder):
    """The checkpoints share the corpus that is left beside the input."""
    path = folder / "input"
    seeds = {opened(DATA / f"version-{number}.w2v"): read for number, read in OLD_FILES.items()}
    start = w2v.Vectors(["red"], [[1, 2, 3]])
    for kind, settings in [
        (w2v.CBOW, {"loss": "hierarchical"}),
        (w2v.SkipGram, {"subwords": (2, 3), "buckets": 9}),
        (w2v.SkipGram, {"initial_vectors": start, "freeze": True}),
    ]:
        path.unlink(missing_ok=True)
        model = kind(two_topics(2, 4), **SMALL, **settings)
        model.train(checkpoint=path, **ONE_EPOCH)
        seeds[opened(path)] = [(model.vocab_size, 3)] * 3
    return seeds


def check_model(path, data):
    """The shapes of the vectors, of the model's, and of those after more training."""
    write_closed(path, data)
    shapes = []
    with may_refuse():
        shapes.append(query(w2v.Vectors.load(path)))
    with may_refuse(RuntimeError):  # such as divergence
        model = w2v.load(path)
        shapes.append(query(model.vectors))
        if isinstance(model, w2v.SkipGram | w2v.CBOW) and not state_of(model).run:
            model.update(two_topics(2, 4), min_count=1)
        if is_quick(data):
            shapes.append(query(model.train(**ONE_EPOCH).vectors))
    return shapes


def checkpoint_target(kind, use, expected):
    """An input stands for a checkpoint or for the corpus beside it, and the other is sound."""
    stored = DATA / f"version-6-{kind}.w2v"

    def check(path, data):
        is_corpus = b'"w0"' not in data
        sound, spoilt = (
            (stored, corpus_beside(path)) if is_corpus else (corpus_beside(stored), path)
        )
        write_closed(path if is_corpus else corpus_beside(path), opened(sound))
        write_closed(spoilt, data)
        with any_checksum("tagged"), any_checksum("graphs.walks"), may_refuse(RuntimeError):
            model = w2v.load(path)
            if is_quick(data):
                use(model)
                return use(model.train(**ONE_EPOCH))

    both = stored, corpus_beside(stored)
    return Target(lambda _: dict.fromkeys(map(opened, both), expected), check)


def use_doc2vec(model):
    model.infer([list(model.idx2word[:3])], threads=1)
    return query(model.document_vectors)


def use_node2vec(model):
    model.score_links([(model.idx2word[0], model.idx2word[-1])])
    return query(model.vectors)


def ensemble_seeds(folder):
    """The checkpoint's corpus is left beside the input."""
    runs = w2v.Ensemble(two_topics(2, 4), runs=3, subwords=(2, 3), buckets=9, **SMALL)
    runs.train(checkpoint=folder / "input", callback=lambda _, run: run < 2)
    stored = DATA / "version-6-ensemble.w2v"
    return {opened(folder / "input"): (len(runs.idx2word), 3), opened(stored): (16, 4)}


def check_ensemble(path, data):
    write_closed(path, data)
    with may_refuse(RuntimeError):
        ensemble = w2v.Ensemble.load(path)
        if len(ensemble.runs) < ensemble.settings.runs and is_quick(data):
            ensemble.train(**ONE_EPOCH)
        ensemble.most_similar(word := ensemble.idx2word[0])
        assert 0 <= ensemble.stability(word) <= 1
        return query(ensemble.vectors)


def corpus_seeds(folder):
    seeds = {
        opened(DATA / "version-3-phrases.w2v"): ["new_york", "city"],
        opened(DATA / "version-3.w2v.checkpoint-corpus"): [["the", "fox"]] * 10,
    }
    for sentences in two_topics(3, 4), [[1, 2, 3], [2, 3], [7]]:
        w2v.Corpus(sentences, min_count=1).save(folder / "input")
        seeds[opened(folder / "input")] = sentences
    return seeds


def check_corpus(path, data):
    write_closed(path, data)
    with may_refuse():
        return w2v.Phrases.load(path).apply(["new", "york", "city"])
    with any_checksum("corpus"), may_refuse():
        corpus = w2v.Corpus.load(path)
        w2v.SkipGram(corpus, embedding_dimension=3, epochs=1, threads=1).train()
        cooccurrence(corpus)
        return decode(corpus)


EVENTS = [{"user": f"u{n // 3}", "item": f"i{n % 4}", "time": 1.6e9 + n} for n in range(9)]


def recommender_seeds(folder):
    log = w2v.Corpus.from_events(EVENTS, group="user", item="item", time="time", gap="1h")
    shop = w2v.Recommender(log, model="cbow", window_size=2, repeats=False, **SMALL).train()
    shop.save(folder / "input")
    return {opened(folder / "input"): (["i0", "i1", "i2"], ["i3"])}


def check_recommender(path, data):
    """The first user's history, and what is offered for it."""
    write_closed(path, data)
    with any_checksum("corpus"), may_refuse(RuntimeError):
        shop = w2v.Recommender.load(path)
        repr(shop.choice), repr(shop.summary), shop.similar(shop.items[0])
        history = shop.items_of(shop.groups[0]) if shop.columns else shop.items[:3]
        offered = [item for item, _ in shop.recommend(history)]
        assert len({*offered, *shop.items}) == len(shop.items)
        shop.goes_with(history)
        with may_refuse(TypeError):  # the file may be of no log
            shop.update(EVENTS[:1], threads=1)
            if is_quick(data):
                shop.train(callback=lambda *_: False)
        return history, offered


def index_seeds(folder):
    w2v.Vectors(range(80), [[1, n] for n in range(79)] + [[9, -1]]).index().save(folder / "input")
    return {opened(folder / "input"): 80, opened(DATA / "version-6-index.w2v"): 3}


def check_index(path, data):
    write_closed(path, data)
    with may_refuse():
        index = w2v.Index.load(path)
        repr(index), index.neighbours(index.keys[:2], among=index.keys[-2:])
        assert all(key in index for key, _ in index.most_similar(index.keys[0]))
        return len(index)


def drop_in_seeds(folder):
    sentences, small = two_topics(2, 4), {"vector_size": 2, "min_count": 1, "workers": 1}
    documents = [gensim.TaggedDocument(each, [f"d{n}"]) for n, each in enumerate(sentences)]
    model = gensim.Word2Vec(sentences, hs=1, epochs=1, **small)
    phrases = gensim.Phrases([["a", "b"]] * 3, min_count=1, threshold=0.1)
    seeds = {}
    for saved, expected in [
        (model, len(model.wv)),
        (model.wv, len(model.wv)),
        (gensim.FastText(sentences, bucket=5, epochs=1, **small), len(model.wv)),
        (gensim.Doc2Vec(documents, epochs=1, **small), len(model.wv)),
        (phrases, ["a_b"]),
        (phrases.freeze(), ["a_b"]),
    ]:
        saved.save(folder / "input")
        seeds[opened(folder / "input")] = expected
    return seeds


def check_drop_in(path, data):
    """As in gensim, a script may have given an attribute any value before it saved.

    So an object that opens may fail with any error, and must only keep within its arrays.
    """
    write_closed(path, data)
    with may_refuse(NotImplementedError):
        saved = gensim.utils.SaveLoad.load(path)
        with suppress(Exception):
            return is_quick(data) and use_drop_in(saved)


def use_drop_in(saved):
    if isinstance(saved, gensim.Phrases | gensim.FrozenPhrases):
        return saved[["a", "b"]]
    vectors, sentences = getattr(saved, "wv", saved), two_topics(2, 4)
    vectors.most_similar(vectors.index_to_key[0])
    if isinstance(saved, gensim.Doc2Vec):
        saved.infer_vector(sentences[0], epochs=1)
        sentences = [gensim.TaggedDocument(each, ["d0"]) for each in sentences]
    if isinstance(saved, gensim.Word2Vec):
        saved.workers = 1
        saved.train(sentences, total_examples=2, epochs=1)
    return len(vectors)


TARGETS = {
    "model": Target(model_seeds, check_model),
    "doc2vec": checkpoint_target("doc2vec", use_doc2vec, (5, 4)),
    "node2vec": checkpoint_target("node2vec", use_node2vec, (24, 4)),
    "ensemble": Target(ensemble_seeds, check_ensemble),
    "corpus": Target(corpus_seeds, check_corpus),
    "recommender": Target(recommender_seeds, check_recommender),
    "index": Target(index_seeds, check_index),
    "drop-in": Target(drop_in_seeds, check_drop_in),
}
