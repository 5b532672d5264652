"""Everything that the window, the terminal and the files show of a table of runs."""

from dataclasses import dataclass

from viewer.data.analysis.selection import Selection
from viewer.data.comparing.runs.standings import Standings
from viewer.views.content import Content, Tile
from viewer.views.runs import cards, charts
from viewer.views.runs.board import Board
from viewer.views.runs.table import runs_content


@dataclass
class RunsPage:
    """The words, cards, table and charts that are made from one `Board`."""

    board: Board
    headline: str
    cards: list[Tile]
    warnings: list[str]
    problems: list[str]
    runs: Content
    charts: list[Content]


def runs_page(standings: Standings, selection: Selection) -> RunsPage:
    board = Board(standings, selection)
    drawn = [view(board) for view in (charts.pauses_by_percentile, charts.memory_over_time, charts.trade_off)]
    words = cards.headline(board), cards.cards(board), cards.warnings(board), cards.problems(board)
    return RunsPage(board, *words, runs_content(board), drawn)
