"""Small corpora with known answers."""

import numpy as np

from w2v.text.corpus import already_encoded

ANIMALS = ["cat", "dog", "hen", "fox", "cow", "pig", "owl", "bat"]
COLOURS = ["red", "blue", "green", "pink", "grey", "teal", "gold", "cyan"]


def two_topics(sentences=600, length=10):
    """Token lists that are all animals, or all colours."""
    random = np.random.default_rng(0)
    return [random.choice([ANIMALS, COLOURS][n % 2], length).tolist() for n in range(sentences)]


def separates_topics(vectors):
    return all(
        {word, *dict(vectors.most_similar(word, top=len(topic) - 1))} == set(topic)
        for topic in (ANIMALS, COLOURS)
        for word in topic
    )


def decode(corpus):
    """A `Corpus`, or an `EncodedCorpus`, as token lists again."""
    encoded = already_encoded(corpus)
    sentences = np.split(encoded.ids, encoded.offsets[1:-1])
    return [[encoded.vocabulary.words[id] for id in sentence.tolist()] for sentence in sentences]


TEXT = "".join(" ".join(sentence) + "\n" for sentence in two_topics())


def many_topics(size, sentences, length=10, seed=0):
    """Integer items. A sentence's are all alike modulo 10, and low ones are commoner."""
    random = np.random.default_rng(seed)
    ranks = (size // 10 * random.random((sentences, length)) ** 2).astype(np.int64)
    return 10 * ranks + random.integers(10, size=(sentences, 1))


def topic_accuracy(vectors, first=50):
    """Of `many_topics`: how often an item's nearest is of its topic. Keys may be like "sku12"."""
    topics = np.array([int(str(key)[-1]) for key in vectors.keys])
    rows, _ = vectors.neighbours(vectors.keys[:first], top=1)
    return np.mean(topics[rows[:, 0]] == topics[: len(rows)])


def chained_log():
    """300 users, each of whom buys 8 of 60 items in the order of their numbers, a day apart."""
    import pandas as pd

    starts = np.random.default_rng(0).integers(60, size=300).tolist()
    events = [
        (f"u{u}", (s + n) % 60, 1.6e9 + 86400 * n) for u, s in enumerate(starts) for n in range(8)
    ]
    return pd.DataFrame(events, columns=["user", "sku", "at"]).sample(frac=1, random_state=0)


def topical(count=200, words=30, own_share=0.6):
    """Documents on four topics, which also have words in common; and the topic of each."""
    random, topics = np.random.default_rng(0), np.arange(count) % 4
    is_own, drawn = (
        random.random((count, words)) < own_share,
        random.integers(40, size=(count, words)),
    )
    return [
        " ".join(f"t{topic}w{n}" if own else f"c{n}" for own, n in zip(*row, strict=True))
        for topic, *row in zip(topics, is_own, drawn, strict=True)
    ], topics


def on_a_ring(sentences, size=120, seed=0):
    """Token lists, each of words from one stretch of a ring. So every word has its own contexts."""
    random = np.random.default_rng(seed)
    places = random.integers(size, size=(sentences, 1)) + random.integers(12, size=(sentences, 10))
    return [[f"w{n}" for n in row] for row in (places % size).tolist()]
