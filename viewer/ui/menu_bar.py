"""The window's menus and shortcuts."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QMenuBar

from viewer.bundled import EXAMPLE_RUNS, example_paths
from viewer.data.analysis.pauses.steps import PauseSteps
from viewer.data.analysis.selection import MAIN_MEASURES, Change, Selection, displaying, folding, zoom_to_range
from viewer.ui.commands import Commands
from viewer.ui.dialogs import small
from viewer.ui.dialogs.palette import Palette
from viewer.ui.idle_keys import IdleKeys
from viewer.ui.parts.theme_menu import add_theme_menu
from viewer.ui.recent import recent_runs, run_caption
from viewer.ui.recorder import RecordingBar
from viewer.views.registry import VIEWS
from viewer.views.time_axis import shows_time_of_day
from viewer.views.unfollowed import why_not_offered

_PANE_MENUS = {"heap": "Top &Chart", "pauses": "Pause C&hart", "code": "&Left Table", "data": "R&ight Table"}


def _drill_down(selection: Selection) -> Selection:
    return selection.drill_into(selection.subjects[-1]) if selection.subjects else selection


def _drill_up(selection: Selection) -> Selection:
    return replace(selection, drill=selection.drill[:-1]).choose(selection.drill[-1]) if selection.drill else selection


def _toggling_fold(field: str, selection: Selection) -> Selection:
    return folding(**{field: not getattr(selection.folding, field)})(selection)


class Menus:
    """The actions of the menu bar, enabled by what the open run has. The key of a disabled one says why it is so."""

    def __init__(
        self, bar: QMenuBar, commands: Commands, recorder: RecordingBar, close_run: Callable[[], None]
    ) -> None:
        self._recorder = recorder
        self._bar, self._commands, self._close_run = bar, commands, close_run
        self._session, self._state, self._page = commands.session, commands.session.state, commands.page
        self.actions: dict[str, QAction] = {}
        self._need_a_run: list[QAction] = []
        self._need_pauses: list[QAction] = []
        self._views: dict[str, QAction] = {}
        self._measures: list[QAction] = []
        self._idle = IdleKeys(bar.window(), self._page.status, self._state)
        for title, fill in (
            ("&File", self._file),
            ("&View", self._view),
            ("&Go", self._go),
            ("&Bookmarks", self._bookmarks),
            ("&Compare", self._compare),
            ("&Help", self._help),
        ):
            fill(bar.addMenu(title))
        self._explain_disabled_keys()

    def _explain_disabled_keys(self) -> None:
        reasons = dict.fromkeys(self._need_pauses, "This run records no single pauses.")
        reasons[self.actions["Show the Time of Day"]] = "This run's files have no dates."
        for text in ("Fold Library Frames", "Fold Recursion"):
            reasons[self.actions[text]] = "This run has no stacks to fold."
        for action, reason in reasons.items():
            self._idle.while_disabled(action, partial(self._idle.say, reason))
        for key, action in self._views.items():
            self._idle.while_disabled(action, partial(self._explain_view, key))
        for place, action in enumerate(self._measures):
            self._idle.while_disabled(action, partial(self._explain_measure, place))

    def _explain_view(self, key: str) -> None:
        if answer := self._session.answer:
            self._session.worker.ask(partial(why_not_offered, answer.run, answer.selection, key), self._idle.say, "why")

    def _explain_measure(self, place: int) -> None:
        if answer := self._session.answer:
            choice = answer.measures.choices[place]
            self._idle.say(f"{choice.label}: {choice.tip}")

    def _proposing(self, change: Change, *, otherwise: str) -> Callable[[], None]:
        return self._idle.or_saying(partial(self._state.propose, change), otherwise)

    def update(self) -> None:
        for action in self._need_a_run:
            action.setEnabled(self._session.run is not None)
        self.actions["Follow the Files"].setChecked(self._session.options.following)
        self.actions["Show Rows Without Cost"].setChecked(self._state.selection.display.zero_rows)
        answer, folds = self._session.answer, self._state.selection.folding
        track, time_of_day = answer and answer.track, self.actions["Show the Time of Day"]
        time_of_day.setEnabled(bool(track and track.zero_date))
        time_of_day.setChecked(bool(track and shows_time_of_day(track, self._state.selection)))
        for action in self._need_pauses:
            action.setEnabled(bool(answer and answer.pause_steps))
        for key, action in self._views.items():
            action.setEnabled(bool(answer and key in answer.views))
            action.setText(answer.views[key].label if answer and key in answer.views else VIEWS[key].label)
        for place, action in enumerate(self._measures):
            action.setEnabled(bool(answer and answer.measures.choices[place].enabled))
            action.setChecked(bool(answer and answer.measures.choices[place].active))
        for text, is_on in {"Fold Library Frames": folds.library, "Fold Recursion": folds.recursion}.items():
            self.actions[text].setEnabled(bool(answer and "inverted" in answer.views))
            self.actions[text].setChecked(is_on)
        self._page.tracks_menu.menuAction().setEnabled(bool(answer and answer.track_offers))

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
        recent = menu.addMenu("Open Rece&nt")
        menu.aboutToShow.connect(partial(self._list_recent, recent))
        examples = menu.addMenu("Open E&xample")
        for example in EXAMPLE_RUNS:
            examples.addAction(
                f"{example.runtime}: {example.about.lower()}", partial(commands.open, example_paths(example))
            )
        self._add(menu, "&Add to This Run…", commands.ask_to_add, "Ctrl+Shift+O")
        self._add(menu, "Re&load", session.reload, "Ctrl+R")
        menu.addSeparator()
        self._add(menu, "&Record…", self._recorder.ask, "Ctrl+Shift+R", always=True)
        self._add(menu, "Ou&tput of the Recording", self._recorder.show_output, always=True)
        menu.addSeparator()
        self._add(menu, "&Save", commands.saver.save, "Ctrl+S")
        self._add(menu, "Sa&ve As…", commands.saver.save_as, "Ctrl+Shift+S")
        self._add(menu, "&Export…", commands.export, "Ctrl+E")
        self._add(menu, "Co&py Rows or Chart", commands.copy, "Ctrl+C")
        self._add(menu, "Copy as &Markdown", commands.copy_as_markdown, "Ctrl+Shift+C")
        menu.addSeparator()
        self._add(menu, "Open Source in E&ditor", commands.edit_selected, "E")
        self._add(menu, "C&hoose Editor…", commands.choose_editor, always=True)
        self._add(menu, "So&urce Root…", commands.ask_for_source_root)
        menu.addSeparator()
        self._add(menu, "&Close", self._close_run, "Ctrl+W")
        self._add(menu, "&Quit", QApplication.closeAllWindows, "Ctrl+Q", always=True)

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for paths in recent_runs():
            menu.addAction(run_caption(paths), partial(self._commands.open, paths))
        menu.setEnabled(not menu.isEmpty())

    def _view(self, menu: QMenu) -> None:
        commands, session, propose = self._commands, self._session, self._state.propose
        self._add(menu, "Find &a Command or View…", lambda: Palette(self._bar).open(), "Ctrl+K", always=True)
        menu.addSeparator()
        self._add_measures_and_views(menu)
        menu.addMenu(self._page.tracks_menu)
        self._add(menu, "Show or H&ide the Findings", self._page.side.toggle, "F9")
        for text, field, keys in (
            ("Fold Li&brary Frames", "library", "O"),
            ("Fold Rec&ursion", "recursion", "Shift+O"),
        ):
            self._add(menu, text, partial(propose, partial(_toggling_fold, field)), keys).setCheckable(True)
        menu.addSeparator()
        zoom = self._proposing(zoom_to_range, otherwise="To zoom in, first drag a range in a chart.")
        self._add(menu, "&Zoom to Range", zoom, "Ctrl+=")
        reset_zoom = self._proposing(displaying(zoom=None), otherwise="The charts show the whole run already.")
        self._add(menu, "&Reset Zoom", reset_zoom, "Ctrl+0")
        self._add(menu, "&Maximise or Restore Pane", self._page.dashboard.toggle_maximised, "Ctrl+M")
        zero_rows = self._add(
            menu, "Show Rows With&out Cost", lambda: propose(lambda s: s.showing(zero_rows=not s.display.zero_rows))
        )
        follow = self._add(menu, "&Follow the Files", lambda: session.reload(following=not session.options.following))
        time_of_day = self._add(
            menu,
            "Show the Time of Da&y",
            lambda: propose(displaying(time_of_day=time_of_day.isChecked())),
            "Ctrl+Shift+T",
        )
        for action in (zero_rows, follow, time_of_day):
            action.setCheckable(True)
        menu.addSeparator()
        self._add(menu, "&SQL Console…", commands.show_console, "Ctrl+L")
        self._add(menu, "Comman&d Line and Flags…", commands.show_command_line, "Ctrl+I")
        self._add(menu, "&Problems and Notes…", commands.show_problems)
        self._add(menu, "&Word Size and Clock Rate…", commands.ask_for_assumptions)
        menu.addSeparator()
        self.actions |= add_theme_menu(menu)

    def _add_measures_and_views(self, menu: QMenu) -> None:
        measures, group = menu.addMenu("M&easure"), QActionGroup(menu)
        for number, measure in enumerate(MAIN_MEASURES, 1):
            change = partial(Selection.measuring, measure=measure)
            action = self._add(measures, f"&{measure.capitalize()}", partial(self._state.propose, change), str(number))
            action.setCheckable(True)
            self._measures.append(group.addAction(action))
        for pane, title in _PANE_MENUS.items():
            views = menu.addMenu(title)
            for key, view in VIEWS.items():
                if view.pane == pane:
                    self._views[key] = action = views.addAction(view.label, partial(self._show_view, key))
                    action.setShortcut(QKeySequence(view.shortcut))

    def _show_view(self, key: str) -> None:
        if self._session.answer and (view := self._session.answer.views.get(key)):
            self._state.propose(view.change)
            self._page.dashboard.go_to(view.pane)

    def _step_to_pause(self, step: Callable[[PauseSteps, Selection], Selection]) -> None:
        if self._session.answer and (steps := self._session.answer.pause_steps):
            self._proposing(partial(step, steps), otherwise="There is no further pause in that direction.")()

    def _go(self, menu: QMenu) -> None:
        page, or_saying = self._page, self._idle.or_saying
        self._add(menu, "&Back", or_saying(self._state.back, "There is no earlier selection."), "Alt+Left")
        self._add(menu, "&Forward", or_saying(self._state.forward, "There is no later selection."), "Alt+Right")
        for text, change, keys, reason in (
            ("&Drill Down", _drill_down, "Alt+Down", "To drill down, first select a row or a band."),
            ("&Up", _drill_up, "Alt+Up", "This is the top: nothing is drilled into."),
            ("&Clear Selection", Selection.cleared, "Esc", "Nothing is selected."),
        ):
            self._add(menu, text, self._proposing(change, otherwise=reason), keys)
        menu.addSeparator()
        for text, step, keys in (
            ("&Next Pause", partial(PauseSteps.in_time, forwards=True), "N"),
            ("Pre&vious Pause", partial(PauseSteps.in_time, forwards=False), "Shift+N"),
            ("Next &Longest Pause", partial(PauseSteps.by_length, shorter=True), "L"),
            ("Previous Lon&gest Pause", partial(PauseSteps.by_length, shorter=False), "Shift+L"),
        ):
            self._need_pauses.append(self._add(menu, text, partial(self._step_to_pause, step), keys))
        menu.addSeparator()
        self._add(menu, "Select a &Range…", self._commands.ask_for_range, "Ctrl+T")
        self._add(menu, "&Search", page.bar.search.setFocus, "Ctrl+F")
        menu.addSeparator()
        for number, (key, text) in enumerate(
            {"heap": "&Top Chart", "pauses": "&Pause Chart", "code": "L&eft Table", "data": "R&ight Table"}.items(), 1
        ):
            self._add(menu, text, partial(self._go_to, key), f"Ctrl+{number}")

    def _go_to(self, pane: str) -> None:
        if self._session.answer and pane not in self._session.answer.panes:
            self._idle.say("This run has nothing to show in that pane.")
        self._page.dashboard.go_to(pane)

    def _bookmarks(self, menu: QMenu) -> None:
        self._add(menu, "&Add a Bookmark", self._commands.add_bookmark, "Ctrl+B")
        self._add(menu, "&Show or Hide the Bookmarks", self._page.side.toggle_bookmarks, "Ctrl+Shift+B")
        self._add(menu, "&Undo", self._session.bookmarks.undo, "Ctrl+Z")
        self._add(menu, "&Redo", self._session.bookmarks.redo, "Ctrl+Shift+Z")

    def _compare(self, menu: QMenu) -> None:
        self._add(menu, "With a &Newer Run…", partial(self._commands.ask_to_compare, newer=True), "Ctrl+D")
        self._add(menu, "With an &Older Run…", partial(self._commands.ask_to_compare, newer=False), "Ctrl+Shift+D")
        menu.addSeparator()
        self._add(menu, "The Runs in a &Folder…", self._commands.ask_for_folder_of_runs, always=True)
        self._add(menu, "&Several Runs…", self._commands.ask_for_runs, always=True)

    def _help(self, menu: QMenu) -> None:
        self._add(menu, "Record &More…", self._commands.show_gaps)
        self._add(menu, "How to &Record a Profile", self._commands.show_recipes, always=True)
        self._add(menu, "Mouse and &Keys", partial(small.keys, self._bar.window()), "F1", always=True)
        self._add(menu, "&Glossary", partial(small.glossary, self._bar.window()), always=True)
        self._add(menu, "&About heapglass", partial(small.about, self._bar.window()), always=True)
