"""Own code in C, C++ and Rust is the frames whose source lies outside system folders and headers.

Massif prints a file without its folder, and an inlined function without its namespace. So a file is the system's if
its name says so, or if some function in it has a name that only the system may use.
"""

import re

from viewer.data.model import native_names
from viewer.data.model.own_code import Clues, Code, Guess, OwnCodeRules

#: The headers of the C++ library, and the files of the C library's start, loader and name service.
_SYSTEM_FILE = re.compile(
    r"(?:stl_\w+|(?:new_)?allocator|alloc_traits|allocated_ptr|(?:shared|unique)_ptr\w*|basic_string|char_traits"
    r"|hashtable(?:_policy)?|unordered_(?:map|set)|std_\w+|invoke|ranges_\w+|uses_allocator\w*|libc_start_call_main)\.h"
    r"|\w+\.tcc|[a-z_]+|(?:dl-[\w-]+|nss_\w+|rtld[\w-]*|libc-start|pthread_\w+|allocatestack|clone3?)\.[chS]"
)
_HEADER = re.compile(r".*\.(?:h|hpp|ipp)")
#: A program may specialise `std::hash` and the like in a header of its own.
_LIBRARY_TEMPLATE = re.compile(r"(?:\S+ )?(?:std::(?!hash<|less<|formatter<|swap)|__gnu_cxx::|boost::|absl::)")
_RESERVED_IN_C = re.compile(r"_IO_|_dl_|_nl_|__(?!static_init|wrap_)[a-zA-Z]|\w+@@?GLIBC")


def _file_name(code: Code) -> str:
    return (code.module or "").rpartition("/")[2]


def _is_system_file(code: Code) -> bool:
    """Return whether a frame shows that its whole file is the system's."""
    file = code.module or ""
    if "/" in file:
        return bool(native_names.SYSTEM_FOLDER.match(file))
    if _SYSTEM_FILE.fullmatch(file):
        return True
    if _HEADER.fullmatch(file):
        return bool(_LIBRARY_TEMPLATE.match(code.name))
    return file.endswith(".c") and (file == f"io{code.name}.c" or bool(_RESERVED_IN_C.match(code.name)))


def _is_standard(code: Code) -> bool:
    file = code.module or ""
    is_standard_file = _is_system_file(code) if "/" not in file else _library_name(code) in ("libc", "std")
    return is_standard_file or native_names.is_library(code.name, None)


def is_foreign(code: Code) -> bool:
    """Return whether a frame alone shows that it is not the program's own."""
    return _is_standard(code) or _is_system_file(code)


def _guess(clues: Clues) -> Guess:
    system_files = {code.module for code in clues.procedures if _is_system_file(code)}
    # Massif names the executable only for want of its lines. Frames that do have lines are then the system's.
    in_executable = [code for code in clues.procedures if _file_name(code) == clues.program and code.name != "_start"]
    is_stripped = bool(in_executable) and all(code.name in ("???", "(below main)") for code in in_executable)
    is_stripped &= not any(code.name == "main" for code in clues.procedures)

    def is_own(code: Code) -> bool:
        if is_stripped and "/" not in (code.module or ""):
            return False
        return code.module not in system_files and not _is_standard(code)

    return Guess(is_own, "sources outside system folders and headers")


def _library_name(code: Code) -> str:
    file = _file_name(code)
    if shared := native_names.shared_library_name(file):
        return shared
    if "/" not in (code.module or "") and _is_system_file(code):
        return "libc" if file.endswith((".c", ".S", "_main.h")) else "std"
    return file or "allocator"


RULES = OwnCodeRules(guess=_guess, is_standard=_is_standard, library_name=_library_name)
