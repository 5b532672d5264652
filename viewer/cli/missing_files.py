"""Stops a command that names a file which does not exist."""

from collections.abc import Sequence
from pathlib import Path

from viewer.data.errors import ProfileError
from viewer.data.reading.text import path_text


def refuse_missing(names: Sequence[str]) -> None:
    """Raise `ProfileError` for a mistyped name, since the other files alone would pass for the whole run."""
    if missing := [name for name in names if _is_missing(name)]:
        raise ProfileError("\n".join(f"{path_text(name)}: there is no such file." for name in missing))


def _is_missing(name: str) -> bool:
    path = Path(name)
    try:
        path.stat()
    except FileNotFoundError:
        is_in_a_saved_file = path.parent.is_file()  # as `set.heapglass/before` is
        return name != "-" and not is_in_a_saved_file
    except (OSError, ValueError):  # The loader says what else is wrong with it.
        return False
    return False
