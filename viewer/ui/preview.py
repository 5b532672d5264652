"""The page that draws what has been read so far, while a long import goes on."""

from PySide6.QtWidgets import QWidget

from viewer.data.analysis.selection import Selection
from viewer.data.model.preview import Preview
from viewer.ui.parts.layouts import card, column
from viewer.ui.widgets.pane import Pane
from viewer.views.preview import preview_charts


class PreviewPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.panes = [Pane(f"{name} read so far", interactive=False) for name in ("Heap", "Pauses")]
        self._cards = [card(pane) for pane in self.panes]
        self.setLayout(column(*self._cards, margins=(10, 10, 10, 10), spacing=10))

    def show_preview(self, preview: Preview) -> bool:
        """Return whether there is anything to see."""
        contents = preview_charts(preview)
        for index, frame in enumerate(self._cards):
            frame.setVisible(index < len(contents))
        for pane, content in zip(self.panes, contents, strict=False):
            pane.show_content(content, Selection())
        return bool(contents)
