"""The objects in the files data/0.1.0*, and what they are to do.

With w2v 0.1.0 installed, `write` made those files. Most objects lie there beside their
`behaviour`, which is plain data.
"""

import pickle
import random
from contextlib import suppress
from pathlib import Path

import joblib

import w2v
from w2v import analysis, baselines
from w2v.compat import gensim

_TOPICS = ["cat", "dog", "hen"], ["red", "blue", "tan"], ["new york", "cat"]
LINES = [" ".join(random.Random(n).choices(_TOPICS[n % 3], k=5)) for n in range(30)]
TOKENS = [line.split() for line in LINES]
ASKED = ["The cat's 2 dogs", "New York, red"]
_SETTINGS = "embedding_dimension", "subwords", "subsampling", "epochs", "stepsize", "min_count"


class Noted(w2v.CBOW):
    """A user's own."""


def behaviour(each):
    return [type(each).__name__, getattr(each, "note", None), _behaviour(each)]


def _behaviour(each):
    match each:
        case w2v.SkipGram() | w2v.CBOW():
            settings = [getattr(each.settings, name) for name in _SETTINGS]
            history = [(epoch.loss, epoch.words_read) for epoch in each.history]
            vectors = behaviour(each.vectors) if history else None
            weights = each.w0.tolist(), each.w1.tolist()
            return repr(each), settings, history, weights, each.words_matched, vectors
        case w2v.Vectors():
            tokens = unseen = None
            with suppress(ValueError):  # a custom tokenizer is not kept
                tokens = each.tokenize(ASKED[0]), each.tokenize(ASKED[1])
            with suppress(KeyError, ValueError):
                unseen = each["cats"].tolist()
            return each.keys, each.matrix.tolist(), each.counts.tolist(), tokens, unseen
        case w2v.Corpus():
            return repr(each), dict(w2v.SkipGram(each).word2count)
        case w2v.Phrases():
            return dict(each.scores), list(each.apply(["new", "york", "cat"]))
        case analysis.SentenceEncoder():
            return each.components, each.smoothing, each.transform(ASKED).tolist()
        case analysis.Relation():
            return each.apply("cat")
        case analysis.Alignment():
            return each.translate("cat")
        case baselines.Lsa():
            return each.transform(ASKED).tolist(), behaviour(each.terms)
        case baselines.DocumentTerms():
            return each.transform(ASKED).toarray().tolist()
        case baselines.Eliza():
            return each.respond("I am Ada")
        case gensim.Word2Vec():
            history = [epoch.loss for epoch in each.history]
            return str(each), behaviour(each.wv), each.syn1neg.tolist(), history
        case gensim.KeyedVectors():
            unseen = "cats" in each and each["cats"].tolist()
            return each.most_similar("cat"), unseen, int(each.get_vecattr("cat", "count"))
        case gensim.Phrases() | gensim.FrozenPhrases():
            return str(each), each.find_phrases(TOKENS)
        case gensim.LineSentence():
            return each.source, each.limit
    if hasattr(each, "outcomes") or hasattr(each, "_outcomes"):  # a score
        return each.covered, each.total, analysis.compare(each, each).first
    return each.transform(ASKED).tolist() if hasattr(each, "steps") else repr(each)


def write(folder):
    from sklearn.pipeline import make_pipeline

    small = {"embedding_dimension": 3, "epochs": 2, "subsampling": None, "threads": 1}
    stop = {"callback": lambda *_: False}
    phrases = w2v.Phrases(LINES, threshold=1)
    corpus = w2v.Corpus(LINES, phrases=phrases, min_count=2)
    model = w2v.SkipGram(corpus, subwords=(3, 3), buckets=20, **small).train()
    used = w2v.CBOW(LINES, **small).train()
    vectors, _, _ = used.vectors, used.context_vectors, used.word_distribution
    noted = Noted(LINES, initial_vectors=vectors.subset(["cat"]), **small).train(**stop)
    noted.note = corpus.note = "mine"
    dropin = gensim.FastText(TOKENS, vector_size=3, sample=0, bucket=20, epochs=2, workers=1)
    dropin.wv.most_similar("cat")  # which leaves a cache
    counted = gensim.Phrases(TOKENS, threshold=0.1)
    Path("pairs").write_text("cat dog 9\ncat red 1\nhen tan 2\nhen moon 3\n")
    score, alignment = (
        analysis.evaluate_similarity(vectors, "pairs"),
        analysis.align(*[vectors] * 2),
    )
    objects = {
        "finished": used,
        "with subwords and phrases": model,
        "untrained": w2v.SkipGram(corpus, **small),
        "stopped": w2v.SkipGram(LINES, tokenizer=str.split, **small).train(**stop),
        "updated": w2v.CBOW(LINES, **small).train().update(["cat emu"] * 9).train(**stop),
        "subclass": noted,
        "vectors": model.vectors,
        "corpus": corpus,
        "phrases": phrases,
        "cluster": w2v.RayCluster("local", 2),
        "encoder": analysis.SentenceEncoder(vectors),
        "fitted encoder": analysis.SentenceEncoder(vectors, components=1).fit(LINES),
        "encoder fitted by default": analysis.SentenceEncoder(vectors).fit(LINES),
        "score": score,
        "comparison": analysis.compare(score, score),
        "translation score": analysis.evaluate_translation(alignment, [("cat", "cat")]),
        "alignment": alignment,
        "drift": analysis.drift(vectors, vectors, top=1),
        "relation": analysis.Relation(vectors, [("dog", "red")]),
        "lsa": baselines.lsa(LINES, embedding_dimension=2),
        "document terms": baselines.document_term_matrix(LINES),
        "Word2Vec": gensim.Word2Vec(TOKENS, vector_size=3, sample=0, epochs=2, workers=1),
        "FastText": dropin,
        "KeyedVectors": gensim.KeyedVectors.from_native(vectors),
        "gensim's Phrases": counted,
        "FrozenPhrases": counted.freeze(),
        "LineSentence": gensim.LineSentence("corpus.txt", limit=3),
    }
    Path("rules").write_text("I am ?*name\n- Hello, ?name.\n")
    objects["eliza"] = baselines.Eliza("rules")
    copies = pickle.loads(pickle.dumps(objects))
    pairs = {name: (objects[name], behaviour(copy)) for name, copy in copies.items()}
    (folder / "0.1.0.pickle").write_bytes(pickle.dumps(pairs, 2))
    pipeline = make_pipeline(analysis.SentenceEncoder(model.vectors, "tfidf")).fit(LINES)
    joblib.dump((pipeline, behaviour(pipeline)), folder / "0.1.0.joblib")

    write_encoder(folder)

    with suppress(RuntimeError):
        (diverged := w2v.SkipGram(LINES, stepsize=500, **small)).train()
    Path("corpus.txt").write_text("\n".join(LINES))
    sharded = w2v.SkipGram("corpus.txt", cluster=w2v.RayCluster("local", 1), **small).train(**stop)
    vars(sharded._state.run.text)["_stamps"] = (("corpus.txt", 1, 2),)  # of no one machine
    (folder / "0.1.0-runs.pickle").write_bytes(pickle.dumps((diverged, sharded), 5))


def write_encoder(folder):
    model = w2v.CBOW(LINES, tokenizer="whitespace", embedding_dimension=3, subsampling=0).train()
    encoder = analysis.SentenceEncoder(model.vectors).fit(LINES)
    (folder / "0.1.0-encoder.pickle").write_bytes(pickle.dumps((encoder, behaviour(encoder)), 5))
