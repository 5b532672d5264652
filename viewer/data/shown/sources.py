"""Which local files a profile may have read. A stranger's could name a key or a password file, to have it sent back."""

from pathlib import Path, PurePath

_ENDINGS = (
    "hs lhs hsc chs x y cmm m p pl c h cc cpp cxx c++ hh hpp hxx inl ipp tcc mm s rs zig d ml f f90 adb ads pas nim "
    "swift go java kt kts scala groovy clj js mjs cjs jsx ts mts cts tsx vue svelte py pyw pyx pxd cu"
)


def is_named_as_code(name: str) -> bool:
    """Return whether a file has the ending of a programming language, and is not hidden, as `.env.js` is."""
    file = PurePath(name)
    return file.suffix[1:].lower() in _ENDINGS.split() and not file.name.startswith(".")


def is_source_code(path: Path) -> bool:
    """Return whether a file is code by its name, and by that of the file that it links to."""
    return is_named_as_code(path.name) and is_named_as_code(path.resolve().name)


def is_source_map(path: Path) -> bool:
    """Return whether a file is named as the map of some code, as `app.js.map` is, and so is the file it links to."""
    return all(file.suffix == ".map" and is_named_as_code(file.stem) for file in (path, path.resolve()))
