"""The names of `gensim.matutils` that work on single vectors.

gensim's sparse vector is a list of pairs, each of an index and its value.
"""

import math
import sys
from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from w2v._support.options import one_of
from w2v.compat.gensim._absent import refusal_of

__all__ = [
    "any2sparse",
    "argsort",
    "cossim",
    "dense2vec",
    "full2sparse",
    "sparse2full",
    "unitvec",
    "veclen",
    "zeros_aligned",
]
__getattr__ = refusal_of(__name__)

Pairs: TypeAlias = Iterable[tuple[int, float]]

_ORDERS = {"l1": 1, "l2": 2, "unique": 0}  # as NumPy numbers the norms


def unitvec(vec: Any, norm: str = "l2", return_norm: bool = False) -> Any:
    """An array, a SciPy matrix or a list of pairs, at length 1. Zeros count as of length 1.

    >>> unitvec(np.array([3, 4]), return_norm=True)
    (array([0.6, 0.8]), 5.0)
    """
    one_of(*_ORDERS).check("norm", norm)
    scaled: Any
    if isinstance(vec, np.ndarray):
        length = _length(vec, norm) or 1.0
        scaled = vec / length
    elif _is_scipy(vec):
        length = _length(vec.tocsr().data, norm) or 1.0
        scaled = vec.tocsr() / length
    elif all(isinstance(item, tuple | list) and len(item) == 2 for item in vec):
        length = _length([value for _, value in vec], norm) or 1.0
        scaled = [(index, value / length) for index, value in vec]
    else:
        raise ValueError("`vec` must be an array, a SciPy matrix, or a list of (index, value)")
    return (scaled, length) if return_norm else scaled


def argsort(x: ArrayLike, topn: int | None = None, reverse: bool = False) -> NDArray[np.intp]:
    """The places of the `topn` least values in order, or with `reverse` of the greatest."""
    values = np.asarray(x)
    if reverse:  # an unsigned integer has no negative
        values = ~values if values.dtype.kind in "biu" else -values
    if topn is None or not 0 < topn < values.size:
        return values.argsort()[: topn and max(topn, 0)]
    best = values.argpartition(topn)[:topn]
    return best[values[best].argsort()]


def zeros_aligned(
    shape: int | Sequence[int], dtype: DTypeLike, order: Literal["C", "F"] = "C", align: int = 128
) -> NDArray[Any]:
    """Zeros whose address is a multiple of `align`."""
    memory = np.zeros(int(np.prod(shape)) * np.dtype(dtype).itemsize + align, np.uint8)
    return np.ndarray(shape, dtype, memory, -memory.ctypes.data % align, order=order)


def veclen(vec: Pairs) -> float:
    return math.hypot(*(value for _, value in vec))


def cossim(vec1: Pairs, vec2: Pairs) -> float:
    """0 if either has only zeros."""
    first, second = dict(vec1), dict(vec2)
    product = sum(value * second.get(index, 0) for index, value in first.items())
    return product / (veclen(first.items()) * veclen(second.items()) or 1)


def full2sparse(vec: ArrayLike, eps: float = 1e-9) -> list[tuple[int, float]]:
    return any2sparse(enumerate(np.asarray(vec, float).tolist()), eps)


dense2vec = full2sparse


def any2sparse(vec: Any, eps: float = 1e-9) -> list[tuple[int, float]]:
    """The pairs whose value is further than `eps` from zero."""
    if isinstance(vec, np.ndarray):
        return full2sparse(vec, eps)
    if _is_scipy(vec):
        return full2sparse(vec.toarray().reshape(vec.shape[-1]), eps)
    return [(int(index), float(value)) for index, value in vec if abs(value) > eps]


def sparse2full(doc: Pairs, length: int) -> NDArray[np.float32]:
    vector = np.zeros(length, np.float32)
    for index, value in doc:
        vector[int(index)] = value
    return vector


def _length(values: ArrayLike, norm: str) -> float:
    """In float64, where the squares of float32 neither overflow nor vanish."""
    return float(np.linalg.norm(np.asarray(values, np.float64).ravel(), _ORDERS[norm]))


def _is_scipy(value: object) -> bool:
    """Nothing can be before SciPy is imported, which is slow."""
    return "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(value)
