"""Join the parts of a rotated log.

The JVM reuses the names `gc.log.0` onwards in a ring, and a restart moves the old log into the same ring. So a part's
name says neither when it was written nor by which execution.
"""

import glob
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from viewer.data.importers.jvm.execution import Execution, LogPart
from viewer.data.model.recording import Recording
from viewer.data.model.track import Track
from viewer.data.reading.unpack import unpacked_name

LogFile = Recording[list[LogPart]]

_RING_SUFFIX = re.compile(r"\.\d+(\.current)?$")
_CYCLES_AT_ONCE = 50  # A concurrent cycle goes on printing its id while later collections come and go.
_OVERLAP = 1.0  # seconds by which the lines of different threads may be out of order
_DATE_SLACK = 5.0  # seconds by which two parts may disagree on when the JVM started,
_DATE_DRIFT = 1e-3  # and this share of the uptime more, since the system's clock gets adjusted


class Chain(NamedTuple):
    """The parts of one execution in order, and their files. The first part's execution takes in the others."""

    parts: list[LogPart]
    files: list[LogFile]

    @property
    def execution(self) -> Execution:
        return self.parts[0].execution

    @property
    def track(self) -> Track:
        return self.execution.track


def without_ring_suffix(path: Path) -> str:
    return _RING_SUFFIX.sub("", unpacked_name(path))


def other_parts(path: Path) -> Iterator[Path]:
    name = without_ring_suffix(path)
    return (other for other in sorted(path.parent.glob(f"{glob.escape(name)}*")) if without_ring_suffix(other) == name)


def join_parts(files: list[LogFile]) -> list[Chain]:
    """Return the executions in these logs."""
    chains: list[Chain] = []
    parts = [(part, file) for file in files for part in file.evidence]
    if len(files) == 1:
        return [Chain([part], [file]) for part, file in parts]
    for part, file in sorted(parts, key=lambda pair: _order(pair[0])):
        may_continue = not part.has_header and part is file.evidence[0]
        candidates = [chain for chain in chains if may_continue and _continues(chain, part)]
        if candidates := [chain for chain in candidates if _may_be_one_log(chain, part, file)]:
            best = max(candidates, key=lambda chain: (_ids_go_on(chain, part), chain.track.stop))
            _append(best, part, file)
        else:
            chains.append(Chain([part], [file]))
    return chains


def _ids_go_on(chain: Chain, part: LogPart) -> bool:
    """Return whether the part starts with the chain's last collection or the next."""
    return -_CYCLES_AT_ONCE < part.first_id - chain.parts[-1].last_id <= 1


def _may_be_one_log(chain: Chain, part: LogPart, file: LogFile) -> bool:
    """Return whether a file is of the chain's ring. Under another name, no collection may be missing in between.

    Replicas start together and run alike, so a later part of one would otherwise pass for the rest of another.
    """
    if file in chain.files:
        return False
    last, path = Path(chain.files[-1].path), Path(file.path)
    is_in_same_folder = last.parent.absolute() == path.parent.absolute()
    if is_in_same_folder and without_ring_suffix(last) == without_ring_suffix(path):
        return True
    if math.isnan(part.first_id) or math.isnan(chain.parts[-1].last_id):
        return is_in_same_folder
    return _ids_go_on(chain, part)


def _order(part: LogPart) -> tuple[float, float]:
    zero = part.execution.track.zero_date
    time = part.start if part.execution.has_uptime else zero.timestamp() if zero else 0
    return time, 0 if math.isnan(part.first_id) else part.first_id


def _shift(chain: Chain, part: LogPart) -> float:
    """Return what to add to a part's times to put them on the chain's clock."""
    first, later = chain.track, part.execution.track
    if part.execution.has_uptime:
        return 0
    return (later.zero_date - first.zero_date).total_seconds() if first.zero_date and later.zero_date else first.stop


def _continues(chain: Chain, part: LogPart) -> bool:
    """Return whether the clock and the GC ids go on rising from the chain's end into this part."""
    earlier, later = chain.execution, part.execution
    same_clock = (earlier.track.clock, earlier.has_uptime) == (later.track.clock, later.has_uptime)
    collectors = {execution.metadata.get("collector") for execution in (earlier, later)} - {None}
    if not same_clock or len(collectors) > 1 or part.last_id < chain.parts[-1].last_id:
        return False
    if later.has_uptime and earlier.track.zero_date and later.track.zero_date:
        disagreement = abs((later.track.zero_date - earlier.track.zero_date).total_seconds())
        if disagreement > _DATE_SLACK + _DATE_DRIFT * part.start:
            return False
    return part.start + _shift(chain, part) >= earlier.track.stop - _OVERLAP


def _append(chain: Chain, part: LogPart, file: LogFile) -> None:
    owner, last_id = chain.files[0], chain.parts[-1].last_id
    if part.first_id > last_id + 1:
        missing = f"GC({last_id + 1:.0f}) to GC({part.first_id - 1:.0f})"
        owner.problem(f"A part of this rotated log is missing, with the collections {missing}.")
    chain.execution.extend(part.execution, _shift(chain, part))
    chain.parts.append(part)
    chain.files.append(file)
    file.tracks.remove(part.execution.track)
    file.joined_tracks = [chain.track, *file.tracks]
    if not file.tracks:  # What this file has lost now counts against the track that has its rows.
        owner.problems |= file.problems
        file.problems = {}
