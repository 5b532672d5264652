"""What may be shown of a name in a profile: not all of an endless one, nor the credentials in a script's address."""

import re

#: Longer than any path, and than nearly every name that a compiler makes.
LONGEST_NAME = 4096
_KEPT_START, _KEPT_END = 100, 40
_ADDRESS = re.compile(r"\b((?:https?|wss?)://)(?:[^\s/]*@)?([^\s?#]*)\S*")


def shortened_in_sql(column: str) -> str:
    """Return SQL for a text that is cut in the middle if it is too long. Its checksum keeps such texts apart."""
    cut = f"left({column}, {_KEPT_START}) || '…' || left(md5({column}), 6) || '…' || right({column}, {_KEPT_END})"
    return f"CASE WHEN strlen({column}) > {LONGEST_NAME} THEN {cut} ELSE {column} END"


def without_credentials(text: str) -> str:
    """Return a text whose web addresses have no user, password or query. A `data:` address is a whole script."""
    return "data:" if text.startswith("data:") else _ADDRESS.sub(r"\1\2", text)
