import plistlib
import sys

import pytest

from viewer.cli.desktop import linux, macos


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for variable in ("XDG_DATA_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(variable, raising=False)
    return tmp_path


def test_linux_gets_an_entry_types_and_an_icon_and_loses_only_those(home, write):
    defaults = write(".config/mimeapps.list", "[Default Applications]\ntext/HTML=firefox.desktop\n")
    linux.install()
    entry = (home / ".local/share/applications/heapglass.desktop").read_text()
    assert sys.executable in entry
    assert "application/x-ghc-eventlog;" in entry
    assert "*.prof" not in (home / ".local/share/mime/packages/heapglass.xml").read_text()
    assert "application/x-ghc-prof=heapglass.desktop" in defaults.read_text()
    linux.remove()
    assert list(home.rglob("heapglass.*")) == []
    assert defaults.read_text().split() == ["[Default", "Applications]", "text/HTML=firefox.desktop"]


def test_macos_gets_a_bundle(home):
    macos.install()
    described = plistlib.loads((home / "Applications/heapglass.app/Contents/Info.plist").read_bytes())
    assert "eventlog" in described["CFBundleDocumentTypes"][0]["CFBundleTypeExtensions"]
    macos.remove()
    assert list((home / "Applications").iterdir()) == []


@pytest.mark.parametrize(
    ("answer", "advised"), [("application/octet-stream", True), ("application/x-ghc-eventlog", False)]
)
def test_linux_says_what_xdg_open_lacks(home, write, monkeypatch, answer, advised):
    for tool in ("xdg-mime", "update-mime-database"):
        write(f"bin/{tool}", f"#!/bin/sh\necho {answer}\n").chmod(0o755)
    monkeypatch.setenv("PATH", str(home / "bin"))
    assert ("libfile-mimeinfo-perl" in linux.install()) == advised
