"""The parts of gensim that are left out."""

import gensim.models
import pytest

import w2v.compat.gensim as ours


@pytest.mark.parametrize(
    "statement",
    [
        "import X.corpora",
        "import X.similarities.annoy",
        "from X import corpora",
        "from X.corpora.dictionary import Dictionary",
        "from X.models import LdaModel",
        "from X.models.tfidfmodel import TfidfModel",
        "from X.matutils import corpus2csc",
        "from X.test.utils import common_corpus",
        "import X; X.models.ldamodel.LdaModel",
    ],
)
def test_a_topic_model_is_refused_by_name(statement):
    with pytest.raises(ImportError, match=r"^gensim\.\S+ is not in .* topic .* gensim itself"):
        exec(statement.replace("X", "w2v.compat.gensim"), {})


def test_each_of_gensims_models_is_here_or_refused():
    for name in (name for name in dir(gensim.models) if name[0].isupper()):
        try:
            assert hasattr(ours.models, name)
        except ImportError:
            assert not name.endswith(("Vec", "Vectors", "Text", "Phrases"))


def test_other_names_are_missing_in_the_usual_way():
    assert not hasattr(ours, "nonsense")
    with pytest.raises(ModuleNotFoundError, match="No module named"):
        exec("import w2v.compat.gensim.nonsense", {})
