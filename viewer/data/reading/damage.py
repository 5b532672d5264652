"""The problems that damage to an archive or a compressed file causes. The loader knows them by their words."""

COMPRESSION = "The compressed data is cut off or damaged; whatever followed is lost."
BEFORE_ANY_DATA = "its compressed data is cut off or damaged. Fetch the file again."
ARCHIVE = "The archive is cut off or damaged; the files that followed are lost."
MEMBER = "this member of the archive is damaged. Fetch the archive again."
#: A checksum fails only at the end, and a decoder may go on for long after a wrong bit.
ALTERED = "The damage may have altered what was read before it, so figures may be too high as well as too low."
_IN_MEMBER = "The archive is cut off or damaged in "
_LACKS_MEMBERS = "The saved file lacks "


def in_member(name: str) -> str:
    return f"{_IN_MEMBER}{name[-80:]!r}; figures from that file may be wrong."


def lacks_members(names: list[str]) -> str:
    return f"{_LACKS_MEMBERS}{', '.join(names[:5])}, so the figures may differ from those saved."


def is_of_a_member(message: str) -> bool:
    """Return whether a problem is that of a member which was unpacked wrongly or not at all."""
    return _IN_MEMBER in message or _LACKS_MEMBERS in message


def is_of_packing(message: str) -> bool:
    """Return whether a problem is one of these. What was lost is then unknown, so any part of the run may lack it."""
    signs = (COMPRESSION, BEFORE_ANY_DATA, ARCHIVE, MEMBER, _IN_MEMBER, _LACKS_MEMBERS)
    return any(sign in message for sign in signs)
