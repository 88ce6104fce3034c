"""`Recommender`: item vectors, counts and popularity, blended as held-out items suggest."""

import math
import re
import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from w2v._support.arrays import Key, Mask, blocks
from w2v._support.files import PathLike
from w2v._support.frames import is_frame, is_series
from w2v._support.keys import Keys
from w2v._support.messages import setting, warn
from w2v._support.notebooks import html_table
from w2v._support.options import COUNT, signature_from
from w2v._support.peers import TOPN, refusing
from w2v._support.pickling import Picklable
from w2v.formats import native
from w2v.formats.native import Contents
from w2v.models.model import state_of
from w2v.models.recommender import tuning
from w2v.models.recommender.ranking import (
    Blend,
    Histories,
    Ranker,
    followers_as_arrays,
    followers_from,
)
from w2v.models.recommender.tuning import Choice, RankingSettings
from w2v.models.word2vec import CBOW, SkipGram, text_model_of
from w2v.text.columns import for_a_log
from w2v.text.corpus import (
    Corpus,
    EncodedCorpus,
    already_encoded,
    corpus_from,
    read_corpus,
    read_events,
)
from w2v.text.events import BETWEEN_COLUMNS, EmptyLogError, Events, EventSettings, join_logs
from w2v.text.ids import as_id, listed, mask_of, row_of_id, rows_of_ids
from w2v.text.settings import ReadingSettings
from w2v.text.sources import Sentences
from w2v.text.summary import Summary
from w2v.training import checkpoints
from w2v.training.backends import check_backend
from w2v.training.epochs import Epoch
from w2v.training.settings import Settings
from w2v.training.storage import model_contents, model_from
from w2v.vectors.search import QUERIES_AT_A_TIME, Found, unit_rows
from w2v.vectors.vectors import Vectors, table_of

Items: TypeAlias = Key | Iterable[Key]
Filter: TypeAlias = Iterable[Key] | Mask | None
Ranked: TypeAlias = list[tuple[Key, float]]

NOT_FOR_ITEMS = "subwords", "buckets", "loss", "phrases", "segment"
_MOST_GLUED = 0.25  # of the items of a file
_FEWEST_CASES_TO_KEEP = 2000  # a choice in an update; a smaller log is quick to tune again
_MACHINE = "threads", "backend", "precision"


@dataclass(frozen=True, kw_only=True)
class RecommenderSettings(RankingSettings, Settings):
    @classmethod
    def by_part(
        cls, given: Mapping[str, Any]
    ) -> tuple[dict[str, Any], RankingSettings, dict[str, Any]]:
        """Check them, and give those of reading, of ranking and of training."""
        if unused := [name for name in NOT_FOR_ITEMS if name in given]:
            raise TypeError(f"{setting(unused[0])} does not apply to a recommender; leave it out")
        if of_log := EventSettings.among(given):
            raise TypeError(
                f"{setting(min(of_log))} is for Corpus.from_events; pass what that gives"
            )
        whole, reading = cls.from_keywords(given), ReadingSettings.among(given)
        check_backend(whole.model == "cbow", whole, False)
        own = {*ReadingSettings.names(), *RankingSettings.names()} - {"threads"}
        training = {name: getattr(whole, name) for name in given if name not in own}
        return reading, whole.only(RankingSettings), training


@dataclass(frozen=True)
class _Arguments(RecommenderSettings):
    sequences: Sentences | Corpus


def read_sequences(sequences: Any, reading: Mapping[str, Any]) -> EncodedCorpus:
    """Every item is kept, and as it is spelt."""
    if isinstance(text := already_encoded(sequences), EncodedCorpus):
        return read_corpus(text, reading)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* is a table, and its text is taken")
        corpus = read_corpus(text, {"min_count": 1, "tokenizer": "whitespace", **reading})
    if corpus.stats.columns and reading.get("column") is None and not is_series(sequences):
        raise ValueError(
            f"this is a table. {for_a_log()}; if each is a sequence, pass {setting('column')}, "
            f"such as {setting('column', corpus.stats.columns[0])}"
        )
    vocabulary = corpus.vocabulary
    glued = [n for n, word in enumerate(vocabulary.words) if re.search("[,;|]", str(word))]
    is_split = reading.keys() & {"tokenizer", "delimiter"} or not corpus.files
    if not is_split and vocabulary.counts[glued].sum() > _MOST_GLUED * vocabulary.total:
        raise ValueError(
            f"items such as {vocabulary.words[glued[0]]!r:.60} seem to be several. If each line "
            f"is a sequence, pass {setting('delimiter', ',')} or the like. {for_a_log()}"
        )
    return corpus


def check_has_sequences(corpus: EncodedCorpus) -> None:
    if len(corpus.vocabulary) == 1 or corpus.longest_sentence == 1:
        names = ("group", "item", "gap") if corpus.events else ("delimiter", "min_count")
        raise ValueError(
            "there is nothing to learn, since no sequence has two different items; check "
            + " and ".join(map(setting, names))
        )


def _joined(old: EncodedCorpus, more: Any, reading: ReadingSettings) -> EncodedCorpus:
    how = {name: getattr(reading, name) for name in ("encoding", "errors", "threads")}
    is_read = isinstance(more, EncodedCorpus)
    if log := old.log:
        new = more if is_read else read_events(more, vars(log.events.settings) | how)
        if new.log is None:
            raise TypeError("this recommender is of a log, so it takes only a log of events")
        return EncodedCorpus.of_log(join_logs(log, new.log, reading), reading)
    how |= {"tokenizer": reading.tokenizer, "delimiter": reading.delimiter}
    how["column"] = reading.with_optional_column().column
    new = more if is_read else read_sequences(more, how)
    ours, theirs = (each.vocabulary.words[0] for each in (old, new))
    if type(ours) is not type(theirs):
        raise TypeError(
            f"the items are like {ours!r:.60}, and the new ones like {theirs!r:.60}; they must all "
            "be strings or integers"
        )
    return replace(old.followed_by(new), settings=reading)


class Trained(NamedTuple):
    model: SkipGram | CBOW
    ranker: Ranker
    keys: Keys


class Recommender(Picklable):
    """What to offer next, or along with a basket. It tunes itself on its own sequences.

    >>> log = w2v.Corpus.from_events("orders.csv", group="user", item="sku", time="date")
    >>> shop = w2v.Recommender(log).train()
    >>> len(shop.recommend(["sku-3", "sku-14"], top=5))
    5
    """

    _public_name = "w2v:Recommender"
    _corpus: EncodedCorpus
    _asked: RankingSettings
    _training: dict[str, Any]  # the settings that were given
    _choice: Choice | None = None
    _unfinished: SkipGram | CBOW | None = None
    _trained: Trained | None = None

    @signature_from(_Arguments, without=NOT_FOR_ITEMS, defaults=False)
    def __init__(self, sequences: Sentences | Corpus, **settings: Any) -> None:
        """`sequences` is a `Corpus`, or anything that one can be made from, split at white space.

        With `context="sentence"` they are baskets, whose order means nothing. Every item is kept.
        A setting of ranking or training that is left out is chosen by `train`.
        """
        reading, self._asked, self._training = RecommenderSettings.by_part(settings)
        self._corpus = read_sequences(sequences, reading)
        check_has_sequences(self._corpus)

    def train(
        self,
        *,
        callback: Callable[[SkipGram | CBOW, int], object] | None = None,
        checkpoint: PathLike | None = None,
        checkpoint_interval: float = 300,
        progress: bool | None = None,
    ) -> Self:
        """Make the `choice` on held-out items, and then train on everything.

        The arguments are those of `SkipGram.train`, for that last run. A run that a callback or
        Ctrl-C has stopped goes on at the next call.
        """
        if self._trained:
            raise RuntimeError("there is nothing left to train; add events with update()")
        asked, training = self._asked, self._training
        if checkpoint is not None and checkpoints.is_unfinished(checkpoint) and not self._choice:
            kind, saved = checkpoints.recipe_of(checkpoint, {})
            asked = replace(asked, model=kind)
            chosen = "window_size", "negative_exponent"
            training = {name: saved[name] for name in chosen} | training
        self._choice = self._choice or tuning.tune(self._corpus, asked, training)
        recipe = {**self._choice.recipe, "threads": training.get("threads")}
        model = self._unfinished = self._unfinished or tuning.untrained(self._corpus, recipe)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".* never share a line with")  # as any shop's do
            model.train(
                callback=callback,
                checkpoint=checkpoint,
                checkpoint_interval=checkpoint_interval,
                progress=progress,
            )
        if not state_of(model).run:
            ranker = tuning.ranker_of(model, tuning.followers_of(self._corpus, recipe))
            self._trained, self._unfinished = Trained(model, ranker, Keys.of(model.idx2word)), None
        return self

    def update(
        self,
        more: Any,
        *,
        encoding: str | None = None,
        errors: str | None = None,
        threads: int | None = None,
    ) -> Self:
        """Add events, with the first log's columns, or sequences. `train` then learns from all.

        A group's new events continue its history. Every new item is kept, since one that is dropped
        each day could never reach a `min_count`. The `choice` stays, unless few items spoke for it.
        """
        given: dict[str, Any] = {"encoding": encoding, "errors": errors}
        given = {name: value for name, value in given.items() if value is not None}
        threads = threads or self._training.get("threads")
        reading = replace(
            self._corpus.settings, **given, threads=threads, min_count=1, max_vocabulary=None
        )
        try:
            self._corpus = _joined(self._corpus, already_encoded(more), reading)
        except EmptyLogError as error:  # a quiet day
            warn(f"nothing is added: {error}")
        self._training = self._training | {"threads": threads}
        self._unfinished = self._trained = None
        if self._choice and self._choice.cases < _FEWEST_CASES_TO_KEEP:
            self._choice = None
        return self

    @refusing(topn=TOPN)
    def recommend(
        self, history: Items, *, top: int = 10, among: Filter = None, exclude: Filter = None
    ) -> Ranked:
        """The `top` items to follow a history, whose oldest is first, with their scores.

        `among` and `exclude` are items, or a mask over `items`. Unknown items are left out, and a
        history with no other gets the popular ones.
        """
        return self.recommend_many([history], top=top, among=among, exclude=exclude)[0]

    def recommend_many(
        self,
        histories: Iterable[Items],
        *,
        top: int = 10,
        among: Filter = None,
        exclude: Filter = None,
    ) -> list[Ranked]:
        """`recommend` for each history, and far faster than one at a time."""
        if isinstance(histories, str | bytes | Mapping) or is_frame(histories):
            raise TypeError(f"`histories` must be a list of lists of items, not {histories!r:.80}")
        return self._ranked(listed(histories), self.choice.blend, top, among, exclude)

    def goes_with(
        self, basket: Items, *, top: int = 10, among: Filter = None, exclude: Filter = None
    ) -> Ranked:
        """The items to add to a basket. Its order is ignored, and its own are never offered."""
        blend = self.choice.blend._replace(fading=0, memory=tuning.WHOLE_BASKET, repeats=False)
        return self._ranked([basket], blend, top, among, exclude)[0]

    @refusing(topn=TOPN)
    def similar(
        self, item: Key, *, top: int = 10, among: Filter = None, exclude: Filter = None
    ) -> Ranked:
        """The items that could take a known one's place, by the cosine of their `vectors`."""
        table, allowed = table_of(self.vectors), self._allowed(among, exclude)
        if (row := row_of_id(item, table.keys)) < 0:
            table.look_up(item)  # which raises, with near spellings
        search = table.search if allowed is None else table.search.among(np.flatnonzero(allowed))
        top = min(COUNT.check("top", top), len(table))
        found = search.nearest(unit_rows(table.matrix[[row]]), np.array([[row]]), top)
        return self._named(found)[0]

    @property
    def columns(self) -> EventSettings | None:
        """How its log was read: `group`, `item`, `time` and `gap`. None for other sequences."""
        return self._corpus.events and self._corpus.events.settings

    @property
    def groups(self) -> list[Any]:
        """The users or other groups of its log: tuples of strings, if several columns tell them."""
        events = self._events()
        if len(events.settings.group_columns) == 1:
            return list(events.groups.all)
        return [tuple(str(key).split(BETWEEN_COLUMNS)) for key in events.groups.all]

    def items_of(self, group: Any) -> list[Key]:
        """One of the `groups`' history, over all its sessions; empty for an unknown one."""
        events, corpus = self._events(), self._corpus
        parts, columns = listed(group), events.settings.group_columns
        if len(parts) != len(columns):
            raise ValueError(f"a group has one value for each of {columns}, not {group!r:.80}")
        if len(parts) > 1:
            parts = [BETWEEN_COLUMNS.join(str(as_id(part)) for part in parts)]
        if (row := row_of_id(parts[0], events.groups)) < 0:
            return []
        corpus.check_file()
        start, end = corpus.offsets[events.owners.searchsorted(np.array([row, row + 1], np.uint32))]
        return [corpus.vocabulary.words[item] for item in corpus.ids[start:end].tolist()]

    @property
    def items(self) -> tuple[Key, ...]:
        """The items, commonest first."""
        return self._corpus.vocabulary.words

    @property
    def choice(self) -> Choice:
        """What tuning chose: a `recipe` of training, and a `blend`. `print` shows it in words."""
        self._ready()
        assert self._choice
        return self._choice

    @property
    def vectors(self) -> Vectors:
        """The items' vectors."""
        return self._ready().model.vectors

    @property
    def history(self) -> list[Epoch]:
        """The epochs of the last run, as a model has them."""
        return self._trained.model.history if self._trained else []

    @property
    def settings(self) -> Settings:
        """The settings of the last run."""
        return self._ready().model.settings

    @property
    def summary(self) -> Summary:
        """What was read, and what was dropped."""
        return self._corpus.summary(None)

    def save(self, path: PathLike) -> None:
        """Write one file, which holds every group's history too. `w2v.load` opens it."""
        self._ready()
        native.write(path, self._contents())

    def __repr__(self) -> str:
        figures = f"{len(self.items):,} items, {len(self._corpus.ids):,} events"
        return f"<Recommender: {figures}, {'trained' if self._trained else 'not trained'}>"

    def _repr_html_(self) -> str:
        chosen = repr(self._choice) if self._trained else "call train()"
        return html_table("Recommender", [*self.summary.lines.items(), ("Chosen", chosen)])

    def _ready(self) -> Trained:
        if self._trained is None:
            raise RuntimeError("the sequences have been read, but not learnt; call train() first")
        return self._trained

    def _events(self) -> Events:
        if self._corpus.events is None:
            raise ValueError("these sequences are not from a log of events, so they have no groups")
        return self._corpus.events

    def _ranked(
        self, histories: list[Items], blend: Blend, top: int, among: Filter, exclude: Filter
    ) -> list[Ranked]:
        (_, ranker, keys), top = self._ready(), COUNT.check("top", top)
        allowed, ranked, given, known = self._allowed(among, exclude), [], 0, 0
        for block in blocks(len(histories), QUERIES_AT_A_TIME):
            rows = [rows_of_ids(history, keys) for history in histories[block]]
            found = Histories.of(rows)
            given, known = given + sum(map(len, rows)), known + len(found.items)
            ranked += self._named(ranker.best(found, blend, top, allowed))
        if given and not known:
            warn("no item of the history is known, so it gets the popular ones")
        return ranked

    def _named(self, found: Found) -> list[Ranked]:
        pairs = (zip(*each, strict=True) for each in zip(*(x.tolist() for x in found), strict=True))
        return [[(self.items[row], score) for row, score in each if row >= 0] for each in pairs]

    def _allowed(self, among: Filter, exclude: Filter) -> Mask | None:
        if among is None and exclude is None:
            return None
        keys = self._ready().keys
        allowed = ~mask_of(() if exclude is None else exclude, keys, "exclude")
        return allowed if among is None else allowed & mask_of(among, keys, "among")

    def _contents(self) -> Contents:
        keys, arrays, metadata = self._corpus.contents()
        choice = self._choice and self._choice._asdict() | {"blend": self._choice.blend._asdict()}
        own = {"ranking": vars(self._asked), "training": self._training, "choice": choice}
        own["reading"] = metadata["settings"]
        if self._trained:
            _, of_model, about_model = model_contents(state_of(self._trained.model))
            arrays = {**arrays, **of_model, **followers_as_arrays(self._trained.ranker.followers)}
            metadata = {**metadata, **about_model}
        return Contents(keys, arrays, {**metadata, "recommender": own})

    def _take(self, contents: Contents) -> None:
        """The file may come from another kind of machine, so the settings for that are dropped."""
        keys, arrays, metadata = contents
        own = metadata["recommender"]

        def portable(settings: Mapping[str, Any]) -> dict[str, Any]:
            return {name: value for name, value in settings.items() if name not in _MACHINE}

        corpus = corpus_from(contents._replace(metadata={**metadata, "settings": own["reading"]}))
        assert isinstance(corpus, EncodedCorpus)
        self._corpus, self._asked = corpus, RankingSettings(**own["ranking"])
        self._training = portable(own["training"])
        RecommenderSettings.by_part(self._training)
        if choice := own["choice"]:
            blend, recipe = Blend(**choice["blend"]), portable(choice["recipe"])
            self._choice = Choice(recipe, blend, int(choice["cases"]))
            if not (all(map(math.isfinite, blend)) and blend.memory >= 1):
                raise ValueError("its weights are impossible")
            RecommenderSettings.by_part(recipe | {"fading": blend.fading})
            if not recipe.keys() >= {"model", "window_size"}:
                raise ValueError("its recipe is not whole")
        if "model" in metadata:
            model = text_model_of(model_from(contents, lambda _: corpus))
            self._trained = Trained(model, tuning.ranker_of(model, followers_from(arrays)), keys)

    def _pickled(self) -> tuple[bytes]:
        return (native.to_bytes(self._contents()),)

    def _unpickle(self, *state: bytes) -> None:
        self._take(native.from_bytes(*state))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open a saved recommender, as `w2v.load` does."""
        self, contents = cls.__new__(cls), native.load(path, "recommender")
        with native.blaming(path):
            self._take(contents)
        return self
