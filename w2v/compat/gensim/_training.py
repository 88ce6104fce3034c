"""`train`: lending a model's matrices to our trainer, and calling gensim's hooks around it."""

import math
import time
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar

import numpy as np

from w2v._support.arrays import Floats
from w2v.compat.gensim._notices import logger, warn_of_idle
from w2v.compat.gensim._overrides import refuse_overrides
from w2v.compat.gensim._reading import Scan, the_one_given
from w2v.compat.gensim._vocabulary import ALWAYS_KEPT, Vocabulary
from w2v.compat.job import Job, Network, Outputs, Text
from w2v.training import checks
from w2v.training.epochs import Epoch
from w2v.training.progress import Report
from w2v.training.settings import Settings
from w2v.training.weights import aligned_zeros

_HOOKS = "on_train_begin", "on_epoch_begin", "on_epoch_end", "on_train_end"


class Training(Vocabulary):
    history: list[Epoch]  # of every call; gensim has none
    compute_loss: bool
    running_training_loss: float
    min_alpha_yet_reached: float
    train_count: int
    total_train_time: float
    _unsaved: ClassVar[Sequence[str]] = "_unread", "_trains_next", "_tree", "_views", "hashfxn"
    _views: dict[str, tuple[Floats, Floats]]  # `syn1` and `syn1neg`, each with what it is a view of

    def train(
        self,
        corpus_iterable: Any = None,
        corpus_file: Any = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool = False,
        callbacks: Iterable[Any] = (),
    ) -> tuple[int, int]:
        """Returns the words trained and the words read, over all epochs.

        The text is read once. The rate falls by its true size; the totals are only checked.
        """
        refuse_overrides(self)
        sentences, hooks = the_one_given(corpus_iterable, corpus_file), checked_hooks(callbacks)
        if not len(self.wv):
            raise RuntimeError(
                "the vocabulary is empty; call build_vocab first, or lower `min_count`"
            )
        if total_words is None and (total_examples is None or corpus_file is not None):
            advice = (
                "total_words=model.corpus_total_words"
                if corpus_file
                else "total_examples=model.corpus_count"
            )
            raise ValueError(f"the size of the corpus is missing; pass `{advice}`")
        if epochs is None:
            raise ValueError("`epochs` is missing; pass `epochs=model.epochs`")
        if word_count:
            raise ValueError("`word_count` is not supported; to go on later, lower `start_alpha`")
        warn_of_idle("threads take their own work", queue_factor=(queue_factor, 2))
        self._check_has_loss()
        self._configure(
            epochs=epochs,
            alpha=self.alpha if start_alpha is None else start_alpha,
            min_alpha=self.min_alpha if end_alpha is None else end_alpha,
        )
        self._check_fits_together()
        self._warn_of_odd_settings()

        started, first, epochs = time.perf_counter(), len(self.history), self.epochs
        self.compute_loss, self.running_training_loss = compute_loss, 0.0
        _call(hooks, "on_train_begin", self)
        scan = self._scan_of(corpus_file or corpus_iterable, sentences)
        text, words = self._encode(scan, total_examples, total_words), scan.words
        del scan
        if text and hooks:  # which must see the weights, and may change them
            for epoch in range(epochs):
                _call(hooks, "on_epoch_begin", self)
                self._run(text, [epoch], epochs, report_delay)
                _call(hooks, "on_epoch_end", self)
        elif text:
            self._run(text, range(epochs), epochs, report_delay)
        self.min_alpha_yet_reached = self.min_alpha
        self.train_count += 1
        self.total_train_time += time.perf_counter() - started
        result = sum(epoch.words_trained for epoch in self.history[first:]), words * epochs
        _call(hooks, "on_train_end", self)
        return result

    def get_latest_training_loss(self) -> float:
        """The sum over this call of `train` so far, with `compute_loss`. See also `history`."""
        return self.running_training_loss

    def _check_fits_together(self) -> None:
        self._take_in_added_keys()
        if self.negative and self.cum_table is None and "count" in self.wv.expandos:
            self.make_cum_table()
        shape = len(self.wv), self.vector_size
        matrices = {"wv.vectors": self.wv.vectors}
        tables: dict[str, Any] = {"sample_int": self.wv.expandos.get("sample_int")}
        if self.hs:
            matrices["syn1"], tables["point"] = (
                vars(self).get("syn1", ()),
                self.wv.expandos.get("point"),
            )
        if self.negative:
            matrices["syn1neg"], tables["cum_table"] = vars(self).get("syn1neg", ()), self.cum_table
        wrong = [name for name, matrix in matrices.items() if np.shape(matrix) != shape]
        wrong += [name for name, table in tables.items() if np.shape(table) != shape[:1]]
        if wrong:
            raise RuntimeError(
                f"`{wrong[0]}` is missing, or does not fit {shape[0]:,} words of size {shape[1]}; "
                "make the vocabulary with build_vocab, and add to it with `update=True`"
            )

    def _warn_of_odd_settings(self) -> None:
        if self.hs and self.negative:
            logger.warning("both losses are on, which takes twice as long; for one, set negative=0")
        if self.alpha > self.min_alpha_yet_reached:
            logger.warning("the learning rate goes back up to %g, above the last run's", self.alpha)
        if self.alpha < self.min_alpha:
            logger.warning("`alpha` is below `min_alpha`, so the rate stays at %g", self.min_alpha)

    def _scan_of(self, given: Any, sentences: Any) -> Scan:
        unread, self._unread = self._unread, None
        return unread[1] if unread and unread[0] is given else Scan(sentences, self.workers)

    def _encode(
        self, scan: Scan, total_examples: int | None, total_words: int | None
    ) -> Text | None:
        if not scan.sentences and (total_examples or total_words):
            raise ValueError("the corpus is empty; if it is an iterator, it may be used up")
        for unit, told, true in (
            ("sentences", total_examples, scan.sentences),
            ("words", total_words, scan.words),
        ):
            if told and told != true:
                logger.warning("the corpus has %d %s, not %d; all are trained", true, unit, told)
        rows = np.array([self.wv.key_to_index.get(key, -1) for key in scan.keys], np.int64)
        if not (text := Text.of(scan.tally, rows)):
            self._report_nothing_learnt(scan, "no word of the corpus is in the vocabulary")
        elif text.corpus._longest_sentence == 1:
            self._report_nothing_learnt(scan, "no sentence has two words of the vocabulary")
        return text

    def _report_nothing_learnt(self, scan: Scan, reason: str) -> None:
        """An error if the vectors would stay random. One small batch of many may well be idle."""
        is_new = not any(np.any(vars(self).get(name, 0)) for name in ("syn1", "syn1neg"))
        if is_new and scan.words >= self.corpus_total_words:
            raise ValueError(
                f"nothing can be learnt, since {reason}; give each sentence as one list of words, "
                "spelt as they were for build_vocab, or lower `min_count`"
            )
        logger.warning("nothing is learnt, since %s", reason)

    def _run(self, text: Text, epochs: Iterable[int], of: int, report_delay: float) -> None:
        self._check_fits_together()
        settings, words = self._native_settings(of), np.sort(text.rows)
        drops = 1 - self.wv.expandos["sample_int"] / ALWAYS_KEPT
        outputs = [self._outputs(hierarchical=True)] if self.hs else []
        outputs += [self._outputs(hierarchical=False)] if self.negative else []
        # What a trained model finds unlikely may have any loss.
        is_new = not any(each.padded[0].any() for each in outputs)

        with self.wv._lent(words) as (inputs, spellings, locks):
            network = self._network(settings, inputs, outputs)
            last_step = self.min_alpha / max(self.alpha, self.min_alpha)
            parts = (spellings, locks) if len(spellings.rows) or (locks != 1).any() else None
            job = Job(network, text, drops, last_step, self.batch_words, parts)
            for epoch in epochs:
                report = _logging_report(report_delay, len(text.corpus._ids))
                record, loss = job.run(epoch, len(self.history), report)
                # With n-grams, a word's own row is rightly many times its vector.
                moved = inputs[len(self.wv) :] if len(spellings.rows) else inputs[words]
                largest, ignorant = max(moved.max(), -moved.min()), network.ignorant_loss
                rate = f"`alpha={self.alpha:g}`"
                if ruin := checks.describe_ruin(
                    record.loss, ignorant if is_new else math.inf, largest, rate
                ):
                    raise RuntimeError(ruin)
                self.history.append(record)
                self.running_training_loss += loss if self.compute_loss else 0
                notice = "epoch %d: %d words trained in %.1f s, with a loss of %.4f per prediction"
                logger.info(notice, epoch + 1, record.words_trained, record.seconds, record.loss)

    def _network(self, settings: Settings, inputs: Floats, outputs: Sequence[Outputs]) -> Network:
        return Network(settings, inputs, outputs, cbow=not self.sg, summed=not self.cbow_mean)

    def _outputs(self, hierarchical: bool) -> Outputs:
        """The attribute becomes a view of rows that are laid out for the kernels, and stays one."""
        name = "syn1" if hierarchical else "syn1neg"
        view, padded = self._views.get(name, (None, self.wv.vectors))
        if view is not (matrix := getattr(self, name)):
            padded = aligned_zeros(*matrix.shape)
            view = vars(self)[name] = padded[:, : self.vector_size]
            view[:], self._views[name] = matrix, (view, padded)
        if hierarchical:
            return Outputs(padded, paths=self._paths())
        steps = np.diff(np.asarray(self.cum_table, np.float64), prepend=0)
        return Outputs(padded, chances=steps / steps.sum())

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_unread": None, "_tree": None, "_views": {}}


def checked_hooks(callbacks: Iterable[Any] | None) -> list[Any]:
    hooks = list(callbacks or ())
    for hook in hooks:
        if isinstance(hook, type) or not any(hasattr(hook, name) for name in _HOOKS):
            raise TypeError(f"`callbacks` must hold instances of CallbackAny2Vec, not {hook!r}")
    return hooks


def _call(hooks: Iterable[Any], name: str, model: Training) -> None:
    for hook in hooks:
        if hasattr(hook, name):
            getattr(hook, name)(model)


def _logging_report(delay: float, epoch_words: int) -> Report:
    last = time.perf_counter()

    def report(epoch: int, words: int, loss: float) -> None:
        nonlocal last
        if (now := time.perf_counter()) - last >= delay:
            logger.info("epoch %d: %.0f%% done", epoch + 1, 100 * words / epoch_words)
            last = now

    return report
