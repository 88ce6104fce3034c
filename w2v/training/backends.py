"""Setting up the C trainer that the settings ask for."""

import os

from w2v._core import train as core
from w2v.text.vocabulary import Vocabulary
from w2v.training.settings import Settings
from w2v.training.weights import Weights

KERNEL_VARIABLE = "W2V_KERNEL"


def choose_kernel(backend: str) -> str:
    """The fastest fused kernel unless the environment names another; or "blas"."""
    if backend == "blas":
        return backend
    available = core.kernels()
    kernel = os.environ.get(KERNEL_VARIABLE, "").lower() or available[0]
    if kernel not in available:
        raise ValueError(
            f"{KERNEL_VARIABLE}={kernel} is not a kernel that this machine can run; "
            f"unset it, or choose from {', '.join(available)}"
        )
    return kernel


def make_trainer(
    weights: Weights, vocabulary: Vocabulary, settings: Settings, *, cbow: bool
) -> core.Trainer:
    return core.Trainer(
        weights.padded_inputs,
        weights.padded_outputs,
        dimension=settings.embedding_dimension,
        cbow=cbow,
        loss=settings.loss,
        negatives=settings.negative_rate,
        counts=vocabulary.counts,
        chances=vocabulary.chances(settings.negative_exponent),
        kernel=choose_kernel(settings.backend),
    )
