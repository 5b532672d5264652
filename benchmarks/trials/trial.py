"""A trial program: its description, its labelled lines, and its build."""

import hashlib
import os
import re
import shutil
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

_DESCRIPTION = "trial.json"
_LABEL = re.compile(r"[ \t]*(?://|--|#) LEAK$", re.MULTILINE)
_COMMAND_SECONDS = 600


class Description(msgspec.Struct):
    """The content of a `trial.json`."""

    runtime: str
    build: str  # a shell command
    run: list[str]  # `{mode}` stands for `leak` or `fixed`
    culprit: str | None  # a pattern for the finding's text; a healthy program has none


class Outcome(NamedTuple):
    """How a command ended, and what it printed."""

    status: int | None  # None after a timeout
    output: str


class Trial:
    """One folder of `programs`. It is built from a copy without labels, so that no finding can read them."""

    def __init__(self, source: Path, work: Path) -> None:
        self.name = source.name
        self.folder = work / source.name
        self.description = msgspec.json.decode((source / _DESCRIPTION).read_bytes(), type=Description)
        files = (path for path in sorted(source.rglob("*")) if path.is_file() and path.name != _DESCRIPTION)
        self._texts = {path.relative_to(source): path.read_text() for path in files}

    @property
    def modes(self) -> list[str]:
        return ["leak", "fixed"] if self.description.culprit else ["healthy"]

    @property
    def leaking_lines(self) -> set[tuple[str, int]]:
        """The file name and the number of each line that is labelled `LEAK`."""
        return {
            (path.name, number)
            for path, text in self._texts.items()
            for number, line in enumerate(text.split("\n"), 1)
            if _LABEL.search(line)
        }

    def build(self) -> bool:
        """Return whether the program is built, now or by an earlier run from the same sources."""
        digest = hashlib.sha256(repr((self._texts, self.description.build)).encode()).hexdigest()
        stamp = self.folder / f".built-{digest[:16]}"
        if stamp.exists():
            return True
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        for name, text in self._texts.items():
            copy = self.folder / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(_LABEL.sub("", text))
            copy.chmod(0o755 if text.startswith("#!") else 0o644)
        if self.call(["sh", "-c", self.description.build], self.folder / "build", os.environ).status != 0:
            return False
        stamp.touch()
        return True

    def call(self, command: Sequence[str], log: Path, environment: Mapping[str, str]) -> Outcome:
        """Run a command in the program's folder. What it prints goes to `log`, with `.out` and `.err`."""
        output, errors = log.with_suffix(".out"), log.with_suffix(".err")
        with output.open("w") as stdout, errors.open("w") as stderr:
            child = subprocess.Popen(
                command,
                cwd=self.folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                process_group=0,
            )
        try:
            return Outcome(child.wait(_COMMAND_SECONDS), output.read_text(errors="replace"))
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
            child.wait()
            return Outcome(None, "")
