"""Import the process file of `heapglass record`. It is no runtime's, and joins the run that it lies beside.

{"format":"heapglass-process","version":1,"command":["./tally"],"date":"2026-12-30T01:30:00+00:00","exit_status":0,
 "wall_seconds":1.9,"cpu_seconds":1.8,"peak_rss":98304000,"peak_rss_is_sampled":false,"samples":[[0.01,4096000,0.0]]}
"""

import glob
import os
import re
import shlex
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from viewer.data.errors import Unreadable
from viewer.data.model.formats import Format
from viewer.data.model.linker import Linker
from viewer.data.model.process import FORMAT_NAME, SUFFIX, VERSION, Process
from viewer.data.model.recording import Recording
from viewer.data.model.runtime import Runtime
from viewer.data.model.track import Track
from viewer.data.reading.source import Source
from viewer.data.reading.unpack import SUFFIXES, unpacked_name
from viewer.data.shown.command_lines import launched_file

_SIGN = re.compile(rb'"format"\s*:\s*"%s"' % FORMAT_NAME.encode())
_SCRIPT = re.compile(r".+\.(?:[cm]?[jt]s|py)")
_NAMED_BY_ID = re.compile(r"node \d+")  # The name of a snapshot tells no more.
_CONFIDENTIAL = "A process file holds the whole command line, with any password in it."
_CLOCK_SLACK = 0.1  # seconds by which a runtime's clock may run past the recorder's
_START_AND_EXIT = 1.0  # seconds of a process's life that its runtime's clock may miss, beside a fifth of it
_FILE_TIME_SLACK = 2  # seconds, to which some file systems round the time of a change


class _Version(msgspec.Struct):
    """The one field that every version of the file has, so that a later version is not taken for damage."""

    version: int


def decode(text: bytes) -> Process:
    try:
        if (version := msgspec.json.decode(text, type=_Version).version) > VERSION:
            raise Unreadable(f"this process file has version {version}, from a later heapglass. Upgrade to read it.")
        return msgspec.json.decode(text, type=Process)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Unreadable(f"this process file is cut off or damaged ({error}).") from error


def read(source: Source, recording: Recording[Process]) -> None:
    recording.evidence = process = decode(source.whole())
    recording.metadata |= {
        "program": process.program,
        "command": shlex.join(process.command),
        "launched": process.launched,
        "date": process.date,
        "recorded": process.date,  # The runtime's own date, which is coarser, takes the place of the other.
        "exit_status": str(process.exit_status),
        "varied_flags": process.flags,
        "executable": process.code_identity,
    }
    if process.was_stopped:
        recording.metadata["stopped"] = "yes"
    if process.may_have_failed_at_once:
        recording.metadata["ended_at_once"] = "yes"
    if process.exit_status:
        recording.notes.append(f"The program ended with exit status {process.exit_status}.")


def _stem(path: Path | str) -> Path:
    return Path(path).with_name(unpacked_name(Path(path))).with_suffix("")


def process_file_beside(path: Path) -> Iterator[Path]:
    candidates = (Path(f"{_stem(path)}{SUFFIX}{packing}") for packing in ("", *SUFFIXES))
    yield from [candidate for candidate in candidates if os.path.isfile(candidate)][:1]  # noqa: PTH113


def _profiles_beside(path: Path) -> Iterator[Path]:
    return (other for other in sorted(path.parent.glob(f"{glob.escape(_stem(path).name)}.*")) if other != path)


def join(process_files: list[Recording[Process]], profiles: list[Recording[Any]]) -> None:
    """Put the samples of each process on the wall clock of its profiles, and leave the other process files out."""
    own = [profile for profile in profiles if profile.sources and not profile.another_run]
    logs = _logs_of_several_executions(own)
    if not logs.keys() & {_stem(recording.path) for recording in process_files}:
        _join_first(process_files, own)
        return
    for recording in process_files:
        if (log := logs.get(_stem(recording.path))) is None:
            recording.leave_out(None)
            continue
        _join_first([recording], [log])
        # Its command and exit status are not those of the other logs.
        for track in log.tracks:
            track.metadata = recording.metadata | log.metadata | track.metadata
        recording.metadata, recording.joined_tracks = {}, log.tracks


def _logs_of_several_executions(profiles: list[Recording[Any]]) -> dict[Path, Recording[Any]]:
    """Return the files with wall clocks by their stems, if several are of one format, and so not of one process."""
    timed = [profile for profile in profiles if any(track.clock == "wall" for track in profile.tracks)]
    formats = Counter(profile.format_name for profile in timed)
    return {_stem(profile.path): profile for profile in timed if formats[profile.format_name] > 1}


def _join_first(process_files: list[Recording[Process]], own: list[Recording[Any]]) -> None:
    """Join the one process file that fits these profiles best."""
    stems = {_stem(profile.path) for profile in own}
    process_files = sorted(process_files, key=lambda recording: _stem(recording.path) not in stems)
    for other in process_files[1:]:
        other.leave_out(None)
    if not process_files:
        return
    recording = process_files[0]
    track = next((track for profile in own for track in profile.tracks if track.clock == "wall"), None)
    if reason := _contradiction(recording.evidence, own, track):
        recording.leave_out(f"it is from another execution than the profiles ({reason}).")
    else:
        _write(recording, track or recording.track("process", "wall", stop=recording.evidence.wall_seconds))
        recording.joined_tracks = [track] if track else []
        _name_by_script(recording.evidence, [*own, recording])
        # A launcher may give a status of its own for a program that was killed.
        if recording.evidence.exit_status and any(profile.lacks_end for profile in own):
            recording.metadata["lacks_end"] = "yes"


def _name_by_script(process: Process, recordings: list[Recording[Any]]) -> None:
    """Call a run by the script that was started. Its profiles can only guess, from where most memory is."""
    script = launched_file(process.command, process.launched)
    for recording in recordings:
        if _SCRIPT.fullmatch(script):
            recording.metadata["program"] = script
        elif _NAMED_BY_ID.fullmatch(recording.metadata.get("program", "")):
            recording.metadata["program"] = process.program


def _contradiction(process: Process, profiles: list[Recording[Any]], track: Track | None) -> str | None:
    names = {profile.metadata.get("program", process.program) for profile in profiles}
    if names - {process.program} and not process.launched:  # A launcher's runtime may spell the name in its own way.
        return "the programs differ"
    if not (track and track.stop):
        return None
    is_whole = not process.exit_status and not any(profile.problems for profile in profiles)
    is_too_short = is_whole and track.stop < 0.8 * process.wall_seconds - _START_AND_EXIT
    # A virus scanner or a network drive may hold a program up for longer still before its clock starts.
    is_too_short = is_too_short and not all(_was_written_by(process, profile) for profile in profiles)
    return "their run times differ" if is_too_short or track.stop > process.wall_seconds + _CLOCK_SLACK else None


def _was_written_by(process: Process, profile: Recording[Any]) -> bool:
    """Return whether a profile was last changed while a process ran."""
    try:
        age = Path(profile.path).stat().st_mtime - datetime.fromisoformat(process.date).timestamp()
    except (OSError, OverflowError, ValueError):
        return False
    return 0 <= age <= process.wall_seconds + _FILE_TIME_SLACK


def _write(recording: Recording[Process], track: Track) -> None:
    process = recording.evidence
    track.totals["process_cpu_seconds"] = process.cpu_seconds
    if process.peak_rss:  # A program may be gone before the first sample.
        track.totals["max_resident_bytes"] = process.peak_rss
        recording.metadata["peak_rss"] = "sampled" if process.peak_rss_is_sampled else "counted"
    # The process outlives its runtime's clock by a moment, which must not lengthen the run.
    kept = [sample for sample in process.samples if not track.stop or sample.time <= track.stop]
    times, sizes, cpu = np.array([(s.time, s.rss, s.cpu_seconds) for s in kept], float).reshape(-1, 3).T
    recording.store.add("heap", track=track.id, time=times, resident=sizes)
    if kept:
        counter = recording.counter("CPU time", "seconds", "Process", adds=False)
        recording.store.add("counters", track=track.id, time=times, counter=counter, value=cpu)


#: The runtime of a process file with no profile beside it, as a program leaves it that refuses its flags.
PROCESS = Runtime("process", key="process", linker=Linker(siblings=_profiles_beside))
FORMAT = Format(FORMAT_NAME, PROCESS, lambda text: _SIGN.search(text[:4096]), read, confidential=_CONFIDENTIAL)
