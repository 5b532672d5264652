"""Record a Python program with the probe in `probes/python`, which every Python that it starts finds by PYTHONPATH."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from viewer.data.errors import UsageError
from viewer.recording.recorder import NO_CENSUS, Launch, Program, Recorder, Request

_PROBE = Path(__file__).with_name("probes") / "python"
_BY_TYPE, _BY_LINE = "type", "line"
_INTERPRETER = re.compile(r"python[\d.]*[tw]?(?:\.exe)?", re.IGNORECASE)
_SHEBANG = re.compile(
    rb"#!\s*(?:\S*/env\s+(?:-S\s+)?)?(?P<python>(?:\S*/)?python[\d.]*t?)(?P<flags>[ \t][^\r\n]*)?\r?\n"
)
#: One word of Python's own flags. After -c or -m, the rest is the program's.
_FLAGS = re.compile(r"-(?P<plain>[^cmWX-]*)(?:(?P<with_value>[cmWX])(?P<value>.*))?", re.DOTALL)
_IGNORING_THE_PATH = frozenset("IES")


class PythonRecorder(Recorder):
    """Runs an interpreter, or a script whose first line names one, as a console script's does."""

    accepts = "python, or a script that it runs"
    breakdown_names = (NO_CENSUS, _BY_TYPE, _BY_LINE)
    why_no_profile = "The probe needs CPython 3.9 or later, with its ctypes and zlib modules."
    first_interval = 0

    def __init__(self, executable: Path, command: Sequence[str], flags: Sequence[str] = ()) -> None:
        super().__init__(executable, command, flags)
        self._words = list(command)  # as the interpreter gets them
        if shebang := _shebang(executable):
            own_flags = os.fsdecode(shebang["flags"] or b"").split()
            self._words = [os.fsdecode(shebang["python"]), *own_flags, str(executable), *command[1:]]
        self._own_flags, self._program = _split_flags(self._words[1:])
        named = self._program[1:] if self._program[:1] == ["-m"] else self._program
        if named and not named[0].startswith("-"):
            self.name = Path(named[0]).name.removesuffix(".py").replace(".", "-") or self.name
        self.name = self.launched = self.name.replace(".", "-")

    @staticmethod
    def recognises(executable: Path) -> bool:
        return bool(_INTERPRETER.fullmatch(executable.name) or _shebang(executable))

    @classmethod
    def through_environment(cls, request: Request, command: Sequence[str]) -> Launch:
        mode = request.breakdown if request.breakdown in cls.breakdown_names else _BY_TYPE
        stem = request.stem.absolute()
        environment = {
            "PYTHONPATH": os.pathsep.join(filter(None, [str(_PROBE), request.environment.get("PYTHONPATH")])),
            "HEAPGLASS_PYTHON_PROBE": f"{mode} {request.interval} {os.getpid()} {stem}",
        }
        first = Path(f"{request.stem}.pyheap")
        return Launch(
            [],
            [first],
            environment=environment,
            afterwards=lambda: _name_the_main_file(first),
            programs=lambda: [Program(first.stem, [first])] if first.exists() else [],
        )

    def breakdowns(self, wanted: Sequence[str], *, census_by_default: bool) -> list[str]:
        if set(wanted) - set(self.breakdown_names):
            raise UsageError(f"For Python, --by is one of {', '.join(self.breakdown_names)}.")
        return list(dict.fromkeys(wanted or [_BY_TYPE if census_by_default else NO_CENSUS]))

    def warnings(self, breakdowns: Sequence[str]) -> list[str]:
        return ["Tracing every allocation makes the program many times slower."] * (_BY_LINE in breakdowns)

    def launch(self, request: Request) -> Launch:
        launch = self.through_environment(request, self.command)._replace(starts_others=_redirects(self.executable))
        flags = [*self.flags, *self._own_flags]
        if _ignores_the_path(flags) and self._program:
            return launch._replace(words=[self._words[0], *flags, str(_PROBE / "isolated.py"), *self._program])
        return launch._replace(words=[self._words[0], *flags, *self._program] if self.flags else self.command)


def _redirects(executable: Path) -> bool:
    """Return whether it is the python.exe of a virtual environment, which starts the real one as its child."""
    return executable.suffix.lower() == ".exe" and (executable.parent.parent / "pyvenv.cfg").exists()


def _shebang(executable: Path) -> re.Match[bytes] | None:
    with executable.open("rb") as file:
        return _SHEBANG.match(file.read(512))


def _split_flags(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the interpreter's own flags, and what it runs: a script, or -m or -c and its value, with the arguments."""
    flags, rest = [], list(words)
    while rest and rest[0] != "-" and (flag := _FLAGS.fullmatch(rest[0])):
        word, letter = rest.pop(0), flag["with_value"]
        if letter in ("c", "m"):
            flags += [f"-{flag['plain']}"] * bool(flag["plain"])
            return flags, [f"-{letter}", *filter(None, [flag["value"]]), *rest]
        flags.append(word)
        if letter and not flag["value"] and rest:
            flags.append(rest.pop(0))
    return flags, rest


def _ignores_the_path(flags: Sequence[str]) -> bool:
    matches = filter(None, map(_FLAGS.fullmatch, flags))
    return any(_IGNORING_THE_PATH & set(match["plain"]) for match in matches)


def _name_the_main_file(first: Path) -> None:
    """Take the pid out of the name of the command's own file, or the largest, so that the process file joins it."""
    pattern = re.compile(rf"{re.escape(first.stem)}-\d+\+*\.pyheap")
    files = [path for path in first.parent.iterdir() if pattern.fullmatch(path.name)]
    if files and not first.exists():
        max(files, key=lambda path: (_is_of_the_command(path), path.stat().st_size)).rename(first)


def _is_of_the_command(path: Path) -> bool:
    with path.open("rb") as file:
        return b'"parent":%d,' % os.getpid() in file.readline()
