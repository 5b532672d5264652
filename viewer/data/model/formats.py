"""How an importer describes its format to the loader."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from viewer.data.model.recording import Recording
from viewer.data.model.runtime import Runtime
from viewer.data.reading.line_buffer import LogSigns
from viewer.data.reading.source import Source


@dataclass(frozen=True, eq=False)
class Format:
    """A kind of file that can be read: how to recognise it, how to read it, and which runtime writes it."""

    name: str
    runtime: Runtime
    #: Decides on a text that shows a sign of its entry: a few clean megabytes, or a binary file's first raw bytes.
    recognise: Callable[[bytes], object]
    #: Raises `Unreadable` if there is nothing to keep; anything less is a `problem`.
    read: Callable[[Source, Recording[Any]], None]
    #: Matches at the first non-blank of lines that are surely the format's own, and has no `^`. What keeps standing
    #: before such lines is a log collector's prefix, and is removed. A stamp that it matches stays; with None, all do.
    line_start: re.Pattern[bytes] | None = None
    #: For a log that may be rotated: finds a row's time or number as group 1, which puts the parts in order.
    clock: re.Pattern[bytes] | None = None
    #: Like `clock`, for a log whose parts the linker joins. Either shows that a log has its newest line first.
    uptime: re.Pattern[bytes] | None = None
    #: Finds a line with so many figures that no process prints it twice. Any copy of it comes from collecting.
    event: re.Pattern[bytes] | None = None
    #: Matches a line's start with the `id` of its process or thread, and any `task` that only one thread has.
    process_id: re.Pattern[bytes] | None = None
    #: For a file that is of one execution: finds its start. A second one means that files were joined.
    header: re.Pattern[bytes] | None = None
    #: For a format that is a set of files: all of them, given one. They are read together, from any one.
    members: Callable[[Path], Iterable[Path]] = lambda _: ()
    has_kernel: bool = False  # then a large file is slow to read where the kernels are not compiled
    snapshot: bool = False  # a file is one sample, so those in a folder belong together
    is_written_whole: bool = False  # at once, like a snapshot, so following keeps its import until it changes
    #: A sentence on what such a file holds that may be confidential. It is shown before the file is saved.
    confidential: str = ""

    @property
    def signs(self) -> LogSigns | None:
        """What shows how a file was collected; None if the format has no lines that could be."""
        if self.line_start is None:
            return None
        clock = self.clock or self.uptime
        return LogSigns(
            line_start=self.line_start, clock=clock, event=self.event, process_id=self.process_id, header=self.header
        )
