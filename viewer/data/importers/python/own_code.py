"""Own code in Python is the files outside the standard library and site-packages.

An installed package is own too if the command names it as the application to run. Where there is neither, the program
is itself an installed package, and is known by the name of its command.
"""

import re

from viewer.data.importers.python import names
from viewer.data.model.own_code import Clues, Code, Guess, OwnCodeRules

_CONSOLE_SCRIPT = re.compile(r".*[/\\](?:bin[/\\][^/\\.]+|Scripts[/\\].*)")
_OUTSIDE_LIBRARIES = "files outside the standard library and site-packages"


def _file(code: Code) -> str:
    return re.sub(r":\d+$", "", code.src or "")


def _is_standard(code: Code) -> bool:
    return not _file(code) or names.is_standard(_file(code))


def _is_outside_libraries(code: Code) -> bool:
    return not (_is_standard(code) or names.package_of(_file(code)))


def _guess(clues: Clues) -> Guess:
    everything = [*clues.procedures, *clues.types]
    has_own = any(_is_outside_libraries(code) and not _CONSOLE_SCRIPT.fullmatch(_file(code)) for code in everything)
    packages = {names.package_of(_file(code)) for code in everything}
    command = clues.program.partition(".")[0].replace("-", "_")
    tool = next((name for name in (command, command.partition("_")[0]) if name in packages), None)
    application = clues.application
    if has_own and application:
        return Guess(
            lambda code: _is_outside_libraries(code) or names.package_of(_file(code)) == application,
            f"package {application}, and {_OUTSIDE_LIBRARIES}",
        )
    if has_own or not (package := application or tool):
        return Guess(_is_outside_libraries, _OUTSIDE_LIBRARIES)
    return Guess(lambda code: names.package_of(_file(code)) == package, f"package {package}")


def _library_name(code: Code) -> str:
    file = _file(code)
    if not file or file.startswith("<"):
        return "python"
    return names.package_of(file) or names.module_of(file).partition(".")[0]


def _prefix(code: Code) -> str:
    return names.package_of(_file(code)) or _file(code) or code.name


RULES = OwnCodeRules(guess=_guess, is_standard=_is_standard, library_name=_library_name, prefix=_prefix)
