"""Own code is the frames whose source, or else whose binary, lies outside the folders of the system and of packages.

A procedure's module is the name of its source file. In a system's library, or without lines, it is the binary's path.
"""

import re
from pathlib import PurePosixPath

from viewer.data.model import native_names
from viewer.data.model.own_code import Clues, Code, Guess, OwnCodeRules
from viewer.data.model.stack_labels import is_unnamed

#: Where the sources and binaries of other people's packages lie, within a project or a home folder.
_PACKAGE_FOLDER = re.compile(
    r"(?:^|/)(?:third[_-]?party|3rdparty|vendor|external|_deps|subprojects|vcpkg_installed|\.conan2?|site-packages"
    r"|node_modules|\.cargo/git|\.rustup|nix/store|include/c\+\+)/"
)
_HEADERS_OF = re.compile(r".*/include/(?:\w+-linux-\w+/)?([^/]+?)(?:-[\d.]+)?(?:/|\.h)")
_CRATE = re.compile(r".*/\.cargo/registry/src/[^/]+/([^/]+?)-\d")
_ENTRY_POINT = "_start"


def is_foreign_path(path: str | None) -> bool:
    return bool(path and (native_names.SYSTEM_FOLDER.match(path) or _PACKAGE_FOLDER.search(path)))


def is_own(code: Code) -> bool:
    """Return whether a frame is the program's own. One without a symbol is not, since nothing could be said of it."""
    if is_foreign_path(code.module) or is_foreign_path(code.src) or is_unnamed(code.name):
        return False
    return code.name != _ENTRY_POINT and not native_names.is_library(code.name, None)


def _guess(_: Clues) -> Guess:
    return Guess(is_own, "sources outside system folders and headers")


def _is_standard(code: Code) -> bool:
    """A frame without a symbol counts too, so that a finding names the nearest caller that has one."""
    return is_unnamed(code.name) or _library_name(code) in ("libc", "std") or native_names.is_library(code.name, None)


def _library_name(code: Code) -> str:
    file, src = PurePosixPath(code.module or "").name, code.src or ""
    if shared := native_names.shared_library_name(file):
        return shared
    if src.startswith("/rustc/"):
        return "std"
    if package := _HEADERS_OF.match(src) or _CRATE.match(src):
        return package[1].replace("c++", "std")
    return file or "allocator"


RULES = OwnCodeRules(guess=_guess, is_standard=_is_standard, library_name=_library_name)
