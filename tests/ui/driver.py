"""Works the window as a user does: with mouse and key events on what is drawn."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QContextMenuEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog, QLineEdit, QMenu

from viewer.data.loading.load import Options
from viewer.ui.parts.windows import further_windows
from viewer.ui.window import Window

LEFT = Qt.MouseButton.LeftButton
PATIENCE = 30_000


class Driver:
    def __init__(self, qtbot, paths, **options):
        self.qtbot, self.window = qtbot, Window(Options(**options))
        self.session, self.page = self.window.session, self.window.page
        self.heap, self.pauses, self.code, self.data = (
            self.page.dashboard.panes[key] for key in ("heap", "pauses", "code", "data")
        )
        self.window.resize(1440, 900)
        self.window.show()
        self.activate(self.window)
        if paths:
            self.session.open(paths)
        self.settle()

    @property
    def selection(self):
        return self.session.state.selection

    @property
    def chips(self):
        return [chip.text for chip in self.page.bar.chips]

    def activate(self, window):
        with self.qtbot.waitActive(window):
            window.activateWindow()

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def settle(self):
        self.until(lambda: all(window.idle for window in (self.window, *further_windows)))
        self.qtbot.wait(1)

    def lines(self, view):
        """What a table shows, by the names of its rows and the titles of its columns."""
        model = view.model()
        titles = [model.headerData(section, Qt.Orientation.Horizontal) for section in range(model.columnCount())]
        texts = [
            [model.index(row, section).data() for section in range(len(titles))] for row in range(model.rowCount())
        ]
        return {line[0]: dict(zip(titles[1:], line[1:], strict=True)) for line in reversed(texts)}

    def names(self, view):
        return [view.model().index(row, 0).data() for row in range(view.model().rowCount())]

    def point_of(self, view, name):
        index = view.model().index(self.names(view).index(name), 0)
        view.scrollTo(index)
        return QPoint(view.visualRect(index).right() - 8, view.visualRect(index).center().y())

    def click_row(self, view, name, *, double=False, holding=Qt.KeyboardModifier.NoModifier):
        at = self.point_of(view, name)
        self.qtbot.mouseClick(view.viewport(), LEFT, holding, pos=at)
        if double:
            self.qtbot.mouseDClick(view.viewport(), LEFT, pos=at)
        self.settle()

    def click_chart(self, pane, x, y, *, double=False):
        at = pane.chart.pixel(x, y).toPoint()
        self.qtbot.mouseClick(pane.chart.viewport(), LEFT, pos=at)
        if double:
            self.qtbot.mouseDClick(pane.chart.viewport(), LEFT, pos=at)
        self.settle()

    def track(self, key):
        return self.page.dashboard.stack.tracks[key]

    def toggle_track(self, label):
        self.page.tracks_menu.popup(QPoint())
        self.pick(self.page.tracks_menu, label)

    def toggle_column(self, view, title):
        """Tick a column, or untick it, in the menu of a table's header."""
        self.qtbot.mouseClick(view.heading.menu_button, LEFT)
        self.pick(next(menu for menu in view.heading.findChildren(QMenu) if menu.isVisible()), title)

    def pick(self, menu, text):
        action = next(action for action in menu.actions() if action.text() == text)
        self.qtbot.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
        self.settle()
        if QApplication.activeWindow() is menu:  # With no window manager, nothing gives the keyboard back.
            self.window.activateWindow()
            self.until(lambda: QApplication.activeWindow() is self.window)

    def click_label(self, key, name):
        """Click the name beside a row of a track."""
        chart = self.track(key).chart
        box = next(box for label, box in chart.row_labels() if label.name == name)
        self.qtbot.mouseClick(chart.viewport(), LEFT, pos=box.center().toPoint())
        self.settle()

    def click_card(self, title):
        cards = self.page.findings.opened, *self.page.findings.closed
        self.qtbot.mouseClick(next(each for each in cards if title in each.card.finding.title), LEFT, pos=QPoint(8, 8))
        self.settle()

    def pick_from_context_menu(self, view, name, text):
        at = self.point_of(view, name)
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, view.mapToGlobal(at))
        QApplication.sendEvent(view.viewport(), event)
        self.pick(next(menu for menu in view.findChildren(QMenu) if menu.isVisible()), text)

    def resize(self, width, height):
        self.window.resize(width, height)
        self.settle()

    def drag(self, pane, start, stop):
        y, viewport = pane.content.chart.y.high / 2, pane.chart.viewport()
        points = [pane.chart.pixel(x, y).toPoint() for x in (start, (start + stop) / 2, stop)]
        self.qtbot.mousePress(viewport, LEFT, pos=points[0])
        for point in points[1:]:
            self.qtbot.mouseMove(viewport, point)
        self.qtbot.mouseRelease(viewport, LEFT, pos=points[-1])
        self.settle()

    def widen(self, view, section, pixels):
        """Drag the right edge of a column's heading."""
        header = view.horizontalHeader()
        edge = QPoint(header.sectionViewportPosition(section) + header.sectionSize(section) - 1, header.height() // 2)
        window = self.window.windowHandle()  # Events that go through the window also tell widgets where the mouse is.
        start = header.viewport().mapTo(self.window, edge)
        QTest.mouseMove(window, start)
        QTest.mousePress(window, LEFT, pos=start)
        QTest.mouseMove(window, start + QPoint(pixels, 0))
        QTest.mouseRelease(window, LEFT, pos=start + QPoint(pixels, 0))
        self.settle()

    def press(self, parent, text):
        """Click the button with this text or name, or pick it from a button's menu."""
        buttons = [button for button in parent.findChildren(QAbstractButton) if button.isVisible()]
        if direct := [button for button in buttons if text in (button.text(), button.accessibleName())]:
            self.qtbot.mouseClick(direct[0], LEFT)
        else:
            menus = filter(None, (button.menu() for button in buttons if hasattr(button, "menu")))
            next(action for menu in menus for action in menu.actions() if action.text() == text).trigger()
        self.settle()

    def keys(self, *sequences):
        for sequence in sequences:
            if not self.dialogs():
                self.activate(self.window)
            combination = QKeySequence(sequence)[0]
            self.qtbot.keyClick(
                self.window.focusWidget() or self.window, combination.key(), combination.keyboardModifiers()
            )
            self.settle()

    def menu(self, text):
        self.window.menus.actions[text].trigger()
        self.settle()

    def choose_file(self, path):
        dialog = next(dialog for dialog in self.dialogs() if isinstance(dialog, QFileDialog))
        field = dialog.findChild(QLineEdit, "fileNameEdit")
        field.selectAll()
        self.qtbot.keyClicks(field, str(path))
        self.qtbot.keyClick(field, Qt.Key.Key_Return)
        self.settle()

    def drop(self, window, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        how = Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier
        try:
            entering = QDragEnterEvent(QPointF(9, 9), *how)
        except TypeError:  # An older Qt takes only whole pixels, which a newer one warns of.
            entering = QDragEnterEvent(QPoint(9, 9), *how)
        for event in (entering, QDropEvent(QPointF(9, 9), *how)):
            QApplication.sendEvent(window, event)
        self.settle()

    def dialogs(self):
        return [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()]
