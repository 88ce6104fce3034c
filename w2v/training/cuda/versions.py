"""Which CuPy suits the driver. A driver runs any CUDA up to its own major version."""

import ctypes
import sys

from w2v._support.messages import setting

_DRIVER = "nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1"
_OLDEST = 12


def or_on_cpu() -> str:
    return f"to train on the CPU, pass {setting('backend', 'fused')}"


def driver_version() -> int:
    """The major one, or 0 if there is no driver. This needs no CuPy."""
    version = ctypes.c_int()
    try:
        ctypes.CDLL(_DRIVER).cuDriverGetVersion(ctypes.byref(version))
    except OSError:
        return 0
    return version.value // 1000


def extra_for_driver() -> str:
    if 0 < (driver := driver_version()) < _OLDEST:
        raise RuntimeError(
            f"{setting('backend', 'cuda')} needs a driver for CUDA {_OLDEST} or later, and this "
            f"one is for CUDA {driver}; update NVIDIA's driver, or, {or_on_cpu()}"
        )
    return "cuda12" if driver == _OLDEST else "cuda"


def check_driver(part: str, version: int) -> None:
    """`version` is the major one of a `part` that is installed."""
    from importlib.metadata import packages_distributions

    if 0 < (driver := driver_version()) < version:
        # Two CuPys overwrite each other, and any CuPy takes the newest compiler that it finds.
        clashing = *packages_distributions().get("cupy", ()), "nvidia-cuda-nvrtc"
        raise RuntimeError(
            f"{part} is for CUDA {version}, and NVIDIA's driver for CUDA {driver}; update the "
            f"driver, or run `pip uninstall {' '.join(clashing)}` and install w2v's "
            f"`{extra_for_driver()}` extra, or, {or_on_cpu()}"
        ) from None
