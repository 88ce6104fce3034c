"""word2phrase.c: the text again, line for line, with its phrases joined."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from w2v._core import text as core
from w2v._support.arrays import blocks
from w2v._support.options import number, option, whole_number
from w2v._support.printing import printable
from w2v._support.threads import available_cores
from w2v.compat.programs import text
from w2v.compat.programs.flags import Flags, write
from w2v.text.collocations import PhraseSettings, best_candidates, megabytes_for_pairs
from w2v.text.counting import IDS_AT_A_TIME, Tally
from w2v.text.joining import join

_NEVER_PRUNED = 2**40  # megabytes; a word that was forgotten could not be written


@dataclass(frozen=True, kw_only=True)
class Word2PhraseFlags(Flags):
    min_count: int = option(5, whole_number(1), "Join only words and pairs seen this often.")
    threshold: float = option(
        100, number("that is finite", math.isfinite), "Join pairs that score above this."
    )


def run(flags: Word2PhraseFlags) -> None:
    path = flags.check_files(flags.output)
    if not flags.output:
        raise ValueError("-output is missing; name the file to write")
    print(f"Starting training using file {printable(path)}", flush=True)
    tally = text.read(path, available_cores(), _NEVER_PRUNED)
    line_ends = int(tally.lexicon.counts()[tally.find([text.LINE_END])[0]])
    tally.lexicon.count(core.Tokens.of_strings([text.LINE_END]), weight=-line_ends)
    flags.tell(f"Words in train file: {tally.lexicon.counts().sum()}")

    settings = PhraseSettings(
        min_count=flags.min_count, threshold=flags.threshold, counting_memory=megabytes_for_pairs()
    )
    join(tally, best_candidates(tally, settings), (), settings.joiner)
    write(flags.output, _as_text(tally))


def _as_text(tally: Tally) -> Iterator[bytes]:
    words = [f" {word}".encode(text.BYTES) for word in tally.words(np.arange(len(tally.lexicon)))]
    pieces, stream = np.array([*words, b"\n"], object), tally.stream[: -core.LAST_MARKS]
    starts_line = True
    for block in blocks(len(stream), IDS_AT_A_TIME):
        joined = b"".join(pieces[np.minimum(stream[block], len(words))].tolist())
        yield joined.removeprefix(b" " * starts_line).replace(b"\n ", b"\n")
        starts_line = joined.endswith(b"\n")
