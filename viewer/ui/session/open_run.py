"""The open run: loading and following it, and answering each selection."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from viewer.data.analysis.in_bytes import in_inferred_bytes
from viewer.data.analysis.lookup import carry_over, same_execution
from viewer.data.analysis.selection import folding
from viewer.data.analysis.stacks.folding import opening_folding
from viewer.data.loading.job import Job
from viewer.data.loading.load import Options
from viewer.data.run import Run
from viewer.data.saved.origin import checksums, origin
from viewer.data.saved.selections import restore_selection
from viewer.export.files import inputs_of
from viewer.ui.parts import settings
from viewer.ui.recent import details_of
from viewer.ui.session.answer import Answer, answer
from viewer.ui.session.bookmarks import BookmarkList
from viewer.ui.session.loader import Loader
from viewer.ui.session.state import SelectionState
from viewer.ui.session.watcher import Watcher
from viewer.ui.session.worker import Worker
from viewer.views.findings.opening import on_first_finding


class Session(QObject):
    """One window's run, selection and bookmarks. Widgets listen to its signals, and draw its `answer`."""

    answered = Signal()
    opened = Signal(object)  # where each expanded node went if the same run was read again, else None
    failed = Signal(str)
    outdated = Signal()
    replaced = Signal()  # by another run, and not only read again
    leaving = Signal()  # The run is about to be closed or replaced.

    def __init__(self, options: Options) -> None:
        super().__init__()
        self.options = options
        self.paths: list[str] = []
        self.run: Run | None = None
        self.answer: Answer | None = None
        self.waiting = False  # for a running program, which may not have written anything readable yet
        self.expanded_nodes: Callable[[], list[int]] = list
        self.state, self.loader, self.worker, self._watcher = SelectionState(), Loader(), Worker(), Watcher()
        self.slow_worker = Worker()  # for exports, which must not hold up the panes
        self.bookmarks = BookmarkList()
        self._being_opened: list[Run] = []
        self._retired: list[Run] = []
        self._ended = False
        self._last_job: Job | None = None  # While following, its child does the next import too.
        self.state.changed.connect(self.refresh)
        self.state.own_code_corrected.connect(lambda prefixes: self.reload(own=prefixes))
        self.bookmarks.changed.connect(self.refresh)
        self._watcher.changed.connect(self._files_changed)
        self.worker.refused.connect(self.failed)
        self.slow_worker.refused.connect(self.failed)
        self.loader.failed.connect(self.failed)

    @property
    def idle(self) -> bool:
        return self.loader.job is None and self.worker.idle and self.slow_worker.idle

    def open(self, paths: list[str]) -> None:
        if paths[: len(self.paths)] != self.paths:  # A correction of own code is true of one program only.
            self.options = replace(self.options, own=None)
        self.loader.start(paths, self.options, self._imported, earlier=self._last_job)

    def add(self, paths: list[str]) -> None:
        self.open([*self.paths, *paths])

    def adopt(self, job: Job) -> None:
        self.loader.adopt(job, self._imported)

    def reload(self, **changes: object) -> None:
        self.options = replace(self.options, **changes)  # type: ignore[arg-type]
        if "-" in self.paths:
            self.failed.emit("Standard input can be read only once. Save it to a file, and open that.")
        elif self.paths:
            self.open(self.paths)

    def refresh(self) -> None:
        if run := self.run:
            self.worker.ask(partial(answer, run, self.state.selection, self.bookmarks.items), self._show, "panes")

    def close(self) -> None:
        self.loader.cancel()
        self._watcher.stop()
        self._keep_job(None)
        self.worker.forget("panes")
        self.worker.forget("open")
        self.worker.ask(self._close_unopened)
        self._retire()
        self.release()
        if self.paths:
            self.options = replace(self.options, own=None)
        self.paths, self.answer = [], None
        self.bookmarks.reset(())

    def shut_down(self) -> None:
        if self._ended:
            return
        self._ended = True
        self.close()
        self.worker.stop()
        self.slow_worker.stop()
        self._close_retired()

    def _show(self, new_answer: Answer) -> None:
        self.answer = new_answer
        self.answered.emit()

    def _retire(self) -> None:
        if self.run:
            self.leaving.emit()
        self._retired += filter(None, [self.run])
        self.run = None

    def release(self) -> None:
        """Close the runs that no pane shows any more, after the queries and exports that were asked for."""
        if self._retired:
            self.worker.ask(lambda: None, lambda _: self.slow_worker.ask(self._close_retired))

    def _close_retired(self) -> None:
        while self._retired:
            self._retired.pop(0).close()

    def _close_unopened(self) -> None:
        while self._being_opened:
            self._being_opened.pop().close()

    def _keep_job(self, job: Job | None) -> None:
        if self._last_job:
            self._last_job.dismiss()
        self._last_job = job

    def _files_changed(self) -> None:
        if not self.options.following:
            self._watcher.stop()
            self.outdated.emit()
        elif self.idle:
            self.reload()

    def _imported(self, job: Job) -> None:
        self._keep_job(job)
        old, selection, expanded = self.run, self.state.selection, self.expanded_nodes()
        is_reload = bool(self.paths) and job.paths[: len(self.paths)] == self.paths
        unchanged = job.fingerprint == self._watcher.read
        source_root, last_time, bookmarks = (
            settings.text("source_root") or None,
            details_of(job.paths),
            self.bookmarks.items,
        )
        self.waiting = job.options.following and (job.paths == self.paths or not old) and bool(job.fingerprint)
        if self.waiting:
            self.paths = job.paths
            self._watcher.watch(job, None)

        def prepare() -> tuple[Run, Answer, dict[int, int] | None]:
            self._being_opened.append(run := job.result())
            if old and is_reload and (job.paths != self.paths or unchanged or same_execution(old, run)):
                carried, nodes = carry_over(old, run, selection, expanded)
                if not opening_folding(old):  # The stacks have only now arrived, or own code has been corrected.
                    carried = folding(library=carried.folding.library or opening_folding(run).library)(carried)
                return run, answer(run, carried, bookmarks), nodes
            saved = origin(run).own_investigation
            view = saved.view if saved else last_time.view if last_time.files == checksums(run) else {}
            first = restore_selection(in_inferred_bytes(run), view).selection.showing(source_root=source_root)
            # A saved view keeps the frames that its author saw.
            if "folding" not in view and not (saved and view):
                first = replace(first, folding=opening_folding(run))
            if not view:
                first = on_first_finding(in_inferred_bytes(run), first)
            return run, answer(run, first, bookmarks if old and is_reload else saved.bookmarks if saved else ()), None

        def install(prepared: tuple[Run, Answer, dict[int, int] | None]) -> None:
            run, new_answer, nodes = prepared
            self.worker.forget("panes")
            self._being_opened.remove(run)
            if old and nodes is not None and self.state.selection != selection:
                # The user went on while it was being read.
                new_answer = answer(run, carry_over(old, run, self.state.selection, []).selection, bookmarks)
            self._retire()
            self.run, self.paths, self.waiting = run, job.paths, False
            self.state.reset(new_answer.selection)
            if not (old and is_reload):
                self.bookmarks.reset(new_answer.bookmarks)
                self.replaced.emit()
            self._watcher.watch(job, None if job.options.following else inputs_of(run))
            self.opened.emit(nodes)
            self._show(new_answer)
            if tuple(new_answer.bookmarks) != self.bookmarks.items:
                self.refresh()

        self.worker.ask(prepare, install, "open", if_never_run=job.discard)
