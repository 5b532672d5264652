"""Recording from the window: a command, a running program, and a run's own command again."""

import shutil
import subprocess

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit, QPushButton

from tests.support import EXAMPLES
from tests.systems import IS_WINDOWS, python_program
from tests.ui.driver import LEFT
from viewer.data.shell import quoted
from viewer.ui.dialogs.record import RecordForm
from viewer.ui.parts.windows import further_windows

#: A JVM that writes half of its log, the rest once there is a file `more`, and with `serve` then waits for Ctrl+C.
STAND_IN = r"""
import os, re, signal, sys, time
signal.signal(signal.SIGINT, lambda *_: sys.exit(print("interrupted")))
if "-version" in sys.argv:
    sys.exit(print('openjdk version "21"', file=sys.stderr))
with open({log!r}) as example:
    lines = example.readlines()
path = re.search(r'-Xlog:[^ ]*file="?((?:\w:)?[^:, "]+)', " ".join(sys.argv))[1]
launched = os.stat(os.path.dirname(path)).st_mtime  # `record` makes the files just before
end = launched + 2.4  # about as the log says, however slowly this has started
with open(path, "w", buffering=1) as log:
    log.writelines(lines[: len(lines) // 2])
    print("listening", flush=True)
    while not os.path.exists("more"):
        time.sleep(0.05)
    log.writelines(lines[len(lines) // 2 :])
while time.time() < end + 120 * ("serve" in sys.argv):
    time.sleep(0.05)  # A signal that comes just before a sleep is handled only after it.
"""
WAITING_JVM = "class Idle { public static void main(String[] a) throws Exception { %s } }"


@pytest.fixture
def java(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    python_program(tmp_path / "java", STAND_IN.format(log=str(EXAMPLES / "jvm/shop.log")))


def until(user, condition):
    user.qtbot.waitUntil(lambda: bool(condition()), timeout=120_000)  # Several Pythons must start.


def form_of(user):
    user.window.menus.actions["Record"].trigger()
    return user.window.findChild(RecordForm)


def record(user, command):
    form = form_of(user)
    user.qtbot.keyClicks(form.command, command)
    user.qtbot.keyClick(form.command, Qt.Key.Key_Return)
    return form


def click(user, parent, text):
    [button] = [each for each in parent.findChildren(QPushButton) if each.isVisible() and each.text() == text]
    user.qtbot.mouseClick(button, LEFT)


def wait_for_the_end(user):
    until(user, lambda: user.window.recorder.job is None and user.window.idle)
    user.settle()


def pauses(user):
    answer = user.session.answer
    return answer.track.pauses if answer and answer.track else 0


def offers_to_record_again(user):
    return "Record again and compare" in [each.text() for each in user.page.findings.opened.findChildren(QPushButton)]


def test_the_charts_grow_while_a_command_runs_until_stop(app, java, write, tmp_path):
    user = app()
    record(user, "./java Shop serve")
    until(user, lambda: pauses(user))
    assert pauses(user) < 60
    write("more", "")
    until(user, lambda: pauses(user) > 80)
    click(user, user.window.recorder, "Stop")
    wait_for_the_end(user)
    assert user.session.paths == [str(tmp_path / "java-profile")]
    assert not (user.window.recorder.isVisible() or user.session.options.following or user.dialogs())
    user.menu("Output of the Recording")
    printed = "listening" if IS_WINDOWS else "listening\ninterrupted"  # There Stop ends the program at once.
    assert printed in user.dialogs()[0].findChild(QPlainTextEdit).toPlainText()


def test_closing_the_window_stops_the_program_first(app, java, write):
    write("more", "")
    user = app()
    record(user, "./java Shop serve")
    job = user.window.recorder.job
    until(user, lambda: "listening" in job.lines)
    user.window.close()
    until(user, lambda: not user.window.isVisible())
    assert job.exit_status is not None
    assert (job.folder / "Shop.process").exists(), job.lines
    assert "Traceback" not in "\n".join(job.lines)


def test_a_command_that_cannot_be_recorded_is_told_why(app, java):
    user = app()
    form = record(user, "./java Shop | tee log")
    assert form.hint.text().startswith("No shell reads the command, so | would not work.")
    form.command.setText("./missing")
    user.qtbot.keyClick(form.command, Qt.Key.Key_Return)
    wait_for_the_end(user)
    assert "./missing: no such program" in user.dialogs()[0].findChild(QPlainTextEdit).toPlainText()


def test_only_a_recording_in_a_folder_is_repeated_and_only_after_showing_its_command(
    app, java, write, heapglass, tmp_path, monkeypatch
):
    write("more", "")
    assert heapglass("record", "--no-open", "--by=none", "-o", "runs/old", "--", "./java", "Shop", "a b")[0] == 0
    assert heapglass("save", "runs/old", "-o", "runs/old/old.heapglass")[0] == 0
    archive = shutil.make_archive(str(tmp_path / "runs/packed"), "zip", tmp_path / "runs/old")
    saved = (tmp_path / "runs/old/old.heapglass").rename(tmp_path / "runs/old.heapglass")
    monkeypatch.chdir(tmp_path / "runs")
    for received in (saved, archive):
        user = app(received)
        assert "command" in user.session.answer.metadata.values
        assert not offers_to_record_again(user)

    user = app(tmp_path / "runs/old")
    click(user, user.page.findings.opened, "Record again and compare")
    [dialog] = user.dialogs()
    assert (
        dialog.findChild(QPlainTextEdit).toPlainText() == f"heapglass record --by=none -- ./java Shop {quoted('a b')}"
    )
    assert user.window.recorder.job is None
    click(user, dialog, "Record")
    wait_for_the_end(user)
    assert user.session.paths == [str(tmp_path / "Shop-profile")]
    assert offers_to_record_again(user)
    [comparison] = further_windows
    assert len(comparison.runs) == 2


@pytest.mark.skipif(not shutil.which("jcmd"), reason="It needs a JDK.")
def test_a_running_jvm_is_picked_from_the_list_and_goes_on_after_stop(app, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("Idle.java", WAITING_JVM % "System.out.println(); while (System.in.read() >= 0) System.gc();")
    with subprocess.Popen(["java", "Idle.java"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as jvm:
        jvm.stdout.readline()
        user = app()
        form = form_of(user)
        until(user, form.programs.topLevelItemCount)
        [item] = form.programs.findItems(str(jvm.pid), Qt.MatchFlag.MatchExactly, 2)
        assert (item.text(0), item.text(1)) == ("Idle", "JVM")
        form.programs.scrollToItem(item)
        user.qtbot.mouseClick(form.programs.viewport(), LEFT, pos=form.programs.visualItemRect(item).center())
        assert form.order().options == (f"--pid={jvm.pid}",)
        click(user, user.dialogs()[0], "Record")
        until(user, lambda: user.window.recorder.job.has_written)
        jvm.stdin.write(b"\n")
        until(user, lambda: pauses(user))
        click(user, user.window.recorder, "Stop")
        wait_for_the_end(user)
        assert pauses(user)
        assert jvm.poll() is None
