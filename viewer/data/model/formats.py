"""How an importer describes its format to the loader."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from viewer.data.model.recording import Recording
from viewer.data.model.runtime import Runtime
from viewer.data.reading.source import Source


@dataclass(frozen=True, eq=False)
class Format:
    name: str
    runtime: Runtime
    #: Sees the file a few megabytes at a time, as clean text, until some format says yes.
    recognise: Callable[[bytes], object]
    #: Raises `Unreadable` if there is nothing to keep; anything less is a `problem`.
    read: Callable[[Source, Recording[Any]], None]
    binary: bool = False  # then `recognise` sees the first raw bytes; such formats stand first in the list
    #: Matches at the first non-blank of lines that are surely the format's own, and has no `^`. What keeps standing
    #: before such lines is a log collector's prefix, and is removed. A stamp that it matches stays; with None, all do.
    line_start: re.Pattern[bytes] | None = None
    #: For a log that may be rotated: finds a row's time or number as group 1, which puts the parts in order.
    clock: re.Pattern[bytes] | None = None
    #: For a format that is a set of files: all of them, given one. They are read together, from any one.
    members: Callable[[Path], Iterable[Path]] = lambda _: ()
    has_kernel: bool = False  # then a large file is slow to read where the kernels are not compiled
    snapshot: bool = False  # a file is one sample, so those in a folder belong together
    #: A sentence on what such a file holds that may be confidential. It is shown before the file is saved.
    confidential: str = ""
