"""What we use of CuPy, over emulator.h, so that the kernels' logic is tested without a card."""

import atexit
import ctypes
import shutil
import subprocess
import tempfile
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from w2v.training.cuda.kernels import Kernels

_LAUNCHER = 'extern "C" void launch_{0}(int b, int t, void **at) {{ launch({0}, b, t, at); }}\n'


class DeviceArray(np.ndarray):
    def set(self, source, stream=None):
        assert (source.shape, source.dtype) == (self.shape, self.dtype)
        self[...] = source

    def get(self, stream, *, out, blocking=True):
        out[...] = self


class Device(nullcontext):
    id, compute_capability, mem_info = 0, "90", (2**36, 2**36)

    def __init__(self, id=0):
        super().__init__()
        self.attributes = {"MultiProcessorCount": 3}

    def synchronize(self):
        pass


class Instant(nullcontext):
    """A stream or an event. All work is done as soon as it is asked for."""

    def __init__(self, **_):
        super().__init__()

    def record(self, *_):
        pass

    wait_event = synchronize = record


class Kernel:
    kernel = SimpleNamespace(ptr=0)

    def __init__(self, launcher):
        self._launcher = launcher

    def __call__(self, blocks, threads, arguments):
        assert all(isinstance(each, DeviceArray) or each.ndim == 0 for each in arguments)
        values = [np.array(each.ctypes.data if each.ndim else each) for each in arguments]
        self._launcher(*blocks, *threads, np.array([each.ctypes.data for each in values]).ctypes)


@cache
def _precompiled(options):
    """The header, whose standard library takes longer to compile than the kernels do."""
    folder = tempfile.TemporaryDirectory()
    atexit.register(folder.cleanup)
    header = shutil.copy(Path(__file__).with_suffix(".h"), folder.name)
    subprocess.run(["c++", *options, "-fPIC", "-x", "c++-header", header], check=True)
    return header


@cache
def compiled(code, options, architecture):
    source = code + "".join(map(_LAUNCHER.format, Kernels._fields[:4]))
    flags = *options, f"-D__CUDA_ARCH__={architecture}", "-include", _precompiled(options)
    with tempfile.TemporaryDirectory() as folder:
        command = "c++", *flags, "-shared", "-fPIC", "-o", f"{folder}/kernels.so", "-x", "c++", "-"
        subprocess.run(command, input=source, text=True, check=True)
        library = ctypes.CDLL(f"{folder}/kernels.so")
    return SimpleNamespace(get_function=lambda name: Kernel(library[f"launch_{name}"]))


def modules(architecture):
    """Stand-ins for `cupy` and `cupyx`."""
    cuda = SimpleNamespace(
        Device=Device,
        Stream=Instant,
        Event=Instant,
        Memory=lambda size: np.full(size, 255, np.uint8),  # NaN, and no valid index
        MemoryPointer=lambda memory, offset: memory[offset:],
        driver=SimpleNamespace(
            occupancyMaxActiveBlocksPerMultiprocessor=lambda *_: 1, get_build_version=lambda: 13050
        ),
        runtime=SimpleNamespace(is_hip=False),
        nvrtc=SimpleNamespace(getVersion=lambda: (13, 5)),
        compiler=SimpleNamespace(CompileException=subprocess.CalledProcessError),
    )
    cupy = SimpleNamespace(
        __spec__=__spec__,
        cuda=cuda,
        ndarray=DeviceArray,
        RawModule=lambda code, options: compiled(code, options, architecture),
    )
    return {"cupy": cupy, "cupyx": SimpleNamespace(empty_pinned=np.empty)}
