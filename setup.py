"""Builds the Cython modules over the C core. Everything else is in pyproject.toml."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# No -march: each kernel names its own instruction set, and one is chosen at run time.
GNU_FLAGS = ["-std=c11", "-O3", "-g0", "-fno-wrapv", "-fno-math-errno", "-fvisibility=hidden"]
GNU_FLAGS += ["-ffp-contract=off"]  # so that 16-bit training gives the same bits everywhere
# MSVC and clang-cl take an instruction set only for a whole file.
MSVC_FLAGS = ["/std:c11", "/O2"]
MSVC_TARGETS = {"avx2": "/arch:AVX2", "avx512": "/arch:AVX512"}
# These win over ours, unlike CFLAGS, which many systems set to something slower.
LAST_FLAGS = os.environ.get("W2V_CFLAGS", "").split()


class BuildCore(build_ext):
    def build_extension(self, extension: Extension) -> None:
        is_msvc = self.compiler.compiler_type == "msvc"
        extension.extra_compile_args = (MSVC_FLAGS if is_msvc else GNU_FLAGS) + LAST_FLAGS
        if is_msvc and self.plat_name == "win-amd64":
            self.compile_kernels(extension)
        super().build_extension(extension)

    def compile_kernels(self, extension: Extension) -> None:
        for source in [each for each in extension.sources if Path(each).stem in MSVC_TARGETS]:
            extension.sources.remove(source)
            extension.depends.append(source)
            extension.extra_objects += self.compiler.compile(
                [source],
                self.build_temp,
                include_dirs=extension.include_dirs,
                extra_postargs=[MSVC_TARGETS[Path(source).stem], *extension.extra_compile_args],
            )


def wrapper(name: str) -> Extension:
    """`w2v/_core/NAME.pyx`, linked with everything in `csrc/NAME`."""
    sources = sorted(path.as_posix() for path in Path("csrc", name).rglob("*.c"))
    headers = sorted(path.as_posix() for path in Path("csrc").rglob("*.h"))
    return Extension(
        f"w2v._core.{name}",
        [f"w2v/_core/{name}.pyx", *sources],
        include_dirs=["csrc"],
        depends=headers,
    )


setup(
    ext_modules=cythonize(
        [wrapper(name) for name in ("merge", "text", "train", "vectors")], build_dir="build"
    ),
    cmdclass={"build_ext": BuildCore},
    options={"build_ext": {"parallel": os.cpu_count()}},
)
