"""Small corpora with known answers."""

import numpy as np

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
    """A Corpus as token lists again."""
    words = corpus._vocabulary.words
    sentences = np.split(corpus._ids, corpus._offsets[1:-1])
    return [[words[id] for id in sentence.tolist()] for sentence in sentences]


TEXT = "".join(" ".join(sentence) + "\n" for sentence in two_topics())
