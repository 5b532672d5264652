"""Write goroutine profiles as a census by stack, on the clock of the process that they are of.

Users save one moment in several forms, and only protobuf has a date. So the form with most profiles is the census, and
the others add what only they say of a stack: why it waits, and who started it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from pathlib import PurePath
from typing import NamedTuple

from viewer.data.importers.go import names, terms
from viewer.data.importers.go.evidence import GoFrame
from viewer.data.importers.go.goroutines import GoroutineProfile, Goroutines
from viewer.data.model.recording import Recording
from viewer.data.model.stack_labels import NO_STACK
from viewer.data.model.track import Track

_FORMS = ("protobuf", "debug=2", "debug=1")  # Of two with as many profiles, the first says more.


class GoroutineFile(NamedTuple):
    """One goroutine profile, and the file that holds it."""

    recording: Recording
    profile: GoroutineProfile


class GoProcess(NamedTuple):
    """A process that the run's other files record."""

    track: Track
    dates: Sequence[float] = ()  # of its heap profiles, in seconds since 1970
    zero: float | None = None  # the date at which the track's clock stands at 0, if that is known


def write_goroutines(files: Sequence[GoroutineFile], processes: Sequence[GoProcess]) -> None:
    """Write the profiles, each for the process whose heap profiles are nearest in time; or else for the first."""
    files = sorted(files, key=_order_in_time)
    form = max(_FORMS, key=lambda form: sum(file.profile.form == form for file in files))
    counted = _without_copies([file for file in files if file.profile.form == form])
    owner = counted[0].recording
    if any(file.profile.form != form for file in files):
        owner.notes.append(f"Goroutines are counted from the {form} profiles. The others only describe their stacks.")
    stack_ids = _write_stacks(owner, files)
    processes = processes or [_own_axis(owner, counted)]
    for file in files:
        file.recording.joined_tracks.append(_process_of(file.profile, processes).track)
    samples = Counter[Track]()
    for file in counted:
        process = _process_of(file.profile, processes)
        _write_sample(file, process, samples[process.track], stack_ids)
        samples[process.track] += 1


def _order_in_time(file: GoroutineFile) -> tuple[float, str]:
    """Text has no date, so it goes by its file's name, in which 2 comes before 10."""
    return file.profile.date, re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.recording.path)


def _without_copies(files: list[GoroutineFile]) -> list[GoroutineFile]:
    return list({file.profile.date or file.profile: file for file in files}.values())


def _own_axis(owner: Recording, files: Sequence[GoroutineFile]) -> GoProcess:
    first, last = files[0].profile.date, files[-1].profile.date
    if first and last > first:
        return GoProcess(owner.track("profiles", "wall"), zero=first)
    return GoProcess(owner.track("profiles", "count", counts="profile"))


def _process_of(profile: GoroutineProfile, processes: Sequence[GoProcess]) -> GoProcess:
    dated = [process for process in processes if process.dates and profile.date]
    return min(dated, key=lambda process: min(abs(date - profile.date) for date in process.dates), default=processes[0])


def _write_sample(file: GoroutineFile, process: GoProcess, sample: int, stack_ids: dict[Hashable, int]) -> None:
    recording, profile = file
    counts, waited = Counter[int](), dict[int, float]()
    for group in profile.goroutines:
        stack = stack_ids[group.key]
        counts[stack] += group.count
        if group.waited:
            waited[stack] = max(group.waited, waited.get(stack, 0))
    time = None
    if profile.date and process.zero is not None:
        time = profile.date - process.zero
    elif process.track.clock == "count" and not process.dates:
        time = sample + 1.0
    rows = recording.rows("goroutines", "track sample time date label stack count waited")
    name = PurePath(recording.path).name
    for stack, count in counts.items():
        rows.add(process.track.id, sample, time, profile.date or None, name, stack, count, waited.get(stack))
    if time is not None:
        kind = terms.GOROUTINES
        counter = recording.counter(kind.name, kind.unit, kind.topic, adds=kind.adds)
        recording.store.add("counters", track=process.track.id, time=time, counter=counter, value=[counts.total()])


def _write_stacks(owner: Recording, files: Sequence[GoroutineFile]) -> dict[Hashable, int]:
    """Write each stack with what any profile says of it, and return their ids by `Goroutines.key`."""
    by_key: dict[Hashable, list[Goroutines]] = defaultdict(list)
    for file in files:
        for group in file.profile.goroutines:
            by_key[group.key].append(group)
    first_id = owner.store.rows("SELECT count(*) FROM private.goroutine_stacks")[0][0]
    stacks = owner.rows("goroutine_stacks", "stack state created_by created_at")
    frames = owner.rows("goroutine_frames", "stack depth name module src")
    for stack, groups in enumerate(by_key.values(), first_id):
        # Those that one statement starts may stand beside a few from another, so the most numerous speak for all.
        groups.sort(key=lambda group: (group.state is None, -group.count))
        wait = next((group.wait for group in groups if group.wait), None)
        if creator := next((group.creator for group in groups if group.creator), None):
            stacks.add(stack, wait, names.split(creator.function)[0], _place(creator))
        else:
            stacks.add(stack, wait, None, None)
        for depth, frame in enumerate(groups[0].shown_frames or [GoFrame(NO_STACK)]):
            frames.add(stack, depth, *names.split(frame.function), _place(frame))
    stacks.flush()
    return {key: stack for stack, key in enumerate(by_key, first_id)}


def _place(frame: GoFrame) -> str | None:
    return f"{frame.file}:{frame.line}" if frame.file and frame.line > 0 else None
