"""Find the scripts that a profile names, and their source maps: inline, beside them, or kept with the run."""

import base64
import posixpath
import re
from collections.abc import Collection
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, unquote_to_bytes

from viewer.data.importers.v8.source_maps.mapped_script import MappedScript, Position
from viewer.data.importers.v8.source_maps.mappings import decode_source_map
from viewer.data.model.recording import Recording
from viewer.data.reading.source_code import find_in, folders_near, kept_path, text_of
from viewer.data.reading.text import decode
from viewer.data.shown.names import without_credentials
from viewer.data.shown.sources import is_source_map

_FILE_URL = re.compile(r"^file://(?:/(?=[A-Za-z]:))?")
#: Node's own scripts and installed packages are not the program's, and there are thousands of them.
_NOT_MAPPED = re.compile(r"^node:|(?:^|[/\\])node_modules[/\\]")
_COMMENT = b"# sourceMappingURL="
_INLINE = re.compile(r"data:[^,]*?(?P<is_base64>;base64)?,(?P<content>.*)")
_BUNDLER_PREFIX = re.compile(r"^[a-z-]{2,}://[^/]*/")  # as in webpack://shop/./src/app.ts
_SCRIPTS_KEPT = 4  # The profiles of a series name the same ones.


class _MapFile(NamedTuple):
    """The JSON of a source map that has been found, not yet decoded."""

    name: str  # as the profile would name it; an inline map has the script's
    content: bytes


class _Script(NamedTuple):
    """A script as it lies on disk."""

    name: str
    code: bytes
    map_file: _MapFile | None
    fault: str | None = None  # of a map that cannot be taken out of it


def script_name(url: str) -> str:
    """Return the path of a script that V8 names by its address, or the address without credentials."""
    return unquote(_FILE_URL.sub("", url)) if url.startswith("file:") else without_credentials(url)


def mapped_script(
    recording: Recording, profile: Path, script: str, functions: Collection[Position]
) -> MappedScript | None:
    """Return a script with its map, if both are found and its functions start where the profile has them."""
    # The two differ for a profile that was unpacked from an archive.
    folders = list(dict.fromkeys([profile.absolute().parent, Path(recording.path).absolute().parent]))
    if _NOT_MAPPED.search(script) or not (found := recording.look_up(partial(_script, script, folders))):
        return None
    try:
        if found.fault:
            raise ValueError(found.fault)
        if not (map_file := found.map_file):
            return None
        mapped = _decoded(found.code, map_file)
    except ValueError as error:
        recording.notes.append(f"The source map of {found.name} is not used, since {error}.")
        return None
    if not mapped.fits(functions):
        recording.notes.append(f"The source map of {found.name} is not used, since that script has changed.")
        return None
    recording.store.add("named_files", file=[script, map_file.name])
    return mapped


def _script(script: str, folders: list[Path]) -> _Script | None:
    if not (path := _find(script, folders)):
        return None
    code = text_of(path) or b""
    try:
        return _Script(name=path.name, code=code, map_file=_map_of(script, path, code))
    except ValueError as error:
        return _Script(name=path.name, code=code, map_file=None, fault=str(error))


def _find(script: str, folders: list[Path]) -> Path | None:
    copies = (folder / kept_path(script) for folder in folders)
    near = [place for folder in folders for place in folders_near(folder)]
    return next(filter(text_of, copies), None) or find_in(script, near)


def _map_of(script: str, path: Path, code: bytes) -> _MapFile | None:
    """Return the map that the script's last comment names, or else the one that is named after the script."""
    _, comment, rest = code.rpartition(_COMMENT)
    address = decode(next(iter(rest.split(maxsplit=1)), b"")) if comment else ""
    if inline := _INLINE.fullmatch(address):
        try:
            decoder = base64.b64decode if inline["is_base64"] else unquote_to_bytes
            return _MapFile(name=script, content=decoder(inline["content"]))
        except ValueError as error:
            raise ValueError("it is damaged") from error
    for relative in (unquote(address.partition("?")[0]), f"{path.name}.map"):
        if (content := text_of(path.parent / relative)) and is_source_map(path.parent / relative):
            return _MapFile(name=_beside(script, relative), content=content)
    return None


@lru_cache(_SCRIPTS_KEPT)
def _decoded(code: bytes, map_file: _MapFile) -> MappedScript:
    source_map = decode_source_map(map_file.content)
    files = [_source_path(map_file.name, source) if source else "" for source in source_map.sources]
    return MappedScript(decode(code), source_map, files)


def _source_path(map_name: str, source: str) -> str:
    if source.startswith(("file:", "data:")):
        return script_name(source)
    return _beside(map_name, _BUNDLER_PREFIX.sub("", source).partition("?")[0])


def _beside(name: str, relative: str) -> str:
    """Return the path of a file that another names, relative to itself."""
    scheme, slashes, path = name.replace("\\", "/").rpartition("://")
    return scheme + slashes + posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))
