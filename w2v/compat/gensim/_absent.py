"""The parts of gensim that we leave out. However a script asks for one, it is told so."""

import sys
from collections.abc import Callable
from typing import NoReturn

_PREFIX = "w2v.compat."
_ABSENT = {
    "gensim": "corpora interfaces similarities topic_coherence",
    "gensim.models": (
        "AtireBM25Model AuthorTopicModel BackMappingTranslationMatrix CoherenceModel EnsembleLda "
        "HdpModel LdaModel LdaMulticore LdaSeqModel LogEntropyModel LsiModel LuceneBM25Model Nmf "
        "NormModel OkapiBM25Model RpModel TfidfModel TranslationMatrix VocabTransform "
        "atmodel bm25model coherencemodel ensemblelda hdpmodel ldamodel ldamulticore "
        "ldaseqmodel logentropy_model lsimodel nmf normmodel poincare rpmodel tfidfmodel "
        "translation_matrix"
    ),
    "gensim.matutils": (
        "Dense2Corpus MmReader MmWriter Scipy2Corpus Sparse2Corpus corpus2csc corpus2dense "
        "dirichlet_expectation hellinger jaccard jensen_shannon kullback_leibler"
    ),
    "gensim.test.utils": "common_corpus common_dictionary",
}


def refusal_of(module: str) -> Callable[[str], NoReturn]:
    """A module's `__getattr__`. `from ... import` would drop the words of an AttributeError."""

    def refuse(name: str) -> NoReturn:
        _check(module, name)
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    return refuse


def _check(module: str, name: str) -> None:
    theirs = module.removeprefix(_PREFIX)
    if (theirs, name) == ("gensim.utils", "call_on_class_only"):  # in every model's pickle
        raise ImportError(
            "this is a pickle of gensim's own model, and the drop-in has gensim's place; convert "
            "it first, by `w2v convert --from gensim OLD NEW.w2v`"
        )
    if module.startswith(_PREFIX) and name in _ABSENT.get(theirs, "").split():
        raise ModuleNotFoundError(
            f"{theirs}.{name} is not in w2v's drop-in, which has gensim's embeddings of words and "
            "documents, but not its topic models, corpora or other models. Import it from gensim "
            "itself, outside `w2v run` and without w2v.compat.install()"
        )


class _LastFinder:
    """For `import a.b`, which never asks `a`. It finds nothing."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        module, _, last = name.rpartition(".")
        _check(module, last)


sys.meta_path.append(_LastFinder())
