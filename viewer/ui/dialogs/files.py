"""Choosing files: in the system's own dialog where Qt finds one, and else in Qt's, made to fit the theme."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QDir, Qt
from PySide6.QtGui import QIcon, QPainter
from PySide6.QtWidgets import QFileDialog, QHeaderView, QToolButton, QTreeView, QWidget

from viewer.data.writing.replacing import agree_to_replace
from viewer.ui.parts import theme
from viewer.ui.parts.layouts import fit_on_screen

_ARROWS = ("backButton", "forwardButton", "toParentButton")


def ask_for_files(parent: QWidget, title: str, start: str, then: Callable[[list[str]], object]) -> None:
    dialog = _dialog(parent, title, start, QFileDialog.FileMode.ExistingFiles)
    dialog.filesSelected.connect(lambda names: then(list(map(QDir.toNativeSeparators, names))))
    dialog.open()


def ask_for_folder(parent: QWidget, title: str, start: str, then: Callable[[str], object]) -> None:
    dialog = _dialog(parent, title, start, QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.fileSelected.connect(lambda name: then(QDir.toNativeSeparators(name)))
    dialog.open()


def ask_for_new_file(parent: QWidget, title: str, suggested: Path, then: Callable[[str], object]) -> None:
    dialog = _dialog(parent, title, str(suggested.parent), QFileDialog.FileMode.AnyFile)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggested.suffix)
    dialog.selectFile(suggested.name)
    dialog.fileSelected.connect(lambda name: agree_to_replace(Path(name)))  # The dialog has asked, if it exists.
    dialog.fileSelected.connect(lambda name: then(QDir.toNativeSeparators(name)))
    dialog.open()


def _dialog(parent: QWidget, title: str, start: str, mode: QFileDialog.FileMode) -> QFileDialog:
    dialog = QFileDialog(parent, title, start)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(mode)
    fit_on_screen(dialog, 860, 520)
    for button in dialog.findChildren(QToolButton):
        if button.objectName() in _ARROWS:
            button.setIcon(_in_text_colour(button.icon()))
    for listing in dialog.findChildren(QTreeView):
        listing.header().setStretchLastSection(False)
        listing.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        listing.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
    return dialog


def _in_text_colour(icon: QIcon) -> QIcon:
    """Return an icon in the theme's text colour. Qt's arrows are black in any theme."""
    tinted = QIcon()
    for mode, role in ((QIcon.Mode.Normal, "text"), (QIcon.Mode.Disabled, "other")):
        picture = icon.pixmap(32)
        with QPainter(picture) as painter:
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
            painter.fillRect(picture.rect(), theme.colour(role))
        tinted.addPixmap(picture, mode)
    return tinted
