"""word2phrase.c: the text again, line for line, with its phrases joined."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from w2v._core import text as core
from w2v._support.arrays import blocks
from w2v._support.messages import printable
from w2v._support.options import COUNT, number, option
from w2v._support.threads import available_cores
from w2v.compat.programs import BYTES, LINE_END, Flags, scan_bytes, write_output
from w2v.text.counting import IDS_AT_A_TIME, Scan
from w2v.text.phrases import PhraseSettings, best_candidates, megabytes_for_pairs

_NEVER_PRUNED = 2**40  # megabytes; a word that was forgotten could not be written


@dataclass(frozen=True, kw_only=True)
class Word2PhraseFlags(Flags):
    min_count: int = option(5, COUNT, "Join only words and pairs seen this often.")
    threshold: float = option(
        100, number("that is finite", math.isfinite), "Join pairs that score above this."
    )


def run(flags: Word2PhraseFlags) -> None:
    path = flags.check_files(flags.output)
    if not flags.output:
        raise ValueError("-output is missing; name the file to write")
    print(f"Starting training using file {printable(path)}", flush=True)
    scan = scan_bytes(path, available_cores(), _NEVER_PRUNED)
    line_ends = int(scan.counts()[scan.find([LINE_END])[0]])
    scan.lexicon.count(core.Tokens.of_strings([LINE_END]), weight=-line_ends)
    flags.tell(f"Words in train file: {scan.counts().sum()}")

    settings = PhraseSettings(
        min_count=flags.min_count, threshold=flags.threshold, counting_memory=megabytes_for_pairs()
    )
    scan.join([best_candidates(scan, settings)], (), settings.joiner)
    write_output(flags.output, _as_text(scan))


def _as_text(scan: Scan) -> Iterator[bytes]:
    words = [f" {word}".encode(BYTES) for word in scan.words(np.arange(len(scan.lexicon)))]
    tokens, stream = np.array([*words, b"\n"], object), scan.stream[: -core.LAST_MARKS]
    starts_line = True
    for block in blocks(len(stream), IDS_AT_A_TIME):
        joined = b"".join(tokens[np.minimum(stream[block], len(words))].tolist())
        yield joined.removeprefix(b" " * starts_line).replace(b"\n ", b"\n")
        starts_line = joined.endswith(b"\n")
