"""A window's bookmarks, with undo."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, Signal

from viewer.data.model.manifest import MOST_BOOKMARKS, Bookmark, StoredSelection

Bookmarks = tuple[Bookmark, ...]


class BookmarkList(QObject):
    """The open run's bookmarks, with their history for undo and the state in which they were last saved."""

    changed = Signal()
    added = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.items: Bookmarks = ()
        self.saved: Bookmarks = ()
        self.past: list[Bookmarks] = []
        self.future: list[Bookmarks] = []
        self._being_typed: int | None = None  # All that is typed into one note is one step to undo.

    @property
    def is_modified(self) -> bool:
        return self.items != self.saved

    def reset(self, bookmarks: Sequence[Bookmark]) -> None:
        """Take those of another run."""
        self.items = self.saved = tuple(bookmarks)
        self.past, self.future, self._being_typed = [], [], None

    def mark_saved(self, saved: Sequence[Bookmark], shown: Sequence[Bookmark]) -> None:
        """Take what the file now has, and what to show, which may both include another window's bookmarks."""
        self.saved = tuple(saved)
        self._change(tuple(shown))

    def add(self, selection: StoredSelection) -> None:
        if len(self.items) < MOST_BOOKMARKS:
            self._change((*self.items, Bookmark("", selection)))
            self.added.emit()

    def set_note(self, index: int, note: str) -> None:
        edited = Bookmark(note, self.items[index].selection)
        self._change((*self.items[:index], edited, *self.items[index + 1 :]), typed_into=index)

    def move(self, index: int, place: int) -> None:
        items = list(self.items)
        items.insert(place, items.pop(index))
        self._change(tuple(items))

    def remove(self, index: int) -> None:
        self._change(self.items[:index] + self.items[index + 1 :])

    def undo(self) -> None:
        self._step(self.past, self.future)

    def redo(self) -> None:
        self._step(self.future, self.past)

    def _change(self, items: Bookmarks, typed_into: int | None = None) -> None:
        if items != self.items:
            if typed_into is None or typed_into != self._being_typed:
                self.past.append(self.items)
            self.items, self.future, self._being_typed = items, [], typed_into
            self.changed.emit()

    def _step(self, source: list[Bookmarks], target: list[Bookmarks]) -> None:
        if source:
            target.append(self.items)
            self.items, self._being_typed = source.pop(), None
            self.changed.emit()
