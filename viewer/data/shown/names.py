"""What may be shown of a name: not all of an endless one, nor credentials in an address or a thread's name."""

import re

from viewer.data.shown.command_lines import HIDDEN
from viewer.data.shown.keys import reads_as_words

#: Longer than any path, and than nearly every name that a compiler makes.
LONGEST_NAME = 4096
_KEPT_START, _KEPT_END = 100, 40
_ADDRESS = re.compile(r"\b((?:https?|wss?)://)(?:[^\s/]*@)?([^\s?#]*)\S*")
_PART_OF_A_THREAD_NAME = re.compile(r"[\w.#$()\[\],/-]+:?")
_PIECE = re.compile(r"[^\W_]+")
_LONGEST_COUNTER = 10  # digits, as in Jetty's `qtp1234567890-17`


def shortened_in_sql(column: str) -> str:
    """Return SQL for a text that is cut in the middle if it is too long. Its checksum keeps such texts apart."""
    cut = f"left({column}, {_KEPT_START}) || '…' || left(md5({column}), 6) || '…' || right({column}, {_KEPT_END})"
    return f"CASE WHEN strlen({column}) > {LONGEST_NAME} THEN {cut} ELSE {column} END"


def without_credentials(text: str) -> str:
    """Return a text whose web addresses have no user, password or query. A `data:` address is a whole script."""
    return "data:" if text.startswith("data:") else _ADDRESS.sub(r"\1\2", text)


def shown_thread_name(name: str) -> str:
    """Return a thread's name with only its words and counters. Servers add a request's address, user or query to it."""
    return " ".join(part if _is_words_and_counters(part) else HIDDEN for part in name.split())


def _is_words_and_counters(part: str) -> bool:
    if not _PART_OF_A_THREAD_NAME.fullmatch(part):
        return False
    pieces = _PIECE.findall(part)
    words = [piece.rstrip("0123456789") for piece in pieces]
    has_short_counters = all(
        len(piece) - len(word) <= _LONGEST_COUNTER for piece, word in zip(pieces, words, strict=True)
    )
    return has_short_counters and all(map(reads_as_words, words))
