"""Saving a window's runs and bookmarks, and asking before unsaved bookmarks are lost."""

import itertools
import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from viewer.complaints import complain
from viewer.data.errors import ProfileError, UsageError
from viewer.data.model.manifest import SUFFIX
from viewer.data.model.origin import FileState
from viewer.export.saving.contents import SaveContents
from viewer.export.saving.earlier import merged_bookmarks
from viewer.export.saving.job import SaveJob
from viewer.export.saving.writer import save
from viewer.ui.dialogs import small
from viewer.ui.dialogs.export import first_folder
from viewer.ui.dialogs.save import SaveDialog
from viewer.ui.parts import settings
from viewer.ui.progress import ProgressStrip
from viewer.ui.session.bookmarks import BookmarkList
from viewer.ui.session.loader import Loader
from viewer.ui.session.worker import Worker

#: Returns what a window would save, given where to look for sources. It runs on the worker's thread.
Gatherer = Callable[[list[Path]], SaveContents]
_Button = QMessageBox.StandardButton


def _nothing() -> None:
    pass


def _source_roots() -> list[Path]:
    return [Path(root)] if (root := settings.text("source_root")) else []


class Saver(QObject):
    """A window's Save and Save As. It knows the file last saved to, and gathers the contents on the worker thread."""

    saved = Signal(object)  # the file

    def __init__(self, window: QWidget, bookmarks: BookmarkList, worker: Worker) -> None:
        super().__init__(window)
        self._window, self._bookmarks, self._worker = window, bookmarks, worker
        self.loader = Loader()
        self.progress = ProgressStrip(self.loader)
        self.target: Path | None = None
        self.name = "runs"  # for a first file
        self.gatherer: Callable[[], Gatherer | None] = lambda: None  # for what the window shows at this moment
        self._sources: list[dict[str, FileState]] | None = None  # of each run, as they were last saved
        self._afterwards: Callable[[], object] = _nothing
        self._may_close = False

    def reset(self, opened_from: Path | None, name: str) -> None:
        self.target, self.name, self._sources = opened_from, name, None

    def save(self, then: Callable[[], object] = _nothing) -> None:
        """Save to the same file as before. The first time, say what goes in and ask where."""
        self._gather(partial(self._start_again if self.target else self._ask, then=then))

    def save_as(self) -> None:
        self._gather(partial(self._ask, then=_nothing))

    def _gather(self, then: Callable[[SaveContents], None]) -> None:
        if (gather := self.gatherer()) and not self.loader.job:
            self._worker.ask(partial(gather, _source_roots()), then, "save")

    def _suggested_target(self, contents: SaveContents) -> Path:
        folder = first_folder([contents.runs[0].origin.files[0].shown])
        return self.target or folder / (re.sub(r"[^\w-]+", "_", self.name) + SUFFIX)

    def _ask(self, contents: SaveContents, then: Callable[[], object]) -> None:
        contents.bookmarks = self._bookmarks.items
        contents.with_sources = any(self._sources or ()) or contents.has_saved_sources
        suggested = self._suggested_target(contents)
        SaveDialog(self._window, contents, suggested, partial(self._start, contents, then=then)).open()

    def _start_again(self, contents: SaveContents, then: Callable[[], object]) -> None:
        """No source goes in unasked, and one that has been edited since stays as it was saved."""
        assert self.target is not None
        contents.keep_only_saved_sources()
        for run, sources in zip(contents.runs, self._sources or (), strict=False):
            run.sources = sources
        self._start(contents, self.target, then)

    def _start(self, contents: SaveContents, target: Path, then: Callable[[], object]) -> None:
        contents.bookmarks, self._afterwards = self._bookmarks.items, then
        is_same_file = self.target is not None and target.resolve() == self.target.resolve()
        contents.known_bookmarks = self._bookmarks.saved if is_same_file else ()
        self.loader.adopt(SaveJob(contents, target, self.target), self._finished)

    def _finished(self, job: SaveJob) -> None:
        then, self._afterwards = self._afterwards, _nothing
        if isinstance(job.error, UsageError):
            small.message(self._window, "Not Saved", str(job.error))
        elif job.error:
            small.unforeseen(self._window, job.error)
        else:
            self.target = job.target
            # The user may have gone on typing while the file was written.
            shown = merged_bookmarks(base=job.contents.bookmarks, ours=self._bookmarks.items, theirs=job.bookmarks)
            self._bookmarks.mark_saved(job.bookmarks, shown)
            self._sources = [job.contents.sources_of(run) for run in job.contents.runs]
            self.saved.emit(job.target)
            then()

    def before_leaving(self, then: Callable[[], object]) -> None:
        """Do something that would lose the bookmarks, once they are saved or given up."""
        if self.loader.job:
            self._afterwards = partial(self.before_leaving, then)
        elif self._bookmarks.is_modified:
            question = "The bookmarks are not saved. Save them with the profiles?"
            box = small.message(
                self._window, "Unsaved Bookmarks", question, _Button.Save | _Button.Discard | _Button.Cancel
            )
            box.setDefaultButton(_Button.Save)
            box.button(_Button.Discard).setText("Don't Save")
            box.button(_Button.Save).clicked.connect(lambda: self.save(then))
            box.button(_Button.Discard).clicked.connect(lambda: then())
        else:
            then()

    def may_close(self) -> bool:
        """Return whether the window may close now. If not, it is closed when the user has decided."""
        if self._may_close or not (self.loader.job or self._bookmarks.is_modified):
            return True
        self.before_leaving(self.close_anyway)
        return False

    def rescue(self) -> None:
        """Write unsaved bookmarks to a new file, when a signal leaves nobody to ask. No earlier file changes."""
        if self._may_close or not self._bookmarks.is_modified or not (gather := self.gatherer()):
            return
        self.loader.cancel()
        try:
            contents = self._worker.result_of(partial(gather, _source_roots()))
            contents.keep_only_saved_sources()
            contents.bookmarks = self._bookmarks.items
            usual = self._suggested_target(contents)
            names = (usual.with_stem(f"{usual.stem}-unsaved-{number}") for number in itertools.count(1))
            target = next(name for name in names if not os.path.lexists(name))
            save(contents, target, earlier=self.target)
        except (OSError, ProfileError, UsageError) as error:
            notes = "".join(f"\n  {bookmark.note}" for bookmark in self._bookmarks.items if bookmark.note)
            complain(f"The bookmarks could not be saved: {error}{notes}")
        else:
            complain(f"The unsaved bookmarks are in {target}")

    def close_anyway(self) -> None:
        self._may_close = True
        self.loader.cancel()
        self._window.close()
