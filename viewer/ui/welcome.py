"""The page shown when no run is open."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from viewer.bundled import EXAMPLE_RUNS
from viewer.data.model.runtime import Advice
from viewer.ui.parts.layouts import column, framed, refill, row
from viewer.ui.parts.widgets import Elided, Hint, button, flat_button, label
from viewer.ui.recent import recent_runs, run_caption


class Recipes(QWidget):
    """How to record a profile, with an example of each runtime."""

    example_picked = Signal(list)

    def __init__(self) -> None:
        super().__init__()
        self.setLayout(grid := QGridLayout())
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setColumnStretch(1, 1)
        grid.setHorizontalSpacing(12)
        self._hints = [Hint() for _ in EXAMPLE_RUNS]
        for line, (example, hint) in enumerate(zip(EXAMPLE_RUNS, self._hints, strict=True)):
            grid.addWidget(label(example.runtime), line, 0)
            grid.addWidget(hint, line, 1)
            grid.addWidget(
                button(f"Example: {example.about.lower()}", partial(self.example_picked.emit, example.paths)), line, 2
            )
        self.refresh()

    def refresh(self) -> None:
        for example, hint in zip(EXAMPLE_RUNS, self._hints, strict=True):
            hint.say(Advice(example.needs, " && ".join(example.recipe)))


class Welcome(QWidget):
    run_picked = Signal(list)
    open_asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.open = button("Open a Profile…", self.open_asked.emit)
        self.demo = button("Try the Demo", partial(self.run_picked.emit, EXAMPLE_RUNS[0].paths))
        self.status = Elided(13)
        self._recipes = Recipes()
        self._recipes.example_picked.connect(self.run_picked)
        self._recent = column(spacing=0)
        self._recent_card = framed(
            "card", column(label("Recent", 14, bold=True), row(self._recent, None), margins=(18, 14, 18, 12), spacing=4)
        )
        middle = QWidget()
        middle.setMaximumWidth(1020)
        middle.setLayout(
            column(
                label("heapglass", 30, bold=True),
                label("See what holds the memory, who allocated it, and what it costs in pauses.", 15, quiet=True),
                row(
                    self.open, self.demo, label("or drop files on this window", quiet=True), None, margins=(0, 6, 0, 10)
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
        refill(
            self._recent,
            [flat_button(run_caption(paths), partial(self.run_picked.emit, paths), size=13) for paths in runs],
        )
        self._recent_card.setVisible(bool(runs))
        self._recipes.refresh()
