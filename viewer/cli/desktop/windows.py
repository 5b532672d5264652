"""Per-user file associations that start heapglass with no console window."""

import contextlib
import importlib
import sys
from pathlib import Path
from typing import Any

from viewer.bundled import RESOURCES
from viewer.cli.desktop.file_types import OWN, SHARED

_CLASSES = "Software\\Classes\\"
_PROGRAM = "heapglass.profile"
_ASSOCIATIONS_CHANGED = 0x08000000  # SHCNE_ASSOCCHANGED


def _values() -> list[tuple[str, str, str]]:
    """Key, name and value, parents first."""
    python = Path(sys.executable).with_name("pythonw.exe")
    return [
        (_PROGRAM, "", "Heap profile"),
        (f"{_PROGRAM}\\DefaultIcon", "", str(RESOURCES / "heapglass.ico")),
        (f"{_PROGRAM}\\shell\\open\\command", "", f'"{python}" -P -m viewer "%1"'),
        *((f"{suffix}\\OpenWithProgids", _PROGRAM, "") for suffix in OWN + SHARED),
    ]


def _default(registry: Any, suffix: str) -> str:
    try:
        return str(registry.QueryValue(registry.HKEY_CURRENT_USER, _CLASSES + suffix))
    except OSError:
        return ""


def _delete_if_empty(registry: Any, key: str) -> None:
    with contextlib.suppress(OSError):
        with registry.OpenKey(registry.HKEY_CURRENT_USER, _CLASSES + key) as opened:
            subkeys, values, _ = registry.QueryInfoKey(opened)
        if not (subkeys or values):
            registry.DeleteKey(registry.HKEY_CURRENT_USER, _CLASSES + key)


def _tell_explorer() -> None:
    """Explorer keeps the old associations and icons until it is told."""
    shell: Any = importlib.import_module("ctypes").windll.shell32
    shell.SHChangeNotify(_ASSOCIATIONS_CHANGED, 0, None, None)


def install() -> str:
    registry: Any = importlib.import_module("winreg")
    unclaimed = [(suffix, "", _PROGRAM) for suffix in OWN if not _default(registry, suffix)]
    for key, name, value in _values() + unclaimed:
        with registry.CreateKey(registry.HKEY_CURRENT_USER, _CLASSES + key) as opened:
            registry.SetValueEx(opened, name, 0, registry.REG_SZ, value)
    _tell_explorer()
    return f"heapglass is registered for {', '.join(OWN)}, and under Open With for {', '.join(SHARED)}."


def remove() -> str:
    registry: Any = importlib.import_module("winreg")
    claimed = [(suffix, "", "") for suffix in OWN if _default(registry, suffix) == _PROGRAM]
    for key, name, _ in _values() + claimed:
        with (
            contextlib.suppress(OSError),
            registry.OpenKey(registry.HKEY_CURRENT_USER, _CLASSES + key, 0, registry.KEY_SET_VALUE) as opened,
        ):
            registry.DeleteValue(opened, name)
    for key in ("\\shell\\open\\command", "\\shell\\open", "\\shell", "\\DefaultIcon", ""):
        with contextlib.suppress(OSError):
            registry.DeleteKey(registry.HKEY_CURRENT_USER, _CLASSES + _PROGRAM + key)
    for suffix in OWN + SHARED:
        _delete_if_empty(registry, f"{suffix}\\OpenWithProgids")
        _delete_if_empty(registry, suffix)
    _tell_explorer()
    return "heapglass is no longer registered."
