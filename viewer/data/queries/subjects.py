"""Find a subject by the name that a user typed."""

import numpy as np

from viewer.data.errors import UsageError
from viewer.data.index.about import about
from viewer.data.index.access import rows
from viewer.data.index.groups import grouping
from viewer.data.index.procedures import procedures
from viewer.data.queries.flat import flat
from viewer.data.queries.types import table_keys
from viewer.data.run import Run
from viewer.data.selection import Selection, Subject


def procedure_named(run: Run, name: str) -> Subject:
    """Of several with one name, the one that costs most."""
    known = procedures(run)
    forms = zip(known.name, known.unique_name, known.label, known.module, strict=True)
    matches = np.array(
        [name in (short, unique, label, f"{module}.{short}") for short, unique, label, module in forms], bool
    )
    if not matches.any():
        raise UsageError(f"This run has no {about(run).procedure_word} named {name}.{_near(name, known.unique_name)}")
    table = flat(run, Selection()).table
    ranked = [row for row in (table.rows() if table else ()) if row < len(matches) and matches[row]]
    return known.subject(ranked[0] if ranked else int(matches.argmax()))


def type_named(run: Run, name: str) -> Subject:
    groupings = [grouping(run, *key) for key in table_keys(run, Selection())]
    for groups in groupings:
        if name in groups.index:
            return groups.subject(groups.index[name])
        if groups.facet == "band" and name in (labels := list(groups.attribute("label"))):
            return groups.subject(labels.index(name))
    if rows(
        run,
        "FROM type_allocations WHERE name = ? UNION ALL SELECT type, 0, 0 FROM period_allocations WHERE type = ?",
        name,
        name,
    ):
        return Subject("type", name)
    raise UsageError(
        f"This run has no type or band named {name}.{_near(name, groupings[0].names if groupings else [])}"
    )


def _near(name: str, names: list[str]) -> str:
    import difflib

    close = difflib.get_close_matches(name, names[:5000], n=3)
    return f" Did you mean {' or '.join(close)}?" if close else ""
