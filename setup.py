"""Compile every module of viewer/data/kernels. Without a C compiler the install goes on, and they run interpreted."""

import os
import runpy
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

kernels = runpy.run_path("viewer/data/kernels/__init__.py")
SOURCES = {source.stem: source for source in kernels["sources"]()}
# Kernels read untrusted bytes, so bounds checks stay on: a slip is an IndexError, never a read outside a buffer.
DIRECTIVES = {"boundscheck": True, "wraparound": False, "initializedcheck": False, "show_performance_hints": False}


class BuildKernels(build_ext):
    def get_ext_filename(self, fullname: str) -> str:
        *package, module = fullname.split(".")
        return str(Path(*package, kernels["compiled_file"](SOURCES[module]).name))


extensions = cythonize(
    [
        Extension(
            f"viewer.data.kernels.{name}",
            [source.as_posix()],
            # Damaged numbers may overflow, which must wrap and not be undefined.
            extra_compile_args=[] if os.name == "nt" else ["-O3", "-g0", "-fwrapv"],
        )
        for name, source in SOURCES.items()
    ],
    build_dir="build/kernels",
    compiler_directives=DIRECTIVES,
    quiet=True,
)
for extension in extensions:
    extension.optional = True
setup(ext_modules=extensions, cmdclass={"build_ext": BuildKernels}, options={"build_ext": {"parallel": os.cpu_count()}})
