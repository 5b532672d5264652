"""The files that ship with the program."""

import tomllib
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

RESOURCES = Path(str(files("viewer.resources")))


class Example(NamedTuple):
    runtime: str
    about: str
    recipe: str  # how to record such a run
    names: list[str]
    needs: str = ""

    @property
    def paths(self) -> list[str]:
        return [str(RESOURCES / "examples" / name) for name in self.names]


#: The first is the demo.
EXAMPLE_RUNS = [
    Example(**entry) for entry in tomllib.loads((RESOURCES / "examples.toml").read_text("utf-8"))["example"]
]
