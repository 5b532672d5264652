"""The parts of the SQL console with which a query is written: its highlighting, and the list of views."""

import re
from collections.abc import Collection

from PySide6.QtCore import Signal
from PySide6.QtGui import QFont, QSyntaxHighlighter, QTextCharFormat, QTextDocument
from PySide6.QtWidgets import QFrame, QHeaderView, QTreeWidget, QTreeWidgetItem

from viewer.ui.parts import theme
from viewer.ui.parts.text import tooltip

_TOKEN = re.compile(r"""(?P<comment>--.*)|(?P<text>'[^']*'?)|"[^"]*"?|(?P<number>\b\d[\d._e]*)|(?P<word>\w+)""")
_COLOURS = {"comment": "quiet", "text": "better", "number": "line1", "word": "accent"}


class SqlHighlighter(QSyntaxHighlighter):
    """Colours keywords, strings, numbers and comments."""

    def __init__(self, document: QTextDocument, keywords: Collection[str]) -> None:
        super().__init__(document)
        self._keywords = keywords

    def highlightBlock(self, text: str) -> None:
        for token in _TOKEN.finditer(text):
            kind = token.lastgroup
            if kind is None or (kind == "word" and token[0].lower() not in self._keywords):
                continue
            style = QTextCharFormat()
            style.setForeground(theme.colour(_COLOURS[kind]))
            if kind == "word":
                style.setFontWeight(QFont.Weight.DemiBold)
            self.setFormat(token.start(), len(token[0]), style)


class ViewList(QTreeWidget):
    """The run's SQL views, with their columns and types under them."""

    view_picked = Signal(str)
    column_picked = Signal(str)

    def __init__(self) -> None:
        super().__init__(columnCount=2)
        self.setAccessibleName("Views and columns")
        self.setHeaderHidden(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setExpandsOnDoubleClick(False)
        self.setIndentation(14)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.itemActivated.connect(self._picked)

    def show_views(self, views: dict[str, dict[str, str]]) -> None:
        self.clear()
        for view, columns in views.items():
            item = QTreeWidgetItem(self, [view])
            item.setToolTip(0, tooltip("Double-click to see its first rows."))
            for name, sql_type in columns.items():
                column = QTreeWidgetItem(item, [name, sql_type.partition("(")[0].lower()])
                column.setToolTip(0, tooltip("Double-click to put its name into the query."))
                column.setForeground(1, theme.colour("quiet"))

    def _picked(self, item: QTreeWidgetItem) -> None:
        (self.column_picked if item.parent() else self.view_picked).emit(item.text(0))
