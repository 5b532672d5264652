"""Draws an answer a step at a time, so that the window answers the user in between."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer, Signal

from viewer.ui.session.answer import Answer


class Drawing(QObject):
    """A timer that runs one of the steps at each turn of the event loop, always with the latest answer."""

    finished = Signal()

    def __init__(self, steps: list[Callable[[Answer], None]], latest: Callable[[], Answer | None]) -> None:
        super().__init__()
        self._steps, self._latest = steps, latest
        self._next = self._steps_left = 0
        self._timer = QTimer(self, interval=0)
        self._timer.timeout.connect(self._draw_a_step)

    @property
    def idle(self) -> bool:
        return not self._steps_left

    def start(self) -> None:
        """Draw the latest answer. A round under way is finished first, so that a long drag starves no pane."""
        self._steps_left = len(self._steps) + -self._next % len(self._steps)
        self._timer.start()

    def stop(self) -> None:
        self._timer.stop()

    def _draw_a_step(self) -> None:
        step, answer = self._steps[self._next], self._latest()
        self._next, self._steps_left = (self._next + 1) % len(self._steps), self._steps_left - 1
        if self.idle:
            self._timer.stop()
        if answer:
            step(answer)
        if self.idle:
            self.finished.emit()
