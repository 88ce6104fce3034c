"""`Phrases` beside gensim's."""

import sys

import pytest
from gensim.models import phrases as theirs
from hypothesis import given
from hypothesis import strategies as st

import w2v
from tests.compat.alike import assert_alike, outcome, zipf_sentences
from w2v.compat.gensim.models import phrases as ours

TEXTS = st.lists(st.lists(st.sampled_from(["a", "b", "c", "of", "the", "a_b", "é"]), max_size=9))


def lift(worda_count, wordb_count, bigram_count, len_vocab, min_count, corpus_word_count):
    return bigram_count * corpus_word_count / (worda_count * wordb_count)


@given(
    first=TEXTS,
    more=TEXTS,
    min_count=st.integers(1, 3),
    scoring=st.sampled_from([("default", 0.31), ("npmi", 0.11), ("npmi", -0.41), (lift, 0.91)]),
    connectors=st.sets(st.sampled_from(["of", "the", "absent"])),
    delimiter=st.sampled_from("_ "),
)
def test_counts_scores_and_joins_agree(first, more, min_count, scoring, connectors, delimiter):
    def results(module):
        found = module.Phrases(
            first, min_count, scoring[1], 10**6, delimiter, 9, scoring[0], connectors
        )
        found.add_vocab([*more, ["pad"] * 3, ["ding"] * 30])
        frozen, text = found.freeze(), first + more
        return (
            (found.vocab, found.corpus_word_count, str(found), frozen.phrasegrams, str(frozen)),
            [[list(each.analyze_sentence(words)) for words in text] for each in (found, frozen)],
            (found.find_phrases(text), [frozen[words] for words in text]),
        )

    assert_alike(results(ours), results(theirs))


@given(TEXTS, st.sets(st.sampled_from(["of", "the"])))
def test_native_phrases_join_the_same_words(text, connectors):
    frozen = ours.Phrases(text, 1, 0.1, connector_words=connectors).freeze()
    back = ours.FrozenPhrases.from_native(native := frozen.to_native())
    for words in text:
        assert frozen[words] == native.apply(words) == back[words]


@pytest.mark.parametrize(
    "options",
    [{"min_count": 0}, {"threshold": 0}, {"scoring": "?"}, {"scoring": lambda a: 1}],
    ids=list,
)
def test_errors_have_gensims_types(options):
    assert {outcome(lambda m: m.Phrases(**options), m) for m in (ours, theirs)} == {ValueError}


def test_a_string_is_never_taken_for_its_letters():
    found = ours.Phrases(["new york", "new york"], min_count=1, threshold=0.1)
    assert found[["new", "york"]] == ["new_york"]
    with pytest.raises(TypeError, match="split it"):
        found["new york"]
    with pytest.raises(TypeError, match="split it"):
        ours.Phrases(connector_words="of the")


def test_a_joined_corpus_can_be_read_again_indexed_and_trained_on():
    text = zipf_sentences()
    joined = ours.Phrases(text, 1, 0.5)[text]
    assert (len(joined), joined[7], list(joined[7:9])) == (400, list(joined)[7], list(joined)[7:9])
    assert any("_" in key for key in w2v.compat.gensim.Word2Vec(joined).wv.index_to_key)


def test_pruning_keeps_the_commonest_with_exact_counts(caplog):
    whole, pruned = (ours.Phrases(zipf_sentences(), max_vocab_size=size) for size in (10**6, 100))
    assert pruned.vocab == {key: n for key, n in whole.vocab.items() if n >= pruned.min_reduce}
    assert 50 < len(pruned.vocab) <= 100
    assert f"left {len(pruned.vocab)} of {len(whole.vocab)}" in caplog.text


def test_a_scorer_is_found_by_name_and_never_imported(monkeypatch):
    found = ours.Phrases(zipf_sentences(), scoring=lift, connector_words=["w1"])
    found.save("phrases")
    assert vars(ours.Phrases.load("phrases")) == vars(found)
    monkeypatch.delitem(sys.modules, __name__)
    loaded = ours.Phrases.load("phrases")
    assert __name__ not in sys.modules
    with pytest.raises(RuntimeError, match=f"{__name__}:lift"):
        loaded.export_phrases()


def test_a_file_cannot_name_another_function():
    found = ours.Phrases(zipf_sentences())
    found.scoring = outcome
    found.save("phrases")
    assert ours.Phrases.load("phrases").scoring is not outcome
