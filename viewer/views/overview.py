"""A run in a few words: its name, its files, its key figures and its findings."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from viewer.data import units
from viewer.data.analysis.executions import execution_of
from viewer.data.analysis.key_metrics import key_metrics
from viewer.data.analysis.live.focus import main_grouping
from viewer.data.analysis.metadata import current_track, main_track, metadata, tracks
from viewer.data.analysis.metric import Metric
from viewer.data.analysis.names import tell_apart
from viewer.data.analysis.pauses.stops import PauseFilter, counted_pauses
from viewer.data.analysis.selection import Selection
from viewer.data.analysis.stacks.folded_run import unfolded
from viewer.data.findings.ranking import findings
from viewer.data.run import Run
from viewer.views.chips import chips
from viewer.views.content import Content, Tile
from viewer.views.content.common import Target
from viewer.views.content.tables import QUALITY_MARKS, Column, Table

_METRIC_TITLES = {
    "wall_time": "Run time",
    "mutator_time": "Mutator time",
    "cpu_time": "CPU time",
    "gc_cpu_time": "GC CPU time",
    "copied": "Copied",
    "peak_live": "Peak live (census)",
    "peak_residency": "Peak {live}",
    "peak_used": "Peak {used}",
    "peak_reserved": "Peak {reserved}",
    "peak_rss": "Peak resident size",
    "allocated": "Allocated",
    "pauses": "Pauses",
    "collections": "Collections",
    "pause_time": "Pause time",
    "gc_time": "GC time",
    "pause_share": "Share of time in pauses",
    "pause_cpu_share": "Share of CPU time in pauses",
    "pause_median": "Median pause",
    "pause_p99": "99th percentile pause",
    "pause_max": "Longest pause",
    "aborted": "Aborted collections",
    "pause_wait": "Waiting for threads to stop",
    "sync_time": "Sync pauses",
    "stalls": "Stalls",
    "stall_time": "Stall time of all threads",
    "delay_time": "Time in pauses or stalls",
    "delay_share": "Share of time in pauses or stalls",
    "delay_p99": "99th percentile pause or stall",
    "delay_max": "Longest pause or stall",
    "own_pause_time": "Pause time without censuses",
    "own_pause_max": "Longest pause without a census",
}
#: The figures that get a tile. Of each group, it is the first that is recorded.
MAIN_FIGURES = (
    ("peak_live", "peak_residency", "peak_used"),
    ("peak_reserved", "peak_rss"),
    ("allocated",),
    ("delay_max", "own_pause_max", "pause_max"),
    ("delay_time", "own_pause_time", "pause_time", "pauses"),
    ("wall_time", "cpu_time", "mutator_time"),
)

_MOST_FILES_NAMED = 8


def metric_title(run: Run, metric: Metric) -> str:
    return _METRIC_TITLES[metric.key].format(**{key: metadata(run).term(key) for key in ("live", "used", "reserved")})


def tile_title(run: Run, metric: Metric) -> tuple[str, str]:
    """Return a title that is short enough for a tile, and a note with what it leaves out."""
    plain = replace(metric, key=metric.key.removeprefix("own_"))
    return metric_title(run, plain), "without censuses" * (plain.key != metric.key)


def figure_tiles(run: Run) -> list[Tile]:
    metrics, tiles = key_metrics(run), []
    for key in filter(None, (next((key for key in group if key in metrics), None) for group in MAIN_FIGURES)):
        metric, (title, note) = metrics[key], tile_title(run, metrics[key])
        tip = "\n".join(filter(None, [units.exact(metric.value, metric.unit), metric.why]))
        tiles.append(Tile(title, amount(metric), "", "border", Target(tip), note))
    return tiles


def amount(metric: Metric) -> str:
    return QUALITY_MARKS[metric.quality] + units.brief(metric.value, metric.unit)


def repeated_figures(run: Run) -> set[str]:
    """Return the keys of figures that only say the census's peak again, and which a table therefore leaves out."""
    census, runtimes = (key_metrics(run).get(key) for key in ("peak_live", "peak_residency"))
    is_same = census and runtimes and (census.value, census.unit) == (runtimes.value, runtimes.unit)
    return {"peak_residency"} if is_same else set()


def key_figures(run: Run) -> Table:
    metrics = [metric for key, metric in key_metrics(run).items() if key not in repeated_figures(run)]
    values = Column("value", "", "mixed", np.array([m.value for m in metrics]), units=[m.unit for m in metrics])
    values.marks = [QUALITY_MARKS[metric.quality] for metric in metrics]
    return Table([Column("name", "", "text", [metric_title(run, metric) for metric in metrics]), values])


def headline(run: Run) -> tuple[str, str]:
    """Return the program's name, and a line about the run."""
    about, length = metadata(run), key_metrics(run).get("wall_time")
    parts = [f"{about.runtime.name} {about.values.get('version', '')}".strip()]
    parts += [about.values["collector"]] if "collector" in about.values else []
    parts += [_run_time(length)] if length else []
    return about.values["program"], " · ".join([*parts, units.plural(len(about.paths), "file")])


def _run_time(length: Metric) -> str:
    hours, minutes = divmod(round(length.value / 60), 60)
    return (
        f"{hours:,} h {minutes} min" if hours and length.unit == "seconds" else units.brief(length.value, length.unit)
    )


def inventory(run: Run, selection: Selection | None = None) -> tuple[str, str]:
    """Return the names of the files, and what they hold of the selected process or run."""
    track = current_track(run, selection or Selection())
    groups = main_grouping(execution_of(run, track))
    counts = {
        metadata(run).term("census"): len(groups.census.times) if groups else 0,
        "pause": counted_pauses(run, PauseFilter(track.id)).sum() if track and track.pauses else 0,
        "period": track.periods if track else 0,
    }
    paths = [Path(path) for path in metadata(run).paths]
    names = tell_apart([path.name for path in paths], (path.parent.name for path in paths), "{1}/{0}".format)
    if len(names) > _MOST_FILES_NAMED:
        names = _with_series_merged(names)
    if len(names) > _MOST_FILES_NAMED:
        names = [*names[: _MOST_FILES_NAMED - 2], f"{len(names) - _MOST_FILES_NAMED + 1:,} more", names[-1]]
    held = " · ".join(units.plural(count, noun) for noun, count in counts.items() if count)
    has_several = sum(bool(other.pauses or other.periods) for other in tracks(run).values()) > 1
    return " · ".join(names), f"{held} in {track.name}" if track and has_several else held


def _with_series_merged(names: list[str]) -> list[str]:
    """Return the names with one, such as `heap-*.pprof (11)`, for those that differ only in their numbers."""
    series = defaultdict(list)
    for name in names:
        series[re.sub(r"\d+(?:[-._]\d+)*", "*", name)].append(name)
    return [f"{pattern} ({len(alike):,})" if len(alike) > 1 else alike[0] for pattern, alike in series.items()]


def assumptions(run: Run) -> list[str]:
    """Return what the sizes and times that are shown rest on, beyond the files' own figures."""
    wording = {
        "word_size": "assuming {}-byte words",
        "shown_word_size": "bytes from {}-byte words, inferred",
        "clock_mhz": "assuming {} MHz",
    }
    return [text.format(metadata(run).values[key]) for key, text in wording.items() if key in metadata(run).values]


def command_line(run: Run) -> dict[str, str]:
    """Return what is known of how the program was run, by its titles."""
    values = metadata(run).values | {"runtime": headline(run)[1].partition(" · ")[0]}
    values["flags"] = values.get("all_flags") or values.get("flags", "")
    titles = {"command": "Command line", "flags": "Runtime flags", "runtime": "Runtime", "way": "Build", "date": "Date"}
    titles["exit_status"] = "Exit status"
    return {title: values[key] for key, title in titles.items() if values.get(key)}


def caption(run: Run, selection: Selection) -> tuple[str, str]:
    """Return which run it is, and what is selected, to stand under a picture."""
    parts = [chip.text for chip in chips(run, selection)] + [f"search: {selection.search}"] * bool(selection.search)
    return "  ·  ".join([*headline(run), *assumptions(run)]), f"Selection: {', '.join(parts)}" if parts else "Whole run"


def remarks(run: Run) -> list[str]:
    """Return what was assumed or is approximate."""
    track, with_pauses = main_track(run), sum(bool(track.pauses) for track in tracks(run).values())
    lines = list(dict.fromkeys([*metadata(run).notes, *([track.note] if track and track.note else [])]))
    if track and with_pauses > 1:
        lines.append(f"The figures are those of the busiest of {with_pauses:,} processes or runs: {track.name}.")
    return lines


def findings_list(run: Run, _selection: Selection) -> Content:
    run = unfolded(run)
    columns = [
        Column("finding", "Finding", "text", [finding.title for finding in findings(run)]),
        Column("figures", "Figures", "text", [finding.text for finding in findings(run)]),
        Column("next_step", "Next step", "text", [finding.next_step.in_one_line for finding in findings(run)]),
    ]
    return Content("findings", "Findings", table=Table(columns))
