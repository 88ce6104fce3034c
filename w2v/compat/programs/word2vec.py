"""word2vec.c: its vocabulary, with `</s>` in row 0, and a run of our trainer by its flags."""

import math
import time
import warnings
from dataclasses import dataclass

import numpy as np

from w2v._support.arrays import Floats
from w2v._support.options import number, option, whole_number
from w2v._support.printing import printable
from w2v._support.threads import available_cores
from w2v.compat.job import Job, Network, Outputs, Text
from w2v.compat.programs import results, text
from w2v.compat.programs.flags import PATH, Flags, write
from w2v.compat.programs.text import BYTES, LINE_END
from w2v.formats.counts import encode_counts, read_counts
from w2v.text.counting import Tally
from w2v.text.settings import ReadingSettings
from w2v.text.vocabulary import Vocabulary
from w2v.training import checks
from w2v.training.epochs import LAST_STEP
from w2v.training.progress import Report
from w2v.training.sampling import drop_probability
from w2v.training.settings import Settings
from w2v.training.tree import Paths
from w2v.training.weights import Weights, aligned_zeros

_COUNT = whole_number(0)
_MULTIPLIER, _INCREMENT, _PERIOD = 25214903917, 11, 1 << 16  # of its random numbers' low bits


@dataclass(frozen=True, kw_only=True)
class Word2VecFlags(Flags):
    size: int = option(100, Settings._rule("embedding_dimension"), "The size of each vector.")
    window: int = option(5, Settings._rule("window_size"), "The reach on each side of a word.")
    cbow: int = option(1, _COUNT, "1 for CBOW, 0 for skip-gram.")
    alpha: float | None = option(
        None,
        Settings._rule("stepsize"),
        "The first learning rate. Default: 0.05 for CBOW, 0.025 for skip-gram.",
    )
    sample: float = option(
        1e-3,
        number("of at least 0", lambda x: 0 <= x < math.inf),
        "The frequency above which words are thinned out; 0 turns that off.",
    )
    negative: int = option(5, Settings._rule("negative_rate"), "Negatives for each pair, or 0.")
    hs: int = option(0, _COUNT, "1 for hierarchical softmax.")
    iter: int = option(5, whole_number(1, 1_000_000), "Passes over the text.")
    threads: int = option(12, whole_number(1), "The most threads to use.")
    min_count: int = option(5, _COUNT, "Keep words seen at least this often.")
    binary: int = option(0, _COUNT, "1 for the binary format, 0 for text.")
    classes: int = option(0, _COUNT, "Write this many classes of words in place of the vectors.")
    save_vocab: str | None = option(None, PATH, "Write the words and their counts here.")
    read_vocab: str | None = option(None, PATH, "Take the words and their counts from here.")

    @property
    def settings(self) -> Settings:
        if not (self.hs or self.negative):
            raise ValueError("with -negative 0 and -hs 0 nothing is learnt; turn one of them on")
        return Settings(
            embedding_dimension=self.size,
            window_size=self.window,
            loss="negative" if self.negative else "hierarchical",
            negative_rate=self.negative,
            epochs=self.iter,
            stepsize=self.alpha or (0.05 if self.cbow else 0.025),
            threads=min(self.threads, available_cores()),
        )


def run(flags: Word2VecFlags) -> None:
    settings, path = flags.settings, flags.check_files(flags.output, flags.save_vocab)
    if not (flags.output or flags.save_vocab):
        warnings.warn("with no -output or -save-vocab, nothing is written", stacklevel=2)
    listed = read_counts(flags.read_vocab) if flags.read_vocab else None
    print(f"Starting training using file {printable(path)}", flush=True)
    tally = text.read(path, settings.threads or 1, ReadingSettings.counting_memory)
    vocabulary = _vocabulary(tally, listed, flags.min_count)
    flags.tell(f"Vocab size: {len(vocabulary)}\nWords in train file: {vocabulary.total}")
    words = [str(word).encode(BYTES) for word in vocabulary.words]
    if flags.save_vocab:
        write(flags.save_vocab, encode_counts(words, vocabulary.counts.tolist()))
    if not flags.output:
        return

    vectors = _train(flags, _encoded(tally, vocabulary, flags), vocabulary)
    if flags.classes:
        write(flags.output, encode_counts(words, results.classes(vectors, flags.classes).tolist()))
    else:
        write(flags.output, results.vector_file(words, vectors, bool(flags.binary)))


def _vocabulary(tally: Tally, listed: dict[bytes, int] | None, min_count: int) -> Vocabulary:
    if listed is None:
        counts = tally.lexicon.counts()
        ids = np.union1d(np.flatnonzero(counts >= min_count), tally.find([LINE_END]))
        ids = ids[ids >= 0]
        found = dict(zip(tally.words(ids), counts[ids].tolist(), strict=True))
    else:
        found = {word.decode(BYTES): count for word, count in listed.items()}
    first = LINE_END, found.pop(LINE_END, 0)
    kept = sorted(
        (item for item in found.items() if item[1] >= min_count), key=lambda item: -item[1]
    )
    words, tallied = zip(first, *kept, strict=True)
    return Vocabulary(words, np.array(tallied, np.int64))


def _encoded(tally: Tally, vocabulary: Vocabulary, flags: Word2VecFlags) -> Text:
    rows, ids = np.full(len(tally.lexicon), -1), tally.find(vocabulary.words[1:])
    rows[ids[ids >= 0]] = 1 + np.flatnonzero(ids >= 0)
    encoded = Text.of(tally, rows)
    if not encoded or encoded.corpus._longest_sentence == 1:
        raise ValueError(
            f"there is nothing to learn: no line of {flags.train} has two words of the vocabulary; "
            f"put a sentence on each line, or lower -min-count {flags.min_count}"
        )
    return encoded


def _train(flags: Word2VecFlags, encoded: Text, vocabulary: Vocabulary) -> Floats:
    settings, size = flags.settings, len(vocabulary)
    checks.check_fits_in_memory(size, 0, flags.size)
    weights, counts = Weights(size, flags.size), vocabulary.counts.clip(min=1)
    weights.inputs[:] = np.resize(_first_values() / flags.size, weights.inputs.shape)
    line_end = weights.inputs[0].copy()  # it is never trained, but fixed point would round it
    outputs = []
    if flags.hs:
        outputs.append(Outputs(aligned_zeros(size, flags.size), paths=Paths.huffman(counts)))
    if flags.negative:
        chances = Vocabulary(vocabulary.words[1:], counts[1:]).chances(settings.negative_exponent)
        outputs.append(Outputs(weights.padded_outputs, chances=np.append(0, chances)))
    network = Network(settings, weights.padded_inputs, outputs, cbow=bool(flags.cbow))
    job = Job(network, encoded, drop_probability(counts / counts.sum(), flags.sample), LAST_STEP)

    report = _progress(flags, len(encoded.corpus._ids), job.threads)
    for epoch in range(flags.iter):
        record, _ = job.run(epoch, epoch, report)
        rate = f"-alpha {settings.stepsize:g}"
        if ruin := checks.describe_ruin(
            record.loss, network.ignorant_loss, weights.largest(), rate
        ):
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


def _progress(flags: Word2VecFlags, epoch_words: int, threads: int) -> Report:
    started, first_step = time.perf_counter(), flags.settings.stepsize or 0

    def report(epoch: int, words: int, loss: float) -> None:
        done = epoch * epoch_words + words
        share, speed = done / (flags.iter * epoch_words), done / (time.perf_counter() - started)
        step = first_step * max(1 - share, LAST_STEP)
        if flags.debug > 1:
            print(f"\rAlpha: {step:f}  Progress: {share:.2%}", end="  ")
            print(f"Words/thread/sec: {speed / threads / 1000:.2f}k", end="  ", flush=True)

    return report
