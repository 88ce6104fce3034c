"""mypy checks this file, and nothing runs it. Each `ignore` fails the check if it is not needed."""

from typing import assert_type

import w2v


def calls(text: str, model: w2v.SkipGram) -> None:
    w2v.SkipGram(sentences=text, epochs=3, freeze=False).train()
    w2v.SkipGram(text, epoch=3)  # type: ignore[call-arg]
    w2v.CBOW(text, window_size="5")  # type: ignore[arg-type]
    w2v.Corpus(text, min_count=1)
    w2v.Corpus(text, epochs=3)  # type: ignore[call-arg]
    w2v.Corpus.from_ids([1, 2], [0, 2], min_cont=1)  # type: ignore[call-arg]
    w2v.Phrases(text, 10, 2, scoring="npmi")
    w2v.Phrases(text, scorer="npmi")  # type: ignore[call-arg]
    assert_type(model.update(text, epochs=3), w2v.SkipGram)
    assert_type(w2v.Corpus.from_ids([1, 2], [0, 2], min_count=1), w2v.Corpus)
    model.update(text, epoch=3)  # type: ignore[call-arg]
    w2v.baselines.count_vectors(text, metod="lsa")  # type: ignore[call-arg]
