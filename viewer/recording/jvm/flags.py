"""The flags and options that make a JVM write what is recorded."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from viewer.data.errors import UsageError
from viewer.data.importers.jvm.setup import FIRST_WITH_EVENT_OPTIONS
from viewer.recording.recorder import NO_CENSUS

BY_TYPE = "type"
LOG_TAGS, LOG_DECORATORS = "gc*,safepoint", "time,uptime,level,tags"
RECORDING_NAME = "heapglass"
#: A JVM that listens from its start needs no signal to take commands.
LISTEN = "-XX:+StartAttachListener"
#: The usual 256 samples of old objects are soon all taken by a cache of large objects, which crowds out a leak's.
MORE_OLD_OBJECTS = "old-object-queue-size=2048"
DUMP_AT_DEATH = "HeapDumpOnOutOfMemoryError"
OLD_RECORDER_WARNING = (
    f"Before JDK {FIRST_WITH_EVENT_OPTIONS}, a flight recording holds the environment and the system properties."
)
#: These events describe the machine, and may hold passwords. Nothing here shows them, so they are not recorded.
_PRIVATE_EVENTS = (
    *("InitialEnvironmentVariable", "InitialSystemProperty", "InitialSecurityProperty", "SecurityPropertyModification"),
    *("SystemProcess", "ProcessStart", "NativeLibrary", "JavaAgent", "NativeAgent", "StringFlag"),
)
_DUMP_PER_RESIDENT = 2  # A dump has eight bytes for each reference, and the heap mostly four.
_SPARE_DISK = 1 << 30  # bytes that a dump must leave free


def check_breakdowns(wanted: Sequence[str]) -> None:
    if unknown := set(wanted) - {BY_TYPE, NO_CENSUS}:
        raise UsageError(f"A JVM has no census by {min(unknown)}. Use --by type, or --by none for a GC log alone.")


def log_flag(log: Path) -> str:
    return f"-Xlog:{LOG_TAGS}:file={quoted(log)}:{LOG_DECORATORS}:filecount=0"


def recording_options(recording: Path, version: int, *, name: str, with_paths: bool) -> list[str]:
    """Return the options of a flight recording, which are the same for the flag and for `JFR.start`."""
    options = [f"name={name}", f"filename={quoted(recording)}", "settings=profile", "dumponexit=true"]
    if with_paths:
        options.append("path-to-gc-roots=true")
    if version >= FIRST_WITH_EVENT_OPTIONS:
        # With a plus, a JVM that lacks the event does not complain.
        options += [f"+jdk.{event}#enabled=false" for event in _PRIVATE_EVENTS]
    return options


def dump_flags(path: Path, own_options: Sequence[str]) -> list[str]:
    """Return the flags for a dump at a death for lack of memory, unless the user has decided or the disk is full."""
    if decides_on_dumps(own_options) or not has_room_for_a_dump(path, resident=0):
        return []
    return [f"-XX:+{DUMP_AT_DEATH}", f"-XX:HeapDumpPath={path}"]


def decides_on_dumps(options: Sequence[str]) -> bool:
    return any(DUMP_AT_DEATH in option or "HeapDumpPath" in option for option in options)


def has_room_for_a_dump(path: Path, resident: int) -> bool:
    folder = next(folder for folder in (path, *path.absolute().parents) if folder.is_dir())
    return shutil.disk_usage(folder).free >= _DUMP_PER_RESIDENT * resident + _SPARE_DISK


def quoted(path: Path) -> str:
    """Return a path as part of an option, in which a colon or comma would end it."""
    return f'"{path}"' if re.search(r"[:,= ]", str(path)) else str(path)
