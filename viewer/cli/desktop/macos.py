"""A small application bundle. Finder sends it open-file events, which the window receives through Qt."""

import plistlib
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from viewer.bundled import RESOURCES
from viewer.cli.desktop.file_types import OWN, SHARED

_REGISTER = Path(
    "/System/Library/Frameworks/CoreServices.framework/Frameworks/LaunchServices.framework/Support/lsregister"
)


def _bundle() -> Path:
    return Path.home() / "Applications" / "heapglass.app"


def install() -> str:
    contents = _bundle() / "Contents"
    for folder in ("MacOS", "Resources"):
        (contents / folder).mkdir(parents=True, exist_ok=True)
    kinds = [
        {
            "CFBundleTypeName": "Heap profile",
            "CFBundleTypeExtensions": [suffix.removeprefix(".") for suffix in suffixes],
            "CFBundleTypeRole": "Viewer",
            "LSHandlerRank": rank,
        }
        for suffixes, rank in ((OWN, "Owner"), (SHARED, "Alternate"))
    ]
    description = {
        "CFBundleName": "heapglass",
        "CFBundleIdentifier": "local.heapglass",
        "CFBundleExecutable": "heapglass",
        "CFBundleIconFile": "heapglass.icns",
        "CFBundlePackageType": "APPL",
        "CFBundleDocumentTypes": kinds,
        "NSHighResolutionCapable": True,
    }
    (contents / "Info.plist").write_bytes(plistlib.dumps(description))
    shutil.copyfile(RESOURCES / "heapglass.icns", contents / "Resources" / "heapglass.icns")
    launcher = contents / "MacOS" / "heapglass"
    launcher.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m viewer "$@"\n', encoding="utf-8")
    launcher.chmod(0o755)
    _tell_finder("-f")
    return f"{_bundle()} is installed: double-click a profile to open it."


def remove() -> str:
    if _bundle().exists():
        _tell_finder("-u")
        shutil.rmtree(_bundle())
    return "heapglass is no longer registered."


def _tell_finder(flag: str) -> None:
    if _REGISTER.exists():
        subprocess.run([_REGISTER, flag, _bundle()], capture_output=True, check=False)
