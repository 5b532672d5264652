"""The label of a band that is a whole stack, innermost frame first: `append ← remember ← main`."""

from collections.abc import Callable

CALLED_BY = " ← "
NO_STACK = "(no stack)"  # stands for the frames of a sample that has none
NO_SYMBOL = "???"  # starts the name of a frame that has none
MOST_FRAMES = 130  # in a label. Go and V8 record no more than 128 by default.
_FRAMES_SHOWN = 4


def is_unnamed(name: str) -> bool:
    """Return whether a frame has no symbol, as `???` and `??? in libz.so.1` have none."""
    return name.startswith(NO_SYMBOL) or not name.strip("?")


def shortened(label: str, shorten_frame: Callable[[str], str] = str) -> str:
    """Return the first few frames of a label, each shortened."""
    frames = label.split(CALLED_BY)
    return CALLED_BY.join([*map(shorten_frame, frames[:_FRAMES_SHOWN]), *["…"] * (len(frames) > _FRAMES_SHOWN)])
