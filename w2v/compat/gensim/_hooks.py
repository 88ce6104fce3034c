"""gensim's private steps of training, with its signatures, for subclasses that override them.

A model with no such override trains its whole corpus at once, and calls only the checks. With one,
it goes as gensim does: each epoch reads the corpus anew, and cuts it into jobs for the threads.
This loop never looks inside an item. That is for `_raw_word_count` and `_do_train_job`.
"""

import math
import threading
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from queue import Queue
from types import GeneratorType
from typing import Any, ClassVar

import numpy as np

from w2v._support.arrays import Floats
from w2v._support.threads import available_cores, map_ahead
from w2v.compat.gensim._batches import BatchTrainer, InputMatrix, inputs_of, put_back
from w2v.compat.gensim._trainable import Trainable
from w2v.compat.gensim._training import call_hooks, check_size, largest_of, loss_at_chance
from w2v.compat.gensim._unsupported import is_foreign, logger
from w2v.training.checks import divergence
from w2v.training.epochs import Epoch, Totals

_NEED_JOBS = (
    "_train_epoch",
    "_do_train_job",
    "_get_next_alpha",
    "_get_thread_working_mem",
    "_raw_word_count",
    "_log_progress",
    "_log_epoch_end",
    "_log_train_end",
    "_clear_post_train",
)


class Hooked(Trainable):
    sg: int
    alpha: float
    min_alpha: float
    min_alpha_yet_reached: float
    epochs: int
    batch_words: int
    layer1_size: int
    compute_loss: bool
    history: list[Epoch]

    _caches: ClassVar[Collection[str]] = *Trainable._caches, "batch_trainer"  # noqa: SLF001

    def _check_training_sanity(
        self,
        epochs: int | None = 0,
        total_examples: int | None = None,
        total_words: int | None = None,
        **kwargs: Any,
    ) -> None:
        if not len(self.wv):
            raise RuntimeError(
                "the vocabulary is empty; call build_vocab first, or lower `min_count`"
            )
        if total_words is None and total_examples is None:
            raise ValueError(
                "the size of the corpus is missing; pass `total_examples=model.corpus_count`, or "
                "with a `corpus_file`, `total_words=model.corpus_total_words`"
            )
        if epochs is None:
            raise ValueError("`epochs` is missing; pass `epochs=model.epochs`")

    def _check_corpus_sanity(
        self, corpus_iterable: Any = None, corpus_file: Any = None, passes: int = 1
    ) -> None:
        super()._check_corpus_sanity(corpus_iterable, corpus_file, passes)
        if isinstance(corpus_iterable, GeneratorType) and passes > 1 and self._needs_jobs():
            raise TypeError(
                f"this {type(self).__name__} has training hooks, so it reads the corpus {passes} "
                "times, and a generator can be read once; give a list or another iterable"
            )

    def _train_epoch(
        self,
        data_iterable: Iterable[Any],
        cur_epoch: int = 0,
        total_examples: int | None = None,
        total_words: int | None = None,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        callbacks: Iterable[Any] = (),
    ) -> tuple[int, int, int]:
        """Returns the numbers of words trained, of words read, and of jobs."""
        own = threading.local()

        def work(job: tuple[list[Any], float]) -> tuple[int, int, int, int]:
            if not hasattr(own, "memory"):
                own.memory = self._get_thread_working_mem()
            examples = len(job[0])
            trained, read = self._do_train_job(*job, own.memory)
            return examples, trained, read, 1

        def figures() -> tuple[int, int, int | None, int, int | None, int, float]:
            examples, trained, read, _ = sums.tolist()
            seconds = time.perf_counter() - started
            return cur_epoch, examples, total_examples, read, total_words, trained, seconds

        totals = self.batch_trainer.totals = Totals()
        at_chance = loss_at_chance(self.native_losses())
        sums, started, due = np.zeros(4, np.int64), time.perf_counter(), report_delay
        jobs = self._cut_into_jobs(data_iterable, cur_epoch, total_examples, total_words)
        try:
            for counts in map_ahead(work, jobs, min(self.workers, available_cores())):
                sums += counts
                if (seconds := time.perf_counter() - started) >= due:
                    self._log_progress(Queue(), Queue(), *figures())  # our threads have none
                    due = seconds + report_delay
        finally:
            self._refresh_table()
        examples, trained, read, count = sums.tolist()
        if not examples:
            check_size(0, 0, total_examples, total_words)
        totals.seconds = time.perf_counter() - started
        largest = max(largest_of(loss.outputs) for loss in self.native_losses())
        self._add_to_history(totals, at_chance, largest)
        self._log_epoch_end(*figures(), False)
        return trained, read, count

    def _do_train_job(self, sentences: Any, alpha: float, inits: Any) -> tuple[int, int]:
        """Returns the numbers of words trained and of words read."""
        trained = self.batch_trainer.train(sentences, alpha, not self.sg, self.compute_loss)
        return trained, self._raw_word_count(sentences)

    def _get_next_alpha(self, epoch_progress: float, cur_epoch: int) -> float:
        done = (cur_epoch + epoch_progress) / self.epochs
        rate = max(self.min_alpha, (1 - done) * self.alpha + done * self.min_alpha)
        self.min_alpha_yet_reached = rate
        return rate

    def _get_thread_working_mem(self) -> tuple[Floats, Floats]:
        """Only an override has any use for it."""
        return np.zeros(self.layer1_size, np.float32), np.zeros(self.layer1_size, np.float32)

    def _raw_word_count(self, job: Iterable[Any]) -> int:
        return sum(map(len, job))

    def _log_progress(
        self,
        job_queue: Queue[Any] | None,
        progress_queue: Queue[Any] | None,
        cur_epoch: int,
        example_count: int,
        total_examples: int | None,
        raw_word_count: int,
        total_words: int | None,
        trained_word_count: int,
        elapsed: float,
    ) -> None:
        done = _share(example_count, total_examples, raw_word_count, total_words)
        logger.info("epoch %d: %.0f%% done", cur_epoch + 1, 100 * done)

    def _log_epoch_end(
        self,
        cur_epoch: int,
        example_count: int,
        total_examples: int | None,
        raw_word_count: int,
        total_words: int | None,
        trained_word_count: int,
        elapsed: float,
        is_corpus_file_mode: bool | None,
    ) -> None:
        check_size(example_count, raw_word_count, total_examples, total_words)
        notice = "epoch %d: %d words trained in %.1f s"
        logger.info(notice, cur_epoch + 1, trained_word_count, elapsed)

    def _log_train_end(
        self, raw_word_count: int, trained_word_count: int, total_elapsed: float, job_tally: int
    ) -> None:
        notice = "%d of %d words trained in %.1f s, as %d jobs"
        logger.info(notice, trained_word_count, raw_word_count, total_elapsed, job_tally)

    def _clear_post_train(self) -> None:
        self._refresh_table()

    # Not gensim's.

    @cached_property
    def batch_trainer(self) -> BatchTrainer:
        return BatchTrainer(self, self._input_matrices, len(self.history))

    def _input_matrices(self) -> list[InputMatrix]:
        """Those that `_do_train_job` trains."""
        return inputs_of(self.wv)

    def _needs_jobs(self) -> bool:
        return any(is_foreign(getattr(self, name)) for name in _NEED_JOBS)

    @contextmanager
    def _weights_in_place(self) -> Iterator[None]:
        """The weights become views before any hook can keep a reference to them."""
        self._unread = None
        vars(self).pop("batch_trainer", None)
        try:
            with put_back(self._input_matrices()):
                self.batch_trainer.stack()
                self.native_losses()
                yield
        finally:
            vars(self).pop("batch_trainer", None)

    def _train_in_jobs(
        self, corpus: Iterable[Any], callbacks: Sequence[Any], **options: Any
    ) -> tuple[int, int]:
        sums, started = np.zeros(3, np.int64), time.perf_counter()
        for epoch in range(self.epochs):
            call_hooks(callbacks, "on_epoch_begin", self)
            sums += self._train_epoch(corpus, cur_epoch=epoch, callbacks=callbacks, **options)
            call_hooks(callbacks, "on_epoch_end", self)
        trained, read, jobs = sums.tolist()
        if (longest := self.batch_trainer.longest_sentence) is not None and longest < 2:
            self._report_nothing_learnt(read // self.epochs, longest)
        self._log_train_end(read, trained, time.perf_counter() - started, jobs)
        return trained, read

    def _cut_into_jobs(
        self, items: Iterable[Any], epoch: int, total_examples: int | None, total_words: int | None
    ) -> Iterator[tuple[list[Any], float]]:
        """Batches of up to `batch_words`, or of one longer item, each with its learning rate."""
        examples = words = 0
        for batch, length in self._cut_into_batches(items):
            done = _share(examples, total_examples, words, total_words)
            examples, words = examples + len(batch), words + length
            yield batch, self._get_next_alpha(done, epoch)

    def _cut_into_batches(self, items: Iterable[Any]) -> Iterator[tuple[list[Any], int]]:
        batch: list[Any] = []
        words = 0
        for item in items:
            length = self._raw_word_count([item])
            if batch and words + length > self.batch_words:
                yield batch, words
                batch, words = [], 0
            batch.append(item)
            words += length
        if batch:
            yield batch, words

    def _refresh_table(self) -> None:
        """What follows from the rows that are trained."""
        self.wv.norms = None
        if hasattr(self.wv, "adjust_vectors"):
            self.wv.adjust_vectors()

    def _add_to_history(self, totals: Totals, at_chance: float, largest: float) -> Epoch:
        """Add an epoch to `history`, unless it has ruined the weights."""
        if ruin := divergence(totals.mean_loss, at_chance, largest, f"`alpha={self.alpha:g}`"):
            raise RuntimeError(ruin)
        self.history.append(record := totals.record())
        return record

    def _report_nothing_learnt(self, words: int, longest_sentence: int) -> None:
        """An error if the vectors would stay random. One small batch of many may well be idle."""
        reason = "no word of the corpus is in the vocabulary"
        if longest_sentence:
            reason = "no sentence has two words of the vocabulary"
        is_new = not any(np.any(vars(self).get(name, 0)) for name in ("syn1", "syn1neg"))
        if is_new and words >= self.corpus_total_words:
            raise ValueError(
                f"nothing can be learnt, since {reason}; give each sentence as one list of words, "
                "spelt as they were for build_vocab, or lower `min_count`"
            )
        logger.warning("nothing is learnt, since %s", reason)


def _share(examples: int, total_examples: int | None, words: int, total_words: int | None) -> float:
    return examples / total_examples if total_examples else words / (total_words or math.inf)
