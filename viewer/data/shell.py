"""The words of a command as the user's own shell reads them: sh, or cmd.exe on Windows."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

_PLAIN_TO_CMD = re.compile(r"[\w+:./\\@=,~*$#-]+")
_SPECIAL_TO_CMD = re.compile(r"[&|<>^]")
BATCH_SUFFIXES = (".bat", ".cmd")
_PROGRAM_SUFFIXES = (".exe", ".com", *BATCH_SUFFIXES)


def find_program(name: str) -> Path | None:
    """Return the file that a command's first word starts. On Windows, `./gradlew` is `gradlew.bat`."""
    if sys.platform != "win32" or name.lower().endswith(_PROGRAM_SUFFIXES):
        found = shutil.which(name)
        return Path(found) if found else None
    # `shutil.which` may give the shell script that lies beside a batch file, or add no suffix after a folder.
    folders = [""] if Path(name).name != name else ["", *os.get_exec_path()]
    candidates = (Path(folder, name + suffix) for folder in folders for suffix in _PROGRAM_SUFFIXES)
    return next(filter(os.path.isfile, candidates), None)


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
        return " && ".join([*map(_set_in_cmd, assignments), command])
    pairs = (assignment.partition("=") for assignment in assignments)
    return " ".join([*(f"{name}={quoted(value)}" for name, _, value in pairs), command])


def _set_in_cmd(assignment: str) -> str:
    """Return the command that sets a variable. Quotes in its value end the outer ones, so carets stand in there."""
    parts = assignment.split('"')
    parts[1::2] = [_SPECIAL_TO_CMD.sub(r"^\g<0>", part) for part in parts[1::2]]
    return '"'.join(["set ", *parts, ""])


def split_words(text: str) -> list[str]:
    """Return the words of a command. Raises `ValueError` if a quote is not closed."""
    reader = shlex.shlex(text, posix=True)
    reader.whitespace_split, reader.commenters = True, ""
    if sys.platform == "win32":
        reader.escape, reader.quotes = "", '"'
    return list(reader)
