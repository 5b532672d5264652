"""The files that ship with the program."""

from importlib.resources import files
from pathlib import Path

from viewer.data.importers import ENTRIES
from viewer.data.model.entry import Example

RESOURCES = Path(str(files("viewer.resources")))
#: The first is the demo.
EXAMPLE_RUNS = [entry.example for entry in ENTRIES if entry.example]


def example_paths(example: Example) -> list[str]:
    return [str(RESOURCES / "examples" / example.name / name) for name in example.names]
