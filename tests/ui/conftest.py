import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QSettings

from tests.imported import start_child_unless_a_sample
from tests.ui.driver import Driver
from viewer.data.loading import job
from viewer.ui.parts import settings
from viewer.ui.parts.cycles import collecting_on_this_thread
from viewer.ui.parts.windows import further_windows
from viewer.ui.session import open_run
from viewer.ui.startup import start_qt
from viewer.views.findings.opening import on_first_finding


@pytest.fixture(autouse=True, scope="module")
def _collecting_as_the_window_does(qapp):
    with collecting_on_this_thread():
        yield


@pytest.fixture
def app(qtbot, tmp_path_factory, monkeypatch):
    """Opens a window on some files, with settings and temporary files of its own.

    Most tests start from the whole run. With `on_finding` it opens as it does for a user, on its first finding.
    """
    file = str(tmp_path_factory.mktemp("settings") / "heapglass.ini")
    monkeypatch.setattr(settings, "_opened", lambda: QSettings(file, QSettings.Format.IniFormat))
    monkeypatch.setattr("tempfile.tempdir", str(scratch := tmp_path_factory.mktemp("scratch")))
    monkeypatch.setattr(job, "start_child", start_child_unless_a_sample)
    start_qt(offscreen=True)
    drivers = []

    def opened(*paths, on_finding=False, **options):
        opening = on_first_finding if on_finding else lambda _run, selection: selection
        monkeypatch.setattr(open_run, "on_first_finding", opening)
        drivers.append(Driver(qtbot, [str(path) for path in paths], **options))
        return drivers[-1]

    yield opened
    for window in list(further_windows):
        window.saver.close_anyway()
    qtbot.waitUntil(lambda: not further_windows)
    for driver in drivers:
        driver.window.saver.close_anyway()
        driver.window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # Or it would live on into the next test.
    assert list(scratch.iterdir()) == []
