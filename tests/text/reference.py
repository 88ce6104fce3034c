"""What a Corpus knows, and phrases in plain Python."""

import lzma
import math
from collections import Counter
from itertools import islice, pairwise

from w2v import preprocess_line
from w2v.text.corpus import already_encoded


def words_of(corpus):
    return already_encoded(corpus).vocabulary.words


def counts_of(corpus):
    return already_encoded(corpus).vocabulary.counts_by_word


def first_lines(path, count):
    with lzma.open(path, "rt", encoding="utf-8") as file:
        return list(map(preprocess_line, islice(file, count)))


def candidates(sentence, connectors):
    """Each one's start, and its words."""
    places = [place for place, word in enumerate(sentence) if word not in connectors]
    return [(first, tuple(sentence[first : last + 1])) for first, last in pairwise(places)]


def find_phrases(sentences, passes, connectors, scoring, threshold, min_count):
    """The best score of each joined phrase, and the sentences with them joined."""
    found = {}
    for _ in range(passes):
        words = Counter(word for sentence in sentences for word in sentence)
        pairs = Counter(pair for each in sentences for _, pair in candidates(each, connectors))
        total, phrases = words.total(), set()
        for pair, together in pairs.items():
            apart = words[pair[0]] * words[pair[-1]]
            if scoring == "npmi":
                score = math.log(together * total / apart) / math.log(total / together)
            else:
                score = (together - min_count) * total / apart
            if together >= min_count and score > threshold:
                phrases.add(pair)
                found["_".join(pair)] = max(score, found.get("_".join(pair), score))
        sentences = [joined(sentence, phrases, connectors) for sentence in sentences]
    return found, sentences


def joined(sentence, phrases, connectors):
    result, used = [], 0
    for first, pair in candidates(sentence, connectors):
        if first >= used and pair in phrases:
            result += [*sentence[used:first], "_".join(pair)]
            used = first + len(pair)
    return result + sentence[used:]
