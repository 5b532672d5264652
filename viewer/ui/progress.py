"""The bar that shows an import, with its Cancel."""

from PySide6.QtWidgets import QFrame, QProgressBar

from viewer.data.comparing.runs.digest_job import DigestJob
from viewer.data.loading.job import Job
from viewer.ui.parts.layouts import row
from viewer.ui.parts.widgets import Elided, button
from viewer.ui.session.loader import Loader


class ProgressStrip(QFrame):
    """A bar that follows the job of a `Loader`, and hides while there is nothing to wait for."""

    def __init__(self, loader: Loader) -> None:
        super().__init__()
        self.setObjectName("bar")
        self.quiet = False  # Following reads again and again, and must not make the window jump.
        self._awaited = ""
        self._loader, self._text, self._bar = loader, Elided(13, quiet=False), QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Reading")
        self._text.setFixedWidth(300)
        self.cancel = button("Cancel", loader.cancel)
        self.warning = Elided(13, quiet=False)
        self.setLayout(row(self._text, self._bar, self.warning, self.cancel, margins=(14, 5, 10, 6), spacing=14))
        self.hide()
        loader.progressed.connect(self._update)

    def wait_for(self, work: str) -> None:
        """Stay in view between jobs, and name this work. An empty text ends that."""
        self._awaited = work
        self._update()

    def _update(self) -> None:
        job = self._loader.job
        self.setVisible(bool(job or self._awaited) and not self.quiet)
        self._text.say(" · ".join(filter(None, (self._awaited, job.status if job else ""))))
        self.warning.say(job.warning if isinstance(job, Job | DigestJob) else "")
        self.warning.setVisible(bool(self.warning.text()))
        self._bar.setMaximum(100 if job else 0)  # With no maximum, the bar only shows that work goes on.
        if job:
            self._bar.setValue(round(job.progress * 100))
