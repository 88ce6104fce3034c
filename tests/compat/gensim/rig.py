"""A corpus and settings for models that train in an instant."""

import w2v.compat.gensim as ours
from tests.corpora import two_topics

TOPICS = two_topics()
SMALL = {"vector_size": 12, "sample": 0, "workers": 1}


def again(model, sentences=TOPICS, **options):
    return model.train(sentences, **{"total_examples": len(sentences), "epochs": 2} | options)


def keep_sevens(word, count, min_count):
    return {"7": ours.RULE_KEEP, "3": ours.RULE_DISCARD}.get(word[-1], ours.RULE_DEFAULT)


def go_on(model):
    model.build_vocab([["cat", "emu"]] * 5, update=True)
    model.train([["cat", "emu", "dog"], *TOPICS], total_examples=601, epochs=1)
    return model.wv.vectors
