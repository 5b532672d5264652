"""The hot loops: ordinary Python modules, which setup.py also compiles with Cython where there is a C compiler.

A compiled module carries the checksum of its source in its file name, and is imported only while the two agree. So an
edited kernel runs interpreted until it is built again. With HEAPGLASS_INTERPRETED=1 all of them do.
"""

import os
import sys
import zlib
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path

#: Files of this size together are worth the warning, if the kernels run interpreted.
LARGE_FILE_BYTES = 10_000_000
LONG_WAIT = "This may take minutes. heapglass is many times faster if it is installed where there is a C compiler."

_FOLDER = Path(__file__).parent


def sources() -> list[Path]:
    return sorted(_FOLDER.glob("[!_]*.py"))


def compiled_file(source: Path) -> Path:
    """Return the file that the present text of a kernel compiles to."""
    return source.with_name(f"{source.stem}.{zlib.crc32(source.read_bytes()):08x}{EXTENSION_SUFFIXES[0]}")


def runs_compiled(source: Path) -> bool:
    return not os.environ.get("HEAPGLASS_INTERPRETED") and compiled_file(source).exists()


def all_compiled() -> bool:
    return all(map(runs_compiled, sources()))


class _CompiledKernelFinder:
    """An import hook that loads a kernel's compiled file in place of its source, while their checksums agree."""

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        package, _dot, module = name.rpartition(".")
        if package == __name__ and (source := _FOLDER / f"{module}.py").exists() and runs_compiled(source):
            return spec_from_file_location(name, compiled_file(source))
        return None


sys.meta_path.insert(0, _CompiledKernelFinder())
