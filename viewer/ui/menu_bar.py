"""The window's menus and shortcuts."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QMenuBar

from viewer.bundled import EXAMPLE_RUNS
from viewer.data.analysis.selection import Selection, displaying, zoom_to_range
from viewer.ui.commands import Commands
from viewer.ui.dialogs import small
from viewer.ui.parts import theme
from viewer.ui.recent import recent_runs, run_caption


def _drill_down(selection: Selection) -> Selection:
    return selection.drill_into(selection.subjects[-1]) if selection.subjects else selection


def _drill_up(selection: Selection) -> Selection:
    return replace(selection, drill=selection.drill[:-1]).choose(selection.drill[-1]) if selection.drill else selection


class Menus:
    def __init__(self, bar: QMenuBar, commands: Commands, close_run: Callable[[], None]) -> None:
        self._bar, self._commands, self._close_run = bar, commands, close_run
        self._session, self._state, self._page = commands.session, commands.session.state, commands.page
        self.actions: dict[str, QAction] = {}
        self._need_a_run: list[QAction] = []
        for title, fill in (
            ("&File", self._file),
            ("&View", self._view),
            ("&Go", self._go),
            ("&Compare", self._compare),
            ("&Help", self._help),
        ):
            fill(bar.addMenu(title))

    def update(self) -> None:
        for action in self._need_a_run:
            action.setEnabled(self._session.run is not None)
        self.actions["Follow the Files"].setChecked(self._session.options.following)
        self.actions["Show Rows Without Cost"].setChecked(self._state.selection.display.zero_rows)

    def _add(
        self, menu: QMenu, text: str, command: Callable[[], object], keys: str = "", *, always: bool = False
    ) -> QAction:
        self.actions[text.replace("&", "").rstrip("…")] = action = menu.addAction(text)
        action.setShortcut(QKeySequence(keys))
        action.triggered.connect(lambda: command())
        if not always:
            self._need_a_run.append(action)
        return action

    def _file(self, menu: QMenu) -> None:
        commands, session = self._commands, self._session
        self._add(menu, "&Open…", commands.ask_to_open, "Ctrl+O", always=True)
        recent = menu.addMenu("Open &Recent")
        menu.aboutToShow.connect(partial(self._list_recent, recent))
        examples = menu.addMenu("Open E&xample")
        for example in EXAMPLE_RUNS:
            examples.addAction(f"{example.runtime}: {example.about.lower()}", partial(session.open, example.paths))
        self._add(menu, "&Add to This Run…", commands.ask_to_add, "Ctrl+Shift+O")
        self._add(menu, "Re&load", session.reload, "Ctrl+R")
        menu.addSeparator()
        self._add(menu, "&Export…", commands.export, "Ctrl+E")
        self._add(menu, "Co&py Rows or Chart", commands.copy, "Ctrl+C")
        self._add(menu, "&Source Root…", commands.ask_for_source_root)
        menu.addSeparator()
        self._add(menu, "&Close", self._close_run, "Ctrl+W")
        self._add(menu, "&Quit", QApplication.closeAllWindows, "Ctrl+Q", always=True)

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for paths in recent_runs():
            menu.addAction(run_caption(paths), partial(self._session.open, paths))
        menu.setEnabled(not menu.isEmpty())

    def _view(self, menu: QMenu) -> None:
        commands, session, propose = self._commands, self._session, self._state.propose
        self._add(menu, "&Zoom to Range", partial(propose, zoom_to_range), "Ctrl+=")
        self._add(menu, "&Reset Zoom", partial(propose, displaying(zoom=None)), "Ctrl+0")
        self._add(menu, "&Maximise or Restore Pane", self._page.dashboard.toggle_maximised, "Ctrl+M")
        zero_rows = self._add(
            menu, "Show Rows Without &Cost", lambda: propose(lambda s: s.showing(zero_rows=not s.display.zero_rows))
        )
        follow = self._add(menu, "&Follow the Files", lambda: session.reload(following=not session.options.following))
        for action in (zero_rows, follow):
            action.setCheckable(True)
        menu.addSeparator()
        self._add(menu, "&SQL Console…", commands.show_console, "Ctrl+K")
        self._add(menu, "&Problems and Notes…", commands.show_problems)
        self._add(menu, "&Word Size and Clock Rate…", commands.ask_for_assumptions)
        menu.addSeparator()
        themes, group = menu.addMenu("&Theme"), QActionGroup(menu)
        for mode in theme.MODES:
            action = self._add(themes, f"&{mode.capitalize()}", partial(commands.set_theme, mode), always=True)
            action.setCheckable(True)
            action.setChecked(mode == theme.mode())
            group.addAction(action)

    def _go(self, menu: QMenu) -> None:
        page, propose = self._page, self._state.propose
        self._add(menu, "&Back", self._state.back, "Alt+Left")
        self._add(menu, "&Forward", self._state.forward, "Alt+Right")
        self._add(menu, "&Drill Down", partial(propose, _drill_down), "Alt+Down")
        self._add(menu, "&Up", partial(propose, _drill_up), "Alt+Up")
        self._add(menu, "&Clear Selection", self._clear, "Esc")
        menu.addSeparator()
        self._add(menu, "Select a &Range…", self._commands.ask_for_range, "Ctrl+T")
        self._add(menu, "&Search", page.bar.search.setFocus, "Ctrl+F")
        menu.addSeparator()
        for number, (key, text) in enumerate(
            {"heap": "&Heap", "pauses": "&Pauses", "code": "Pr&ocedures", "data": "&Types"}.items(), 1
        ):
            self._add(menu, text, partial(page.dashboard.go_to, key), f"Ctrl+{number}")

    def _clear(self) -> None:
        self._page.findings.dismiss()
        self._state.propose(Selection.cleared)

    def _compare(self, menu: QMenu) -> None:
        self._add(menu, "With a &Newer Run…", partial(self._commands.ask_to_compare, newer=True), "Ctrl+D")
        self._add(menu, "With an &Older Run…", partial(self._commands.ask_to_compare, newer=False), "Ctrl+Shift+D")

    def _help(self, menu: QMenu) -> None:
        self._add(menu, "How to &Record a Profile", self._commands.show_recipes, always=True)
        self._add(menu, "Mouse and &Keys", partial(small.keys, self._bar.window()), "F1", always=True)
        self._add(menu, "&About heapglass", partial(small.about, self._bar.window()), always=True)
