"""The words of a command as the user's own shell reads them: sh, or cmd.exe on Windows."""

import re
import shlex
import sys
from collections.abc import Iterable

_PLAIN_TO_CMD = re.compile(r"[\w+:./\\@=,~*$#-]+")


def quoted(word: str) -> str:
    if sys.platform != "win32":
        return shlex.quote(word)
    if _PLAIN_TO_CMD.fullmatch(word):
        return word
    # A doubled quote keeps cmd.exe inside the quoted text. Backslashes count double only before a quote.
    doubled = re.sub(r'(\\+)(?="|$)', r"\1\1", word).replace('"', '""')
    return f'"{doubled}"'


def joined(words: Iterable[str]) -> str:
    return " ".join(map(quoted, words))


def with_variables(assignments: Iterable[str], command: str) -> str:
    """Return a command that runs with these `NAME=value` in its environment."""
    if sys.platform == "win32":
        return " && ".join([*(f'set "{assignment}"' for assignment in assignments), command])
    pairs = (assignment.partition("=") for assignment in assignments)
    return " ".join([*(f"{name}={quoted(value)}" for name, _, value in pairs), command])


def split_words(text: str) -> list[str]:
    """Return the words of a command. Raises `ValueError` if a quote is not closed."""
    reader = shlex.shlex(text, posix=True)
    reader.whitespace_split, reader.commenters = True, ""
    if sys.platform == "win32":
        reader.escape, reader.quotes = "", '"'
    return list(reader)
