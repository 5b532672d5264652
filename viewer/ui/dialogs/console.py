"""The SQL console."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QMenu, QPlainTextEdit, QPushButton, QWidget

from viewer.data import units
from viewer.data.run import Run
from viewer.export.sql import Console, example_queries, first_query, quoted, sql_keywords, sql_views
from viewer.ui.dialogs.files import ask_for_new_file
from viewer.ui.dialogs.sql_editor import SqlHighlighter, ViewList
from viewer.ui.parts import settings, theme
from viewer.ui.parts.layouts import card, column, fit_on_screen, row
from viewer.ui.parts.widgets import button, label
from viewer.ui.session.worker import Worker
from viewer.ui.widgets.table import TableView
from viewer.views.content.tables import Column, Table


class ConsoleDialog(QDialog):
    """A query and its result, beside the list of the run's views."""

    def __init__(self, parent: QWidget, run: Run) -> None:
        super().__init__(parent)
        self.setWindowTitle("SQL Console")
        self._console, self.worker = Console(run), Worker()
        self.editor = QPlainTextEdit(first_query(run), tabChangesFocus=True)
        self.editor.setFont(theme.font(mono=True))
        self.editor.setAccessibleName("Query")
        self.editor.setFixedHeight(120)
        self._highlighter = SqlHighlighter(self.editor.document(), sql_keywords())
        self.table, self.views = TableView("Result"), ViewList()
        listing = card(self.views)
        listing.setFixedWidth(250)
        self.status = label(size=12, quiet=True, wrap=True)
        self.status.setFont(theme.font(12, mono=True))  # An error points at its place with carets.
        self.status.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        examples = QPushButton("Examples ▾", autoDefault=False)
        examples.setMenu(menu := QMenu(examples))
        for title, example in example_queries(run).items():
            menu.addAction(title, partial(self._try, example))
        self.stop = button("Stop", self._stop)
        actions = row(
            button("Run (Ctrl+Enter)", self.ask),
            self.stop,
            examples,
            None,
            button("Export CSV…", self._export),
        )
        query = column(self.editor, actions, card(self.table), self.status)
        query.setStretch(2, 1)
        self.setLayout(row(listing, query, margins=(14, 14, 14, 10), spacing=12))
        self.editor.setFocus()
        fit_on_screen(self, 1100, 600)
        QShortcut(QKeySequence("Ctrl+Return"), self, self.ask)
        QShortcut(QKeySequence.StandardKey.Copy, self.table, self.table.copy, context=Qt.ShortcutContext.WidgetShortcut)
        self.table.export_asked.connect(self._export)
        self.worker.refused.connect(self._show_error)
        self.views.view_picked.connect(lambda view: self._try(f"SELECT * FROM {quoted(view)} LIMIT 100"))
        self.views.column_picked.connect(self._insert)
        self.ask()
        self._list_views()

    def _list_views(self) -> None:
        self.worker.ask(partial(sql_views, self._console.run), self.views.show_views, "views")

    def _insert(self, name: str) -> None:
        self.editor.insertPlainText(quoted(name))
        self.editor.setFocus()

    def use(self, run: Run) -> None:
        """Query this run from now on."""
        self._halt()
        self._console.run = run
        self._list_views()

    def shut_down(self) -> None:
        self._halt()
        self.worker.stop()

    def _halt(self) -> None:
        self.worker.forget("query")
        # An interrupt that comes before the query starts is lost, so it is sent until the query has ended.
        while not self.worker.wait(0.02):
            self._console.interrupt()

    def _say(self, text: str, *, running: bool = False) -> None:
        self.status.setText(text)
        self.stop.setEnabled(running)

    def _show_error(self, text: str) -> None:
        self.table.show_table("sql", Table([Column("", "", "text", [])]), context=object())
        self._say(text)

    def _stop(self) -> None:
        self._halt()
        self._say("Stopped.")

    def _try(self, query: str) -> None:
        self.editor.setPlainText(query)
        self.ask()

    def ask(self) -> None:
        self._halt()
        self._say("Running…", running=True)
        self.worker.ask(partial(self._console.first_rows, self.editor.toPlainText()), self._show, "query")

    def _show(self, result: tuple[Table, bool]) -> None:
        table, is_cut = result
        self.table.show_table("sql", table, context=object())
        self._say(f"The first {len(table):,} rows; export for all." if is_cut else units.plural(len(table), "row"))

    def _export(self) -> None:
        ask_for_new_file(self, "Export the Result", Path(settings.text("export_folder")) / "query.csv", self._save)

    def _save(self, name: str) -> None:
        self._say("Exporting…", running=True)
        self.worker.ask(
            partial(self._console.save, self.editor.toPlainText(), Path(name)),
            lambda _: self._say(f"Written to {name}"),
        )
