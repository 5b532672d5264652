"""Whatever the user selects, panes, axes and buttons stay where they are, and names keep their colours."""

import pytest
from PySide6.QtCore import QEvent, QObject, QPoint, QRect
from PySide6.QtWidgets import QApplication, QToolButton

from tests.support import DEMO, EXAMPLES
from viewer.data.analysis.selection import displaying
from viewer.ui.widgets.switch import SwitchButtons
from viewer.views.content.common import Pale

JVM = [EXAMPLES / "jvm"]


def geometry(user):
    """Return where each pane, plot, end of a time axis, table heading and standing button is in the window."""

    def place(widget, rect=None):
        rect = rect or widget.rect()
        return QRect(widget.mapTo(user.window, rect.topLeft()), rect.size())

    places = {"tracks": place(user.page.tracks)}
    for pane in user.page.dashboard.all_panes():
        name = pane.accessibleName()
        places[name] = place(pane)
        places[name, "header"] = place(pane.header)
        if chart := pane.content.chart:
            places[name, "plot"] = place(pane.chart, pane.chart.box.geometry().toRect())
            places[name, "time axis"] = chart.x.low, chart.x.high
        else:
            places[name, "first row"] = pane.table.viewport().mapTo(user.window, QPoint())
    return places


def switch_buttons(user):
    """Return where each button of each switch ends. A menu's label may change its width, to the left."""
    switches = (each for each in user.page.dashboard.findChildren(SwitchButtons) if each.isVisible())
    buttons = (button for each in switches for button in each.findChildren(QToolButton) if button.isVisible())
    return {button.mapTo(user.window, button.rect().topRight()).toTuple() for button in buttons}


def colours(user):
    """Return each name on screen with its colour, once for each legend, table and band that has it."""
    found = set()
    for pane in user.page.dashboard.all_panes():
        for view in (view for view in (pane.table, pane.side) if view.isVisible()):
            table = view.lines.table
            rows = map(view.lines.source, range(view.lines.rowCount()))
            found |= {(table.columns[0].values[row], table.colour(row)) for row in rows}
        if pane.content.chart:
            found |= {(layer.name, layer.colour) for layer in pane.content.chart.layers}
    found = {(name, colour.colour if isinstance(colour, Pale) else colour) for name, colour in found}
    return {(name, colour) for name, colour in found if name and isinstance(colour, int)}


@pytest.mark.parametrize(("paths", "span"), [(DEMO, (1, 4)), (JVM, (0.9, 1.4))], ids=["ghc", "jvm"])
def test_dragging_clicking_drilling_and_changing_the_measure_move_nothing(app, paths, span):
    user = app(*paths)
    user.resize(1280, 720)
    user.keys("1")
    at_first, buttons, seen = geometry(user), switch_buttons(user), colours(user)

    def click_first(view, **how):
        user.click_row(view, user.names(view)[0], **how)

    steps = {
        "drag": lambda: user.drag(user.heap, *span),
        "click a band": lambda: click_first(user.heap.side),
        "click a row": lambda: click_first(user.data.table),
        "drill": lambda: click_first(user.heap.side, double=True),
        "allocated": lambda: user.keys("2"),
        "clear": lambda: user.keys("Esc"),
        "time": lambda: user.keys("3"),
        "fold": lambda: user.keys("O"),
        "live": lambda: user.keys("1"),
        "click a pause": lambda: user.keys("L"),
    }
    for name, step in steps.items():
        before = user.selection
        step()
        assert user.selection != before, name
        assert geometry(user) == at_first, name
        if name in ("drag", "click a band", "click a row", "drill"):  # Another measure has other switches.
            assert switch_buttons(user) == buttons, name
        seen |= colours(user)
    assert len(seen) > 8
    assert sorted(seen) == sorted(dict(seen).items())


def test_selecting_keeps_the_scale_of_the_heap(app):
    user = app(*DEMO)
    at_first = user.heap.chart.pixel(2, 5e6)
    user.drag(user.heap, 5, 7)
    user.click_row(user.heap.side, "record")
    assert user.heap.chart.pixel(2, 5e6) == at_first


def test_opening_a_finding_moves_nothing(app):
    user = app(*DEMO, on_finding=True)
    at_first = geometry(user)
    user.click_card(user.page.findings.cards[1].finding.title)
    assert geometry(user) == at_first


class Repaints(QObject):
    """Notes which of some views are painted."""

    def __init__(self, views):
        super().__init__()
        self.painted = set()
        for view in views:
            view.viewport().installEventFilter(self)

    def eventFilter(self, viewport, event):
        if event.type() == QEvent.Type.Paint:
            self.painted.add(viewport.parent().accessibleName())
        return False


def is_up_to_date(user):
    """Return whether the screen has what painting the panes anew would give."""
    QApplication.processEvents()
    window, panes = user.window, user.page.dashboard
    area = QRect(panes.mapTo(window, QPoint()), panes.size())
    on_screen = window.screen().grabWindow(window.winId()).copy(area).toImage()
    anew = window.grab(area).toImage()
    return on_screen.convertToFormat(anew.format()) == anew


def test_only_what_has_changed_is_painted_again(app):
    user = app(*DEMO)
    user.keys("P")
    views = user.heap.chart, user.heap.side, user.pauses.chart, user.pauses.side, user.code.table, user.data.table
    repaints = Repaints(views)
    user.session.state.propose(displaying(code="flat"))
    user.settle()
    QApplication.processEvents()
    assert repaints.painted == {"Left table"}
    for step in (
        lambda: user.click_row(user.code.table, "record"),
        lambda: user.click_row(user.code.table, "bump"),
        lambda: user.drag(user.heap, 1, 4),
        lambda: user.drag(user.heap, 2, 6),
        lambda: user.keys("Esc"),
    ):
        step()
        assert is_up_to_date(user)
