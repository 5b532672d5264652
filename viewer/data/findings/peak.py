"""The largest part of a heap that comes and goes, where its shape is not that of a leak."""

from collections.abc import Iterator

from viewer.data import units
from viewer.data.findings import leak
from viewer.data.findings.finding import Finding, showing
from viewer.data.findings.growth import FEWEST_SAMPLES
from viewer.data.index.tracks import tracks
from viewer.data.queries.shared.focus import shown_grouping
from viewer.data.run import Run
from viewer.data.selection import Selection

_LEAST = 10_000_000  # bytes
_SHARE = 0.4  # of the peak


def find(run: Run) -> Iterator[Finding]:
    groups = shown_grouping(run, Selection())
    if not groups or groups.census.ordering or len(groups.census.times) < FEWEST_SAMPLES or leak.find(run):
        return
    found = groups.census
    sample = int(found.totals.argmax())
    sizes, peak = groups.curves.at(sample), found.totals[sample]
    if units.in_bytes(peak, found.unit) >= _LEAST and found.totals.min() < peak / 2 and sizes.max() >= _SHARE * peak:
        subject, when = groups.subject(int(sizes.argmax())), tracks(run)[found.track].when(found.times[sample])
        name = groups.short_name(int(sizes.argmax()))
        text = f"{units.brief(sizes.max(), found.unit)} of {units.brief(peak, found.unit)} at {when}."
        title, step = f"Largest at the peak: {name}", leak.next_step(run, groups, name)
        yield Finding("peak", name, title, text, step, 0.9, showing(lambda s: s.choose(subject), heap="heap"))
