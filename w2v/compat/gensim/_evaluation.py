"""The two benchmarks of `KeyedVectors`, by gensim's rules."""

import codecs
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from w2v._core.vectors import row_lengths
from w2v._support.arrays import Integers, blocks
from w2v._support.decoding import all_lines
from w2v._support.files import PathLike, check_readable
from w2v._support.options import one_of
from w2v.analysis.vocabulary import rows_in_any_case
from w2v.compat.gensim._notices import logger
from w2v.compat.gensim._overrides import is_overridden
from w2v.compat.gensim._queries import Queries
from w2v.vectors.search import QUERIES_AT_A_TIME, Search, unit_rows

Question: TypeAlias = tuple[str, ...]

_ANSWERS_TRIED = 5  # the first that is no casing of a, b or c stands
_SIGNS = np.array([-1.0, 1.0, 1.0])  # of a, b and c


class Evaluation(Queries):
    def evaluate_word_pairs(
        self,
        pairs: PathLike,
        delimiter: str = "\t",
        encoding: str = "utf8",
        restrict_vocab: int | None = 300000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
    ) -> tuple[Any, Any, float]:
        """Pearson's and Spearman's results, and the percentage of pairs with an unknown word."""
        from scipy.stats import pearsonr, spearmanr

        def as_pair(line: str) -> tuple[str, str, float]:
            cells = list(filter(str.strip, line.split(delimiter)))
            is_quoted = all(cell[0] == cell[-1] == '"' for cell in cells)  # by a spreadsheet
            first, second, score = (cell[1:-1] if is_quoted else cell for cell in cells)
            if not math.isfinite(float(score)):
                raise ValueError
            return first, second, float(score)

        form = f"two words and a score, with {delimiter!r} between them"
        listed = _parsed(pairs, encoding, as_pair, form, comments=True)
        rows = self._rows_of([pair[:2] for pair in listed], restrict_vocab, case_insensitive)
        known = (rows >= 0).all(axis=1)
        if not known.any():
            raise ValueError(f"no pair of {pairs} has both its words in the vocabulary")
        cosines = np.zeros(len(listed))
        cosines[known] = [self.similarity(*self._keys_at(pair)) for pair in rows[known]]
        columns = np.array([[score for *_, score in listed], cosines])[:, known | dummy4unknown]
        pearson, spearman = pearsonr(*columns), spearmanr(*columns)
        unknown = 100 * float(np.mean(~known))
        logger.info(
            "%s: Pearson %.4f, Spearman %.4f, %.1f%% unknown",
            pairs,
            pearson[0],
            spearman[0],
            unknown,
        )
        return pearson, spearman, unknown

    def evaluate_word_analogies(
        self,
        analogies: PathLike,
        restrict_vocab: int | None = 300000,
        case_insensitive: bool = True,
        dummy4unknown: bool = False,
        similarity_function: str = "most_similar",
    ) -> tuple[float, list[dict[str, Any]]]:
        """The accuracy, and each section's `correct` and `incorrect` questions; a total last."""
        one_of("most_similar", "most_similar_cosmul").check(
            "similarity_function", similarity_function
        )
        names, asked = _read_questions(analogies, str.upper if case_insensitive else str)
        rows = self._rows_of([question for _, question in asked], restrict_vocab, case_insensitive)
        known = (rows >= 0).all(axis=1)
        if not (known.any() or dummy4unknown):
            raise ValueError(f"no question of {analogies} has all its words in the vocabulary")
        right = np.zeros(len(asked), bool)
        if known.any():
            keys = [[key] for key in self.index_to_key[:restrict_vocab]]
            words = self._rows_of(keys, restrict_vocab, case_insensitive)[:, 0]
            answers = self._answers(rows[known, :3], words, similarity_function)
            right[known] = answers == rows[known, 3]

        sections: list[dict[str, Any]] = [
            {"section": name, "correct": [], "incorrect": []} for name in [*names, "Total accuracy"]
        ]
        for n in np.flatnonzero(known | dummy4unknown).tolist():
            number, question = asked[n]
            for section in sections[number], sections[-1]:
                section["correct" if right[n] else "incorrect"].append(question)
        for section in sections:
            name, correct, incorrect = section.values()
            logger.info("%s: %d right, %d wrong", name, len(correct), len(incorrect))
        return int(right.sum()) / int((known | dummy4unknown).sum()), sections

    def _keys_at(self, rows: Integers) -> list[Any]:
        return [self.index_to_key[row] for row in rows.tolist()]

    def _rows_of(
        self, items: Sequence[Sequence[Any]], restrict: int | None, fold: bool
    ) -> Integers:
        keys = self.index_to_key[:restrict]
        if fold:
            return rows_in_any_case(keys, items)
        rows = np.array([[self.key_to_index.get(word, -1) for word in item] for item in items])
        return np.where(rows < len(keys), rows, -1)

    def _answers(self, given: Integers, words: Integers, function: str) -> Integers:
        """For each of (n, 3). `words` has, for each row that may answer, the row of its word."""
        if is_overridden(query := getattr(self, function), getattr(Queries, function)):
            rows = self._nearest_by(query, given, len(words))
        else:
            rows = self._nearest(given, len(words), function != "most_similar")
        found = np.where(rows >= 0, words[rows], -1)
        usable = (found[:, :, None] != given[:, None]).all(axis=2)
        usable[:, -1] = True
        return np.take_along_axis(found, usable.argmax(axis=1)[:, None], axis=1)[:, 0]

    def _nearest(self, given: Integers, restrict: int, by_product: bool) -> Integers:
        """(n, _ANSWERS_TRIED) rows, best first; -1 where there are too few."""
        matrix = np.ascontiguousarray(self.vectors[:restrict], np.float32)
        search = Search.of(matrix, row_lengths(matrix))
        rows = np.empty((len(given), _ANSWERS_TRIED), np.int64)
        for block in blocks(len(given), 1 if by_product else QUERIES_AT_A_TIME):
            units = unit_rows(matrix[given[block]])
            if by_product:
                best = search.nearest_by_product(units[0], _SIGNS, given[block], _ANSWERS_TRIED)
            else:
                best = search.nearest(unit_rows(_SIGNS @ units), given[block], _ANSWERS_TRIED)
            rows[block] = best[0]
        return rows

    def _nearest_by(self, query: Callable[..., Any], given: Integers, restrict: int) -> Integers:
        """The same from a subclass's own query, one question at a time."""
        rows = np.full((len(given), _ANSWERS_TRIED), -1)
        for out, (a, b, c) in zip(rows, map(self._keys_at, given), strict=True):
            best = query(positive=[b, c], negative=[a], topn=len(out), restrict_vocab=restrict)
            out[: len(best)] = [self.get_index(key) for key, _ in best]
        return rows


def _read_questions(
    path: PathLike, fold: Callable[[str], str]
) -> tuple[list[str], list[tuple[int, Question]]]:
    """The sections' names, and each question with the number of its section."""

    def as_name_or_question(line: str) -> str | Question:
        if line.startswith(": "):
            return line.lstrip(": ").strip()
        a, b, c, d = map(fold, line.split())
        return a, b, c, d

    names: list[str] = []
    asked = []
    for item in _parsed(path, "utf-8", as_name_or_question, "four words, or ': name'"):
        if isinstance(item, str):
            names.append(item)
        elif not names:
            raise ValueError(f"{path} has a question before any line ': name'; add one at its top")
        else:
            asked.append((len(names) - 1, item))
    if not asked:
        raise ValueError(f"{path} has no line of four words with spaces between them")
    return names, asked


def _parsed(
    path: PathLike, encoding: str, parse: Callable[[str], Any], form: str, comments: bool = False
) -> list[Any]:
    """Lines that `parse` refuses are left out, as in gensim, but with a warning."""
    check_readable(Path(path))
    encoding = "utf-8-sig" if codecs.lookup(encoding).name == "utf-8" else encoding
    lines = all_lines(Path(path), encoding, "strict", "save it as UTF-8")
    items, refused = [], []
    for number, line in enumerate(lines, 1):
        if line.strip() and not (comments and line.startswith("#")):
            try:
                items.append(parse(line))
            except ValueError:
                refused.append(number)
    if not items:
        raise ValueError(f"{path} has no line of {form}")
    if refused:
        notice = "%s: %d lines, such as line %d, are not %s, and are left out"
        logger.warning(notice, path, len(refused), refused[0], form)
    return items
