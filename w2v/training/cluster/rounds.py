"""Cutting a run into rounds. More rounds keep closer to one machine, and fewer are faster.

Workers lose most by missing each other's changes while the weights are young. So rounds start
short, and grow with the text that has been trained.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

# These two are times log2 of the workers; one alone has nothing to catch up on.
_ROUNDS = 25  # in a run, at least
_TO_GROW = 1.6  # how many times a round's length must be trained before it
_FIRST, _FIRST_OF_LONGEST = 1 << 15, 1 / 16  # words for each worker; and as a share, at most
# For each worker, at most: enough that training outlasts the merge, and Ray's calls.
_WORDS_PER_ROW, _ENOUGH_WORDS = 512, 1 << 22


class Round(NamedTuple):
    epoch: int  # of the run
    starts: list[int]  # for each worker, in words of its shard
    stops: list[int]


def rounds(sizes: Sequence[int], rows: int, epochs: int, epoch: int, done: int) -> Iterator[Round]:
    """Those that follow the first `done` words of `epoch`, for shards of these sizes.

    Each round takes the same share of every shard.
    """
    words, workers = sum(sizes), sum(map(bool, sizes))
    pace = math.log2(workers)
    first = longest = float(workers * max(_WORDS_PER_ROW * rows, _ENOUGH_WORDS))
    if pace:
        longest = min(longest, epochs * words / (_ROUNDS * pace))
        first = min(workers * _FIRST, longest * _FIRST_OF_LONGEST)

    def positions(at_least: float) -> list[int]:
        def after(nominal: int) -> list[int]:
            return [size * nominal // words for size in sizes]

        return after(bisect_left(range(words), at_least, key=lambda nominal: sum(after(nominal))))

    while epoch < epochs:
        length = min(max(first, (epoch * words + done) / max(1, _TO_GROW * pace)), longest)
        left_in_epoch = max(1, round((words - done) / length))
        stops = positions(done + (words - done) / left_in_epoch)
        yield Round(epoch, positions(done), stops)
        epoch, done = divmod(epoch * words + sum(stops), words)
