"""Put labels beside the dots of a chart, so that none covers a dot or another label. All is in pixels."""

from collections.abc import Sequence
from typing import NamedTuple

LABEL_HEIGHT = 14
_DOT_REACH = 7  # from a dot's centre to its label


class Box(NamedTuple):
    """A rectangle in pixels, in which y grows downwards. Two that only touch do not meet."""

    left: float
    top: float
    right: float
    bottom: float

    def meets(self, other: "Box") -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )

    def holds(self, other: "Box") -> bool:
        return (
            self.left <= other.left
            and other.right <= self.right
            and self.top <= other.top
            and other.bottom <= self.bottom
        )


def place_labels(dots: Sequence[tuple[float, float]], widths: Sequence[float], frame: Box) -> list[Box | None]:
    """Return each label's box, or None where there is no room. Earlier labels choose first."""
    reach = _DOT_REACH - 2
    taken = [Box(x - reach, y - reach, x + reach, y + reach) for x, y in dots]
    boxes = []
    for (x, y), width in zip(dots, widths, strict=True):
        beside = [(x + _DOT_REACH + 1, y - LABEL_HEIGHT / 2), (x - _DOT_REACH - 1 - width, y - LABEL_HEIGHT / 2)]
        over_and_under = [
            (left, top) for left in (x - width / 2, x, x - width) for top in (y - reach - LABEL_HEIGHT, y + reach)
        ]
        places = (Box(left, top, left + width, top + LABEL_HEIGHT) for left, top in beside + over_and_under)
        box = next((box for box in places if frame.holds(box) and not any(map(box.meets, taken))), None)
        boxes.append(box)
        taken += [box] if box else []
    return boxes
