"""Own code in V8's files is the scripts outside `node:` and `node_modules`."""

import re

from viewer.data.importers.v8 import names
from viewer.data.model.own_code import Clues, Code, Guess, OwnCodeRules

#: Up to the last package in a path, since packages nest.
_PACKAGE = re.compile(r"(?:.*[/\\])?node_modules[/\\](?P<name>(?:@[^/\\]+[/\\])?[^/\\]+)")


def _script(code: Code) -> str:
    return code.module or re.sub(r"(?::\d+)+$", "", code.src or "")


def _is_standard(code: Code) -> bool:
    return not _PACKAGE.match(_script(code)) and names.is_library(code.name, _script(code))


def _guess(clues: Clues) -> Guess:
    has_places = any(map(_script, clues.types))

    def is_own(code: Code) -> bool:
        if code.is_type and not has_places:  # Only its name tells a class from the built-in ones.
            return code.name in clues.specific_types
        return not (_is_standard(code) or _PACKAGE.match(_script(code)))

    return Guess(is_own, "scripts outside Node and node_modules")


def _library_name(code: Code) -> str:
    if package := _PACKAGE.match(_script(code)):
        return package["name"]
    if _is_standard(code):
        return "node" if _script(code) else "built-in"
    return re.split(r"[/\\]", _script(code))[-1]


def _prefix(code: Code) -> str:
    package = _PACKAGE.match(_script(code))
    return f"node_modules/{package['name']}" if package else _script(code) or code.name


RULES = OwnCodeRules(guess=_guess, is_standard=_is_standard, library_name=_library_name, prefix=_prefix)
