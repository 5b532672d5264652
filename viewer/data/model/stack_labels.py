"""The label of a band that is a whole stack, innermost frame first: `append ← remember ← main`."""

from collections.abc import Callable

CALLED_BY = " ← "
NO_STACK = "(no stack)"  # stands for the frames of a sample that has none
MOST_FRAMES = 130  # in a label. Go and V8 record no more than 128 by default.
_FRAMES_SHOWN = 4


def shortened(label: str, shorten_frame: Callable[[str], str] = str) -> str:
    """Return the first few frames of a label, each shortened."""
    frames = label.split(CALLED_BY)
    return CALLED_BY.join([*map(shorten_frame, frames[:_FRAMES_SHOWN]), *["…"] * (len(frames) > _FRAMES_SHOWN)])
