"""word2vec.c: its vocabulary, with `</s>` in row 0, a run of our trainer, and its files."""

import math
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import ClassVar

import numpy as np

from w2v._core.vectors import sum_rows
from w2v._support.arrays import Floats, Integers, blocks
from w2v._support.messages import printable, warn
from w2v._support.options import COUNT, number, option, whole_number
from w2v._support.threads import available_cores
from w2v.compat.programs import BYTES, LINE_END, PATH, Flags, scan_bytes, write_output
from w2v.formats.word2vec import binary_rows, encode_counts, read_counts
from w2v.text.corpus import encode_known
from w2v.text.counting import Scan
from w2v.text.settings import ReadingSettings
from w2v.text.vocabulary import Vocabulary
from w2v.training.backends import start
from w2v.training.checks import check_fits_in_memory, divergence
from w2v.training.epochs import Report, Totals
from w2v.training.job import LAST_STEP, TrainingJob
from w2v.training.losses import (
    HierarchicalSoftmax,
    HuffmanTree,
    Loss,
    NegativeSampling,
    unigram_distribution,
)
from w2v.training.settings import Settings
from w2v.training.weights import Weights, aligned_zeros
from w2v.training.windows import drop_probability
from w2v.vectors.search import highest_products, unit_rows

_NOT_NEGATIVE = whole_number(0)
_MULTIPLIER, _INCREMENT, _PERIOD = 25214903917, 11, 1 << 16  # of its random numbers' low bits
_WORDS_IN_CHUNK = 10_000
_ROUNDS = 10  # of k-means
_DECIMALS = 6
_NUMBERS_AT_A_TIME = 1 << 15


@dataclass(frozen=True, kw_only=True)
class Word2VecFlags(Flags):
    size: int = option(100, Settings.rule("embedding_dimension"), "The size of each vector.")
    window: int = option(5, Settings.rule("window_size"), "The reach on each side of a word.")
    cbow: int = option(1, _NOT_NEGATIVE, "1 for CBOW, 0 for skip-gram.")
    alpha: float | None = option(
        None,
        Settings.rule("stepsize"),
        "The first learning rate. Default: 0.05 for CBOW, 0.025 for skip-gram.",
    )
    sample: float = option(
        1e-3,
        number("of at least 0", lambda x: 0 <= x < math.inf),
        "The frequency above which words are thinned out; 0 turns that off.",
    )
    negative: int = option(5, Settings.rule("negative_rate"), "Negatives for each pair, or 0.")
    hs: int = option(0, _NOT_NEGATIVE, "1 for hierarchical softmax.")
    iter: int = option(5, whole_number(1, 1_000_000), "Passes over the text.")
    threads: int = option(12, COUNT, "The most threads to use.")
    min_count: int = option(5, _NOT_NEGATIVE, "Keep words seen at least this often.")
    binary: int = option(0, _NOT_NEGATIVE, "1 for the binary format, 0 for text.")
    classes: int = option(
        0, _NOT_NEGATIVE, "Write this many classes of words in place of the vectors."
    )
    save_vocab: str | None = option(None, PATH, "Write the words and their counts here.")
    read_vocab: str | None = option(None, PATH, "Take the words and their counts from here.")

    for_settings: ClassVar = {
        "embedding_dimension": "-size",
        "epochs": "-iter",
        "max_vocabulary": "the number of words, by a higher -min-count",
        "negative_rate": "-negative",
        "stepsize": "-alpha",
        "subsampling": "-sample",
        "window_size": "-window",
    }

    @property
    def settings(self) -> Settings:
        if not (self.hs or self.negative):
            raise ValueError("with -negative 0 and -hs 0 nothing is learnt; turn one of them on")
        return Settings(
            embedding_dimension=self.size,
            window_size=self.window,
            loss=(NegativeSampling if self.negative else HierarchicalSoftmax).name,
            negative_rate=self.negative,
            epochs=self.iter,
            stepsize=self.alpha or (0.05 if self.cbow else 0.025),
            threads=min(self.threads, available_cores()),
        )


def run(flags: Word2VecFlags) -> None:
    settings, path = flags.settings, flags.check_files(flags.output, flags.save_vocab)
    if not (flags.output or flags.save_vocab):
        warn("with no -output or -save-vocab, nothing is written")
    listed = read_counts(flags.read_vocab) if flags.read_vocab else None
    print(f"Starting training using file {printable(path)}", flush=True)
    scan = scan_bytes(path, settings.threads or 1, ReadingSettings.counting_memory)
    vocabulary = _vocabulary(scan, listed, flags.min_count)
    flags.tell(f"Vocab size: {len(vocabulary)}\nWords in train file: {vocabulary.total}")
    words = [str(word).encode(BYTES) for word in vocabulary.words]
    if flags.save_vocab:
        write_output(flags.save_vocab, encode_counts(words, vocabulary.counts.tolist()))
    if not flags.output:
        return

    vectors = _train(flags, scan, vocabulary)
    if flags.classes:
        write_output(flags.output, encode_counts(words, _classes(vectors, flags.classes).tolist()))
    else:
        write_output(flags.output, _vector_file(words, vectors, bool(flags.binary)))


def _vocabulary(scan: Scan, listed: dict[bytes, int] | None, min_count: int) -> Vocabulary:
    if listed is None:
        counts = scan.counts()
        ids = np.union1d(np.flatnonzero(counts >= min_count), scan.find([LINE_END]))
        ids = ids[ids >= 0]
        found = dict(zip(scan.words(ids), counts[ids].tolist(), strict=True))
    else:
        found = {word.decode(BYTES): count for word, count in listed.items()}
    first = LINE_END, found.pop(LINE_END, 0)
    kept = [item for item in Counter(found).most_common() if item[1] >= min_count]
    words, occurrences = zip(first, *kept, strict=True)
    return Vocabulary(words, np.array(occurrences, np.int64))


def _train(flags: Word2VecFlags, scan: Scan, vocabulary: Vocabulary) -> Floats:
    rows, ids = np.full(len(scan.lexicon), -1), scan.find(vocabulary.words[1:])
    rows[ids[ids >= 0]] = 1 + np.flatnonzero(ids >= 0)
    corpus, rows = encode_known(scan, rows)
    if corpus.longest_sentence < 2:
        raise ValueError(
            f"there is nothing to learn: no line of {flags.train} has two words of the vocabulary; "
            f"put a sentence on each line, or lower -min-count {flags.min_count}"
        )
    settings, size = flags.settings, len(vocabulary)
    check_fits_in_memory(size, 0, flags.size)
    weights, counts = Weights(size, flags.size), vocabulary.counts.clip(min=1)
    weights.inputs[:] = np.resize(_first_values() / flags.size, weights.inputs.shape)
    line_end = weights.inputs[0].copy()  # it is never trained, but fixed point would round it
    losses: list[Loss] = []
    if flags.hs:
        nodes = aligned_zeros(size, flags.size)
        losses.append(HierarchicalSoftmax(nodes, tree=HuffmanTree.of(counts)))
    if flags.negative:
        unigrams = np.append(0, unigram_distribution(counts[1:], settings.negative_exponent))
        losses.append(NegativeSampling(weights.padded_outputs, flags.negative, unigrams))
    job = TrainingJob(
        settings=settings,
        cbow=bool(flags.cbow),
        corpus=corpus,
        rows=rows,
        drops=drop_probability(counts[rows] / counts.sum(), flags.sample),
        inputs=weights.padded_inputs,
        losses=losses,
        batch_size=math.ceil(_WORDS_IN_CHUNK * corpus.sentences / len(corpus.ids)),
    )

    loop, report = start(job), _progress(flags, job)
    at_chance, rate = sum(loss.at_chance for loss in losses), f"-alpha {job.learning_rate:g}"
    for epoch in range(flags.iter):
        loop.run(epoch, epoch, totals := Totals(), report)
        if ruin := divergence(totals.mean_loss, at_chance, weights.largest(), rate):
            raise RuntimeError(ruin)
    if flags.debug > 1:
        print()
    weights.inputs[0] = line_end
    return weights.inputs


def _first_values() -> Floats:
    """The original's, so that the row of `</s>`, which is never trained, is the same."""
    states = [1]
    for _ in range(_PERIOD):
        states.append((states[-1] * _MULTIPLIER + _INCREMENT) % _PERIOD)
    return np.asarray(np.array(states[1:]) / _PERIOD - 0.5, np.float32)


def _progress(flags: Word2VecFlags, job: TrainingJob) -> Report:
    started, epoch_words, threads = time.perf_counter(), len(job.encoded.ids), job.racing_threads

    def report(epoch: int, words: int, loss: float) -> None:
        done = epoch * epoch_words + words
        share, speed = done / (flags.iter * epoch_words), done / (time.perf_counter() - started)
        step = job.learning_rate * max(1 - share, LAST_STEP)
        if flags.debug > 1:
            print(f"\rAlpha: {step:f}  Progress: {share:.2%}", end="  ")
            print(f"Words/thread/sec: {speed / threads / 1000:.2f}k", end="  ", flush=True)

    return report


def _vector_file(words: Sequence[bytes], vectors: Floats, is_binary: bool) -> Iterator[bytes]:
    yield b"%d %d\n" % vectors.shape
    if is_binary:
        yield from binary_rows(words, vectors)
    else:
        each = blocks(len(vectors), 1 + _NUMBERS_AT_A_TIME // vectors.shape[1])
        lines = chain.from_iterable(with_six_decimals(vectors[block]) for block in each)
        yield from (b"%b %b \n" % row for row in zip(words, lines, strict=True))


def with_six_decimals(matrix: Floats) -> list[bytes]:
    """Each row as by "%f", and five times as fast. The values are below 4,000."""
    values = matrix.reshape(-1)
    # A float32 times a million is exact in a double, so this rounds as printf does.
    rest = np.rint(np.abs(values, dtype=np.float64) * 10**_DECIMALS).astype(np.uint32)
    cells = np.zeros((len(values), 13), np.uint8)  # sign, 4 digits, point, decimals, separator
    for column in (*range(11, 5, -1), *range(4, 0, -1)):
        is_shown = (rest > 0) | (column >= 4)
        rest, digit = np.divmod(rest, 10)
        cells[:, column] = (ord("0") + digit) * is_shown
    cells[:, 0], cells[:, 5], cells[:, 12] = ord("-") * np.signbit(values), ord("."), ord(" ")
    cells[matrix.shape[1] - 1 :: matrix.shape[1], 12] = ord("\n")
    return cells.tobytes().replace(b"\0", b"").splitlines()


def _classes(vectors: Floats, count: int) -> Integers:
    """The original's k-means, which starts with row i in class i mod `count`."""
    labels = np.arange(len(vectors)) % min(count, len(vectors))
    for _ in range(_ROUNDS):
        used, sizes = np.unique(labels, return_counts=True)
        sums = sum_rows(vectors, np.append(0, sizes.cumsum()), np.argsort(labels, kind="stable"))
        labels = used[highest_products(vectors, unit_rows(sums), 1)[0][:, 0]]
    return labels
