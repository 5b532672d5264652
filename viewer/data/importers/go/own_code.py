"""Own code in Go is `main` and the main module: not the standard library, the module cache or `vendor`."""

import re

from viewer.data.importers.go import names
from viewer.data.model.own_code import Clues, Code, Guess, OwnCodeRules

#: A module in the cache has its version in its folder's name, also after -trimpath.
_VERSIONED_MODULE = re.compile(r".*@v\d[^/]*/")
_VENDORED = re.compile(r"(?:^|/)vendor/")


def is_dependency(code: Code) -> bool:
    """Return whether a function lies in the standard library, the module cache or `vendor`."""
    src = code.src or ""
    is_fetched = bool(_VERSIONED_MODULE.match(src) or _VENDORED.search(src))
    return code.module != "main" and (is_fetched or _is_standard(code) or code.name == names.NEW_GOROUTINE)


def _is_standard(code: Code) -> bool:
    is_runtime_assembly = not code.module and ".s:" in (code.src or "")  # such as `indexbytebody`
    return is_runtime_assembly or names.is_library(code.name, code.module)


def _guess(clues: Clues) -> Guess:
    # `go install` builds the main module in the cache too.
    mains = (_VERSIONED_MODULE.match(code.src or "") for code in clues.procedures if code.name == "main.main")
    installed = tuple(folder[0] for folder in mains if folder)
    # The `main` of a test binary is generated, and the package under test may lie anywhere.
    tests = (code for code in clues.procedures if "_test.go:" in (code.src or "") and code.module)
    tested = tuple({f"{code.module}".removesuffix("_test") + "/" for code in tests})

    def is_own(code: Code) -> bool:
        return not is_dependency(code) or (code.src or "").startswith(installed) or f"{code.module}/".startswith(tested)

    return Guess(is_own, "the package under test and the main module" if tested else "main and the main module")


def _prefix(code: Code) -> str:
    """Return `github.com/gin-gonic/gin` for any of its packages."""
    parts = (code.module or code.name).split("/")
    return "/".join(parts[:3] if "." in parts[0] else parts)


def _library_name(code: Code) -> str:
    folders = [folder for folder in _prefix(code).split("/") if not re.fullmatch(r"v\d+", folder)]
    return names.shorten(folders[-1]) if folders else "library"


RULES = OwnCodeRules(guess=_guess, is_standard=_is_standard, library_name=_library_name, prefix=_prefix)
