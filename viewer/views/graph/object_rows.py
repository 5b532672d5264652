"""Single objects as the rows of a table: what each is called, its sizes, and the link that leads to it."""

from collections.abc import Callable

import numpy as np

from viewer.data.analysis.database import strings
from viewer.data.analysis.graph.snapshots import Snapshot
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.names import matches
from viewer.data.analysis.selection import Change, InspectedObject, Selection, setting
from viewer.data.array_types import Mask, ObjectIds, Rows, StringIds
from viewer.data.run import Run
from viewer.views.colours import colours
from viewer.views.content.common import Colour, Lazy, Target
from viewer.views.content.tables import Column, Table
from viewer.views.cost_columns import row_tip
from viewer.views.glossary import GLOSSARY
from viewer.views.graph import common

LOOK_AT_OBJECT = "Look at This Object"


def looking_at(snapshot: Snapshot, item: int) -> Change:
    return setting(inspected=InspectedObject(series=snapshot.series, sample=snapshot.sample, object=item))


def text_on_request(snapshot: Snapshot, *, key: int = -1, text: int = -1) -> Callable[[], str] | None:
    """Return what reads a key and a string's text when the user asks for them, or None if there is neither."""
    indexes = {label: index for label, index in (("Key", key), ("Text", text)) if index >= 0}
    if not indexes:
        return None
    return lambda: "\n\n".join(f"{label}: {snapshot.confidential_text(index)}" for label, index in indexes.items())


class ObjectRows:
    """The words and figures of some objects. A row whose object is -1 is a heading, and has none."""

    def __init__(
        self,
        run: Run,
        selection: Selection,
        snapshot: Snapshot,
        objects: ObjectIds,
        *,
        field: StringIds,
        key: Rows,
    ) -> None:
        self._run, self._snapshot, self._objects = run, snapshot, objects
        self._field, self._key = field, key
        self._texts = [*strings(run), ""]  # The last stands for -1.
        self._palette, self._shorten = colours(run, selection.measure), metadata(run).vocabulary.shorten
        # They are read now, so that drawing a row asks nothing of the database.
        self._columns = {name: snapshot[name][objects] for name in ("type", "name", "id", "text", "size", "retained")}

    def __len__(self) -> int:
        return len(self._objects)

    def is_object(self, row: int) -> bool:
        return bool(self._objects[row] >= 0)

    def type(self, row: int) -> str:
        return self._texts[self._columns["type"][row]] if self.is_object(row) else ""

    def name(self, row: int) -> str:
        return self._texts[self._columns["name"][row]] or self.type(row)

    def field(self, row: int) -> str:
        return self._texts[int(self._field[row])]

    def id(self, row: int) -> str | None:
        return str(self._columns["id"][row]) if self.is_object(row) else None

    def detail(self, row: int) -> str:
        """Return the small print after an object's name: its type, unless the name says that, and its id."""
        if not self.is_object(row):
            return ""
        has_own_name = self.name(row) != self.type(row)
        return f"{self._shorten(self.type(row)) if has_own_name else ''} @{self.id(row)}".strip()

    def label(self, row: int) -> str:
        """Return an object in a few words: `Session @4711`."""
        return f"{self._shorten(self.name(row))} @{self.id(row)}"

    def colour(self, row: int) -> Colour | None:
        return self._palette.get(self.type(row), "other") if self.is_object(row) else None

    def matching(self, search: str) -> Mask:
        is_match = matches(self._texts, search)
        return np.asarray(is_match[self._columns["type"]] | is_match[self._columns["name"]] | is_match[self._field])

    def name_column(self) -> Column:
        return Column("name", "Object", "text", Lazy(len(self), self.name), rank=lambda: self._ranks("type"))

    def field_column(self, title: str, about: str) -> Column:
        return Column("field", title, "text", Lazy(len(self), self.field), help=about, rank=lambda: self._field)

    def other_columns(self) -> list[Column]:
        """Return the columns that follow an object's name and field."""
        size, retained = (np.where(self._objects >= 0, self._columns[name], np.nan) for name in ("size", "retained"))
        return [
            Column("type", "Type", "text", Lazy(len(self), self.type), shown=False),
            Column("object_id", "Object id", "text", Lazy(len(self), self.id), shown=False),
            Column("size", "Own size", "bytes", size, brief=True, missing=lambda _: ""),
            Column(
                "retained", "Retained", "bytes", retained, help=GLOSSARY["retained"], brief=True, missing=lambda _: ""
            ),
        ]

    def target(self, table: Table, row: int, remark: str = "") -> Target:
        """Return the link to a row's object. It takes a double-click, since a single one also moves the cursor."""
        if self._objects[row] <= 0:  # a heading, or what stands for all the roots
            return Target()
        tip = row_tip(self._run, table, row, f"{self.name(row)} {self.detail(row)}", remark)
        link = looking_at(self._snapshot, int(self._objects[row]))
        return Target(
            f"{tip}\nDouble-click to look at this object.",
            open=link,
            menu=[(LOOK_AT_OBJECT, link), *common.type_target(self.type(row), "").menu],
            confidential=text_on_request(self._snapshot, key=int(self._key[row]), text=int(self._columns["text"][row])),
        )

    def _ranks(self, column: str) -> Rows:
        """Return the place of each row's text in the alphabet."""
        return np.asarray(np.argsort(np.argsort(np.array(self._texts, object)))[self._columns[column]])
