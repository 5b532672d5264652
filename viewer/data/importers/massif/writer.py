"""Write the snapshots of one process into a recording: its total over time, its censuses and its call tree."""

import re
from collections import Counter, defaultdict
from functools import cache, partial
from pathlib import PurePath
from typing import cast

from viewer.data.importers.massif.own_code import is_foreign
from viewer.data.importers.massif.parser import SMALL_CALLERS, STACKS, MassifFile, MassifFrame, MassifHeader, Stack
from viewer.data.model.lines import add_stacks_of_lines
from viewer.data.model.native_names import ROOT
from viewer.data.model.own_code import Code
from viewer.data.model.recording import Recording
from viewer.data.model.series import Band, Series
from viewer.data.model.stack_labels import CALLED_BY
from viewer.data.model.store import Line
from viewer.data.model.timeline import name_tracks_by_file
from viewer.data.model.tree import tree_of_stacks

_PER_SECOND = {"ms": 1000, "s": 1}
_MOST_DIGITS = 9  # of a line's number
_COUNTED_UNITS = {"i": "instruction", "B": "allocated byte"}


def write(recording: Recording, file: MassifFile) -> None:
    header, unit = file.header, file.header.time_unit
    if unit in _PER_SECOND:
        track = recording.track("run", "wall")
    else:
        track = recording.track("run", "count", counts=_COUNTED_UNITS.get(unit, "step"))
    series = recording.new_series(track, "call stack", "bytes", of_stacks=True)
    heap = recording.rows("heap", "track time live")
    for snapshot in file.snapshots:
        time = snapshot.time / _PER_SECOND.get(unit, 1)
        heap.add(track.id, time, snapshot.total)
        indexes = [series.band_indexes[stack] for stack, _ in snapshot.stacks]
        series.add_sample(max([time, *series.times[-1:]]), indexes, [size for _, size in snapshot.stacks])
        series.note_cutoff(sum(size for stack, size in snapshot.stacks if stack[-1].function == SMALL_CALLERS))
    if command := header.cmd.split():
        recording.metadata |= {"program": PurePath(command[0]).name, "command": " ".join(command)}
    if header.desc.startswith("--"):
        recording.metadata["all_flags"] = header.desc
        recording.metadata["flags"] = re.sub(r"--massif-out-file=\S+|^\(none\)$", "", header.desc).strip()
    _add_tree_and_bands(recording, series)
    _note_missing_symbols(recording, file)


def join_lone_snapshots(recordings: list[Recording[MassifFile | None]]) -> None:
    """Write the files of one snapshot each, which the monitor command `detailed_snapshot` makes, as one process."""
    by_header: dict[MassifHeader, list[tuple[Recording, MassifFile]]] = defaultdict(list)
    for recording in recordings:
        if recording.evidence:
            by_header[recording.evidence.header].append((recording, recording.evidence))
    for header, files in by_header.items():
        owner = files[0][0]
        snapshots = sorted((file.snapshots[0] for _, file in files), key=lambda snapshot: snapshot.time)
        write(owner, MassifFile(header, snapshots))
        owner.flush()
    name_tracks_by_file(recordings)


def _add_tree_and_bands(recording: Recording, series: Series) -> None:
    stacks = cast(list[Stack], list(series.band_indexes))
    if not stacks:
        return
    root = recording.procedure(ROOT)
    line_of = cache(partial(_line, recording))
    lines = [list(map(line_of, reversed(stack))) for stack in stacks]
    paths = [[root, *(line.procedure for line in stack)] for stack in lines]
    recording.tree, nodes = tree_of_stacks(paths)
    frames = add_stacks_of_lines(recording.store, lines)
    for stack, path, node, last_frame in zip(stacks, paths, nodes, frames, strict=True):
        innermost = stack[0]
        own = next((frame for frame in stack if not is_foreign(Code(frame.function, frame.file))), innermost)
        label = CALLED_BY.join(f"{function}:{line}" if line else function for function, _, line in stack)
        kind = "stack" if innermost.function == STACKS else None
        band = Band(
            name=innermost.function,
            label=label,
            node=node,
            frame=last_frame,
            procedure=path[-1],
            src=_place(innermost),
            own_src=_place(own),
            kind=kind,
        )
        series.bands.append(band)


def _note_missing_symbols(recording: Recording, file: MassifFile) -> None:
    """Say which binaries lack debug symbols, if most of the largest tree has no line in the program's own code."""
    with_trees = (snapshot for snapshot in file.snapshots if snapshot.stacks)
    if not (peak := max(with_trees, key=lambda snapshot: snapshot.total, default=None)):
        return
    sizes, lineless = Counter[str](), 0
    for stack, size in peak.stacks:
        if not any(frame.line and not is_foreign(Code(frame.function, frame.file)) for frame in stack):
            binaries = dict.fromkeys(
                (PurePath(frame.file).name for frame in stack if frame.file and not frame.line), size
            )
            sizes.update(binaries)
            lineless += size * bool(binaries)
    if lineless > peak.total / 2:
        names = " and ".join(name for name, _ in sizes.most_common(2))
        recording.notes.append(f"Debug symbols are missing for {names}, so no line can be named. Build with -g.")


def _line(recording: Recording, frame: MassifFrame) -> Line:
    procedure = recording.procedure(frame.function, frame.file)
    return Line(procedure, frame.file, int(frame.line[:_MOST_DIGITS])) if frame.line else Line(procedure, None, 0)


def _place(frame: MassifFrame) -> str | None:
    return f"{frame.file}:{frame.line}" if frame.line else None
