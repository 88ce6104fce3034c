"""Finding the card, refusing what it cannot do, and compiling the kernels for it."""

from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple, Self

from w2v._support.extras import require
from w2v._support.room import in_units
from w2v.training.settings import Settings
from w2v.training.weights import row_bytes

HIGHEST_DIMENSION = 4096  # a block has at most 1,024 threads, and each holds four floats of a row
PLANNERS = 256  # threads that lay out the windows of one chunk
LARGEST_GROUP = 16  # of context words in one step, as on the CPU
_WARP = 32
_OLDEST_CARD = 75  # the compute capability that CUDA 13 starts at
_SOURCES = "warp.cu", "windows.cu", "step.cu", "walk.cu"
_BYTES_FOR_BATCHES = 1 << 28
_USE_THE_CPU = "to train on the CPU, pass `backend='fused'`"


class Shape(NamedTuple):
    """What the kernels take as constants, so that rows stay in registers."""

    cbow: bool
    dimension: int
    negatives: int
    group: int  # the most context words that are loaded at once

    @classmethod
    def of(cls, kind: str, settings: Settings) -> Self:
        widest = sum(settings._sides) * settings.window_size
        group = LARGEST_GROUP if settings.context == "sentence" else min(widest, LARGEST_GROUP)
        return cls(kind == "cbow", settings.embedding_dimension, settings.negative_rate, group)

    @property
    def threads(self) -> int:
        """Of one walker."""
        return _WARP * -(-self.dimension // (4 * _WARP))

    def source(self) -> str:
        stride = row_bytes(self.dimension) // 4
        values = self._asdict() | {"threads": self.threads, "stride": stride, "planners": PLANNERS}
        constants = [f"#define {name.upper()} {value:d}" for name, value in values.items()]
        texts = [(files(__package__) / name).read_text("utf-8") for name in _SOURCES]
        return "\n".join(constants + texts)


class Kernels(NamedTuple):
    plan: Any
    walk: Any
    threads: int  # of a walker
    most_walkers: int  # that the card runs at once


def kernels_for(kind: str, settings: Settings) -> Kernels:
    """Or else an error that says why there can be none."""
    _check_supported(settings)
    return _compiled(Shape.of(kind, settings), _find_card())


def _check_supported(settings: Settings) -> None:
    for name, supported in ("loss", "negative"), ("subwords", None), ("reproducible", False):
        if (value := getattr(settings, name)) != supported:
            raise ValueError(
                f"`backend='cuda'` does not support `{name}={value!r}`; leave that out, or, "
                f"{_USE_THE_CPU}"
            )
    if settings.embedding_dimension > HIGHEST_DIMENSION:
        raise ValueError(
            f"`backend='cuda'` is limited to {HIGHEST_DIMENSION:,} dimensions; lower "
            f"`embedding_dimension`, or, {_USE_THE_CPU}"
        )


def _find_card() -> int:
    """The number of CuPy's current device."""
    require("cupy", "cuda", "runs on a GPU")
    import cupy

    try:
        device = cupy.cuda.Device()
        capability = int(device.compute_capability)
    except RuntimeError as error:
        raise RuntimeError(
            f"`backend='cuda'` found no NVIDIA GPU that it can use ({error}); check nvidia-smi "
            f"and CUDA_VISIBLE_DEVICES, or, {_USE_THE_CPU}"
        ) from None
    if capability < _OLDEST_CARD:
        raise RuntimeError(
            f"`backend='cuda'` needs a GPU of compute capability {_OLDEST_CARD / 10} or later, and "
            f"this one has {capability / 10}; {_USE_THE_CPU}"
        )
    return int(device.id)


@cache
def _compiled(shape: Shape, card: int) -> Kernels:
    import cupy

    try:
        module = cupy.RawModule(code=shape.source(), options=("--std=c++17",))
        plan, walk = module.get_function("plan"), module.get_function("walk")
    except (RuntimeError, cupy.cuda.compiler.CompileException) as error:
        raise RuntimeError(
            f"CuPy could not compile the kernels for this GPU ({error}); install the CuPy and the "
            f"CUDA toolkit that suit the card and its driver, or, {_USE_THE_CPU}"
        ) from None
    occupancy = cupy.cuda.driver.occupancyMaxActiveBlocksPerMultiprocessor
    multiprocessors = cupy.cuda.Device(card).attributes["MultiProcessorCount"]
    most_walkers = multiprocessors * occupancy(walk.kernel.ptr, shape.threads, 0)
    return Kernels(plan, walk, shape.threads, most_walkers)


def check_fits_on_card(size: int, dimension: int) -> None:
    import cupy

    needed = size * (2 * row_bytes(dimension) + 24) + _BYTES_FOR_BATCHES
    if needed > (free := cupy.cuda.Device().mem_info[0]):
        raise MemoryError(
            f"a model of {size:,} words in {dimension:,} dimensions needs {in_units(needed)} on "
            f"the GPU, which has {in_units(free)} free; lower `embedding_dimension` or "
            f"`max_vocabulary`, or, {_USE_THE_CPU}"
        )
