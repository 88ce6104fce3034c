"""`Recommender`, on a shop whose next item is known."""

import pickle
from copy import copy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import w2v
from tests.corpora import chained_log
from w2v.formats import native
from w2v.models.recommender import tuning

COLUMNS = {"group": "user", "item": "sku", "time": "at"}
QUICK = {"embedding_dimension": 8, "epochs": 3, "threads": 1}
FIXED = QUICK | {"model": "skip-gram", "window_size": 3, "negative_exponent": 1, "fading": 2}


@pytest.fixture(scope="module")
def shop():
    return w2v.Recommender(w2v.Corpus.from_events(chained_log(), **COLUMNS), **QUICK).train()


def items(ranked):
    return [item for item, _ in ranked]


def test_it_learns_what_follows_and_that_nothing_repeats(shop):
    assert items(shop.recommend([10, 11, 12], top=1)) == [13]
    assert set(items(shop.recommend([10, 11, 12], top=100))) == set(range(60)) - {10, 11, 12}
    assert "items do not repeat" in repr(shop.choice)
    assert shop.choice.blend.fading >= 1.5
    assert sum(epoch.words_read for epoch in shop.history) == 3 * len(chained_log())


@pytest.mark.parametrize(("pattern", "last"), [([0, 1, 0, 1], False), ([0, 0, 1, 1], True)])
def test_it_learns_that_items_repeat(pattern, last):
    shop = w2v.Recommender(
        [[n % 30 + step for step in pattern] for n in range(300)], **FIXED
    ).train()
    offered = items(shop.recommend([4, 5], top=99))
    assert (4 in offered, 5 in offered) == (True, last)


def test_given_settings_are_kept():
    given = {"popularity": -2, "counting": 0, "repeats": True, "fading": 0.25, "model": "cbow"}
    shop = w2v.Recommender(
        w2v.Corpus.from_events(chained_log(), **COLUMNS), **FIXED | given
    ).train()
    blend = shop.choice.blend
    assert (blend.popularity, blend.counting, blend.repeats, blend.fading) == (-2, 0, True, 0.25)
    assert (shop.choice.recipe["model"], shop.settings.window_size) == ("cbow", 3)


def test_a_large_log_compares_recipes_on_a_sample(monkeypatch):
    sizes, trained = [], tuning.quietly_trained
    monkeypatch.setattr(tuning, "_EVENTS_FOR_RECIPES", 500)
    monkeypatch.setattr(
        tuning, "quietly_trained", lambda c, r: sizes.append(len(c.ids)) or trained(c, r)
    )
    w2v.Recommender(w2v.Corpus.from_events(chained_log(), **COLUMNS), **QUICK).train()
    assert [size > 1000 for size in sizes] == [False, False, False, True]


def test_unknown_ids_are_left_out_and_spellings_agree(shop):
    usual = shop.recommend([10, 11])
    for history in (
        [10, "nope", 11, None, 999],
        ["10", 11.0],
        np.array([10, 11]),
        pd.Series([10, 11]),
    ):
        assert shop.recommend(history) == usual
    with pytest.warns(UserWarning, match="no item of the history is known"):
        assert items(shop.recommend([])) == items(shop.recommend("u3")) == list(shop.items[:10])
    many = shop.recommend_many([[10, 11], [], [3]])
    assert list(map(items, many)) == [items(shop.recommend(each)) for each in ([10, 11], [], 3)]


def test_filters_are_items_or_masks(shop):
    flags = dict.fromkeys(shop.items, False) | {20: True, 13: True, 40: True}
    forms = (
        [40, 13, 20, "nope"],
        np.array(list(flags.values())),
        flags,
        pd.Series(flags).sort_index(),
    )
    for among in forms:
        assert sorted(items(shop.recommend([12], among=among, exclude=[20, 999]))) == [13, 40]
        assert sorted(items(shop.recommend([], among=among))) == [13, 20, 40]
        assert sorted(items(shop.similar(13, among=among))) == [20, 40]
    assert shop.recommend([12], among=[]) == []
    for flags in [True, None, False], [1, 0, 0]:
        assert items(shop.recommend([12], among=pd.Series(flags, [20, 13, 40]))) == [20]
    with pytest.warns(UserWarning, match="`exclude` has no known item"):
        shop.recommend([12], exclude="gone.txt")
    with pytest.raises(ValueError, match="with no items as its index"):
        shop.recommend([12], among=pd.Series([True] * 60))
    with pytest.raises(ValueError, match="a value for each of the 60 `items`"):
        shop.recommend([12], among=[True, False])


def test_baskets_have_no_order(shop):
    assert items(shop.goes_with([10, 30])) == items(shop.goes_with([30, 10]))
    assert set(items(shop.goes_with([10, 30], top=2))) == {11, 31}


def test_one_file_holds_it_all(shop, tmp_path):
    shop.save(path := tmp_path / "shop.w2v")
    for loaded in w2v.load(path), pickle.loads(pickle.dumps(shop)):
        assert loaded.recommend([10, 11]) == shop.recommend([10, 11])
        assert (loaded.groups, loaded.items_of("u3")) == (shop.groups, shop.items_of("u3"))
        assert (repr(loaded.choice), loaded.summary) == (repr(shop.choice), shop.summary)
    np.testing.assert_array_equal(w2v.Vectors.load(path).matrix, shop.vectors.matrix)
    with pytest.raises(ValueError, match=r"holds a recommender; open it with w2v\.load"):
        w2v.SkipGram.load(path)


def test_new_events_continue_histories_and_known_ones_are_left_out(shop, tmp_path, monkeypatch):
    monkeypatch.setattr("w2v.models.recommender.model._FEWEST_CASES_TO_KEEP", 100)
    new = [{"user": f"u{n}", "sku": sku, "at": 2e9 + sku} for n in range(50) for sku in (70, 71)]
    pd.concat([chained_log()[:5], pd.DataFrame(new)]).to_csv(tmp_path / "new.csv", index=False)
    with pytest.warns(UserWarning, match="5 events of the 105 were known"):
        later = copy(shop).update(tmp_path / "new.csv")
    with pytest.raises(RuntimeError, match="call train"):
        later.recommend([70])
    assert later.train().items_of("u3") == [*shop.items_of("u3"), 70, 71]
    assert items(later.recommend([70], top=1)) == [71]
    assert later.choice == shop.choice


def test_an_update_keeps_rare_items_and_the_earlier_spelling():
    log = chained_log().astype({"sku": float}).astype({"sku": str})
    shop = w2v.Recommender(w2v.Corpus.from_events(log, **COLUMNS, min_count=2), **FIXED)
    shop.update([{"user": "u3", "sku": sku, "at": 2e9} for sku in (7, "new")])
    with pytest.warns(UserWarning, match="nothing is added"):
        shop.update(log[:0])
    assert (len(shop.items), shop.items_of("u3")[-2:]) == (61, ["7.0", "new"])


def test_plain_sequences_take_more_of_their_kind():
    shop = w2v.Recommender(["A-1 B-2 C-3"] * 40, **FIXED).train()
    assert items(shop.update(["X Y"] * 40).train().recommend("X", top=1)) == ["Y"]
    assert shop.items == ("A-1", "B-2", "C-3", "X", "Y")
    with pytest.raises(TypeError, match="like 'A-1', and the new ones like 1;"):
        shop.update([[1, 2]])
    with pytest.raises(ValueError, match="no groups"):
        shop.items_of("u1")


@pytest.mark.filterwarnings("ignore:training barely moved")
def test_a_log_too_small_to_tune_on():
    shop = w2v.Recommender([["a", "b"], ["a", "b", "c"]]).train()
    assert (shop.choice.cases, items(shop.recommend("a"))) == (0, ["b", "c"])
    assert shop.update([["a", "b", "c"]] * 99).train().choice.cases == 30


def test_a_stopped_run_goes_on_from_its_checkpoint(tmp_path):
    log, seen = w2v.Corpus.from_events(chained_log(), **COLUMNS), []
    path = tmp_path / "run.w2v"
    w2v.Recommender(log, **QUICK).train(checkpoint=path, callback=lambda *_: False)
    shop = w2v.Recommender(log, **QUICK).train(
        checkpoint=path, callback=lambda _, n: seen.append(n)
    )
    assert (seen, items(shop.recommend([12], top=1))) == ([2, 3], [13])


def test_a_table_is_never_taken_for_sequences(tmp_path):
    chained_log().assign(name="a long name of a thing").to_csv(tmp_path / "log.csv", index=False)
    for table in tmp_path / "log.csv", chained_log():
        with pytest.raises(ValueError, match="If each row is an event"):
            w2v.Recommender(table)
    chained_log().to_csv(tmp_path / "bare", index=False, header=False)
    with pytest.raises(ValueError, match="seem to be several"):
        w2v.Recommender(tmp_path / "bare")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda own: own["choice"]["recipe"].pop("model"), "its recipe is not whole"),
        (lambda own: own["choice"]["recipe"].update(epochs="a"), "`epochs` must be"),
        (lambda own: own["choice"]["blend"].update(fading=-99), "`fading` must be"),
        (lambda own: own["choice"]["blend"].update(vectors="1"), "must be real number"),
        (lambda own: own["training"].update(epoch=1), "no setting 'epoch'"),
    ],
)
def test_a_damaged_choice_is_refused_on_loading(shop, tmp_path, damage, message):
    shop.save(path := tmp_path / "shop.w2v")
    contents = native.load(path, "recommender")
    damage(contents.metadata["recommender"])
    native.write(tmp_path / "damaged.w2v", contents)
    with pytest.raises(ValueError, match=f"is damaged.*{message}"):
        w2v.load(tmp_path / "damaged.w2v")


def test_a_stored_recommender_opens():
    shop = w2v.load(Path(__file__).parents[2] / "data" / "version-6-recommender.w2v")
    assert items(shop.recommend([3, 4], top=1)) == [5]
    assert (shop.items_of("u1"), shop.columns.time) == ([1, 2, 3, 4], "at")
