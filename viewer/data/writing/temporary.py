"""Temporary folders and drafts. Each is named after its owner, so that what a killed process leaves can be removed."""

import os
import platform
import re
import secrets
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_NAME = re.compile(r"\.?heapglass-(?P<pid>\d{1,9})-(?P<system>[0-9a-f]{8})-")
_DRAFT_FOLDER = "draft-folder"  # a file that says where its owner is writing a draft


def private_folder() -> Path:
    """Make a temporary folder that only this user can read, and remove those whose owner is dead."""
    remove_abandoned_folders()
    return Path(tempfile.mkdtemp(prefix=_prefix()))


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """Return a private folder for a `with` block."""
    return tempfile.TemporaryDirectory(prefix=_prefix())


@contextmanager
def draft_for(target: Path, mode: int) -> Iterator[Path]:
    """Yield a new, hidden file beside `target`. Unless it has been renamed, it is removed afterwards."""
    _remove_abandoned_drafts(target.parent)
    draft = target.with_name(f".{_prefix()}{secrets.token_hex(4)}{target.suffix[:10]}")
    with scratch_folder() as folder:
        Path(folder, _DRAFT_FOLDER).write_bytes(os.fsencode(target.parent))
        draft.touch(mode, exist_ok=False)
        try:
            yield draft
        finally:
            draft.unlink(missing_ok=True)


def remove_abandoned_folders() -> None:
    """Remove the temporary folders of dead processes, and the drafts that those were writing."""
    with suppress(OSError):  # There may be no usable temporary folder.
        for folder in filter(_is_abandoned, Path(tempfile.gettempdir()).glob("heapglass-*")):
            with suppress(OSError):
                _remove_abandoned_drafts(Path(os.fsdecode((folder / _DRAFT_FOLDER).read_bytes())))
            shutil.rmtree(folder, ignore_errors=True)


def _remove_abandoned_drafts(folder: Path) -> None:
    with suppress(OSError):
        for draft in filter(_is_abandoned, folder.glob(".heapglass-*")):
            draft.unlink()


def _prefix() -> str:
    return f"heapglass-{os.getpid()}-{_system()}-"


def _system() -> str:
    """Return where this process's id is valid. Hosts and containers may share a folder, but not their ids."""
    namespace = os.path.realpath("/proc/self/ns/pid").rpartition(":")[2] if sys.platform == "linux" else ""
    return f"{zlib.crc32(os.fsencode(platform.node() + namespace)):08x}"


def _is_abandoned(path: Path) -> bool:
    """Return whether this user made it, in a process that has ended."""
    name = _NAME.match(path.name)
    if not name or int(name["pid"]) == os.getpid() or name["system"] != _system():
        return False
    import psutil  # Most starts find nothing to ask it about.

    try:
        if hasattr(os, "getuid") and path.lstat().st_uid != os.getuid():
            return False
        return psutil.Process(int(name["pid"])).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
    except (psutil.Error, OSError):
        return False
