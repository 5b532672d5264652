"""The dialogs of a few lines each."""

import traceback
from collections.abc import Callable
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QDoubleValidator
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QLayout,
    QLineEdit,
    QMessageBox,
    QPlainTextEdit,
    QTextBrowser,
    QWidget,
)

from viewer.data import units
from viewer.data.analysis.metadata import Metadata
from viewer.data.analysis.selection import Range, Selection
from viewer.data.model.manifest import Assumptions
from viewer.data.model.track import Track
from viewer.ui.parts.layouts import column, row
from viewer.ui.parts.widgets import button, label, say
from viewer.views.chips import parse_range, range_text
from viewer.views.glossary import TOPICS
from viewer.views.time_axis import shows_time_of_day

_Button = QDialogButtonBox.StandardButton
KEYS = """Ctrl+K\tFind any command or view, with its key
1, 2, 3\tMeasure what is live, what is allocated, or time
T, I, F, G, S\tTree, inverted tree, flat list, flame graph, source
Y, P, D\tTypes, the list of pauses, details
N, Shift+N\tThe next pause, and the previous one
L, Shift+L\tThe longest pause, then the next longest; and back
Ctrl+Shift+T\tShow the time of day on the axis, where the files have dates
O\tFold library frames, to see your own code
E\tOpen the selected line in your editor
Drag along a time axis\tSelect a range (Ctrl+T types one)
Wheel, + and -\tZoom; Shift+wheel or Shift+drag pans
Left, Right in a chart\tMove the cursor; with Shift, select a range
Enter in a chart\tSelect the pause or band at the cursor
Double-click, Enter\tDrill down; Alt+Up goes back up
Left, Right in a tree\tClose and open a row
Esc\tClear the selection
Alt+Left, Alt+Right\tBack and forward
Ctrl+1 to Ctrl+4\tGo to a pane
Ctrl+M\tMaximise that pane; so does a double-click on its title
Ctrl+F\tSearch
Ctrl+C\tCopy the rows or the chart
Ctrl+B\tBookmark the selection and the views, with a note
Ctrl+S\tSave the run with its bookmarks
Ctrl+E\tExport"""


def message(
    parent: QWidget | None, title: str, text: str, buttons: QMessageBox.StandardButton = QMessageBox.StandardButton.Ok
) -> QMessageBox:
    """Open a message. Its buttons must not be replaced afterwards: Qt would press the deleted one for Escape."""
    box = QMessageBox(parent)
    box.setWindowTitle(title)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText("\n".join(units.printable(line) for line in text.split("\n")))
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setStandardButtons(buttons)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
    return box


def dialog(
    parent: QWidget | None, title: str, *parts: QWidget | QLayout, accept: Callable[[], bool] | None = None
) -> QDialog:
    """Open a dialog of these parts. With `accept` it has OK, and `accept` returns whether it may close."""
    box = QDialog(parent)
    box.setWindowTitle(title)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    buttons = QDialogButtonBox(_Button.Ok | _Button.Cancel if accept else _Button.Close)
    buttons.accepted.connect(lambda: box.accept() if accept and accept() else None)
    buttons.rejected.connect(box.reject)
    box.setLayout(column(*parts, buttons, margins=(18, 16, 18, 16), spacing=12))
    box.open()
    return box


def confirm(parent: QWidget, title: str, text: str, verb: str, then: Callable[[], None]) -> None:
    box = dialog(parent, title, label(text, wrap=True), accept=lambda: True)
    buttons = box.findChildren(QDialogButtonBox)[0]
    buttons.button(_Button.Ok).setText(verb)
    buttons.button(_Button.Cancel).setDefault(True)  # A second Enter must destroy nothing.
    buttons.button(_Button.Cancel).setFocus()
    box.accepted.connect(then)


def unforeseen(parent: QWidget | None, error: BaseException) -> QDialog:
    details = "".join(traceback.format_exception(error))
    text = label("Something unforeseen went wrong. The run is still open, but this view may be out of date.", wrap=True)
    return dialog(
        parent, "heapglass", text, row(button("Copy Details", lambda: QApplication.clipboard().setText(details)), None)
    )


def problems(parent: QWidget, metadata: Metadata) -> QDialog:
    parts = {
        "Problems": metadata.problem_lines or ["None."],
        "Notes": metadata.notes,
        "Files": [f"{path} ({name})" for path, name in metadata.sources],
    }
    text = "\n\n".join(
        "\n".join([title, *(f"• {units.printable(line)}" for line in lines)]) for title, lines in parts.items() if lines
    )
    view = QPlainTextEdit(text, readOnly=True, tabChangesFocus=True)
    view.setAccessibleName("Problems, notes and files")
    view.setMinimumSize(720, 320)
    return dialog(parent, "Problems and Notes", view)


def keys(parent: QWidget) -> QDialog:
    pairs = [line.split("\t") for line in KEYS.split("\n")]
    sides = (column(*(label(pair[side], quiet=bool(side)) for pair in pairs)) for side in (0, 1))
    return dialog(parent, "Mouse and Keys", row(*sides, spacing=28))


def glossary(parent: QWidget) -> QDialog:
    lines = []
    for topic, terms in TOPICS.items():
        lines.append(f"<tr><td colspan=2><h3>{topic}</h3></td></tr>")
        lines += [f"<tr><td width=130><b>{term}</b></td><td>{escape(text)}</td></tr>" for term, text in terms.items()]
    view = QTextBrowser()
    view.setHtml(f"<table cellpadding=4>{''.join(lines)}</table>")
    view.setAccessibleName("Glossary")
    view.setMinimumSize(760, 520)
    return dialog(parent, "Glossary", view)


def typed_range(parent: QWidget, track: Track, selection: Selection, then: Callable[[Range], None]) -> QDialog:
    current = selection.range or Range(track.id, track.start, track.stop)
    field = QLineEdit(range_text(track, current, as_time_of_day=shows_time_of_day(track, selection)))
    field.setAccessibleName("Range")
    field.setMaxLength(60)  # A refusal quotes it.
    field.selectAll()
    examples = "1 - 4.6 s or 200 - 350 ms" if track.time_unit == "seconds" else "3 - 8"
    hint = label(
        f"From and to, such as {'1 - 4.6 s or 14:05 - 14:10:30' if track.zero_date else examples}.", quiet=True
    )

    def accept() -> bool:
        try:
            then(parse_range(track, field.text()))
        except ValueError as error:
            say(hint, units.sentence_case(str(error)), alert=True)
            return False
        return True

    return dialog(parent, "Select a Range", field, hint, accept=accept)


def assumptions(parent: QWidget, assumed: Assumptions, then: Callable[[int | None, float | None], None]) -> QDialog:
    word = QComboBox()
    word.setAccessibleName("Word size")
    for text, size in (
        ("As the files imply, else words and cells", None),
        ("4 bytes (32-bit)", 4),
        ("8 bytes (64-bit)", 8),
    ):
        word.addItem(text, size)
    word.setCurrentIndex(max(word.findData(assumed.word_size), 0))
    rate = QLineEdit(f"{assumed.clock_mhz:g}" if assumed.clock_mhz else "", placeholderText="Unknown: show megacycles")
    rate.setAccessibleName("Clock rate in MHz")
    rate.setValidator(QDoubleValidator(1, 1e6, 3, rate))

    def accept() -> bool:
        megahertz, known = rate.locale().toDouble(rate.text())
        then(word.currentData(), megahertz if known and megahertz > 0 else None)
        return True

    why = label(
        "Some runtimes record words, cells or megacycles. Give what their files leave out, to see bytes and seconds.",
        quiet=True,
        wrap=True,
    )
    return dialog(
        parent,
        "Word Size and Clock Rate",
        why,
        row(column(label("Word size"), label("Clock rate, MHz")), column(word, rate)),
        accept=accept,
    )


def about(parent: QWidget) -> QDialog:
    from importlib.metadata import version

    text = "A viewer for heap profiles and GC logs. MIT licence."
    return dialog(parent, "About heapglass", label(f"heapglass {version('heapglass')}", 16, bold=True), label(text))
