"""From text to vectors in one call, by any of the count models."""

from typing import Any

from w2v._support.options import Options
from w2v.baselines.documents import lsa
from w2v.baselines.neighbours import cooccurrence
from w2v.baselines.settings import (
    Association,
    Columns,
    Compression,
    CountSettings,
    LsaSettings,
    Window,
)
from w2v.baselines.word_matrix import ppmi
from w2v.text.corpus import Corpus
from w2v.text.sources import Sentences
from w2v.vectors.vectors import Vectors

_STEPS: dict[str, tuple[type[Options], ...]] = {
    "svd": (Window, Association, Compression),
    "lsa": (LsaSettings,),
    "ppmi": (Window, Association, Columns),
    "counts": (Window, Columns),
}


def count_vectors(sentences: Sentences | Corpus, **settings: Any) -> Vectors:
    """Word vectors by PPMI and truncated SVD, or by another `method`: "lsa", "ppmi" or "counts".

    The settings are listed in docs/baselines.md, and by `w2v baseline --help`.
    """
    method = checked_settings(settings).method
    if method == "lsa":
        return lsa(sentences, **LsaSettings._among(settings)).terms
    if method == "svd" and settings.get("smoothing") is None:
        settings["smoothing"] = 1  # docs/experiments.md has the reason
    table = cooccurrence(sentences, **Window._among(settings))
    if method != "counts":
        table = ppmi(table, **Association._among(settings))
    if method == "svd":
        return table.svd(**Compression._among(settings))
    return table.vectors(**Columns._among(settings))


def checked_settings(settings: dict[str, Any]) -> CountSettings:
    asked = CountSettings._from_keywords(settings)
    used = {"method"}.union(*(step._names() for step in _STEPS[asked.method]))
    if unused := [name for name in settings if name not in used]:
        raise ValueError(f"`{unused[0]}` plays no part in `method={asked.method!r}`; leave it out")
    return asked
