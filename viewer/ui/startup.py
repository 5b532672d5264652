"""Start Qt, or say why it cannot start. Qt itself aborts the process when a library or the display is missing."""

import ctypes
import importlib.util
import os
import re
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from viewer.data.errors import UsageError
from viewer.data.loading.job import Job
from viewer.data.loading.load import Options
from viewer.data.model.manifest import Manifest
from viewer.signals import noting_stops

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication, QMainWindow

    from viewer.data.comparing.runs.digest import Digest

_PLUGINS = {"xcb": "libqxcb.so", "offscreen": "libqoffscreen.so"}
_PACKAGES = {"libglib-2.0.so.0": "libglib2.0-0", "libgthread-2.0.so.0": "libglib2.0-0"}
_BASE = "libegl1 libgl1 libglib2.0-0 libfontconfig1 libdbus-1-3 libxkbcommon0"
_X11 = "libxkbcommon-x11-0 libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxcb-xkb1"


def _missing_library(platform: str) -> str | None:
    package = importlib.util.find_spec("PySide6")
    if not (sys.platform.startswith("linux") and package and package.origin):
        return None
    plugin = Path(package.origin).parent / "Qt/plugins/platforms" / _PLUGINS.get(platform, _PLUGINS["offscreen"])
    try:
        if plugin.exists():
            ctypes.CDLL(str(plugin))
    except OSError as error:
        return advice_on_library(str(error).partition(":")[0], platform)
    return None


def advice_on_library(library: str, platform: str) -> str:
    # Debian names libfoo.so.1 libfoo1, and libfoo2.so.1 libfoo2-1.
    package = _PACKAGES.get(library) or re.sub(r"(?<=\d)\.so\.", "-", library).replace(".so.", "").lower()
    packages = dict.fromkeys([package, *_BASE.split(), *(_X11.split() if platform == "xcb" else ())])
    return f"Qt needs {library}. On Debian or Ubuntu: sudo apt-get install {' '.join(packages)}"


def _x_server_answers(display: str) -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(display.encode(), None))
    failed = xcb.xcb_connection_has_error(connection)
    if failed:
        xcb.xcb_disconnect(connection)  # A good one stays open: an X server with no clients resets.
    return not failed


def why_no_window() -> str | None:
    if not sys.platform.startswith("linux"):
        return None
    display, wayland = os.environ.get("DISPLAY"), os.environ.get("WAYLAND_DISPLAY")
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if wayland else "xcb")
    if platform == "xcb" and not display:
        return "There is no display, so no window opens."
    if missing := _missing_library(platform):
        return f"{missing}\nUntil then no window opens."
    return (
        f"The display {display} does not answer, so no window opens."
        if platform == "xcb" and not _x_server_answers(display or "")
        else None
    )


def start_qt(*, offscreen: bool = False) -> "QApplication":
    if offscreen and (missing := _missing_library("offscreen")):
        raise UsageError(missing)
    from PySide6.QtCore import QLoggingCategory
    from PySide6.QtWidgets import QApplication

    from viewer.ui.parts import theme

    if not isinstance(application := QApplication.instance(), QApplication):
        headless = offscreen and sys.platform.startswith("linux")
        if headless:  # Qt warns of each thing that a window without a screen cannot do.
            QLoggingCategory.setFilterRules("default.warning=false")
        application = QApplication(["heapglass", *(["-platform", "offscreen"] if headless else [])])
    theme.prepare(application, "light" if offscreen else None)
    return application


def open_window(paths: list[str], options: Options) -> int:
    with noting_stops() as stops:
        job = Job(paths, options) if paths else None  # It reads while Qt loads.
        try:
            application = start_qt()
            from viewer.ui.application import main_window, run_window
        except BaseException:
            if job:
                job.cancel()
            raise
        return run_window(application, lambda: main_window(job, options), stops)


def _open(make_window: "Callable[[], QMainWindow]") -> int:
    with noting_stops() as stops:
        application = start_qt()
        from viewer.ui.application import run_window

        return run_window(application, make_window, stops)


def open_difference(old: list[str], new: list[str], options: Options) -> int:
    def make_window() -> "QMainWindow":
        from viewer.ui.compare.difference import DifferenceWindow

        return DifferenceWindow(old, new, options)

    return _open(make_window)


def open_runs(paths: list[str], options: Options, baseline: str | None = None, read: "Sequence[Digest]" = ()) -> int:
    """Open the table of the runs at these paths, or of those that are `read` already."""

    def make_window() -> "QMainWindow":
        from viewer.ui.compare.runs import RunsWindow
        from viewer.ui.window import window_of_run

        window = RunsWindow(options, window_of_run, baseline)
        if read:
            window.add_digests(list(read))
        else:
            window.add(paths)
        return window

    return _open(make_window)


def open_saved_set(path: str, listing: Manifest, options: Options) -> int:
    def make_window() -> "QMainWindow":
        from viewer.ui.compare.saved import window_of_saved_set
        from viewer.ui.window import window_of_run

        return window_of_saved_set(path, listing, options, window_of_run)

    return _open(make_window)
