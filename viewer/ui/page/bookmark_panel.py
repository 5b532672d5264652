"""The side panel of bookmarks: their list, and the note of the current one."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QModelIndex, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QPainter, QShortcut
from PySide6.QtWidgets import (
    QAbstractItemView,
    QFrame,
    QListWidget,
    QPlainTextEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from viewer.data import units
from viewer.data.model.manifest import Bookmark
from viewer.ui.parts import theme
from viewer.ui.parts.layouts import column, row
from viewer.ui.parts.painting import pin, write
from viewer.ui.parts.text import tooltip
from viewer.ui.parts.widgets import button, flat_button, label
from viewer.ui.session.bookmarks import BookmarkList
from viewer.ui.widgets.table_model import Index
from viewer.views.bookmarks import Mark

_WIDTH, _ROW_HEIGHT, _NOTE_HEIGHT = 236, 42, 92
_DESCRIPTION = Qt.ItemDataRole.UserRole


class _RowPainter(QStyledItemDelegate):
    """A delegate that draws a bookmark as its numbered pin, its note, and under that what it selects."""

    def sizeHint(self, _option: QStyleOptionViewItem, _index: Index) -> QSize:
        return QSize(100, _ROW_HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell, note = QRectF(option.rect), index.data()
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(cell, theme.colour("selected"))
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.fillRect(QRectF(cell.left(), cell.top(), 3, cell.height()), theme.colour("accent"))
        badge = pin(painter, cell.left() + 9, cell.top() + 6, str(index.row() + 1))
        line = QRectF(badge.right() + 7, cell.top() + 4, cell.right() - badge.right() - 13, 18)
        write(painter, line, note or "No note", theme.font(13), "text" if note else "quiet")
        write(painter, line.translated(0, 17), index.data(_DESCRIPTION) or "", theme.font(11), "quiet")
        painter.restore()


class _NoteField(QPlainTextEdit):
    """A text field in which Enter ends the note, and Shift+Enter starts a new line."""

    finished = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.finished.emit()
        else:
            super().keyPressEvent(event)


class BookmarkPanel(QFrame):
    """An editor for a `BookmarkList`. Going to a bookmark proposes the selection that it holds."""

    proposed = Signal(object)
    save_asked = Signal()

    def __init__(self, bookmarks: BookmarkList, width: int = _WIDTH) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setFixedWidth(width)
        self._bookmarks, self._marks = bookmarks, list[tuple[Bookmark, Mark]]()
        self.list = QListWidget()
        self.list.setAccessibleName("Bookmarks")
        self.list.setItemDelegate(_RowPainter(self))
        self.list.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.note = _NoteField(tabChangesFocus=True)
        self.note.setAccessibleName("Note")
        self.note.setFixedHeight(_NOTE_HEIGHT)
        actions: list[tuple[str, str, Callable[[], object], str]] = [
            ("↑", "Move up", lambda: self._move(-1), "Ctrl+Up"),
            ("↓", "Move down", lambda: self._move(1), "Ctrl+Down"),
            ("Delete", "Delete the bookmark", self._delete, "Del"),
        ]
        self._edits = [flat_button(text, action, f"{name} ({keys})") for text, name, action, keys in actions]
        for *_, action, keys in actions:
            QShortcut(QKeySequence(keys), self.list, action, context=Qt.ShortcutContext.WidgetShortcut)
        self._undo = flat_button("Undo", bookmarks.undo, "Undo (Ctrl+Z)")
        self._save = button("Save", self.save_asked.emit)
        self._save.setObjectName("slim")
        close = flat_button("×", self.hide, "Hide the bookmarks (Ctrl+Shift+B)", 14)
        title = row(label("Bookmarks", 14, bold=True), None, self._save, close, margins=(10, 5, 5, 3), spacing=4)
        foot = column(row(*self._edits, None, self._undo, spacing=2), self.note, margins=(7, 0, 7, 7), spacing=3)
        self.setLayout(column(title, self.list, foot, margins=(1, 1, 1, 1), spacing=2))
        self._connect()
        self.hide()

    def _connect(self) -> None:
        self._bookmarks.changed.connect(self.refresh)
        self._bookmarks.added.connect(self._start_note)
        self.list.currentRowChanged.connect(self._show_current)
        self.list.itemClicked.connect(self._go)
        self.list.itemActivated.connect(self._go)
        self.list.itemDoubleClicked.connect(lambda: self.note.setFocus())
        self.list.model().rowsMoved.connect(self._dragged, Qt.ConnectionType.QueuedConnection)
        self.note.textChanged.connect(self._typed)
        self.note.finished.connect(self.list.setFocus)

    def show_marks(self, bookmarks: Sequence[Bookmark], marks: Sequence[Mark]) -> None:
        """Take the bookmarks as the open runs have them. The user may have changed some since they were asked for."""
        self._marks = list(zip(bookmarks, marks, strict=True))
        self.refresh()

    def show_if_filled(self) -> None:
        self.refresh()
        self.setVisible(bool(self._bookmarks.items))

    def toggle(self) -> None:
        self.setVisible(self.isHidden())
        if not self.isHidden():
            self.list.setFocus()

    def _mark(self, index: int) -> Mark | None:
        wanted = self._bookmarks.items[index].selection
        in_place = self._marks[index : index + 1]
        return next((mark for known, mark in (*in_place, *self._marks) if known.selection == wanted), None)

    def refresh(self) -> None:
        items = self._bookmarks.items
        self.list.blockSignals(True)
        while self.list.count() > len(items):
            self.list.takeItem(self.list.count() - 1)
        self.list.addItems([""] * (len(items) - self.list.count()))
        for index, bookmark in enumerate(items):
            description = mark.description if (mark := self._mark(index)) else ""
            self.list.item(index).setText(units.printable(" ".join(bookmark.note[:300].split())))
            self.list.item(index).setData(_DESCRIPTION, units.printable(description))
            self.list.item(index).setToolTip(tooltip(f"{bookmark.note[:1500]}\n{description}"))
        self.list.blockSignals(False)
        self._undo.setEnabled(bool(self._bookmarks.past))
        self._save.setVisible(self._bookmarks.is_modified)
        self._show_current()

    def _show_current(self) -> None:
        index, items = self.list.currentRow(), self._bookmarks.items
        has_one = 0 <= index < len(items)
        for control in (*self._edits, self.note):
            control.setEnabled(has_one)
        hint = (
            "A note. Enter ends it." if has_one else "Click a bookmark for its note." if items else "Ctrl+B adds one."
        )
        self.note.setPlaceholderText(hint)
        if self.note.toPlainText() != (text := items[index].note if has_one else ""):
            self.note.blockSignals(True)
            self.note.setPlainText(text)
            self.note.blockSignals(False)

    def _start_note(self) -> None:
        self.show()
        self.list.setCurrentRow(self.list.count() - 1)
        self.note.setFocus()

    def _typed(self) -> None:
        if self.list.currentRow() >= 0:
            self._bookmarks.set_note(self.list.currentRow(), self.note.toPlainText())

    def _go(self) -> None:
        if self.list.currentRow() >= 0 and (mark := self._mark(self.list.currentRow())):
            self.proposed.emit(mark.go_back)

    def _move(self, step: int) -> None:
        if (index := self.list.currentRow()) >= 0 and 0 <= index + step < self.list.count():
            self._bookmarks.move(index, index + step)
            self.list.setCurrentRow(index + step)

    def _dragged(self, _parent: QModelIndex, index: int, _last: int, _target: QModelIndex, before: int) -> None:
        self._bookmarks.move(index, before - (before > index))

    def _delete(self) -> None:
        if self.list.currentRow() >= 0:
            self._bookmarks.remove(self.list.currentRow())
