import ctypes
import plistlib
import re
import shutil
import subprocess
import sys
from contextlib import nullcontext
from unittest.mock import MagicMock

import pytest

from tests.support import EXAMPLES, LEAK, SAMPLES, SAVED
from tests.systems import needs_sh
from viewer.bundled import EXAMPLE_RUNS
from viewer.cli.desktop import file_types, linux, macos, windows


@pytest.fixture
def home(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    for variable in ("XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(variable, raising=False)
    return tmp_path


def test_linux_gets_an_entry_types_and_an_icon_and_loses_only_those(home, write):
    defaults = write(".config/mimeapps.list", "[Default Applications]\ntext/HTML=firefox.desktop\n")
    linux.install()
    entry = (home / ".local/share/applications/heapglass.desktop").read_text()
    assert sys.executable.replace("\\", "\\" * 4) in entry  # A backslash is escaped twice.
    assert "application/x-ghc-eventlog;" in entry
    assert "*.prof" not in (home / ".local/share/mime/packages/heapglass.xml").read_text()
    assert "application/x-ghc-prof=heapglass.desktop" in defaults.read_text()
    linux.remove()
    assert list(home.rglob("heapglass.*")) == []
    assert defaults.read_text().split() == ["[Default", "Applications]", "text/HTML=firefox.desktop"]


def test_linux_keeps_the_users_comments_and_choices(home, write):
    mine = b"# caf\xe9\n[Default Applications]\n; why\napplication/x-ghc-prof = vim.desktop;\n\n[Other]\na=b"
    defaults = write(".config/mimeapps.list", mine)
    linux.install()
    linux.install()
    assert b"; why\napplication/x-ghc-prof = heapglass.desktop;vim.desktop;\n" in defaults.read_bytes()
    linux.remove()
    assert defaults.read_bytes() == mine


@pytest.mark.skipif(not (shutil.which("gio") and shutil.which("update-mime-database")), reason="needs GLib's tools")
def test_linux_takes_profiles_and_leaves_other_files_their_types(home, write):
    def type_of(path):
        query = ["gio", "info", "-a", "standard::content-type", path]
        return subprocess.run(query, capture_output=True, text=True, check=True).stdout.split()[-1]

    script = write("count", "#!/bin/sh\ngrep MajorGC: log.txt\n")
    header = write("header.hp", "#pragma once\nclass A {};\n")
    before = [type_of(path) for path in (script, header)]
    linux.install()
    assert [type_of(path) for path in (script, header)] == before
    entry = (home / ".local/share/applications/heapglass.desktop").read_text()
    profile_rows = write("rows", (SAMPLES / "spidermonkey/profile/sm102-timeslices.log").read_bytes())
    assert all(f"{type_of(path)};" in entry for path in (LEAK / "tally.hp", LEAK / "tally.eventlog", profile_rows))
    assert [type_of(path) for path in (SAVED, write("renamed", SAVED.read_bytes()))] == ["application/x-heapglass"] * 2
    assert "application/x-heapglass;" in entry
    named = {
        "heap.pprof": (EXAMPLES / "go/heap-1.pb.gz").read_bytes(),
        "a.heapsnapshot": '{"snapshot":{"meta":{}}}',
        "a.heapprofile": '{"head":{}}',
        "app.heaptrack.gz": (SAMPLES / "heaptrack/queue.gz").read_bytes(),
        "a.pyheap": (EXAMPLES / "python/pricing.pyheap").read_bytes(),
        "a.tracemalloc": (SAMPLES / "python/dumps/heap-1.tracemalloc").read_bytes(),
        "a.jfr": b"FLR\0\0\2\0\1",
        "a.gclog": "listening on port 8080\n",
    }
    assert all(f"{type_of(write(name, content))};" in entry for name, content in named.items())


def test_the_logs_of_the_recipes_have_an_ending_that_a_double_click_opens():
    commands = [command for example in EXAMPLE_RUNS for command in example.recipe]
    logs = [log for command in commands for log in re.findall(r"(?:> ?|-file=)([\w.-]+)", command)]
    assert logs
    assert [log for log in logs if not log.endswith(file_types.OWN)] == []


class Registry:
    """Stands in for winreg, and keeps the values by key and name. An opened key is its path."""

    HKEY_CURRENT_USER, REG_SZ, KEY_SET_VALUE = "HKCU", 1, 2

    def __init__(self):
        self.values, self.deleted = {}, []
        self.CreateKey = self.OpenKey = lambda root, key, *_: nullcontext(f"{root}\\{key}")
        self.SetValueEx = lambda key, name, _reserved, _type, value: self.values.update({(key, name): value})
        self.DeleteValue = lambda key, name: self.values.pop((key, name), None)
        self.DeleteKey = lambda root, key: self.deleted.append(key.removeprefix("Software\\Classes\\"))
        self.QueryInfoKey = lambda key: (0, sum(own == key for own, _ in self.values), 0)
        self.QueryValue = lambda root, key: self.values.get((f"{root}\\{key}", ""), "")


@pytest.fixture
def registry(monkeypatch):
    monkeypatch.setitem(sys.modules, "winreg", stand_in := Registry())
    monkeypatch.setattr(ctypes, "windll", MagicMock(), raising=False)
    return stand_in.values


def test_windows_gets_a_command_and_the_unclaimed_suffixes_and_loses_only_those(registry):
    classes = "HKCU\\Software\\Classes\\"
    others = {(f"{classes}.eventlog", ""): "another.viewer"}
    registry.update(others)
    windows.install()
    assert registry[f"{classes}heapglass.profile\\shell\\open\\command", ""].endswith('pythonw.exe" -P -m viewer "%1"')
    assert registry[f"{classes}.heapglass", ""] == "heapglass.profile"
    assert registry[f"{classes}.eventlog", ""] == "another.viewer"
    assert (f"{classes}.eventlog\\OpenWithProgids", "heapglass.profile") in registry
    windows.remove()
    assert registry == others
    assert {".heapglass", ".eventlog"} & set(sys.modules["winreg"].deleted) == {".heapglass"}


@pytest.mark.usefixtures("registry")
def test_windows_tells_explorer_of_each_change():
    windows.install()
    windows.remove()
    assert [call.args[0] for call in ctypes.windll.shell32.SHChangeNotify.call_args_list] == [0x08000000] * 2


def test_macos_gets_a_bundle(home):
    macos.install()
    described = plistlib.loads((home / "Applications/heapglass.app/Contents/Info.plist").read_bytes())
    assert {"eventlog", "heapglass"} <= set(described["CFBundleDocumentTypes"][0]["CFBundleTypeExtensions"])
    macos.remove()
    assert list((home / "Applications").iterdir()) == []


@needs_sh
@pytest.mark.parametrize(
    ("answer", "advised"), [("application/octet-stream", True), ("application/x-ghc-eventlog", False)]
)
def test_linux_says_what_xdg_open_lacks(home, write, monkeypatch, answer, advised):
    for tool in ("xdg-mime", "update-mime-database"):
        write(f"bin/{tool}", f"#!/bin/sh\necho {answer}\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(home / "bin"))
    assert ("libfile-mimeinfo-perl" in linux.install()) == advised
