"""What a subclass overrides is honoured, or refused by name."""

import inspect

import gensim.models as theirs
import pytest

import w2v.compat.gensim as ours
from tests.compat.alike import assert_alike
from tests.compat.gensim.rig import SMALL, TOPICS, again
from tests.compat.gensim.test_hooks import HOOKS
from tests.compat.gensim.test_keyedvectors import write_benchmarks

# These only repair gensim's old pickles, or serve load_facebook_model, which makes no subclass.
OUT_OF_REACH = {"_upconvert_old_vocab", "_upconvert_old_d2vkv", "_init_post_load"}


def private_methods(kind):
    names = {name for name, _ in inspect.getmembers(kind, inspect.isroutine)}
    names -= {*OUT_OF_REACH, *HOOKS}
    return sorted(n for n in names if n.startswith("_") and not n.endswith("__"))


class Unread:
    def __iter__(self):
        pytest.fail("the text was read")


@pytest.mark.parametrize(
    ("kind", "arguments"),
    [
        (theirs.Word2Vec, [Unread()]),
        (theirs.FastText, [Unread()]),
        (theirs.Phrases, [Unread()]),
        (theirs.KeyedVectors, [2]),
        (theirs.fasttext.FastTextKeyedVectors, [2, 3, 6, 10]),
    ],
)
def test_every_other_private_method_of_gensims_is_refused_in_a_subclass(kind, arguments):
    names = private_methods(kind)
    assert "_load_specials" in names
    for name in names:
        mixin = type("Mixin", (), {name: print})
        with pytest.raises(NotImplementedError, match=f"this Mine overrides gensim's `{name}`"):
            type("Mine", (mixin, getattr(ours, kind.__name__)), {})(*arguments)


@pytest.mark.parametrize("on_class", [False, True])
def test_a_hook_that_is_set_later_is_refused_before_the_text_is_read(on_class, monkeypatch):
    model, phrases = ours.Word2Vec(TOPICS, **SMALL), ours.Phrases()
    for owner, name in (model, "_job_producer"), (phrases, "_learn_vocab"):
        monkeypatch.setattr(type(owner) if on_class else owner, name, print, raising=False)
    for call in (
        lambda: model.build_vocab(Unread()),
        lambda: model.train(Unread(), total_examples=1, epochs=1),
        lambda: phrases.add_vocab(Unread()),
    ):
        with pytest.raises(NotImplementedError, match=r"`_job_producer`|`_learn_vocab`"):
            call()


def test_a_hook_of_loading_is_refused_by_load():
    model = ours.Word2Vec(TOPICS, **SMALL)
    for saved in model, model.wv, ours.Phrases(TOPICS):
        saved.save("file")
        with pytest.raises(NotImplementedError, match="`_load_specials`"):
            type("Mine", (type(saved),), {"_load_specials": print}).load("file")


def test_a_subclass_may_have_private_methods_of_its_own():
    model = type("Mine", (ours.Word2Vec,), {"_train_twice": again})(TOPICS, **SMALL)
    assert model._train_twice() == (12000, 12000)


def test_benchmarks_go_through_a_subclass_as_in_gensim(tables):
    class Contrary:
        def similarity(self, w1, w2):
            return -super().similarity(w1, w2)

        def most_similar(self, *arguments, **keywords):
            return super().most_similar(*arguments, **keywords)[1:]

    write_benchmarks(tables[1])
    for table in tables:
        table.__class__ = type("Mine", (Contrary, type(table)), {})
    assert_alike(*(kv.evaluate_word_pairs("pairs.tsv") for kv in tables))
    assert_alike(*(kv.evaluate_word_analogies("questions.txt", 280) for kv in tables))


def test_freezing_keeps_the_rare_phrases_that_a_subclass_accepts():
    class Listed(ours.Phrases):
        def score_candidate(self, word_a, word_b, in_between):
            return ("new_york", 99.0) if (word_a, word_b) == ("new", "york") else (None, None)

    assert Listed([["new", "york"]]).freeze()[["new", "york"]] == ["new_york"]
