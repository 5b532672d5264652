"""The source file of the subject, with costs beside its lines."""

import stat
from pathlib import Path, PurePosixPath

import numpy as np

from viewer.data.arrays import Array
from viewer.data.content import Column, Content, Table, Target
from viewer.data.index.about import about
from viewer.data.index.cache import cached
from viewer.data.index.census import census
from viewer.data.index.groups import bands_of
from viewer.data.index.live import bands_within, own_live
from viewer.data.index.procedures import procedures
from viewer.data.index.tree import procedure_of
from viewer.data.model.formats import Advice
from viewer.data.queries.callers import subject_procedure
from viewer.data.queries.flat import flat_columns
from viewer.data.queries.shared import costs
from viewer.data.queries.shared.code import narrowing
from viewer.data.queries.shared.focus import samples_of, series_with
from viewer.data.queries.shared.source_spans import parse_source
from viewer.data.reading.text import decode
from viewer.data.run import Run
from viewer.data.selection import Selection

LARGEST_SOURCE = 4 << 20
_LEVELS_UP = 3
_COPYING_SECONDS = 10  # Files that were copied together differ by a moment.

Place = tuple[str, int, int]


def _place(run: Run, selection: Selection) -> Place | None:
    """A procedure's own span, or else that of the subject's largest band."""
    latest = next(reversed((*selection.drill, *selection.subjects)), None)
    procedure = procedure_of(run, latest) if latest else None
    if procedure is not None and (place := parse_source(procedures(run).src[procedure])):
        return place
    found = series_with(run, selection, "src")
    if found and (latest is None or bands_of(run, found.id, latest) is not None):
        chosen = bands_within(run, found.id, (*selection.drill, *selection.subjects))
        bands = np.argsort(-np.bincount(found.slot, found.size, found.band_count))
        if place := next(filter(None, map(parse_source, found.bands["src"][bands[chosen[bands]]])), None):
            return place
    procedure = subject_procedure(run, selection)
    return None if procedure is None else parse_source(procedures(run).src[procedure])


def find_source(name: str, folders: list[Path]) -> tuple[Path, list[str]] | None:
    """The longest tail of the recorded path that is a text file in one of the folders."""
    path = PurePosixPath(name.replace("\\", "/"))
    tails = [Path(*path.parts[start:]) for start in range(len(path.parts))]
    candidates = (folder / tail for tail in tails[-20:] for folder in folders)
    return next(((found, lines) for found in candidates if (lines := _read_text(found)) is not None), None)


def _read_text(path: Path) -> list[str] | None:
    """A profile may name anything, so only a regular text file of bounded size is ever opened."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode) or not 0 < status.st_size <= LARGEST_SOURCE:
            return None
        with path.open("rb") as file:
            data = file.read(LARGEST_SOURCE)
    except (OSError, ValueError):
        return None
    return (
        None
        if b"\0" in data
        else [line.rstrip("\r").expandtabs() for line in decode(data).removesuffix("\n").split("\n")]
    )


def _newer(source_file: Path, profile: Path) -> bool:
    try:
        return source_file.stat().st_mtime > profile.stat().st_mtime + _COPYING_SECONDS
    except OSError:
        return False


@cached
def _procedure_places(run: Run) -> list[Place | None]:
    return [parse_source(src) for src in procedures(run).src]


@cached
def _band_places(run: Run, series: int) -> list[Place | None]:
    return [parse_source(src) for src in census(run, series).bands["src"]]


def _rows_of(places: list[Place | None], file: str, count: int) -> Array:
    return np.array([place[1] - 1 if place and place[0] == file and place[1] <= count else -1 for place in places], int)


def source(run: Run, selection: Selection) -> Content:
    if not (place := _place(run, selection)):
        return Content("source", "Source", hint=Advice("The profile records no source position for this selection."))
    file, first, last = place
    beside = Path(about(run).paths[0]).absolute().parent
    roots = [Path(selection.display.source_root)] if selection.display.source_root else []
    found = find_source(file, [*roots, beside, beside / "src", *beside.parents[:_LEVELS_UP]])
    if found is None:
        text = f"{file} (line {first}) is not beside the profile. Choose its folder with File > Source Root."
        return Content("source", "Source", f"{file}:{first}", hint=Advice(text))
    path, lines = found
    count, figures = len(lines), []
    if series := series_with(run, selection, "src"):
        rows = np.where(
            bands_within(run, series.id, narrowing(selection)), _rows_of(_band_places(run, series.id), file, count), -1
        )
        figures += costs.live_columns(own_live(series, rows, count), series, samples_of(run, series, selection))[:1]
    rows = _rows_of(_procedure_places(run), file, count)
    here = np.flatnonzero(rows >= 0)
    for column in flat_columns(run, selection, "procedure")[0] if len(here) else ():
        if column.bar in ("time", "allocated") and column.shown:
            column.values = np.bincount(rows[here], column.numbers[here], count)
            figures.append(column)
    for column in figures:
        column.values, column.missing = np.where(column.numbers > 0, column.numbers, np.nan), lambda _: ""
    width = len(str(count))
    code = Column("Line (own costs)", "code", [f"{number:>{width}}  {line}" for number, line in enumerate(lines, 1)])
    plain = [
        Column("Line", "count", np.arange(1.0, count + 1), shown=False),
        Column("Code", "text", lines, shown=False),
    ]
    table = Table([code, *plain, *figures], selected=min(first, count) - 1, sortable=False)
    table.target = lambda row: Target(costs.row_tip(run, table, row, f"{path}:{row + 1}", lines[row].strip()))
    changed = last > count or _newer(path, Path(about(run).paths[0]))
    stale = (
        Advice("This file has changed since the run, so its costs may stand on the wrong lines.") if changed else None
    )
    return Content("source", "Source", f"{file}:{first}", table, hint=stale)
