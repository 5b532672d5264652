"""Thunks, stack, pinned memory, or data that is never used again, as a large part of the heap."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from viewer.data import units
from viewer.data.findings.finding import Finding, showing
from viewer.data.index.about import about
from viewer.data.index.census import census
from viewer.data.index.groups import facets, grouping
from viewer.data.index.tracks import tracks
from viewer.data.model.formats import Topic
from viewer.data.queries.shared.focus import offered_breakdowns
from viewer.data.run import Run
from viewer.data.selection import Selection

_SHARE = 0.3  # of the heap's peak
_LEAST = 1_000_000  # bytes
_KINDS: dict[Topic, tuple[tuple[str, ...], str, str]] = {
    "thunk": (("thunk",), "Thunks build up", "Unevaluated expressions reach"),
    "stack": (("stack",), "The stack builds up", "Stacks reach"),
    "pinned": (("pinned",), "Much memory is pinned", "Pinned blocks reach"),
    "drag": (("drag", "void"), "Much of the heap is never used again", "Drag and void reach"),
}


def find(run: Run) -> Iterator[Finding]:
    recorded = [census(run, series) for series in dict.fromkeys(key[0] for key in offered_breakdowns(run, Selection()))]
    for topic, (kinds, title, lead) in _KINDS.items():
        for found in recorded:
            bands = np.array([kind in kinds for kind in found.bands["kind"]], bool)
            if not bands.any():
                continue
            sizes = found.curve(bands)
            peak = int(sizes.argmax())
            if sizes[peak] >= _SHARE * found.totals.max() and units.in_bytes(sizes[peak], found.unit) >= _LEAST:
                share, when = sizes[peak] / found.totals[peak], tracks(run)[found.track].when(found.times[peak])
                text = f"{lead} {units.brief(sizes[peak], found.unit)} at {when}, {share:.0%} of the live heap."
                groups = grouping(
                    run, found.id, "kind" if "kind" in facets(run, found.id) else facets(run, found.id)[0]
                )
                largest = np.where(bands, np.bincount(found.slot, found.size, found.band_count), -1).argmax()
                evidence = showing(
                    partial(Selection.choose, subject=groups.subject(groups.of_band[largest])), heap="heap"
                )
                yield Finding(topic, topic, title, text, about(run).advice(topic), 1 + share / 2, evidence)
                break
