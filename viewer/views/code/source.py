"""The source file of the subject, with costs beside its lines."""

from pathlib import Path

import numpy as np

from viewer.data.analysis.database import cached
from viewer.data.analysis.live.by_row import self_live
from viewer.data.analysis.live.census import census
from viewer.data.analysis.live.focus import samples_of, series_with
from viewer.data.analysis.live.groupings import bands_of, bands_within
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.names import SourceSpan, parse_source
from viewer.data.analysis.selection import Selection
from viewer.data.analysis.sources import Search, changed_since_run, file_to_edit, find_source
from viewer.data.analysis.stacks.by_line import Listing
from viewer.data.analysis.stacks.code import procedure_of, procedures
from viewer.data.analysis.stacks.lines import has_lines
from viewer.data.arrays import Array
from viewer.data.findings.next_step import Advice
from viewer.data.run import Run
from viewer.data.saved.origin import origin
from viewer.data.shown.sources import is_named_as_code
from viewer.views.code.common import code_columns
from viewer.views.code.flat import subject_procedure
from viewer.views.code.line_columns import costliest_line, line_columns
from viewer.views.content import Content, TableHint
from viewer.views.content.common import SourceLine, Target
from viewer.views.content.tables import Column, Table
from viewer.views.cost_columns import live_columns, row_tip

_LINES_SAMPLED = 500
_DEEP_QUANTILE = 0.95


def _is_about_a_placed_type(run: Run, selection: Selection) -> bool:
    """Return whether the latest subject is in a census that gives places but has no stacks, such as a snapshot's."""
    latest, recorded = next(reversed(selection.all_subjects), None), series_with(run, selection, "src")
    if not (latest and recorded) or latest.is_code or recorded.records("node"):
        return False
    return bands_of(run, recorded.id, latest) is not None


def _place(run: Run, selection: Selection) -> SourceSpan | None:
    """Return a procedure's costliest line or its own span, or else the span of the subject's largest band."""
    if has_lines(run) and not _is_about_a_placed_type(run, selection) and (line := costliest_line(run, selection)):
        return line
    latest = next(reversed(selection.all_subjects), None)
    procedure = procedure_of(run, latest) if latest else None
    if procedure is not None and (place := parse_source(procedures(run).src[procedure])):
        return place
    recorded = series_with(run, selection, "src")
    is_about_live = bands_of(run, recorded.id, latest) is not None if recorded and latest else selection.measures_live
    if recorded and is_about_live:
        inside, bands = bands_within(run, recorded.id, selection.all_subjects), np.argsort(-recorded.band_weights)
        if place := next(filter(None, map(parse_source, recorded.bands["src"][bands[inside[bands]]])), None):
            return place
    procedure = subject_procedure(run, selection)
    return None if procedure is None else parse_source(procedures(run).src[procedure])


@cached
def _procedure_places(run: Run) -> list[SourceSpan | None]:
    return [parse_source(src) for src in procedures(run).src]


@cached
def _band_places(run: Run, series: int) -> list[SourceSpan | None]:
    return [parse_source(src) for src in census(run, series).bands["src"]]


def _rows_of(places: list[SourceSpan | None], file: str, count: int) -> Array:
    """Return the row of the listing at which each place starts, or -1 if it is in another file."""
    return np.array([p.first_line - 1 if p and p.file == file and p.first_line <= count else -1 for p in places], int)


def _columns_by_declaration(run: Run, selection: Selection, listing: Listing) -> list[Column]:
    """Return the self costs of a run without lines, which stand where their procedure or band is declared."""
    figures = []
    file, count = listing
    if series := series_with(run, selection, "src"):
        is_inside = bands_within(run, series.id, selection.narrowing)
        rows = np.where(is_inside, _rows_of(_band_places(run, series.id), file, count), -1)
        figures += live_columns(self_live(series, rows, count), series, samples_of(run, series, selection))[:1]
    rows = _rows_of(_procedure_places(run), file, count)
    here = np.flatnonzero(rows >= 0)
    for column in code_columns(run, selection, "procedure").self_costs if len(here) else ():
        if column.bar in ("time", "allocated") and column.shown:
            column.values = np.bincount(rows[here], np.nan_to_num(column.numbers[here]), count)
            figures.append(column)
    return figures


def _deep_indent(lines: list[str]) -> int:
    """Return the columns by which a file's deep lines are indented. A stray one does not count."""
    sampled = lines[:: len(lines) // _LINES_SAMPLED + 1]
    indents = sorted(len(line) - len(line.lstrip(" ")) for line in sampled if line.strip())
    return indents[int(_DEEP_QUANTILE * len(indents))] if indents else 0


def source(run: Run, selection: Selection) -> Content:
    if not (place := _place(run, selection)):
        return Content("source", "Source", hint=Advice("The profile records no source position for this selection."))
    file, first, last = place
    if not is_named_as_code(file):
        text = f"{file} is not named as source code is, so it is not read."
        return Content("source", "Source", f"{file}:{first}", hint=Advice(text))
    roots = [Path(selection.display.source_root)] if selection.display.source_root else []
    search = Search(roots, metadata(run).vocabulary.locate_source)
    listing = find_source(origin(run), file, search)
    if listing is None:
        text = f"{file} (line {first}) is not beside the profile. Choose its folder with File > Source Root."
        return Content("source", "Source", f"{file}:{first}", hint=Advice(text))
    lines = listing.lines()
    path = file_to_edit(origin(run), file, search, listing)
    count = len(lines)
    is_by_line = has_lines(run) and not _is_about_a_placed_type(run, selection)
    figures = (line_columns if is_by_line else _columns_by_declaration)(run, selection, Listing(file, count))
    for column in figures:
        column.values, column.missing = np.where(column.numbers > 0, column.numbers, np.nan), lambda _: ""
        column.bounds = None  # A line without a figure is blank, and claims nothing.
    width = len(str(count))
    numbered = [f"{number:>{width}}  {line}" for number, line in enumerate(lines, 1)]
    code = Column("listing", "Line" if is_by_line else "Line (self costs)", "code", numbered)
    code.deep_indent = _deep_indent(lines)
    plain = [
        Column("line", "Line", "count", np.arange(1.0, count + 1), shown=False),
        Column("code", "Code", "text", lines, shown=False),
    ]
    table = Table([code, *plain, *figures], selected=min(first, count) - 1, sortable=False)

    def target(row: int) -> Target:
        tip = row_tip(run, table, row, f"{path}:{row + 1}", lines[row].strip()) + "\nDouble-click to open your editor"
        return Target(tip, source=SourceLine(path.absolute(), row + 1))

    table.target = target
    changed = last > count or changed_since_run(origin(run), listing.path.stat().st_mtime)
    hint = TableHint("Changed since the run: this file is newer, so its costs may stand on the wrong lines.")
    # A class may be declared in a file of another name.
    real_file = file if file.endswith(path.name) else path.name
    subtitle = f"{real_file}:{first}" + ", as kept with the run" * listing.is_kept
    return Content("source", "Source", subtitle, table, hint=hint if changed else None)
