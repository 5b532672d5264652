import subprocess
import sys
from importlib import import_module
from pkgutil import resolve_name, walk_packages

import pytest

from viewer.bundled import EXAMPLE_RUNS, example_paths
from viewer.data import importers
from viewer.data.importers import ENTRIES, runtime_named
from viewer.data.model.formats import Format

OPEN_AND_LIST_MODULES = """
import sys
from viewer.cli import main
assert main(["summary", *sys.argv[1:]]) == 0
print(*sys.modules, file=sys.stderr)
"""


@pytest.mark.parametrize("key", ["xsb", "spidermonkey", "massif"])
def test_opening_a_file_loads_only_the_entries_of_the_other_runtimes(key):
    example = next(example for example in EXAMPLE_RUNS if example.name == key)
    command = [sys.executable, "-c", OPEN_AND_LIST_MODULES, *example_paths(example)]
    modules = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stderr.split()
    places = [name.split(".")[3:] for name in modules if name.startswith("viewer.data.importers.")]
    assert {place[0] for place in places if place[1:] not in ([], ["entry"])} == {key}


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.key)
def test_an_entry_names_its_own_runtime_and_formats(entry):
    runtime = runtime_named(entry.name)
    assert (runtime.key, runtime.name) == (entry.key, entry.name)
    assert {resolve_name(f"viewer.data.importers.{known.path}").runtime for known in entry.formats} == {runtime}


def test_every_format_is_in_an_entry():
    modules = [import_module(found.name) for found in walk_packages(importers.__path__, f"{importers.__name__}.")]
    written = {value.name for module in modules for value in vars(module).values() if isinstance(value, Format)}
    paths = [known.path for entry in ENTRIES for known in entry.formats]
    assert written == {resolve_name(f"{importers.__name__}.{path}").name for path in paths}
