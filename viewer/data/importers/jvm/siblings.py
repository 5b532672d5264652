"""Find the files that may be of the same execution as a JVM's log or recording. The linker decides whether they are."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from viewer.data.importers.jvm.hprof.log_beside import log_of_dump
from viewer.data.importers.jvm.rotation import other_parts, without_ring_suffix
from viewer.data.reading.source import has_near_start
from viewer.data.reading.unpack import plain_or_packed

LOG_FORMATS = ("jvm-gc-log", "jvm-gc-log-legacy")
RECORDING_FORMAT = "jvm-jfr"

_USUAL_SUFFIXES = (".jfr", ".histo", ".gclog", ".gc.log", "-gc.log", ".log")
_LOG_SIGN = re.compile(rb"GC\(\d+\) |\[(?:Full )?GC|\] Using ")
_START_OF_A_JVM = re.compile(rb"\A(?:.*\n){0,20}.*(?:\] Using |CommandLine flags: )")
_MOST_RECORDINGS_TRIED = 8  # Each is read whole before it shows which JVM wrote it.


def stem(path: Path) -> str:
    """Return what the usual names of one execution's files have in common."""
    name = without_ring_suffix(path)
    return next((name.removesuffix(suffix) for suffix in _USUAL_SUFFIXES if name.endswith(suffix)), Path(name).stem)


def siblings(path: Path) -> Iterator[Path]:
    """Yield the other parts of a rotated log, the log of a heap dump, and other kinds of file with the same stem."""
    yield from other_parts(path)
    if log := log_of_dump(path):
        yield from other_parts(log)
    name, own_stem = without_ring_suffix(path), stem(path)
    for suffix in (suffix for suffix in _USUAL_SUFFIXES if own_stem + suffix != name):
        sibling = plain_or_packed(path.with_name(own_stem + suffix))
        if sibling and (suffix != ".log" or has_near_start(sibling, _LOG_SIGN)):  # A program has its own .log too.
            yield from other_parts(sibling)


def possible_parts(own: Mapping[Path, str], others: Mapping[Path, str]) -> list[Path]:
    """Return those of a folder's other files that may be of the run's execution, whatever they are called.

    Both are given with their formats. A log and a recording that share a stem are taken for a run of their own.
    """
    logs = [path for path, name in others.items() if name in LOG_FORMATS]
    recordings = [path for path, name in others.items() if name == RECORDING_FORMAT]
    paired = set(map(stem, logs)) & set(map(stem, recordings))
    logs, recordings = ([path for path in paths if stem(path) not in paired] for paths in (logs, recordings))
    own_logs = [path for path, name in own.items() if name in LOG_FORMATS]
    if not own_logs and RECORDING_FORMAT not in own.values():
        return []
    if logs and any(has_near_start(path, _START_OF_A_JVM) for path in own_logs):  # An execution starts only once.
        started = {stem(path) for path in logs if has_near_start(path, _START_OF_A_JVM)}
        logs = [path for path in logs if stem(path) not in started]
    written = max(path.stat().st_mtime for path in own)
    recordings.sort(key=lambda path: abs(path.stat().st_mtime - written))
    return logs + recordings[:_MOST_RECORDINGS_TRIED]
