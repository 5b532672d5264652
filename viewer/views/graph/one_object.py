"""The two views of the object that the user looks at: its fields, and its referrers with its paths from the roots."""

from typing import NamedTuple

import numpy as np

from viewer.data import units
from viewer.data.analysis.graph.references import ObjectReferences, is_alive, paths_from_roots, referred_to, referrers
from viewer.data.analysis.graph.snapshots import Snapshot, snapshot_series
from viewer.data.analysis.selection import InspectedObject, Selection
from viewer.data.findings.next_step import Advice
from viewer.data.model.tree import children_finder
from viewer.data.run import Run
from viewer.views.code.common import id_columns
from viewer.views.content import Content
from viewer.views.content.common import Lazy, Target
from viewer.views.content.tables import Outline, Table
from viewer.views.graph import common
from viewer.views.graph.object_rows import ObjectRows, text_on_request

_NEEDS_AN_OBJECT = Advice("Double-click an object under Instances to look at it.")
_NOT_HOLDING = "This reference does not count as keeping an object alive, as a weak one does not."
_REFERRERS_IN_VIEW = 6  # More would push the paths out of the pane.
_NO_OBJECT = ObjectReferences(object=np.array([-1]), field=np.array([-1]), key=np.array([-1]), holds=np.array([True]))


class _ReferenceGroup(NamedTuple):
    """A heading, and the references under it."""

    heading: str
    references: ObjectReferences
    is_open: bool
    is_inside_the_first: bool = False


def fields(run: Run, selection: Selection) -> Content:
    if not (inspected := selection.inspected):
        return Content("fields", "Fields", hint=_NEEDS_AN_OBJECT)
    snapshot, title = _snapshot_of(run, inspected), "Its fields"
    references, _ = referred_to(snapshot, np.array([inspected.object]))
    own_text = text_on_request(snapshot, text=int(snapshot["text"][inspected.object]))
    if own_text:
        references = _joined([_NO_OBJECT, references])
    if not len(references.object):
        return Content("fields", title, hint=Advice("It refers to no other object."))
    rows = ObjectRows(run, selection, snapshot, references.object, field=references.field, key=references.key)
    table = _table(rows, references, {0: "Double-click to see its text"} if own_text else {}, "Field")
    link = table.target
    table.target = lambda row: link(row) if rows.is_object(row) else Target("No export has it.", confidential=own_text)
    if selection.search:
        table.included = rows.matching(selection.search)
    return Content("fields", title, table=table)


def referrers_and_paths(run: Run, selection: Selection) -> Content:
    if not (inspected := selection.inspected):
        return Content("referrers", "Referrers", hint=_NEEDS_AN_OBJECT)
    snapshot, title = _snapshot_of(run, inspected), f"Referrers of {_label(run, selection, inspected)}"
    sections = _sections(run, snapshot, inspected.object)
    parents, headings, opened = list[int](), {}, []
    for section in sections:
        heading_row = len(parents)
        headings[heading_row] = section.heading
        parents += [0 if section.is_inside_the_first else -1] + [heading_row] * len(section.references.object)
        if section.is_open and len(section.references.object):
            opened.append(heading_row + 1)
    references = _joined([part for section in sections for part in (_NO_OBJECT, section.references)])
    rows = ObjectRows(run, selection, snapshot, references.object, field=references.field, key=references.key)
    table, parent = _table(rows, references, headings, "By its field"), np.array(parents)
    table.columns += id_columns(parent)
    table.outline = Outline(parent, children_finder(parent), opened)
    table.sortable, table.numbering = False, inspected
    notes = (_state(snapshot, inspected.object), common.which_snapshot(run, snapshot))
    return Content("referrers", title, " · ".join(filter(None, notes)), table)


def _snapshot_of(run: Run, inspected: InspectedObject) -> Snapshot:
    return snapshot_series(run)[inspected.series][inspected.sample]


def _label(run: Run, selection: Selection, inspected: InspectedObject) -> str:
    snapshot, objects = _snapshot_of(run, inspected), np.array([inspected.object])
    return ObjectRows(run, selection, snapshot, objects, field=_NO_OBJECT.field, key=_NO_OBJECT.key).label(0)


def _state(snapshot: Snapshot, item: int) -> str:
    if not is_alive(snapshot, np.array([item]))[0]:
        return "nothing keeps it alive"
    return f"retains {units.brief(snapshot['retained'][item], 'bytes')}"


def _sections(run: Run, snapshot: Snapshot, item: int) -> list[_ReferenceGroup]:
    every = referrers(run, snapshot, item)
    first, rest = every.picked(slice(_REFERRERS_IN_VIEW)), every.picked(slice(_REFERRERS_IN_VIEW, None))
    sections = [_ReferenceGroup(f"{units.plural(len(every.object), 'reference')} to it", first, is_open=True)]
    if len(rest.object):
        sections.append(_ReferenceGroup(f"{len(rest.object):,} more", rest, is_open=False, is_inside_the_first=True))
    paths = paths_from_roots(run, snapshot, item)
    for number, path in enumerate(paths):
        is_best = number == 0 and path.object[-1] == snapshot["holder"][item]
        heading = "Its path from the roots" if is_best else "Another path"
        sections.append(
            _ReferenceGroup(f"{heading}, in {units.plural(len(path.object), 'step')}", path, is_open=is_best)
        )
    return sections


def _joined(parts: list[ObjectReferences]) -> ObjectReferences:
    return ObjectReferences(*(np.concatenate(columns) for columns in zip(*parts, strict=True)))


def _table(rows: ObjectRows, references: ObjectReferences, headings: dict[int, str], field: str) -> Table:
    """Return the table of some references, among which the rows of the `headings` have no object."""
    names = rows.name_column()
    names.values = Lazy(len(rows), lambda row: headings.get(row) or rows.name(row))
    about_fields = "[] is an element of an array or a collection, and [key] is a key or what is stored under one."
    table = Table([names, rows.field_column(field, about_fields), *rows.other_columns()])
    table.colour = rows.colour
    table.dimmed = lambda row: not references.holds[row]
    table.detail = lambda row: rows.detail(row) + ("" if references.holds[row] else " · not holding")
    table.target = lambda row: rows.target(table, row, "" if references.holds[row] else _NOT_HOLDING)
    return table
