"""The files that ship with the program."""

import shutil
from importlib.resources import files
from pathlib import Path

from viewer.data.errors import UsageError, cause_of
from viewer.data.importers import ENTRIES
from viewer.data.model.entry import Example
from viewer.data.writing.replacing import is_free

RESOURCES = Path(str(files("viewer.resources")))
_EXAMPLES = RESOURCES / "examples"
#: One for each runtime, which the window offers. The first is the demo.
EXAMPLE_RUNS = [entry.example for entry in ENTRIES if entry.example]


def example_paths(example: Example) -> list[str]:
    return [str(_EXAMPLES / example.name / name) for name in example.names]


def examples_by_name() -> dict[str, list[str]]:
    """Return the paths that open each example, also those that only the manual uses."""
    folders = {folder.name: [str(folder)] for folder in sorted(_EXAMPLES.iterdir()) if folder.is_dir()}
    return folders | {example.name: example_paths(example) for example in EXAMPLE_RUNS}


def copy_examples(folder: Path) -> None:
    """Copy every example into a folder that is new or empty."""
    if not is_free(folder):
        raise UsageError(f"{folder} exists, and is no empty folder. Choose another name.")
    bundled = [path for path in _EXAMPLES.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    try:
        for source in bundled:
            target = folder / source.relative_to(_EXAMPLES)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)  # Not `copytree`, which would copy the modes of a read-only install.
    except OSError as error:
        raise UsageError(f"{folder} cannot be written: {cause_of(error)}.") from error
