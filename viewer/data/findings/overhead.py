"""A heap far larger than what lives in it."""

from collections.abc import Iterator

from viewer.data import units
from viewer.data.findings.finding import Finding, showing
from viewer.data.index.about import about
from viewer.data.index.tracks import main_track
from viewer.data.queries.overview import measure_peak
from viewer.data.run import Run

_FACTOR = 4  # A copying collector needs three.
_LEAST_EXCESS = 50_000_000  # bytes


def find(run: Run) -> Iterator[Finding]:
    track, told = main_track(run), about(run)
    live, reserved = (measure_peak(run, measure) for measure in ("live", "reserved"))
    if (
        track
        and live
        and reserved
        and reserved >= _FACTOR * live
        and units.in_bytes(reserved - live, track.size_unit) >= _LEAST_EXCESS
    ):
        text = (
            f"{units.sentence_case(told.measure_word('reserved'))} peaks at {units.brief(reserved, track.size_unit)}, "
            f"{told.measure_word('live')} at {units.brief(live, track.size_unit)}."
        )
        title = f"The heap is {reserved / live:,.0f} times its live data"
        yield Finding("heap_overhead", "heap", title, text, told.advice("heap_overhead"), 1.1, showing(heap="memory"))
