"""The files that ship with the program."""

import tomllib
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

RESOURCES = Path(str(files("viewer.resources")))


class Example(NamedTuple):
    """A runtime as the start screen offers it, from the `example.toml` in its folder under `examples`."""

    folder: Path
    order: int  # on the start screen
    runtime: str
    about: str
    names: list[str]  # of the files to open
    manual: str  # the page on recording it
    recipe: list[str]  # the commands that record such a run, as that page has them
    needs: str = ""

    @property
    def paths(self) -> list[str]:
        return [str(self.folder / name) for name in self.names]


def _example(file: Path) -> Example:
    return Example(file.parent, **tomllib.loads(file.read_text("utf-8")))


#: The first is the demo.
EXAMPLE_RUNS = sorted(map(_example, RESOURCES.glob("examples/*/example.toml")), key=lambda example: example.order)
