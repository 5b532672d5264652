"""The names of C, C++ and Rust functions: which are wrappers or library routines, and how to shorten them."""

import re
from functools import lru_cache

from viewer.data.model.stack_labels import CALLED_BY

ROOT = "(all)"
SYSTEM_FOLDER = re.compile(
    r"/(?:usr/(?:local/)?)?(?:lib(?:32|64|exec)?|include)/|/(?:usr/)?s?bin/|/rustc/|.*/(?:\.cargo/registry|sysdeps)/"
)

#: xmalloc, g_malloc0, PyMem_RawRealloc, safe_strdup; but of the plain `alloc`s only those that name no kind of object.
_WRAPPER = re.compile(
    r"\w*(?:(?:m|re|[_a-z]?[cz])alloc|strn?dup|memdup|mem_?align|asprintf)\w*"
    r"|_*(?:(?:[a-z]|my|safe|checked|must|try|do|raw|sys|os|util|mem|memory|heap|pool|arena|slab|aligned|g_slice)_?)*"
    r"alloc(?:ate)?(?:0|_?(?:or_die|zeroed|bytes|mem|memory|block|aligned|impl|internal))?"
    r"|_*(?:[a-z]+_)?(?:mem(?:ory)?_?(?:get|new)|(?:get|new)_?mem(?:ory)?)",
    re.IGNORECASE,
)
_LIBRARY_NAME = re.compile(
    r"operator new|<?(?:std|__gnu_cxx|__cxxabiv1|boost|absl|alloc|core|hashbrown)::"
    r"|Q(?:ArrayData|String|ByteArray|List|Vector|Hash|Map)\w*::"
    r"|g_(?:slice|s?list|queue|(?:ptr_|byte_)?array|hash_table|string|str[a-z]+|new)\w*$"
    r"|_IO_|__(?:libc|GI|rust|rdl)_|_dl_|(?:getline|getdelim|fopen|mmap|s?brk)(?:64)?(?:@.*)?$|\?\?\?$|\(below main\)$"
)
_LIBRARY_FILE = re.compile(r"(?:lib)?(.+?)(?:-[\d.]+)?\.so(?:\..*)?")
_SYSTEM_LIBRARY = re.compile(r"/(?:usr/)?lib(?:32|64|exec)?/.*\.so")
#: The brackets in an operator's name open and close nothing.
_OPERATOR_OR_BRACKET = re.compile(r"(\boperator ?(?:\(\)|\[\]|<=>|->\*?|<<?=?|>>?=?)|[<>()])")
_NOISE = re.compile(r"\(anonymous namespace\)::|::h[0-9a-f]{16}$| \[clone [^\]]*\]|\[abi:\w+\]")
_TRAIT_METHOD = re.compile(r"^<&?(?:mut )?(.+?) as .+>(?=::)")
_OPENING, _CLOSING = ("<", "("), (">", ")")


@lru_cache(maxsize=65_536)
def is_library(function: str, file: str | None) -> bool:
    """Return whether a function only allocates on behalf of its callers, as far as its name and file tell."""
    if function == ROOT or _LIBRARY_NAME.match(function) or _SYSTEM_LIBRARY.match(file or ""):
        return True
    qualified = _qualified_name(function)
    return bool(_LIBRARY_NAME.match(qualified) or _WRAPPER.fullmatch(qualified.rpartition("::")[2]))


def shared_library_name(file: str) -> str | None:
    """Return `glib` for `libglib-2.0.so.0`, and None for a file that is no shared library."""
    if not (shared := _LIBRARY_FILE.fullmatch(file)):
        return None
    return "libc" if re.fullmatch(r"c|pthread|ld(?:-.*)?", shared[1]) else shared[1].replace("stdc++", "std")


@lru_cache(maxsize=65_536)
def shorten(name: str) -> str:
    """Return `vector::push_back` for `void std::vector<int, std::allocator<int> >::push_back(int const&)`."""
    return CALLED_BY.join(map(_shorten_frame, name.split(CALLED_BY)))


def _shorten_frame(frame: str) -> str:
    function, colon, line = frame.rpartition(":")
    if not (line.isdigit() and function):
        function, colon, line = frame, "", ""
    return "::".join(_qualified_name(function).split("::")[-2:]) + colon + line


def _qualified_name(function: str) -> str:
    """Return a function's name without its result type, template arguments and parameters."""
    if not re.search(r"::|\S[<(]", function):
        return function  # a C function, or a placeholder such as (small callers)
    text = _TRAIT_METHOD.sub(r"\1", _NOISE.sub("", function))
    kept, depth = [], 0
    for token in _OPERATOR_OR_BRACKET.split(text):
        depth += token in _OPENING
        if not depth:
            kept.append(token)
        depth -= depth > 0 and token in _CLOSING
    bare = re.sub(r" (?:const|volatile|&&?)(?=$|::| )", "", "".join(kept)).strip()
    scope, operator, symbol = bare.partition("operator ")
    return (scope.rpartition(" ")[2] + operator + symbol) or function
