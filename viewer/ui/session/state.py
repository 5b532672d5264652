"""The one selection, with its history. Views read it and propose changes; they never call each other."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from viewer.data.analysis.selection import Change, OwnCodeCorrection, Selection

_LONGEST_HISTORY = 200


class SelectionState(QObject):
    """The one selection that all panes follow, with its history for Back and Forward."""

    changed = Signal()
    own_code_corrected = Signal(object)  # with the new prefixes

    def __init__(self) -> None:
        super().__init__()
        self.selection = Selection()
        self.past: list[Selection] = []
        self.future: list[Selection] = []

    def propose(self, change: Change, amend: bool = False) -> None:
        """Apply a change and record it in the history. `amend` rewrites the last step, as during a drag."""
        if isinstance(change, OwnCodeCorrection):
            self.own_code_corrected.emit(change.prefixes)
        old, new = self.selection, change(self.selection)
        if new == old:
            return
        if not amend and replace(new, display=old.display, search=old.search) != old:
            self.past, self.future = [*self.past[-_LONGEST_HISTORY:], old], []
        self.selection = new
        self.changed.emit()

    def back(self) -> None:
        self._step(self.past, self.future)

    def forward(self) -> None:
        self._step(self.future, self.past)

    def reset(self, selection: Selection) -> None:
        """Set the selection of another run, and drop the history, whose ids mean nothing there."""
        self.selection, self.past, self.future = selection, [], []

    def _step(self, source: list[Selection], target: list[Selection]) -> None:
        if source:
            target.append(self.selection)
            step = source.pop()
            self.selection = replace(step, display=replace(self.selection.display, zoom=step.display.zoom))
            self.changed.emit()
