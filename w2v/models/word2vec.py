"""Skip-gram and CBOW."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

from w2v._support.options import TRUE_OR_FALSE, signature_from
from w2v._support.peers import refusing
from w2v.models.model import Model, model_of, suited_to
from w2v.text.corpus import Corpus, CorpusInfo, read_corpus, read_more
from w2v.text.settings import ReadingSettings
from w2v.text.sources import Sentences
from w2v.training import initialisation
from w2v.training.backends import check_backend
from w2v.training.cluster.connection import RayCluster
from w2v.training.cluster.driver import read_shards
from w2v.training.cluster.pool import pool_on
from w2v.training.settings import Settings, threshold_for
from w2v.training.state import ModelState
from w2v.vectors.vectors import Vectors


@dataclass(frozen=True)
class _UpdateArguments(Settings):
    sentences: Sentences | Corpus
    _: KW_ONLY
    freeze: bool = False
    cluster: RayCluster | None = None


@dataclass(frozen=True, kw_only=True)
class _Arguments(_UpdateArguments):
    initial_vectors: Vectors | None = None


class TextModel(Model):
    """What `SkipGram` and `CBOW` share, which is all but how the context meets the centre word."""

    @signature_from(_Arguments)
    @refusing(sg="use `SkipGram` or `CBOW`", corpus_file="give the path as the first argument")
    def __init__(
        self,
        sentences: Sentences | Corpus,
        *,
        initial_vectors: Vectors | None = None,
        freeze: bool = False,
        cluster: RayCluster | None = None,
        **settings: Any,
    ) -> None:
        """Read and encode `sentences`; `train` then learns from them.

        `sentences` is a `Corpus`, or anything that one can be made from. Words start from their
        `initial_vectors`, if they have any, and with `freeze` they stay there. With a `cluster`,
        its workers read the files and train.
        """
        settings = suited_to(initial_vectors, freeze, settings)
        asked, reading = Settings.from_keywords(settings), ReadingSettings.among(settings)
        check_backend(self._kind == "cbow", asked, cluster is not None)

        with pool_on(cluster) as pool:
            text = read_shards(pool, sentences, asked) if pool else read_corpus(sentences, reading)
            self._start(text, asked, initial_vectors, freeze)
        self._pool = pool

    @signature_from(_UpdateArguments, without=Settings.names("never"), defaults=False)
    def update(
        self,
        /,
        sentences: Sentences | Corpus,
        *,
        freeze: bool = False,
        cluster: RayCluster | None = None,
        **changes: Any,
    ) -> Self:
        """Add new text, with its words and counts; `train` then learns from it.

        `freeze` keeps the vectors of the known words as they are. The text is read and trained on
        this machine, unless a `cluster` is given. These settings are the model's, unless given:
        """
        old, freeze = self._state, TRUE_OR_FALSE.check("freeze", freeze)
        initialisation.check_can_update(old, freeze, cluster is not None)
        settings = old.settings.for_update(changes)
        if "subsampling" not in changes and settings.subsampling == threshold_for(old.vocabulary):
            settings = replace(settings, subsampling="auto")  # it goes on following the vocabulary
        check_backend(self._kind == "cbow", settings, cluster is not None)
        asked = settings if "column" in changes else settings.with_optional_column()

        with pool_on(cluster) as pool:
            if pool:
                asked = replace(asked, threads=changes.get("threads"))
                more: CorpusInfo = read_shards(pool, sentences, asked, old.vocabulary)
                settings = replace(settings, threads=pool.threads)
            else:
                reading = asked.only(ReadingSettings)
                more = read_more(sentences, reading, changes.keys(), old.vocabulary)
            self._state, self._pool = initialisation.from_earlier(old, more, settings, freeze), pool
        self._summary = more.summary(settings.context)
        return self


class SkipGram(TextModel):
    """Each word of a window's context predicts its centre word.

    >>> model = w2v.SkipGram("corpus.txt", embedding_dimension=50).train()
    >>> model.vectors["paris"].shape
    (50,)
    """

    _kind, _public_name = "skip-gram", "w2v:SkipGram"


class CBOW(TextModel):
    """The mean of a window's context predicts its centre word.

    >>> len(w2v.CBOW("corpus.txt", epochs=20).train().history)
    20
    """

    _kind, _public_name = "cbow", "w2v:CBOW"


def text_model_of(state: ModelState) -> SkipGram | CBOW:
    return model_of(state, CBOW) if state.kind == "cbow" else model_of(state, SkipGram)
