"""The bar that shows an import, with its Cancel."""

from PySide6.QtWidgets import QFrame, QProgressBar

from viewer.ui.parts.layouts import row
from viewer.ui.parts.widgets import Elided, button
from viewer.ui.session.loader import Loader


class ProgressStrip(QFrame):
    def __init__(self, loader: Loader) -> None:
        super().__init__()
        self.setObjectName("bar")
        self.quiet = False  # Following reads again and again, and must not make the window jump.
        self._loader, self._text, self._bar = loader, Elided(13, quiet=False), QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Reading")
        self._text.setFixedWidth(300)
        self.cancel = button("Cancel", loader.cancel)
        self.setLayout(row(self._text, self._bar, self.cancel, margins=(14, 5, 10, 6), spacing=14))
        self.hide()
        loader.progressed.connect(self._update)

    def _update(self) -> None:
        job = self._loader.job
        self.setVisible(job is not None and not self.quiet)
        if job:
            self._text.say(job.status)
            self._bar.setValue(round(job.progress * 100))
