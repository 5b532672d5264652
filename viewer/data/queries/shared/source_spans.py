"""Places in the source, as profiles write them."""

import re

_SPAN = re.compile(r"(.+?):\(?([0-9]{1,9})(?:,\d+\)-\(([0-9]{1,9}),\d+\)|[-:\d]*)")


def short_source(src: str | None) -> str | None:
    """`Tally.hs:28` for `src/Tally.hs:(28,1)-(30,5)`."""
    place = parse_source(src)
    return f"{place[0].replace(chr(92), '/').rpartition('/')[2]}:{place[1]}" if place else None


def parse_source(src: str | None) -> tuple[str, int, int] | None:
    """The file, and the first and last line."""
    found = _SPAN.fullmatch(src or "")
    return (found[1], int(found[2]), int(found[3] or found[2])) if found and int(found[2]) else None
