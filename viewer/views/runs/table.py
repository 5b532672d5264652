"""The table of runs: a row for each set of flags, with each figure's change from the baseline."""

import numpy as np

from viewer.data import units
from viewer.data.analysis.selection import displaying
from viewer.data.comparing.runs.rows import RunGroup
from viewer.data.comparing.runs.standings import FigureColumn
from viewer.views.content import Choice, Content, Switch
from viewer.views.content.tables import QUALITY_MARKS, Column, Table
from viewer.views.runs.board import Board, figure_title

UNCLEAR = "≈"
_HELP = {
    "cpu_time": "Of all threads.",
    "gc_cpu_time": "The collector's CPU time, concurrent work included.",
    "pause_share": "The share of the run's time that went to collections.",
    "pause_p99": "The length that 99 pauses in 100 stay under.",
    "delay_share": "The share of the run's time in which a thread or more waited for the collector.",
    "delay_p99": "The length that 99 in 100 pauses and stalls stay under.",
    "delay_max": "In a stall one thread waits for the collector, and in a pause all do.",
    "peak_live": "The largest census.",
    "peak_residency": "The most that a major collection found alive.",
    "peak_memory": "The most memory that the runtime held.",
    "peak_rss": "The resident size of the whole process.",
}


def on_noise(board: Board) -> str:
    """Return how far the table's differences can be trusted."""
    counts = {len(row.runs) for row in board.standings.rows if not row.problem}
    if counts <= {1}:
        return "One run each, so small differences may be noise."
    repeats = f"{min(counts)} to {max(counts)}" if len(counts) > 1 else max(counts)
    text = f"Medians and ranges of {repeats} runs each. {UNCLEAR} is no clear difference: the ranges overlap."
    return text + " Where there is one run, a small difference may be noise." * (1 in counts)


def runs_table(board: Board) -> Table:
    rows, figures = board.standings.rows, board.standings.figures.values()
    flags_vary = any(row.own_flags for row in rows)
    title = "Flags that differ" if flags_vary else "Run"
    table = Table([Column("run", title, "text", [row.name for row in rows])], has_short_names=True, least_first=True)
    if flags_vary:  # Other runs, such as the versions of a program, keep their order.
        table.sort = next((figure.key for figure in board.standings.goal_figures().values()), None)
    table.columns += [_shown_column(board, figure) for figure in figures]
    table.columns += [column for figure in figures for column in _exported_columns(board, figure)]
    table.columns += [
        Column("flags", "Flags", "text", [" ".join(row.runs[0].flags) for row in rows], shown=False),
        Column("repeats", "Repeats", "count", np.array([len(row.runs) for row in rows], float), shown=False),
        Column("baseline", "Baseline", "count", np.arange(len(rows)) == board.baseline, shown=False),
        Column("problem", "Problem", "text", [row.problem for row in rows], shown=False),
        Column("path", "Path", "text", [row.path for row in rows], shown=False),
        Column("collector", "Collector", "text", [_collector(row) for row in rows], shown=False),
    ]
    table.selected = board.selected[-1] if board.selected else None
    table.also_selected = lambda row: row in board.selected
    table.dimmed = lambda row: bool(rows[row].problem)
    table.colour, table.target = board.colour, board.target
    table.detail = lambda row: _detail(board, row)
    return table


def _collector(row: RunGroup) -> str:
    """Return the name of a row's collector, if its files give one. The flags do not say which is the default."""
    return row.runs[0].about.get("collector", "")


def _detail(board: Board, row: int) -> str | None:
    """The whole problem is said over the table."""
    own = board.standings.rows[row]
    if not own.problem:
        notes = [_collector(own), "baseline" if row == board.baseline else ""]
        return " · ".join(filter(None, notes)) or None
    return "no profile" if own.runs[0].error else "failed" if own.runs[0].exit_status else "incomplete"


def _shown_column(board: Board, figure: FigureColumn) -> Column:
    rows, baseline, unit = board.standings.rows, board.baseline, figure.example.unit
    column = Column(figure.key, figure_title(figure), unit, figure.median, bar=figure.key, brief=True)
    column.marks = [QUALITY_MARKS[quality] for quality in figure.quality]
    column.help = _HELP.get(figure.example.key) or _HELP.get(figure.key, "")
    column.rank = lambda: np.where([bool(row.problem) for row in rows], np.nan, figure.median)
    is_unclear = figure.within_spread(baseline)
    column.after = [
        "" if row == baseline or np.isnan(change) else UNCLEAR if is_unclear[row] else units.change(change)
        for row, change in enumerate(figure.change(baseline).tolist())
    ]
    if any(len(row.runs) > 1 for row in rows):
        column.under = [_range(low, high, unit) for low, high in zip(figure.low, figure.high, strict=True)]
    is_doubted = any(mismatch.affects(figure.key) for mismatch in board.standings.mismatches)
    if figure.best is not None and figure.ties(figure.best).sum() == 1 and not is_doubted:
        column.best = figure.best
    return column


def _range(low: float, high: float, unit: str) -> str:
    """Return both ends, with a unit that they share only once; or nothing where the repeats agree."""
    least, most = units.brief(low, unit), units.brief(high, unit)
    if least == most:
        return ""
    suffix, own_suffix = (text.lstrip("0123456789.,") for text in (most, least))
    return f"{least.removesuffix(suffix) if own_suffix == suffix else least}–{most}"


def _exported_columns(board: Board, figure: FigureColumn) -> list[Column]:
    unit, key = figure.example.unit, figure.key
    qualities = ["" if np.isnan(value) else own.value for value, own in zip(figure.median, figure.quality, strict=True)]
    return [
        Column(f"{key} change", "", "share", figure.change(board.baseline), shown=False),
        Column(f"{key} least", "", unit, figure.low, shown=False),
        Column(f"{key} most", "", unit, figure.high, shown=False),
        Column(f"{key} quality", "", "text", qualities, shown=False),
    ]


def runs_content(board: Board) -> Content:
    rows = board.standings.rows
    choices = [
        Choice(f"Baseline: {row.name}", at == board.baseline, displaying(baseline=row.name))
        for at, row in enumerate(rows)
        if not row.problem
    ]
    switches = [Switch("Baseline", choices, inline_limit=0)] * (len(choices) > 1)
    return Content("runs", "Runs", on_noise(board), runs_table(board), switches=switches)
