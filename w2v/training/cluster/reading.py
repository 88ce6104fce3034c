"""The driver's part in reading: the workers' counts become the vocabulary of one machine."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from w2v._core.text import Tokens
from w2v.formats import native
from w2v.text.corpus import Corpus, open_for_reading
from w2v.text.counting import Pruner, Tally
from w2v.text.encoding import choose_words, left_out
from w2v.text.segmenting import needs_segmenting
from w2v.text.settings import ReadingSettings
from w2v.text.shards import Shards
from w2v.text.sources import Sentences, Text
from w2v.text.stamps import Stamps, stamps_of
from w2v.text.vocabulary import Vocabulary
from w2v.training.cluster.merge import MOST_DIMENSIONS
from w2v.training.cluster.reader import Notes
from w2v.training.cluster.team import Team
from w2v.training.settings import Settings

_UNEVEN, _NOTABLE_WORDS = 1.5, 1 << 20  # times the mean of the shards; and at least


def read_shards(
    team: Team, sentences: Sentences | Corpus, settings: Settings, known: Vocabulary | None = None
) -> Shards:
    """Words that are `known` are kept, however rare."""
    if settings.embedding_dimension > MOST_DIMENSIONS:
        raise ValueError(
            f"on a cluster, `embedding_dimension` is limited to {MOST_DIMENSIONS:,}; lower it, or "
            "leave out `cluster`"
        )
    source, reading = _open_files(sentences, settings)
    stamps = stamps_of(source.files)
    notes, reading = _count(team, stamps, reading)
    tally, lost = _add_up(team, notes, reading)
    counts = tally.lexicon.counts()
    kept = choose_words(tally, counts, reading, known)
    words, totals = tally.words(kept), counts[kept]
    if lost:  # the workers will encode every occurrence that they hold, pruned here or not
        totals = np.sum(team.ask("counts_of", words), axis=0)
    order = np.argsort(-totals, kind="stable")
    in_order = map(words.__getitem__, order.tolist())
    vocabulary = Vocabulary(in_order, totals[order], left_out(tally, kept))

    each, times_unpaired = zip(*team.ask("encode", vocabulary, settings.context), strict=True)
    _warn_if_uneven([shard.words for shard in each])
    return Shards(
        each,
        stamps,
        replace(reading, threads=team.threads),
        vocabulary,
        np.equal(sum(times_unpaired), vocabulary.counts),
        _tokens_read=sum(note.tokens_read for note in notes),
        _distinct_tokens=int(np.count_nonzero(counts)),
        _numbers_deleted=tally.numbers_deleted,
        _tokens_pruned=tally.tokens_pruned - (vocabulary.total - int(counts[kept].sum())),
    )


def _open_files(sentences: Sentences | Corpus, settings: Settings) -> tuple[Text, ReadingSettings]:
    advice = "give files of text that every node has, or leave out `cluster`"
    source = None
    if not isinstance(sentences, Corpus):
        source, reading = open_for_reading(sentences, settings._only(ReadingSettings))
    if not (isinstance(source, Text) and source.files):
        raise TypeError(f"a cluster's workers cannot read text from this process; {advice}")
    for path in source.files:
        if not os.path.isfile(path):
            raise ValueError(f"a cluster's workers cannot read a pipe, such as {path}; {advice}")
    if native.kind_of(source.files[0]):
        raise ValueError(f"{source.files[0]} is a w2v file, which workers cannot share; {advice}")
    return source, reading


def _warn_if_uneven(sizes: Sequence[int]) -> None:
    if max(sizes) > max(_UNEVEN * sum(sizes) / len(sizes), _NOTABLE_WORDS):
        warnings.warn(
            f"one of the {len(sizes)} workers has {max(sizes) / sum(sizes):.0%} of the text, and "
            "the others will wait for it; files are shared out by their size on disk and cut at "
            "line ends, so compress all or none, and avoid huge lines",
            stacklevel=4,
        )


def _count(
    team: Team, stamps: Stamps, settings: ReadingSettings
) -> tuple[list[Notes], ReadingSettings]:
    """No worker can tell if the whole text needs segmenting. If it does, they all read again."""
    team.hire(stamps, settings)
    notes: list[Notes] = team.ask("count")
    if settings.segment is None and needs_segmenting(
        sum(note.unspaced for note in notes), sum(note.characters for note in notes)
    ):
        team.dismiss()
        return _count(team, stamps, replace(settings, segment=True))
    return notes, settings


def _add_up(team: Team, notes: list[Notes], settings: ReadingSettings) -> tuple[Tally, int]:
    """The shards are in order, and so words are first seen in the order of the whole text.

    Also returns how many occurrences were pruned here.
    """
    for message in dict.fromkeys(message for note in notes for message in note.warnings):
        warnings.warn(message, stacklevel=4)
    kinds = {note.are_integers for note in notes} - {None}
    if len(kinds) > 1:
        raise TypeError("`tokenizer` gave both strings and integers; it must give one kind")

    tally = Tally(are_integers=True in kinds)
    pruner = Pruner(tally.lexicon, settings.counting_memory)
    for number in range(len(notes)):  # one at a time, since each may be as large as the limit
        for counts in team.ask("lexicon", only=number)[0]:
            counts.add_to(tally.lexicon)
            list(pruner.prune())
    pruner.report("words")
    if settings.phrases is not None:  # one machine numbers these last, in this order
        passes, _, joiner, *_ = settings.phrases._rules
        names = [joiner.join(phrase) for scores in passes for phrase in scores]
        tally.lexicon.count(Tokens.of_strings(names), weight=0)
    for note in notes:
        for counts in note.phrases:
            counts.add_to(tally.lexicon)

    tally.numbers_deleted = sum(note.numbers_deleted for note in notes)
    tally.tokens_pruned = pruner.lost + sum(note.tokens_pruned for note in notes)
    return tally, pruner.lost
