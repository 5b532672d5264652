"""Own code in V8's files is the scripts outside `node:` and `node_modules`, or else the installed tool that was run."""

import re
from pathlib import PureWindowsPath

from viewer.data.importers.v8 import names
from viewer.data.model.own_code import Clues, Code, Guess, OwnCodeRules


def _script(code: Code) -> str:
    return code.module or re.sub(r"(?::\d+)+$", "", code.src or "")


def _is_standard(code: Code) -> bool:
    return not _package(code) and names.is_library(code.name, _script(code))


def _package(code: Code) -> str | None:
    return names.package_of(_script(code))


def _installed_tool(clues: Clues) -> str | None:
    """Return the package of a command such as `npx eslint`, if it runs no script of the user's."""
    with_script = [code for code in (*clues.procedures, *clues.types) if _script(code)]
    if not all(names.is_library(code.name, _script(code)) for code in with_script):
        return None
    if clues.application:
        return clues.application
    command = PureWindowsPath(clues.program).stem
    if command in map(_package, with_script):
        return command
    packages = {_package(code) for code in with_script if PureWindowsPath(_script(code)).stem == command}
    return packages.pop() if len(packages) == 1 else None


def _guess(clues: Clues) -> Guess:
    has_places = any(map(_script, clues.types))
    if tool := _installed_tool(clues):
        return Guess(lambda code: _package(code) == tool, f"package {tool}")

    def is_own(code: Code) -> bool:
        if code.is_type and not has_places:  # Only its name tells a class from the built-in ones.
            return code.name in clues.specific_types
        return not (_is_standard(code) or _package(code))

    return Guess(is_own, "scripts outside Node and node_modules")


def _library_name(code: Code) -> str:
    if package := _package(code):
        return package
    if _is_standard(code):
        return "node" if _script(code) else "built-in"
    return re.split(r"[/\\]", _script(code))[-1]


def _prefix(code: Code) -> str:
    package = _package(code)
    return f"node_modules/{package}" if package else _script(code) or code.name


RULES = OwnCodeRules(guess=_guess, is_standard=_is_standard, library_name=_library_name, prefix=_prefix)
