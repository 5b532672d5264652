"""The column at the left of the page. The findings and the bookmarks share it, and it can be hidden."""

from functools import partial

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QFrame

from viewer.ui.page.bookmark_panel import BookmarkPanel
from viewer.ui.page.findings_column import COLUMN_WIDTH, FindingsColumn
from viewer.ui.parts.layouts import column, framed, row
from viewer.ui.parts.widgets import flat_button
from viewer.ui.session.bookmarks import BookmarkList


class SideColumn(QFrame):
    """It shows the bookmarks whenever their panel is shown, and else the findings. Tabs come with the bookmarks."""

    def __init__(self, bookmarks: BookmarkList) -> None:
        super().__init__()
        self.setFixedWidth(COLUMN_WIDTH)
        self._bookmark_list = bookmarks
        self.findings, self.bookmarks = FindingsColumn(), BookmarkPanel(bookmarks, COLUMN_WIDTH)
        self._tabs = {
            name: flat_button(name, partial(self.bookmarks.setVisible, name == "Bookmarks"), f"Show the {name.lower()}")
            for name in ("Findings", "Bookmarks")
        }
        self._switch = framed("switch", row(*self._tabs.values(), None, margins=(2, 1, 2, 1), spacing=0))
        self.setLayout(column(self._switch, self.findings, self.bookmarks, spacing=3))
        for tab in self._tabs.values():
            tab.setCheckable(True)
            tab.clicked.connect(self._follow_bookmarks)
        bookmarks.changed.connect(self._follow_bookmarks)
        bookmarks.added.connect(self._show_new_bookmark)
        self.bookmarks.installEventFilter(self)
        self._follow_bookmarks()

    def toggle(self) -> None:
        self.setVisible(self.isHidden())

    def toggle_bookmarks(self) -> None:
        if self.isHidden():
            self.bookmarks.hide()
            self.show()
        self.bookmarks.toggle()

    def show_for_new_run(self) -> None:
        """Start on the bookmarks if the run came with some, and else on its first finding."""
        self.findings.forget_open_card()
        self.bookmarks.show_if_filled()
        self._follow_bookmarks()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.ShowToParent, QEvent.Type.HideToParent):
            self._follow_bookmarks()
        return super().eventFilter(watched, event)

    def _show_new_bookmark(self) -> None:
        self.show()
        self.bookmarks.note.setFocus()

    def _follow_bookmarks(self) -> None:
        shows_findings = self.bookmarks.isHidden()
        self.findings.setVisible(shows_findings)
        self._switch.setVisible(bool(self._bookmark_list.items) or not shows_findings)
        self._tabs["Findings"].setChecked(shows_findings)
        self._tabs["Bookmarks"].setChecked(not shows_findings)
