"""The regular expressions mean the same on every Python that heapglass runs on."""

import ast
import re
from pathlib import Path

import viewer

ESCAPE_OR_CLASS = re.compile(r"\\.|\[\^?(?:\\.|[^\]\\])+\]")
BRACKET = re.compile(r"(?P<opening>\((?:\?>)?)|\)(?P<possessive>(?:[*+?]|\{[\d,]+\})\+)?")


def repeats_a_plain_group_possessively(pattern):
    openings = []
    for bracket in BRACKET.finditer(ESCAPE_OR_CLASS.sub("x", pattern)):
        if bracket["opening"]:
            openings.append(bracket["opening"])
        elif openings and openings.pop() != "(?>" and bracket["possessive"]:
            return True
    return False


def literals(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes):
            yield node.value.decode("latin-1") if isinstance(node.value, bytes) else node.value


def test_a_group_that_is_repeated_possessively_is_atomic():
    """In the Python 3.11.2 of Debian 12, `(?:a+b+,)*+` ends one letter after the comma of "ab,ab"."""
    assert repeats_a_plain_group_possessively(r"(?:[)]+\),)*+")
    sources = (path.read_text(encoding="utf-8") for path in Path(viewer.__file__).parent.rglob("*.py"))
    patterns = (literal for source in sources if re.search(r"\)\S*\+", source) for literal in literals(source))
    assert list(filter(repeats_a_plain_group_possessively, patterns)) == []
