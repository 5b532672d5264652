"""The JSON of Debugger.Memory.takeCensus."""

import math
import re
from collections.abc import Iterator
from typing import Any

from viewer.data.errors import Unreadable
from viewer.data.importers.spidermonkey.documents import as_amount, documents
from viewer.data.importers.spidermonkey.runtime import SPIDERMONKEY
from viewer.data.importers.spidermonkey.snapshots import Leaf, Snapshot, Snapshots
from viewer.data.model.formats import Format
from viewer.data.model.recording import Recording
from viewer.data.reading.source import Source

_FIELD = rb'"(?:count|bytes)"\s*+:\s*+\d'
_SIGN = re.compile(rb'(?:\A\s*+|"\s*+:\s*+)\{\s*+' + _FIELD)
_FIELDS = ("count", "bytes")
_COARSE_TYPES = {"objects", "scripts", "strings", "other", "domNode"}
_WHOLE_HEAP = "whole heap"
_DEEPEST = 20


def read(source: Source, recording: Recording) -> None:
    found = [snapshot for document in documents(source, recording) if (snapshot := _snapshot(document, recording))]
    if not found:
        raise Unreadable("this JSON is no census: it has no groups of `count` and `bytes`.")
    # A grand total that is printed beside a breakdown adds nothing to it.
    recording.evidence = Snapshots([snapshot for snapshot in found if snapshot.breakdown != _WHOLE_HEAP] or found)


def _snapshot(document: dict[str, Any], recording: Recording) -> Snapshot | None:
    entries = list(_entries(document, ()))
    leaves = [entry for entry in entries if isinstance(entry, Leaf)]
    if 2 * len(leaves) <= len(entries):  # Another tool's JSON, with a count somewhere.
        return None
    fields = {(leaf.objects is None, leaf.size is None) for leaf in leaves}
    if len(leaves) < len(entries):
        stray = next(entry for entry in entries if isinstance(entry, str))
        recording.problem(
            "An entry has no count and no bytes, and is left out.", stray, count=len(entries) - len(leaves)
        )
    elif len(fields) > 1:
        recording.notes.append("Some groups of the census lack their count or their bytes, so the totals run low.")
    breakdown, divided = _breakdown(document)
    filled = [leaf for leaf in leaves if leaf.objects or leaf.size]
    return Snapshot(breakdown, divided, filled) if filled else None


def _entries(group: dict[str, Any], path: tuple[str, ...]) -> Iterator[Leaf | str]:
    """The leaves under a group, and the path of anything that is neither."""
    if _is_leaf(group):
        count, size = (None if math.isnan(amount := as_amount(group.get(name))) else amount for name in _FIELDS)
        yield Leaf("/".join(path) or _WHOLE_HEAP, count, size)
        return
    for key, value in group.items():
        if isinstance(value, dict) and len(path) < _DEEPEST:
            yield from _entries(value, (*path, key))
        else:
            yield "/".join((*path, key))


def _is_leaf(group: Any) -> bool:
    return isinstance(group, dict) and any(as_amount(group.get(name)) >= 0 for name in _FIELDS)


def _breakdown(document: dict[str, Any]) -> tuple[str, frozenset[str]]:
    """What the census is broken down by, which only its keys tell, and the coarse types that are divided further."""
    divided = frozenset(key for key in _COARSE_TYPES if document.get(key) and not _is_leaf(document[key]))
    if _is_leaf(document):
        return _WHOLE_HEAP, divided
    if "objects" in document:
        return "type" if divided else "coarse type", divided
    if any("::" in key or key in ("JSObject", "JSString") for key in document):
        return "internal type", divided
    return "script" if "noFilename" in document else "class", divided


FORMAT = Format("spidermonkey-census", SPIDERMONKEY, _SIGN.search, read, snapshot=True)
