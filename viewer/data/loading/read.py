"""Read one input into a recording for each process that wrote to it."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path

from viewer.data.errors import Unreadable
from viewer.data.importers.process import PROCESS
from viewer.data.loading.files import Input
from viewer.data.loading.replay import Replayer
from viewer.data.model.formats import Format
from viewer.data.model.recording import Recording
from viewer.data.model.runtime import Runtime
from viewer.data.model.store import Store
from viewer.data.reading.collected import logs_by_process
from viewer.data.reading.source import Source
from viewer.data.reading.text import path_text


def read_inputs(
    inputs: list[Input], runtime: Runtime, store: Store, advance: Callable[[int], None]
) -> list[dict[str, Recording]]:
    """Return what each input holds, by the name of each process."""
    replayer = Replayer(store)
    return [_read_input(given, runtime, store, advance, replayer) for given in inputs]


def _read_input(
    given: Input, runtime: Runtime, store: Store, advance: Callable[[int], None], replayer: Replayer
) -> dict[str, Recording]:
    """Return what one input holds, by the name of each process; an only one has no name.

    If it cannot be read, that is one recording with only a problem that says why.
    """
    whole = Recording(store, path_text(given.shown), named=given.named)
    recordings = {"": whole}
    if given.format and given.format.runtime not in (runtime, PROCESS):
        given.error = f"it comes from {given.format.runtime.name}, and this run from {runtime.name}."
        whole.another_run = True
    elif given.format:
        try:
            recordings = replayer.read(given, partial(_read_processes, given, given.format, whole, advance))
        except Unreadable as error:
            given.error = str(error)
        whole.flush()
    next(iter(recordings.values())).notes[:0] = given.notes
    for recording in recordings.values():
        for message in given.problems:
            recording.problem(message)
        for message in given.notices:
            recording.problem(message, harmless=True)
    if given.error:
        whole.leave_out(given.error)
        if given.parts[0].is_file() and not given.parts[0].stat().st_size:
            for problem in whole.problems.values():
                problem.unfinished = True
    return recordings


def _read_processes(
    given: Input, known: Format, whole: Recording, advance: Callable[[int], None]
) -> dict[str, Recording]:
    """`whole` hears of damage to the file itself, and is the recording of a file with one process."""
    source = Source(given.parts, advance, whole.problem, known.line_start)
    with logs_by_process(source, known.signs) as logs:
        if len(logs) == 1:
            _read_log(known, logs[""], whole)
            return {"": whole}
        recordings, errors = dict[str, Recording](), dict[str, Unreadable]()
        for name, log in logs.items():
            recording = Recording(whole.store, whole.path, named=whole.named)
            recording.problems |= whole.problems
            try:
                _read_log(known, log, recording)
                recordings[name] = recording
            except Unreadable as error:
                errors[name] = error
    if not recordings:
        raise next(iter(errors.values()))
    for name, cause in errors.items():
        next(iter(recordings.values())).problem(f"The lines of {name} are left out: {cause}")
    return recordings


def _read_log(known: Format, log: Source, recording: Recording) -> None:
    earlier_problems = set(recording.problems)
    known.read(log, recording)
    recording.flush()
    for message, problem in recording.problems.items():
        line = (problem.place or "").removeprefix("line ")
        if message not in earlier_problems and line.isdecimal():
            problem.place = f"line {log.line_in_file(int(line))}"
    if not recording.sources:
        recording.add_source(known.name)
    for part in log.parts[1:]:
        recording.add_source(recording.format_name, part)
    recording.sources = [(path_text(path), name) for path, name in recording.sources]


def link_by_process(link: Callable[[list[Recording]], None], files: list[dict[str, Recording]]) -> None:
    """Link the recordings of each process apart from the others', and name their tracks by it.

    Files that name no process go with the first one.
    """
    first_name = next((name for file in files for name in file if name), "")
    by_process: dict[str, list[Recording]] = {first_name: []}
    for file in files:
        for name, recording in file.items():
            by_process.setdefault(name or first_name, []).append(recording)
    for recordings in by_process.values():
        link(recordings)
    for name, recording in chain.from_iterable(file.items() for file in files):
        if name:
            _name_tracks(recording, name)


def _name_tracks(recording: Recording, name: str) -> None:
    process = f"process {name}" if name.isdecimal() else name
    for track in recording.tracks:
        is_plain = track.name in ("run", Path(recording.path).name)
        track.name = process if is_plain else f"{process}: {track.name}"
        if track.process is None and recording.series and len(recording.tracks) == 1:
            track.process = name  # Without pauses, nothing else would show that it is an execution.
        elif track.process is not None:  # The programs of all containers may have the same pid.
            track.process = name, track.process
