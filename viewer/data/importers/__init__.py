"""The importers, with a folder for each runtime. Only its `entry` is loaded until a file shows one of its signs."""

import re
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from viewer.data.model.entry import Entry, FormatEntry, Turn
from viewer.data.model.formats import Format
from viewer.data.model.process import FORMAT_NAME
from viewer.data.model.runtime import Runtime

_PROCESS_SIGN = rb'"format"\s*:\s*"%b"' % re.escape(FORMAT_NAME.encode())
_PROCESS = Entry(
    key="process",
    name="process",
    runtime="process.PROCESS",
    order=0,
    formats=[FormatEntry("process.FORMAT", signs=[_PROCESS_SIGN], turn=Turn.QUOTING, within=4096)],
)


def _imported(path: str) -> Any:
    module, _, name = path.rpartition(".")
    return resolve_name(f"{__name__}.{module}:{name}")


def _entries() -> list[Entry]:
    folders = [file.parent.name for file in Path(__file__).parent.glob("*/entry.py")]
    entries = [_PROCESS, *(_imported(f"{folder}.entry.ENTRY") for folder in folders)]
    return sorted(entries, key=lambda entry: (entry.order, entry.key))


ENTRIES = _entries()
_FORMATS = sorted((known for entry in ENTRIES for known in entry.formats), key=lambda known: known.turn)


def formats_with_signs_in(text: bytes, *, binary: bool) -> Iterator[Format]:
    """Yield the binary or the text formats that have a sign in this text, the most trusted first."""
    for known in _FORMATS:
        if (known.turn is Turn.BINARY) == binary and known.has_sign_in(text):
            yield _imported(known.path)


def runtime_named(name: str) -> Runtime:
    paths = {entry.name: entry.runtime for entry in ENTRIES}
    runtime: Runtime = _imported(paths[name])
    return runtime
