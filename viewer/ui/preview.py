"""The page that draws what has been read so far, while a long import goes on."""

from PySide6.QtWidgets import QWidget

from viewer.data.analysis.selection import Selection
from viewer.data.model.preview import Preview
from viewer.ui.parts.layouts import card, column
from viewer.ui.widgets.pane import Pane
from viewer.views.preview import class_histogram, preview_charts


class PreviewPage(QWidget):
    """The heap, the pauses and a dump's classes, each as soon as it is known."""

    def __init__(self) -> None:
        super().__init__()
        self.panes = [Pane(f"{name} read so far", interactive=False) for name in ("Heap", "Pauses")]
        self._cards = [card(pane) for pane in self.panes]
        self.classes = Pane("Classes read so far", interactive=False)
        self._classes_card = card(self.classes)
        self.setLayout(column(*self._cards, self._classes_card, margins=(10, 10, 10, 10), spacing=10))

    def show_preview(self, preview: Preview) -> bool:
        """Return whether there is anything to see."""
        contents = preview_charts(preview)
        for index, frame in enumerate(self._cards):
            frame.setVisible(index < len(contents))
        for pane, content in zip(self.panes, contents, strict=False):
            pane.show_content(content, Selection())
        histogram = class_histogram(preview)
        self._classes_card.setVisible(histogram is not None)
        if histogram:
            self.classes.show_content(histogram, Selection())
        return bool(contents or histogram)
