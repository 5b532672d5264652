"""The page shown when no run is open."""

from functools import partial

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QButtonGroup, QWidget

from viewer.bundled import EXAMPLE_RUNS, example_paths
from viewer.data import units
from viewer.data.findings.next_step import Advice
from viewer.data.model.entry import Example
from viewer.ui.parts import theme
from viewer.ui.parts.layouts import column, framed, refill, row
from viewer.ui.parts.painting import block, write
from viewer.ui.parts.text import tooltip
from viewer.ui.parts.widgets import CardButton, Elided, Hint, button, flat_button, label
from viewer.ui.recent import details_of, recent_runs, run_caption, short_path

_RECIPE_HEIGHT = 68  # That of the longest, so that the page does not jump.
_COLUMNS = (0.17, 0.13, 0.14, 0.33, 0.23)  # of a recent run's line, as shares of its width


class Recipes(QWidget):
    """How to record a profile, and an example, for the runtime that is picked in a row of them."""

    example_picked = Signal(list)

    def __init__(self) -> None:
        super().__init__()
        self._example = EXAMPLE_RUNS[0]
        self._runtimes = QButtonGroup(self)
        for example in EXAMPLE_RUNS:
            choice = flat_button(example.runtime, partial(self._show, example), size=13)
            choice.setCheckable(True)
            choice.setChecked(example is self._example)
            self._runtimes.addButton(choice)
        self._hint = Hint()
        self._hint.setMinimumHeight(_RECIPE_HEIGHT)
        self._needs = label(size=12, quiet=True)
        self._open = button("", lambda: self.example_picked.emit(example_paths(self._example)))
        switch = framed("switch", row(*self._runtimes.buttons(), margins=(1, 1, 1, 1), spacing=0))
        self.setLayout(column(row(switch, None, self._open), self._hint, self._needs))
        self.refresh()

    def _show(self, example: Example) -> None:
        self._example = example
        self.refresh()

    def refresh(self) -> None:
        self._hint.say(Advice("", "\n".join(self._example.recipe)))
        self._needs.setText(self._example.needs)
        self._open.setText(f"Example: {self._example.about[0].lower()}{self._example.about[1:]}")


class RecentRun(CardButton):
    """A line of the list: program, runtime, date and headline, and last where it lies."""

    def __init__(self, paths: list[str]) -> None:
        super().__init__()
        self.details, self._place = details_of(paths), short_path(paths[0])
        self.setAccessibleName(run_caption(paths))
        self.setToolTip(tooltip("\n".join([self.details.headline, *paths])))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFixedHeight(25)

    def paintEvent(self, _event: QPaintEvent) -> None:
        own, left = self.details, 6.0
        texts = own.program, own.runtime, own.date, own.headline, self._place
        with QPainter(self) as painter:
            if self.hasFocus() or self.underMouse():
                block(painter, QRectF(self.rect()), "selected", 5)
            for at, (text, share) in enumerate(zip(texts if own.runtime else [self._place], _COLUMNS, strict=False)):
                box = QRectF(left, 0, self.width() * (share if own.runtime else 1) - 12, self.height())
                write(
                    painter,
                    box,
                    units.printable(text),
                    theme.font(13, bold=not at),
                    "text" if at in (0, 3) else "quiet",
                )
                left += self.width() * share


class Welcome(QWidget):
    """A page with the ways to begin: a file, a recording, the demo, a recent run, or a runtime's recipe."""

    run_picked = Signal(list)
    open_asked = Signal()
    record_asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.open = button("Open a Profile…", self.open_asked.emit)
        self.record = button("Record…", self.record_asked.emit)
        self.demo = button("Try the Demo", partial(self.run_picked.emit, example_paths(EXAMPLE_RUNS[0])))
        self.status = Elided(13)
        self._recipes = Recipes()
        self._recipes.example_picked.connect(self.run_picked)
        self._recent = column(spacing=0)
        self._recent_card = framed(
            "card", column(label("Recent", 14, bold=True), self._recent, margins=(18, 14, 18, 12), spacing=4)
        )
        middle = QWidget()
        middle.setMaximumWidth(1020)
        middle.setLayout(
            column(
                label("heapglass", 30, bold=True),
                label("See what holds the memory, who allocated it, and what it costs in pauses.", 15, quiet=True),
                row(
                    self.open,
                    self.record,
                    self.demo,
                    label("or drop files on this window", quiet=True),
                    None,
                    margins=(0, 6, 0, 10),
                ),
                self.status,
                self._recent_card,
                framed(
                    "card",
                    column(label("How to record a profile", 14, bold=True), self._recipes, margins=(18, 14, 18, 16)),
                ),
            )
        )
        centred = row(None, middle, None, margins=(20, 0, 20, 0))
        centred.setStretch(1, 100)
        self.setLayout(column(None, centred, None))
        self.refresh()

    def refresh(self) -> None:
        runs = recent_runs()
        self.status.say("")
        lines = [RecentRun(paths) for paths in runs]
        for line, paths in zip(lines, runs, strict=True):
            line.clicked.connect(lambda _=False, paths=paths: self.run_picked.emit(paths))
        refill(self._recent, lines)
        self._recent_card.setVisible(bool(runs))
        self._recipes.refresh()
