"""Import the JSON of Debugger.Memory.takeCensus: one snapshot of the heap, as nested groups.

    {"objects": {"Array": {"count": 20002, "bytes": 1382784}, ...}, "strings": {"count": 310, "bytes": 9920}}

Each leaf becomes a band, named by its path. The linker joins the snapshots of several files into a series.

The JSON records neither a time nor its breakdown. Leaves do not overlap, and either of their fields may be turned off.
`other` occurs at several depths with different meanings, which is why a band has its whole path for a name.
"""

import math
import re
from collections.abc import Iterator
from typing import Any

from viewer.data.errors import Unreadable
from viewer.data.importers.spidermonkey.documents import as_amount, documents
from viewer.data.importers.spidermonkey.runtime import SPIDERMONKEY
from viewer.data.model.formats import Format
from viewer.data.model.recording import Recording
from viewer.data.model.series import Band
from viewer.data.model.snapshots import BandSize, CensusSnapshot, SnapshotBreakdown, Snapshots
from viewer.data.reading.source import Source

_FIELD = rb'"(?:count|bytes)"\s*+:\s*+\d'
_SIGN = re.compile(rb'(?:\A\s*+|"\s*+:\s*+)\{\s*+' + _FIELD)
_FIELDS = ("count", "bytes")
_COARSE_TYPES = {"objects", "scripts", "strings", "other", "domNode"}
_WHOLE_HEAP = "whole heap"
_DEEPEST = 20
_NO_BYTES = "This census has counts only. Take it with `bytes: true` to see sizes."
_LINE_START = re.compile(rb'(?<!\S)(?:\{[ \t]*)?"[^"\n]{1,200}"[ \t]*:')


def read(source: Source, recording: Recording) -> None:
    snapshots = list(filter(None, (_snapshot(document, recording) for document in documents(source, recording))))
    if not snapshots:
        raise Unreadable("this JSON is no census: it has no groups of `count` and `bytes`.")
    # A grand total that is printed beside a breakdown adds nothing to it.
    recording.evidence = Snapshots([one for one in snapshots if one.breakdown.name != _WHOLE_HEAP] or snapshots)


def _snapshot(document: dict[str, Any], recording: Recording) -> CensusSnapshot | None:
    entries = list(_entries(document, ()))
    leaves = [entry for entry in entries if isinstance(entry, BandSize)]
    if 2 * len(leaves) <= len(entries):  # Another tool's JSON, with a count somewhere.
        return None
    if uncounted := [entry for entry in entries if isinstance(entry, str)]:
        recording.problem("An entry has no count and no bytes, and is left out.", uncounted[0], count=len(uncounted))
    elif len({(leaf.objects is None, leaf.size is None) for leaf in leaves}) > 1:
        recording.notes.append("Some groups of the census lack their count or their bytes, so the totals run low.")
    filled = [leaf for leaf in leaves if leaf.objects or leaf.size]
    note = None if any(leaf.size is not None for leaf in filled) else _NO_BYTES
    return CensusSnapshot(_breakdown(document, note), filled) if filled else None


def _entries(group: dict[str, Any], path: tuple[str, ...]) -> Iterator[BandSize | str]:
    """Yield the leaves under a group, and the path of anything that is neither leaf nor group."""
    count, size = _figure(group, "count"), _figure(group, "bytes")
    if count is not None or size is not None:
        name = "/".join(path) or _WHOLE_HEAP
        yield BandSize(Band(name, type=name), size, count)
        return
    for key, value in group.items():
        if isinstance(value, dict) and len(path) < _DEEPEST:
            yield from _entries(value, (*path, key))
        else:
            yield "/".join((*path, key))


def _figure(group: dict[str, Any], name: str) -> float | None:
    amount = as_amount(group.get(name))
    return None if math.isnan(amount) else amount


def _is_leaf(group: Any) -> bool:
    return isinstance(group, dict) and any(_figure(group, name) is not None for name in _FIELDS)


def _breakdown(document: dict[str, Any], note: str | None) -> SnapshotBreakdown:
    """Return what the census is broken down by, which only its keys tell."""
    subdivided = frozenset(key for key in _COARSE_TYPES if document.get(key) and not _is_leaf(document[key]))
    if _is_leaf(document):
        name = _WHOLE_HEAP
    elif "objects" in document:
        name = "type" if subdivided else "coarse type"
    elif any("::" in key or key in ("JSObject", "JSString") for key in document):
        name = "internal type"
    else:
        name = "script" if "noFilename" in document else "class"
    return SnapshotBreakdown(name, note=note, variant=subdivided)


FORMAT = Format("spidermonkey-census", SPIDERMONKEY, _SIGN.search, read, snapshot=True, line_start=_LINE_START)
