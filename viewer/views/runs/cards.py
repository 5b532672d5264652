"""A table of runs in words: what it is of, the best run for each goal and its cost, and what limits the comparison."""

import math
from dataclasses import replace

from viewer.data import units
from viewer.data.comparing.runs.standings import FigureColumn, Winner
from viewer.views.content import Tile
from viewer.views.content.common import Target
from viewer.views.runs.board import Board, figure_text, figure_title
from viewer.views.setups import MISMATCH_NAMES, mismatch_lines

_CARD_TITLES = {
    "pause_max": "Lowest maximum pause",
    "delay_max": "Lowest maximum pause or stall",
    "cpu_time": "Least CPU time",
    "wall_time": "Least wall time",
    "peak_memory": "Least memory",
    "peak_live": "Least live data",
}
_COSTS = {"cpu_time": "CPU time", "peak_memory": "memory"}


def headline(board: Board) -> str:
    """Return `9 runs of lat · GHC 9.0.2 · against (defaults)`."""
    runs = [run for row in board.standings.rows for run in row.runs]
    setups = [run.about for run in runs if "flags" in run.about] or [run.about for run in runs if run.about]
    programs = {setup["program"] for setup in setups}
    runtimes = dict.fromkeys(f"{setup['runtime']} {setup.get('version', '')}".strip() for setup in setups)
    runtimes = {name: None for name in runtimes if not any(other.startswith(f"{name} ") for other in runtimes)}
    count = units.plural(len(runs), "run") + (f" of {programs.pop()}" if len(programs) == 1 else "")
    return " · ".join([count, ", ".join(runtimes), f"against {board.name(board.baseline)}"])


def cards(board: Board) -> list[Tile]:
    return [_with_unranked(board, winner, _card(board, winner)) for winner in board.standings.winners(board.baseline)]


def _with_unranked(board: Board, winner: Winner, card: Tile) -> Tile:
    """Return the card with a note of the runs that have its figure, but cannot win since they are incomplete."""
    rows = zip(board.standings.rows, winner.figure.median, strict=True)
    unranked = [row for row, value in rows if row.problem and not math.isnan(value)]
    if winner.doubt or not unranked:
        return card
    tip = "\n".join([card.target.tip, *(f"Not ranked: {row.name}, since {row.problem}" for row in unranked)])
    count = units.plural(sum(len(row.runs) for row in unranked), "incomplete run")
    return card._replace(note=f"passes over {count}", target=replace(card.target, tip=tip))


def _card(board: Board, winner: Winner) -> Tile:
    figure, row = winner.figure, winner.row
    title = _CARD_TITLES.get(figure.example.key) or _CARD_TITLES[figure.key]
    if winner.doubt:
        text = f"since the {MISMATCH_NAMES[winner.doubt.key]} differ"
        return Tile(title, "Cannot tell", text, "other", Target(mismatch_lines([winner.doubt])[0]))
    value = figure_text(figure, row)
    if winner.tied:
        names = [board.name(tied) for tied in winner.tied]
        others = " and ".join(names) if len(names) <= 2 else f"{names[0]} and {len(names) - 1} others"
        if board.baseline in winner.tied:
            text = f"{board.name(row)} has {value}, no clear lead over {others}"
            return Tile(title, "No clear difference", text, "other", board.target(row, text))
        tie = f"; no clear difference from {others}"
    else:
        tie = ""
    if row == board.baseline:
        text = f"{value}, the baseline{tie}"
    else:
        change = units.change(figure.change(board.baseline)[row])
        text = f"{value}{f' ({change})' * bool(change)}{_cost(board, winner.cost, row)}{tie}"
    return Tile(title, board.name(row), text, board.colour(row), board.target(row, text))


def _cost(board: Board, cost: FigureColumn | None, row: int) -> str:
    if cost is None:
        return ""
    return f", at {units.change(cost.change(board.baseline)[row])} {_COSTS.get(cost.key, figure_title(cost).lower())}"


def warnings(board: Board) -> list[str]:
    standings = board.standings
    lines = mismatch_lines(standings.mismatches)
    all_alike = not any(mismatch.key == "census_interval" for mismatch in standings.mismatches)
    if all_alike and any("takes_censuses" in run.about for run in standings.runs):
        lines.append("These runs took censuses, which lengthen pauses and times. Record them with --by none.")
    return lines


def problems(board: Board) -> list[str]:
    return [f"{row.name}: {row.problem.removesuffix('.')}." for row in board.standings.rows if row.problem]
