"""The one pass over a source, which counts words and gives them provisional ids."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from w2v._core import text as core
from w2v._support.arrays import Ids, Integers, Key
from w2v._support.spool import Spool
from w2v.text.blocks import Block, as_bytes

IDS_AT_A_TIME = 1 << 20

_BYTES_PER_WORD = 80  # its entry and slots, and its share of the arrays that pruning makes
_SURE_SHARE_OF_ESTIMATE = 0.8


@dataclass
class Tally:
    """Everything that was read, rare words included."""

    lexicon: core.Lexicon = field(default_factory=core.Lexicon)
    stream: Ids = field(init=False)  # the lexicon's ids, with the marks of csrc/text/renumber.h
    are_integers: bool = False
    numbers_deleted: int = 0
    tokens_pruned: int = 0
    characters: int = 0  # as in a Block
    unspaced: int = 0

    def words(self, ids: Integers) -> Sequence[Key]:
        words = self.lexicon.words(ids)
        if self.are_integers:
            return list(np.frombuffer(b"".join(words), np.int64).tolist())
        return [word.decode("utf-8", "surrogatepass") for word in words]

    def find(self, words: Iterable[Key]) -> Integers:
        """Their ids, or -1."""
        return self.lexicon.find(as_bytes(list(words), self.are_integers))


class Pruner:
    """Keeps a lexicon within a number of megabytes, by forgetting its rarer half."""

    def __init__(self, lexicon: core.Lexicon, megabytes: int) -> None:
        self._lexicon, self._megabytes = lexicon, megabytes
        self.lost = 0  # occurrences, in all
        self._most_lost = 0  # by any one entry

    def prune(self) -> Iterator[NDArray[np.bool_]]:
        """Yields, for each pruning that is needed, which of the entries were kept."""
        lexicon = self._lexicon
        while _BYTES_PER_WORD * len(lexicon) + lexicon.long_word_bytes > 1e6 * self._megabytes:
            counts = lexicon.counts()
            median = int(np.partition(counts, len(counts) // 2)[len(counts) // 2])
            lexicon.prune(median)
            self.lost += int(counts.sum(where=counts <= median))
            self._most_lost += median
            yield counts > median

    def report(self, entries: str) -> None:
        if self.lost:
            warnings.warn(
                f"the distinct {entries} did not fit in `counting_memory={self._megabytes}` MB, so "
                f"the rarest were pruned while counting: {self.lost:,} occurrences are lost, and "
                f"a count may be up to {self._most_lost:,} too low; raise it for exact counts",
                stacklevel=2,
            )


def count(blocks: Iterable[Block], megabytes: int) -> Tally:
    """Blocks are merged in order, so the result does not depend on the threads that made them."""
    tally = Tally()
    pruner = Pruner(tally.lexicon, megabytes)
    prunings: list[tuple[int, int]] = []  # where in the stream, and how many words there were
    with Spool(np.uint32) as stream, Spool(np.bool_, memory_share=0.01) as kept:
        for block in blocks:
            if not len(stream):
                stream.expect(_SURE_SHARE_OF_ESTIMATE * len(block.ids) / block.share)
            core.translate(block.ids, tally.lexicon.merge(block.lexicon))
            stream.append(block.ids)
            tally.are_integers |= block.are_integers
            tally.numbers_deleted += block.numbers_deleted
            tally.characters += block.characters
            tally.unspaced += block.unspaced
            for survivors in pruner.prune():
                prunings.append((len(stream), len(survivors)))
                kept.append(survivors)
        stream.append(np.full(core.LAST_MARKS, core.SENTENCE_END, np.uint32))
        tally.stream = stream.array()
        _catch_up(tally, prunings, kept.array())
    tally.tokens_pruned = pruner.lost
    pruner.report("words")
    return tally


def _catch_up(tally: Tally, prunings: list[tuple[int, int]], kept: NDArray[np.bool_]) -> None:
    """Each pruning renumbered the words. Going back in time, bring the older ids up to date."""
    table = np.arange(len(tally.lexicon), dtype=np.uint32)
    while prunings:
        end, size = prunings.pop()
        kept, survivors = np.split(kept, [len(kept) - size])
        earlier = np.full(size, core.DROPPED, np.uint32)
        earlier[survivors] = table[: np.count_nonzero(survivors)]
        table = earlier
        core.translate(tally.stream[prunings[-1][0] if prunings else 0 : end], table)
