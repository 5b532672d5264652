"""Group runs into the rows of a table: repeats together, each row named by the flags that set it apart."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from viewer.data.comparing.endings import is_usual_exit
from viewer.data.comparing.runs.digest import Digest
from viewer.data.shown.command_lines import checksum_key

NO_FLAGS = "(defaults)"
#: The metadata in which repeats agree, beside their flags.
_SETUP = (
    *("runtime", "version", "way", "program", "arguments", "executable", "census_interval"),
    *map(checksum_key, ("arguments", "flags", "varied_flags")),
)
_SAME_ALLOCATION = 0.01  # The same code on the same input allocates the same, to within this share.


@dataclass(eq=False)
class RunGroup:
    """One row of a table of runs: a run and its repeats."""

    runs: list[Digest]  # repeats, in the order given
    problem: str = ""  # why its figures cannot be taken for a whole run's
    name: str = ""
    own_flags: tuple[str, ...] = ()  # those that not every row has

    @property
    def path(self) -> str:
        return self.runs[0].path

    @property
    def typical_run(self) -> Digest:
        """The repeat of median length."""
        timed = sorted(self.runs, key=lambda run: run.metrics["wall_time"].value if "wall_time" in run.metrics else 0)
        return timed[(len(timed) - 1) // 2]


def rows_of(runs: Sequence[Digest]) -> list[RunGroup]:
    """Return the rows in the order of their first runs. An execution that is named twice counts once."""
    by_identity: dict[tuple[str, ...], Digest] = {}
    for run in runs:
        by_identity.setdefault(run.identity, run)
    distinct = list(by_identity.values())
    exits = {run.exit for run in distinct if not run.error}
    flags_vary = len({tuple(run.flags) for run in distinct if not run.error}) > 1
    rows: list[RunGroup] = []
    for run in distinct:
        problem = _problem(run, status_is_usual=is_usual_exit(run.exit, exits))
        alike = (row for row in rows if row.problem == problem and _is_repeat(run, row.runs[0], flags_vary=flags_vary))
        if row := next(alike, None):
            row.runs.append(run)
        else:
            rows.append(RunGroup([run], problem))
    _name(rows)
    return rows


def _problem(run: Digest, *, status_is_usual: bool) -> str:
    """A program that always ends with one status, as a checker may, has not failed. One that is always killed has."""
    losses = run.losses[1:] if status_is_usual else run.losses  # That of the status comes first.
    return run.cause or next(iter(losses), "")


def _is_repeat(run: Digest, other: Digest, *, flags_vary: bool) -> bool:
    """Runs with the same flags may be of other code, as before and after a fix, so something must show they are not."""
    if run.error or run.flags != other.flags or any(run.about.get(key) != other.about.get(key) for key in _SETUP):
        return False
    if run.about.get("executable"):
        return True
    one, two = (each.metrics.get("allocated") for each in (run, other))
    return flags_vary and bool(one and two and abs(one.value - two.value) <= _SAME_ALLOCATION * two.value)


def _name(rows: list[RunGroup]) -> None:
    """Name each row by its own flags; where those do not tell it from another, by its path."""
    readable = [row for row in rows if not row.runs[0].error]
    with_profile = [row for row in readable if "flags" in row.runs[0].about] or readable
    common = set.intersection(*(set(row.runs[0].flags) for row in with_profile)) if readable else set()
    for row in readable:
        row.own_flags = tuple(flag for flag in row.runs[0].flags if flag not in common)
    flags_vary = any(row.own_flags for row in rows)
    rows_by_flags = Counter(row.own_flags for row in readable)
    sound_rows_by_flags = Counter(row.own_flags for row in readable if not row.problem)
    for row, path in zip(rows, short_paths([row.path for row in rows]), strict=True):
        flags = " ".join(row.own_flags) or NO_FLAGS
        flags_are_known = row.own_flags or "flags" in row.runs[0].about
        is_alone = rows_by_flags[row.own_flags] == 1
        alone_ran_well = not row.problem and sound_rows_by_flags[row.own_flags] == 1
        if not (flags_vary and flags_are_known):
            row.name = path
        elif is_alone or alone_ran_well:
            row.name = flags
        else:
            row.name = f"{flags} in {path}"


def short_paths(paths: Sequence[str]) -> list[str]:
    """Return the paths without the folders and the file name that they all share."""
    absolute = [PurePath(os.path.abspath(path)) for path in paths]  # noqa: PTH100
    if len(absolute) <= 1:
        return [path.name for path in absolute]
    if len(set(absolute)) < len(absolute):
        return list(paths)
    parts = [path.parts for path in absolute]
    while _can_drop(parts, 0):
        parts = [own[1:] for own in parts]
    while _can_drop(parts, -1):
        parts = [own[:-1] for own in parts]
    depth = 1
    while len({own[-depth:] for own in parts}) < len(parts):
        depth += 1
    return ["/".join(own[-depth:]) for own in parts]


def _can_drop(parts: list[tuple[str, ...]], at: int) -> bool:
    """Return whether all paths have the same part at this place, and more than that."""
    return all(len(own) > 1 for own in parts) and len({own[at] for own in parts}) == 1
