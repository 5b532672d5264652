"""Pause time that is the profiler's doing, not the program's."""

from collections.abc import Iterator

from viewer.data import units
from viewer.data.findings.finding import Finding, showing
from viewer.data.findings.own_pauses import censuses_unmarked
from viewer.data.index.about import about
from viewer.data.index.tracks import main_track
from viewer.data.queries.shared.pause_figures import figures
from viewer.data.run import Run
from viewer.data.selection import setting

_LEAST_SECONDS = 0.1


def find(run: Run) -> Iterator[Finding]:
    track, advice = main_track(run), about(run).advice("census_pauses")
    if track is None:
        return
    every, own = (figures(run, track.id, None, None, census_pauses) for census_pauses in (True, False))
    total, rest = (found.get("Total", (0,))[0] for found in (every, own))
    if not total >= _LEAST_SECONDS:
        return
    if censuses_unmarked(run):
        text = f"Pauses take {units.brief(total, 'seconds')}, censuses included: these files do not mark them."
        yield Finding("profiling", "census", "Heap profiling lengthens these pauses", text, advice, 0.3, showing())
    elif rest < total / 2:
        held = every["Pauses"][0] - own["Pauses"][0]
        text = (
            f"{units.plural(held, 'pause')} {'holds' if held == 1 else 'hold'} a census: "
            f"{units.brief(total - rest, 'seconds')} of {units.brief(total, 'seconds')}."
        )
        if own["Pauses"][0]:
            text += f" The rest have a p99 of {units.brief(*own['99th percentile'])}."
        evidence = showing(setting(census_pauses=False), pauses="pauses")
        yield Finding("profiling", "census", "Most pause time is heap profiling", text, advice, 1.6, evidence)
