"""A heap that matters, with too few censuses to tell whether it leaks."""

from collections.abc import Iterator

from viewer.data import units
from viewer.data.findings.finding import Finding, showing
from viewer.data.findings.growth import FEWEST_SAMPLES
from viewer.data.index.about import about
from viewer.data.queries.shared.focus import shown_grouping
from viewer.data.run import Run
from viewer.data.selection import Selection

_LEAST = 1_000_000  # bytes


def find(run: Run) -> Iterator[Finding]:
    groups, advice = shown_grouping(run, Selection()), about(run).advice("few_censuses")
    # Without advice, the program takes its own snapshots, and as many as it meant to.
    if not (groups and advice.text and (count := len(groups.census.times)) < FEWEST_SAMPLES):
        return
    peaks, unit = groups.curves.peaks(0, count), groups.census.unit
    if units.in_bytes(peaks.max(), unit) >= _LEAST:
        subject = groups.subject(int(peaks.argmax()))
        title = f"Only {units.plural(count, 'census')}: too few to show a leak"
        text = f"The largest {groups.title} is {subject.name}, with {units.brief(peaks.max(), unit)}."
        yield Finding("few_censuses", subject.name, title, text, advice, 0.95, showing(lambda s: s.choose(subject)))
