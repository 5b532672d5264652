"""Find the source of a class by its package. A recording names classes and lines, but no files."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path, PurePosixPath

from viewer.data.reading.source_code import text_of

#: Where Maven, Gradle and sbt keep sources, and where they keep those of a project's modules.
_SOURCE_FOLDERS = ("src", "src/*/*")
_MODULE_FOLDERS = ("*/src/*/*", "*/*/src/main/*")
_SIGNS_OF_A_PROJECT = ("pom.xml", "settings.gradle", "settings.gradle.kts", "build.sbt", ".git")
_JDK_FOLDERS = ("java/", "javax/", "jdk/", "sun/")
_SUFFIXES = (".java", ".kt", ".scala", ".groovy")


def locate_source(name: str, folders: Sequence[Path]) -> Path | None:
    """Return the file that declares the class for which `shop/Sessions.java` stands, whatever it is called."""
    expected = PurePosixPath(name)
    if expected.is_absolute() or ".." in expected.parts:
        return None
    if name.startswith(_JDK_FOLDERS):  # Nothing tells that a copy is of the JDK that ran.
        return None
    package, class_name = expected.parent, expected.stem
    file_names = [stem + suffix for stem in (class_name, class_name.removesuffix("Kt")) for suffix in _SUFFIXES]
    roots = [root for folder in folders for root in _source_roots(folder)]
    # A small program often lies in one folder, whatever its package is.
    places = [place for place in dict.fromkeys([*(root / package for root in roots), *folders]) if _is_folder(place)]
    declaration = re.compile(rb"\b(?:class|interface|enum|record|object|trait)\s+%b\b" % re.escape(class_name.encode()))
    for place in places:
        named = (place / file_name for file_name in file_names)
        others = (path for path in _code_in(place) if declaration.search(text_of(path) or b""))
        for candidates in (named, others):
            if path := next((path for path in candidates if _package_of(path) == package.parts), None):
                return path
    return None


@lru_cache(32)
def _source_roots(folder: Path) -> list[Path]:
    """Return a folder and its source folders. Only a project is searched for modules: this may be the user's home."""
    is_project = any(os.path.lexists(folder / sign) for sign in _SIGNS_OF_A_PROJECT)
    patterns = _SOURCE_FOLDERS + _MODULE_FOLDERS * is_project
    return [folder, *(root for pattern in patterns for root in sorted(folder.glob(pattern)) if _is_folder(root))]


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises if a name is too long.)


def _code_in(folder: Path) -> Iterator[Path]:
    return (path for suffix in _SUFFIXES for path in sorted(folder.glob(f"*{suffix}")))


def _package_of(path: Path) -> tuple[str, ...] | None:
    if (text := text_of(path)) is None:
        return None
    statement = re.search(rb"(?m)^[ \t\xef\xbb\xbf]*package[ \t]+([^\s;]+)", text)
    return tuple(statement[1].decode(errors="replace").split(".")) if statement else ()
