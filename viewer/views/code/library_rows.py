"""The rows of a tree of own code that stand for library frames, such as `jackson · 9 frames`."""

from dataclasses import replace

from viewer.data import units
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.selection import Change, Selection, folding
from viewer.data.analysis.stacks.code import procedures
from viewer.data.analysis.stacks.library_rows import LibraryRows
from viewer.views.content.common import Lazy, Target
from viewer.views.content.tables import Table


def label_library_rows(table: Table, rows: LibraryRows) -> None:
    """Name each such row after its library, with its first frame in small print, and let a double-click open it."""
    known, shorten, procedure = procedures(rows.run), metadata(rows.run).vocabulary.shorten, rows.run.tree.procedure
    names, usual_detail, usual_target = table.columns[0].values, table.detail, table.target

    def name(row: int) -> str:
        is_many = rows.frames[row] > 1
        return f"{rows.library(row)} · {units.plural(rows.frames[row], 'frame')}" if is_many else str(names[row])

    def detail(row: int) -> str | None:
        return shorten(names[row]) if rows.frames[row] > 1 else usual_detail(row)

    def target(row: int) -> Target:
        usual = usual_target(row)
        if rows.frames[row] == 1:
            return usual
        opening = _opening(known.unique_name[procedure[row]])
        return replace(usual, open=opening, menu=[("Open These Frames (Double-Click)", opening), *usual.menu])

    table.columns[0].values = Lazy(len(table), name)
    table.detail, table.target = detail, target


def _opening(first_frame: str) -> Change:
    def change(selection: Selection) -> Selection:
        return folding(opened=(*selection.folding.opened, first_frame))(selection)

    return change
