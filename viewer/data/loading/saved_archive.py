"""Read a .heapglass file: its manifest, and the files of one of its runs."""

import os
import zipfile
from pathlib import Path
from typing import NamedTuple

from viewer.data.errors import Unreadable
from viewer.data.model import manifest
from viewer.data.model.manifest import DamagedManifest, Manifest, SavedFile, SavedRun
from viewer.data.reading import archives, damage

_ZIP_HEADER_BYTES = 30  # before the first member's name
_DAMAGE = (*archives.DAMAGE, RuntimeError)  # The last stands for a password or an unknown method.


def is_saved(path: Path) -> bool:
    """Return whether a file is a saved investigation, whatever its name. One that was zipped anew goes by its name."""
    sign = (manifest.TYPE_MEMBER + manifest.MEDIA_TYPE).encode()
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            start = file.read(_ZIP_HEADER_BYTES + len(sign))
    except (OSError, ValueError):
        return False
    return start.startswith(b"PK") and (start.endswith(sign) or path.suffix.lower() == manifest.SUFFIX)


def read_manifest(archive: Path) -> Manifest:
    """Raises `Unreadable` for a file that is cut off or too new, and `DamagedManifest` for any lesser fault."""
    try:
        packed = zipfile.ZipFile(archive)
    except _DAMAGE as error:
        raise Unreadable("this saved file is cut off or damaged. Fetch it again.") from error
    try:
        with packed, packed.open(manifest.MANIFEST_MEMBER) as member:
            data = member.read(manifest.MANIFEST_BYTES + 1)
    except KeyError as error:
        raise DamagedManifest("it is missing") from error
    except _DAMAGE as error:
        raise DamagedManifest(str(error)[:200]) from error
    if len(data) > manifest.MANIFEST_BYTES:
        raise DamagedManifest(f"it is past the limit of {manifest.MANIFEST_BYTES >> 20} MiB")
    return manifest.decode(data)


def manifest_or_none(path: Path) -> Manifest | None:
    """Return the manifest of a file that is a whole saved investigation. Opening any other says what is wrong."""
    try:
        return read_manifest(path) if is_saved(path) else None
    except (Unreadable, DamagedManifest):
        return None


def saved_set(paths: list[str]) -> Manifest | None:
    """Return its manifest, if these paths are one saved set of compared runs."""
    listing = manifest_or_none(Path(paths[0])) if len(paths) == 1 else None
    return listing if listing and listing.is_a_set else None


def run_paths(path: str, listing: Manifest) -> list[str]:
    """Return a path for each run of a saved set, such as `set.heapglass/before`."""
    return [f"{path}/{run.name}" for run in listing.runs]


class Unpacked(NamedTuple):
    """One run of a saved investigation, with where each of its files has been written."""

    listing: Manifest
    run: SavedRun
    files: dict[Path, SavedFile]  # the profiles
    sources: dict[Path, SavedFile]
    problems: list[str]


def unpack_run(archive: Path, name: str | None, folder: Path) -> Unpacked:
    """Write the files of the run of this name, or else of the first, under a folder."""
    listing = read_manifest(archive)
    if (run := next((run for run in listing.runs if name in (None, run.name)), None)) is None:
        names = ", ".join(run.name for run in listing.runs[:20])
        raise Unreadable(f"there is no such run in {archive.name}, which holds {names}.")
    listed = {run.member(file): file for file in (*run.files, *run.sources)}
    problems: list[str] = []
    written = archives.extract(archive, folder, listed.__contains__, problems.append)
    if missing := [file.path for member, file in listed.items() if member not in written]:
        problems.append(damage.lacks_members(missing))
    for member, path in written.items():
        if (modified := listed[member].modified) is not None:
            os.utime(path, (modified, modified))
    files, sources = (
        {written[run.member(file)]: file for file in kind if run.member(file) in written}
        for kind in (run.files, run.sources)
    )
    if not any(file.named for file in files.values()):
        raise DamagedManifest("it names no profile that is there")
    return Unpacked(listing, run, files, sources, problems)
