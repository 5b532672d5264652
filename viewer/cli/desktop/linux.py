"""A desktop entry, an icon, and MIME types that go by content."""

import configparser
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from viewer.bundled import EXAMPLE_RUNS, RESOURCES

_ENTRY = "heapglass.desktop"
_DEFAULTS = "Default Applications"


def _home(variable: str, fallback: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / fallback)


def _files() -> dict[str, Path]:
    data = _home("XDG_DATA_HOME", ".local/share")
    return {
        _ENTRY: data / "applications" / _ENTRY,
        "heapglass.xml": data / "mime/packages/heapglass.xml",
        "heapglass.svg": data / "icons/hicolor/scalable/apps/heapglass.svg",
    }


def _types() -> list[str]:
    return re.findall(r'<mime-type type="([^"]+)"', (RESOURCES / "heapglass.xml").read_text(encoding="utf-8"))


def install() -> str:
    for name, target in _files().items():
        text = (RESOURCES / name).read_text(encoding="utf-8")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(
            text.replace("@PYTHON@", _quoted(sys.executable)).replace("@TYPES@", ";".join(_types())), encoding="utf-8"
        )
    _set_defaults(dict.fromkeys(_types(), _ENTRY))
    if not _refresh():
        return "heapglass is in the menu, but profiles open by double-click only with shared-mime-info installed."
    return "heapglass is registered: double-click a profile to open it." + _advice_on_xdg_open()


def remove() -> str:
    for target in _files().values():
        target.unlink(missing_ok=True)
    _set_defaults({})
    _refresh()
    return "heapglass is no longer registered."


def _advice_on_xdg_open() -> str:
    """Outside the big desktops it asks `file` what a profile is, which knows none of the registered types."""
    if not shutil.which("xdg-mime"):
        return ""
    query = ["xdg-mime", "query", "filetype", EXAMPLE_RUNS[0].paths[0]]
    if subprocess.run(query, capture_output=True, text=True, check=False).stdout.strip() in _types():
        return ""
    return "\nFile managers and `gio open` know it now. Here `xdg-open` also needs the package libfile-mimeinfo-perl."


def _quoted(word: str) -> str:
    """By the desktop entry's rules; bare where possible, since xdg-open mishandles quotes."""
    if re.fullmatch(r"[\w./+-]+", word):
        return word
    return '"' + re.sub(r'(["`$\\])', r"\\\1", word).replace("\\", "\\\\").replace("%", "%%") + '"'


def _set_defaults(ours: dict[str, str]) -> None:
    path = _home("XDG_CONFIG_HOME", ".config") / "mimeapps.list"
    lists = configparser.ConfigParser(interpolation=None, strict=False, delimiters=("=",))
    lists.optionxform = str  # type: ignore[assignment, method-assign]
    try:
        lists.read(path, encoding="utf-8")
    except (configparser.Error, UnicodeDecodeError):
        return  # It is the user's own file; the entry still claims its types.
    before = dict(lists[_DEFAULTS]) if _DEFAULTS in lists else {}
    after = {kind: entry for kind, entry in before.items() if entry.rstrip(";") != _ENTRY} | ours
    if after != before:
        lists[_DEFAULTS] = after
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8") as file:
            lists.write(file, space_around_delimiters=False)


def _refresh() -> bool:
    data = _home("XDG_DATA_HOME", ".local/share")
    for tool, folder in (("update-mime-database", "mime"), ("update-desktop-database", "applications")):
        if shutil.which(tool) and (data / folder).is_dir():
            subprocess.run([tool, str(data / folder)], capture_output=True, check=False)
    return bool(shutil.which("update-mime-database"))
