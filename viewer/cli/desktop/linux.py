"""A desktop entry, an icon, and MIME types that go by content."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from viewer.bundled import EXAMPLE_RUNS, RESOURCES, example_paths
from viewer.cli.desktop.file_types import MIME_TYPES, mime_package
from viewer.data.errors import UsageError
from viewer.data.writing.replacing import Edit, replacing

_ENTRY = "heapglass.desktop"
_PACKAGE = "heapglass.xml"
_DEFAULTS = "[Default Applications]"
_SETTING = re.compile(r"(?P<start>\s*(?P<type>[^#=\s]+)\s*=[ \t]*)(?P<entries>.*?)(?P<end>\s*)")


def _home(variable: str, fallback: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / fallback)


def _files() -> dict[str, Path]:
    data = _home("XDG_DATA_HOME", ".local/share")
    return {
        _ENTRY: data / "applications" / _ENTRY,
        _PACKAGE: data / "mime/packages" / _PACKAGE,
        "heapglass.svg": data / "icons/hicolor/scalable/apps/heapglass.svg",
    }


def _types() -> list[str]:
    return [kind.name for kind in MIME_TYPES]


def _contents(name: str) -> str:
    if name == _PACKAGE:
        return mime_package()
    template = (RESOURCES / name).read_text(encoding="utf-8")
    return template.replace("@PYTHON@", _quoted(sys.executable)).replace("@TYPES@", ";".join(_types()))


def install() -> str:
    for name, target in _files().items():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(_contents(name), encoding="utf-8")
    _set_defaults(installed=True)
    if not _refresh():
        return "heapglass is in the menu, but profiles open by double-click only with shared-mime-info installed."
    return "heapglass is registered: double-click a profile to open it." + _advice_on_xdg_open()


def remove() -> str:
    for target in _files().values():
        target.unlink(missing_ok=True)
    _set_defaults(installed=False)
    _refresh()
    return "heapglass is no longer registered."


def _advice_on_xdg_open() -> str:
    """Outside the big desktops it asks `file` what a profile is, which knows none of the registered types."""
    if not shutil.which("xdg-mime"):
        return ""
    query = ["xdg-mime", "query", "filetype", example_paths(EXAMPLE_RUNS[0])[0]]
    if subprocess.run(query, capture_output=True, text=True, check=False).stdout.strip() in _types():
        return ""
    return "\nFile managers and `gio open` know it now. Here `xdg-open` also needs the package libfile-mimeinfo-perl."


def _quoted(word: str) -> str:
    """By the desktop entry's rules; bare where possible, since xdg-open mishandles quotes."""
    if re.fullmatch(r"[\w./+-]+", word):
        return word
    return '"' + re.sub(r'(["`$\\])', r"\\\1", word).replace("\\", "\\\\").replace("%", "%%") + '"'


def _set_defaults(*, installed: bool) -> None:
    """Edit the user's list of default applications. Lines that do not concern heapglass stay as they are."""
    path = _home("XDG_CONFIG_HOME", ".config") / "mimeapps.list"
    before = path.read_bytes() if path.exists() else b""
    lines = before.decode(errors="surrogateescape").splitlines(keepends=True)
    after = "".join(_with_defaults(lines, _types() if installed else [])).encode(errors="surrogateescape")
    if after != before:
        path.parent.mkdir(parents=True, exist_ok=True)
        # A list that is read-only, as a configuration manager leaves it, stays; the entry still claims its types.
        with suppress(UsageError), replacing(path, Edit()) as draft:
            draft.write_bytes(after)


def _with_defaults(lines: list[str], types: list[str]) -> list[str]:
    """Return the lines with heapglass first for these types alone. The user's choice stays behind it, for later."""
    edited, missing = list[str](), dict.fromkeys(types)
    section, after_heading = "", None
    for line in lines:
        if line.lstrip().startswith("["):
            section = line.strip()
        setting = _SETTING.fullmatch(line) if section == _DEFAULTS else None
        if setting is None:
            edited.append(line)
        else:
            missing.pop(setting["type"], None)
            others = re.sub(rf"(?<![^;]){re.escape(_ENTRY)}(;|$)", "", setting["entries"])
            entries = ";".join(filter(None, [_ENTRY, others])) if setting["type"] in types else others
            if entries or not setting["entries"]:
                edited.append(setting["start"] + entries + setting["end"])
        if line.strip() == _DEFAULTS:
            after_heading = len(edited)
    if not missing:
        return edited
    if after_heading is None:
        edited.append(f"{_DEFAULTS}\n")
        after_heading = len(edited)
    head = [line if line.endswith("\n") else f"{line}\n" for line in edited[:after_heading]]
    return [*head, *(f"{kind}={_ENTRY}\n" for kind in missing), *edited[after_heading:]]


def _refresh() -> bool:
    data = _home("XDG_DATA_HOME", ".local/share")
    for tool, folder in (("update-mime-database", "mime"), ("update-desktop-database", "applications")):
        if shutil.which(tool) and (data / folder).is_dir():
            subprocess.run([tool, str(data / folder)], capture_output=True, check=False)
    return bool(shutil.which("update-mime-database"))
