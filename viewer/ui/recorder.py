"""Recording from the window: it starts `record`, follows the files as they grow, and opens the result."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import shiboken6
from PySide6.QtCore import QTimer
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QFrame, QWidget

from viewer.data import units
from viewer.data.loading.run_folders import holds_profiles
from viewer.data.model.recording_order import RecordingOrder, RunningProgram
from viewer.data.saved.repeating import order_to_repeat
from viewer.ui.compare.difference import DifferenceWindow
from viewer.ui.dialogs import small
from viewer.ui.dialogs.record import RecordForm, RepeatForm, ask_to_record, text_view
from viewer.ui.page.findings_column import FindingsColumn
from viewer.ui.parts.layouts import row
from viewer.ui.parts.widgets import Elided, button, label
from viewer.ui.parts.windows import show_window
from viewer.ui.saver import Saver
from viewer.ui.session.open_run import Session
from viewer.ui.session.record_job import RecordJob, running_programs

_POLL_MS = 200


class RecordingBar(QFrame):
    """The bar of a running recording, with its Stop. A window makes one recording at a time."""

    def __init__(
        self, window: QWidget, session: Session, saver: Saver, findings: FindingsColumn, close_run: Callable[[], None]
    ) -> None:
        super().__init__()
        self.setObjectName("bar")
        self._window, self._session, self._saver = window, session, saver
        self._findings, self._close_run = findings, close_run
        self.job: RecordJob | None = None
        self._last_job: RecordJob | None = None
        self._earlier_run: list[str] = []  # to compare with
        self._to_repeat: RecordingOrder | None = None
        self._is_followed = self._awaits_result = self._closes_window = False
        self._state, self._last_line = label(bold=True), Elided()
        self._stop = button("Stop", self._stop_or_kill)
        parts = self._state, self._last_line, button("Output", self.show_output), self._stop
        self.setLayout(layout := row(*parts, margins=(14, 3, 8, 4), spacing=10))
        layout.setStretch(1, 1)
        self.hide()
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)
        session.opened.connect(self._opened)
        findings.record_again_asked.connect(self._ask_to_repeat)

    def ask(self) -> None:
        """Ask what to record."""
        if self.job:
            small.message(self._window, "heapglass", "This window is recording already. Stop that first.")
            return
        form = RecordForm(self._last_job.order.directory if self._last_job else Path.cwd())
        ask_to_record(self._window, "Record", form, partial(self._start, []))
        form.command.setFocus()

        def show_programs(programs: list[RunningProgram]) -> None:
            if shiboken6.isValid(form):  # The dialog may have been closed since.
                form.show_programs(programs)

        self._session.slow_worker.ask(running_programs, show_programs)

    def show_output(self) -> None:
        """Open the last lines that `record` and the program have printed."""
        self._show_output("Output of the Recording")

    def may_close(self) -> bool:
        """Return whether the window may close now. If not, the recording is stopped, and then the window closes."""
        if self.job:
            self._closes_window = True
            self.job.stop()
        return self.job is None

    def _show_output(self, title: str) -> None:
        lines = list(self._last_job.lines) if self._last_job else ["This window has recorded nothing yet."]
        view = text_view("Output", lines, height=260)
        small.dialog(self._window, title, view)
        view.moveCursor(QTextCursor.MoveOperation.End)

    def _ask_to_repeat(self) -> None:
        if self._to_repeat:
            start = partial(self._start, self._session.paths)
            ask_to_record(self._window, "Record Again and Compare", RepeatForm(self._to_repeat), start)

    def _start(self, earlier_run: list[str], order: RecordingOrder) -> None:
        try:
            self.job = self._last_job = RecordJob(order)
        except (OSError, ValueError) as error:
            small.message(self._window, "heapglass", f"The recording cannot start: {error}.")
            return
        self._earlier_run, self._is_followed = earlier_run, False
        self._timer.start()
        self._show_state(self.job)
        self.show()

    def _stop_or_kill(self) -> None:
        if job := self.job:
            if job.may_kill:
                job.kill_program()
            job.stop()
            self._show_state(job)

    def _show_state(self, job: RecordJob) -> None:
        minutes, seconds = divmod(int(time.monotonic() - job.started), 60)
        doing = "Stopping" if job.is_stopping else "Recording"
        self._state.setText(f"{doing} {units.printable(job.order.name)}  {minutes}:{seconds:02}")
        self._last_line.say(job.lines[-1] if job.lines else "")
        self._stop.setText("Kill" if job.may_kill else "Stop")
        self._stop.setEnabled(job.may_kill or not job.is_stopping)

    def _poll(self) -> None:
        assert self.job is not None
        if self.job.exit_status is not None:
            self._finish(self.job)
            return
        self._show_state(self.job)
        if not self._is_followed and self.job.has_written:
            self._is_followed = True
            self._saver.before_leaving(partial(self._follow, self.job))

    def _follow(self, job: RecordJob) -> None:
        if job is self.job:  # It may have ended while the user was asked about bookmarks.
            self._close_run()
            self._open(job.folder, following=True)

    def _open(self, folder: Path, *, following: bool) -> None:
        self._session.options = replace(self._session.options, following=following)
        self._session.waiting = False
        self._session.worker.forget("open")
        self._session.open([str(folder)])

    def _finish(self, job: RecordJob) -> None:
        has_failed = bool(job.exit_status) and not job.is_stopping
        job.close()
        self.job = None
        self._timer.stop()
        self.hide()
        if self._closes_window:
            self._window.close()
        elif job.has_written and holds_profiles(job.folder):
            self._show_result(job.folder)
            if has_failed:
                self._show_output("The Program Failed")
        else:
            if self._session.paths == [str(job.folder)]:
                self._close_run()
            self._session.options = replace(self._session.options, following=False)
            self._show_output("Nothing Was Recorded")

    def _show_result(self, folder: Path) -> None:
        def open_result() -> None:
            self._awaits_result = True
            self._open(folder, following=False)

        if self._session.paths == [str(folder)]:
            open_result()
        else:
            self._saver.before_leaving(open_result)
        if self._earlier_run:
            options = replace(self._session.options, following=False)
            show_window(DifferenceWindow(self._earlier_run, [str(folder)], options))

    def _opened(self) -> None:
        """Offer to repeat the run that has been read. A finished recording opens on its first finding."""
        run = self._session.run
        self._to_repeat = order_to_repeat(run, self._session.paths) if run and not self.job else None
        self._findings.may_record_again = self._to_repeat is not None
        if self._awaits_result:
            self._awaits_result = False
            self._findings.start_anew()
