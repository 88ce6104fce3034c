"""spec2vec imports this for an annotation. There are no topic models here."""

__all__ = ["BaseTopicModel"]


class BaseTopicModel:
    def __init__(self) -> None:
        raise NotImplementedError("w2v has no topic models; keep gensim for this class")
