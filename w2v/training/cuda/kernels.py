"""Finding the GPU, refusing what it cannot do, and compiling the kernels for it."""

import math
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from w2v._support.messages import in_units, require, setting
from w2v.training.cuda.versions import check_driver, extra_for_driver, or_on_cpu
from w2v.training.settings import Settings
from w2v.training.weights import row_bytes

PLANNERS = 256  # threads in a block, of the kernels that prepare a batch
SIDE = 16  # of the tensor cores' matrices: the rows of a tile, and the dimensions of a slice
_WARP, _MOST_WARPS = 32, 32  # in a block
_MOST_SLICES = 8  # that a warp's registers hold
_MOST_DIMENSIONS = _MOST_WARPS * _MOST_SLICES * SIDE
_OLDEST_CARD = 75  # the first compute capability with the instructions of warp.cu
_SOURCES = "warp.cu", "windows.cu", "rows.cu", "step.cu", "train.cu"
_BYTES_FOR_BATCHES = 1 << 28


class KernelShape(NamedTuple):
    """What the kernels take as constants, so that rows stay in registers."""

    cbow: bool
    dimension: int

    @property
    def warps(self) -> int:
        """Of one worker."""
        return math.ceil(self.dimension / (_MOST_SLICES * SIDE))

    def source(self) -> str:
        values = self._asdict() | {
            "warps": self.warps,
            "slices": math.ceil(self.dimension / (self.warps * SIDE)),
            "stride": row_bytes(self.dimension) // 4,
            "planners": PLANNERS,
        }
        constants = [f"#define {name.upper()} {value:d}" for name, value in values.items()]
        texts = [Path(__file__).with_name(name).read_text("utf-8") for name in _SOURCES]
        return "\n".join(constants + texts)


class Kernels(NamedTuple):
    subsample: Any
    lay_out: Any
    set_caps: Any
    train: Any
    threads: int  # of a worker
    most_workers: int  # that the card runs at once


def kernels_for(cbow: bool, settings: Settings) -> Kernels:
    """Or else an error that says why there can be none."""
    _check_supported(settings)
    return _compiled(KernelShape(cbow, settings.embedding_dimension), _find_device())


def _check_supported(settings: Settings) -> None:
    unsupported = not settings.loss_type.runs_on_gpu, settings.subwords, settings.reproducible
    for name, applies in zip(("loss", "subwords", "reproducible"), unsupported, strict=True):
        if applies:
            raise ValueError(
                f"{setting('backend', 'cuda')} does not support "
                f"{setting(name, getattr(settings, name))}; leave that out, or, {or_on_cpu()}"
            )
    if settings.embedding_dimension > _MOST_DIMENSIONS:
        raise ValueError(
            f"{setting('backend', 'cuda')} is limited to {_MOST_DIMENSIONS:,} dimensions; lower "
            f"{setting('embedding_dimension')}, or, {or_on_cpu()}"
        )


def _find_device() -> int:
    """The number of CuPy's current device."""
    require("cupy", extra_for_driver(), "runs on a GPU")
    import cupy

    if cupy.cuda.runtime.is_hip:
        raise RuntimeError(
            f"{setting('backend', 'cuda')} needs an NVIDIA GPU, and this CuPy is for AMD's; "
            f"{or_on_cpu()}"
        )
    try:
        device = cupy.cuda.Device()
        capability = int(device.compute_capability)
    except RuntimeError as error:
        check_driver("CuPy", _cupys_cuda())
        raise RuntimeError(
            f"{setting('backend', 'cuda')} found no NVIDIA GPU that it can use ({error}); check "
            f"nvidia-smi and CUDA_VISIBLE_DEVICES, or, {or_on_cpu()}"
        ) from None
    if capability < _OLDEST_CARD:
        raise RuntimeError(
            f"{setting('backend', 'cuda')} needs a GPU of compute capability {_OLDEST_CARD / 10} "
            f"or later, and this one has {capability / 10}; {or_on_cpu()}"
        )
    return int(device.id)


def _cupys_cuda() -> int:
    import cupy

    return int(cupy.cuda.driver.get_build_version()) // 1000


@cache
def _compiled(shape: KernelShape, device: int) -> Kernels:
    import cupy

    try:
        module = cupy.RawModule(code=shape.source(), options=("--std=c++17",))
        *planners, train = map(module.get_function, Kernels._fields[:4])
    except (RuntimeError, cupy.cuda.compiler.CompileException) as error:
        compiler = 0
        with suppress(RuntimeError):  # there is none
            compiler, _ = cupy.cuda.nvrtc.getVersion()
        check_driver("the compiler that CuPy found", compiler)
        raise RuntimeError(
            f"CuPy could not compile the kernels for this GPU ({error}); for the compiler that "
            f'suits this CuPy, run `pip install -U "cuda-toolkit[cudart,nvrtc]=={_cupys_cuda()}.*"`'
            f", or, {or_on_cpu()}"
        ) from None
    occupancy = cupy.cuda.driver.occupancyMaxActiveBlocksPerMultiprocessor
    multiprocessors = cupy.cuda.Device(device).attributes["MultiProcessorCount"]
    threads = _WARP * shape.warps
    most_workers = multiprocessors * occupancy(train.kernel.ptr, threads, 0)
    return Kernels._make([*planners, train, threads, most_workers])


def check_fits_on_gpu(size: int, dimension: int) -> None:
    import cupy

    needed = size * (2 * row_bytes(dimension) + 40) + _BYTES_FOR_BATCHES
    if needed > (free := cupy.cuda.Device().mem_info[0]):
        raise MemoryError(
            f"a model of {size:,} words in {dimension:,} dimensions needs {in_units(needed)} on "
            f"the GPU, which has {in_units(free)} free; lower {setting('embedding_dimension')} or "
            f"{setting('max_vocabulary')}, or, {or_on_cpu()}"
        )
