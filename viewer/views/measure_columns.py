"""Which of a table's columns the window shows at first for a measure. The others are in the header's menu."""

from dataclasses import replace

from viewer.views.content.tables import Column, Table

_OTHER_PART = "other_part"
#: The keys of each measure's columns, the most telling first.
_KEYS = {
    "live": (
        "retained",
        "peak_live",
        "live_size",
        "correlation",
        "growth",
        _OTHER_PART,
        "survival",
        "new_objects",
        "live_objects",
        "trend",
        "before_gc",
    ),
    "allocated": (
        "allocated",
        "allocated_words",
        _OTHER_PART,
        "allocated_objects",
        "temporaries",
        "words_per_object",
        "entries",
    ),
    "time": ("time", _OTHER_PART, "entries"),
}
#: A column with any other key is always shown.
_OPTIONAL = {"inner_entries", "caf_entries", "owner", "module", "description"}.union(*_KEYS.values())
_MOST_FIGURES, _MOST_IN_A_TREE = 3, 2  # Indentation takes the room of one.


def offered_columns(table: Table) -> list[Column]:
    """Return all that the window can show. Beside a total that ranks the rows stands its self cost, and the reverse."""
    offered = []
    for column in (column for column in table.columns if column.shown):
        offered.append(column)
        twins = (each for each in table.columns if each.key == column.key and each.part and not each.shown)
        if column.key == table.sort and column.part and (twin := next(twins, None)):
            offered.append(replace(twin, key=_OTHER_PART, title=str(twin.part).capitalize(), bar=None, shown=True))
    return offered


def usual_keys(table: Table, offered: list[Column], measure: str | None) -> set[str]:
    """Return the keys of the columns for the measure that ranks a table. Without a measure, it has all of its own."""
    present = {column.key for column in offered}
    measure_of = {c.key: c.bar for c in offered if c.bar and c.key in _KEYS.get(c.bar, ())}
    if measure is None or not measure_of:
        return present - {_OTHER_PART}
    recorded = measure if measure in measure_of.values() else next(iter(measure_of.values()))
    own = [key for key in _KEYS[measure_of.get(table.sort or "", recorded)] if key in present]
    if {"retained", "peak_live", "growth"} <= set(own):  # What a type retains says more than its own size.
        own.remove("peak_live")
    return {*own[: _MOST_IN_A_TREE if table.outline else _MOST_FIGURES], *(present - _OPTIONAL)}
