"""Whether two GHC files can come from one execution. Names and dates can only say no; contents decide.

Some stale pairs cannot be told: a .prof with only a GC log, and a .hp and a .prof of the same minute, unless the census
is by retainer, or by cost centre with a text .prof. A pair that nothing contradicts is accepted.
"""

from collections.abc import Callable, Sequence

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.ghc.bands import NUMBERED, STACK
from viewer.data.importers.ghc.evidence import GhcFile
from viewer.data.model.series import Series

_CPU_PARTS = ("init", "mut", "rp", "prof", "exit")  # what the time of a .hp's last sample may include, by version
_CPU_ROUNDING = 0.01  # seconds: old versions print two decimals
_SPARE_TICKS, _SPARE_SHARE_OF_TICKS = 2, 0.01  # by which the eventlog and the .prof of one execution may differ
_LEAST_SHARED_COLLECTIONS = 0.95  # of the shorter list, where a file is damaged and so may have wrong ones


def contradiction(one: GhcFile, other: GhcFile) -> str | None:
    """Return why the two cannot belong together, if anything shows it."""
    one, other = sorted((one, other), key=lambda recording: recording.evidence.kind)
    if one.evidence.kind == other.evidence.kind:
        return "an execution writes one such file"
    if len({recording.metadata["program"] for recording in (one, other) if "program" in recording.metadata}) > 1:
        return "the programs differ"
    if not (one.evidence.words <= other.evidence.words or other.evidence.words <= one.evidence.words):
        return "the command lines differ"
    check = _CHECKS.get((one.evidence.kind, other.evidence.kind))
    return check(one, other) if check else None


def census_of(recording: GhcFile) -> Series | None:
    return next((series for series in recording.series if series.times), None)


def stack_numbers(series: Series) -> dict[int, tuple[int, str]]:
    """Return, for each band index of a .hp by cost centre, the stack's number and the text of its label."""
    matches = (NUMBERED.match(band.label or "") for band in series.bands) if series.breakdown == STACK else ()
    return {index: (int(match[1]), match[2]) for index, match in enumerate(matches) if match}


def nodes_by_number(prof: GhcFile, numbers: Sequence[int]) -> dict[int, int]:
    nodes = np.flatnonzero(np.isin(prof.evidence.numbers, numbers))
    return dict(zip(prof.evidence.numbers[nodes].tolist(), nodes.tolist(), strict=True))


def stack_texts(prof: GhcFile, nodes: Sequence[int]) -> list[str]:
    """Return the label that the runtime would write for each node, were it not cut."""
    names = [f"{p.module}.CAF" if p.name == "CAF" else p.name for p in prof.store.procedures]
    paths = [prof.tree.procedure[prof.tree.path(node)].tolist()[::-1] for node in nodes] if prof.tree else []
    return ["/".join(names[procedure] for procedure in path[:-1] or path) for path in paths]


def _lists_differ(one: Sequence[float] | Array, other: Sequence[float] | Array) -> bool:
    """Compare as far as the shorter goes, since a killed run cuts its files at different places."""
    shared = min(len(one), len(other))
    return not np.array_equal(one[:shared], other[:shared])


def _eventlog_and_hp(eventlog: GhcFile, hp: GhcFile) -> str | None:
    logged, written = census_of(eventlog), census_of(hp)
    if not (logged and written):
        return None
    listed = np.array(written.totals) - (hp.evidence.unlisted or 0)
    if eventlog.problems or hp.problems:  # Either may have lost a sample or a band.
        agreed = np.isin(logged.totals, listed).sum()
        return "their censuses differ" if 2 * agreed < min(len(listed), len(logged.totals)) else None
    return "their censuses differ" if _lists_differ(logged.totals, listed.tolist()) else None


def _eventlog_and_log(eventlog: GhcFile, log: GhcFile) -> str | None:
    events, rows = (gcs.columns["copied"] if (gcs := r.evidence.collections) else None for r in (eventlog, log))
    if events is not None and rows is not None and not np.isnan(events).all():
        if eventlog.problems or log.problems:  # Whole buffers or rows may be missing.
            fewer, more = sorted((events, rows), key=len)
            return "their collections differ" if np.isin(fewer, more).mean() < _LEAST_SHARED_COLLECTIONS else None
        return "their collections differ" if _lists_differ(events, rows) else None
    totals = [recording.tracks[index].totals.get("allocated_bytes") for recording, index in ((eventlog, 0), (log, -1))]
    return "their allocation differs" if all(totals) and totals[0] != totals[1] else None


def _eventlog_and_prof(eventlog: GhcFile, prof: GhcFile) -> str | None:
    logged, printed = eventlog.evidence.program_ticks, prof.evidence.program_ticks
    if logged is None or printed is None or eventlog.problems:
        return None
    agree = abs(logged - printed) <= _SPARE_TICKS + _SPARE_SHARE_OF_TICKS * printed
    return None if agree else "their time samples differ"


def _hp_and_prof(hp: GhcFile, prof: GhcFile) -> str | None:
    # The runtime reads the date once, so even the JSON's `end_time` is that of the .hp.
    if len({" ".join(r.metadata["date"].split()) for r in (hp, prof) if "date" in r.metadata}) > 1:
        return "their dates differ"
    if not (series := census_of(hp)):
        return None
    if series.breakdown == "retainer" and not hp.problems and prof.evidence.retainer_censuses != hp.evidence.censuses:
        return "their retainer censuses differ"
    labels = dict(stack_numbers(series).values())
    nodes = nodes_by_number(prof, list(labels))
    for number, full in zip(nodes, stack_texts(prof, list(nodes.values())), strict=True):
        text = labels[number]
        if text != full and not (text.endswith("...") and full.startswith(text[:-3])):
            return "their stacks are numbered differently"
    return None


def _hp_and_log(hp: GhcFile, log: GhcFile) -> str | None:
    totals, exit_time = log.tracks[-1].totals, hp.evidence.exit_time
    if exit_time is None or "exit_cpu_seconds" not in totals or "mut_cpu_seconds" not in totals:
        return None
    most = sum(totals.get(f"{part}_cpu_seconds", 0) for part in _CPU_PARTS)
    agree = totals["mut_cpu_seconds"] - _CPU_ROUNDING <= exit_time <= most + _CPU_ROUNDING
    return None if agree else "their run times differ"


_CHECKS: dict[tuple[str, str], Callable[[GhcFile, GhcFile], str | None]] = {
    ("eventlog", "hp"): _eventlog_and_hp,
    ("eventlog", "log"): _eventlog_and_log,
    ("eventlog", "prof"): _eventlog_and_prof,
    ("hp", "log"): _hp_and_log,
    ("hp", "prof"): _hp_and_prof,
}
