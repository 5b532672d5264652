"""Saving on a thread of its own, with progress, and with a Cancel that leaves the earlier file."""

import threading
from collections.abc import Sequence
from pathlib import Path

from viewer.data.model.manifest import Bookmark
from viewer.export.saving.contents import SaveContents
from viewer.export.saving.writer import Cancelled, save


class SaveJob:
    """A save that starts when it is made, and that the window polls as it does an import."""

    def __init__(self, contents: SaveContents, target: Path, earlier: Path | None) -> None:
        self.contents, self.target = contents, target
        self.progress = 0.0
        self.bookmarks: Sequence[Bookmark] = ()  # that the file has afterwards
        self.error: Exception | None = None
        self._is_cancelled = False
        self._thread = threading.Thread(target=self._work, args=[earlier])
        self._thread.start()

    @property
    def status(self) -> str:
        return f"Saving {self.target.name}: {self.progress:.0%}"

    @property
    def finished(self) -> bool:
        return not self._thread.is_alive()

    def cancel(self) -> None:
        self._is_cancelled = True
        self._thread.join()

    def _work(self, earlier: Path | None) -> None:
        try:
            self.bookmarks = save(self.contents, self.target, self._advance, earlier)
        except Exception as error:  # The window's thread reports it.
            self.error = error

    def _advance(self, share: float) -> None:
        if self._is_cancelled:
            raise Cancelled
        self.progress = share
