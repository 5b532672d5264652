"""Which names of properties may be shown. A key can be the program's data, as in `users[email] = user`.

A name is a field only if the heap has evidence for that. Spelling alone never shows one where there is code to
consult, but it does hide one, since a token may be written in the code too.
"""

import re
from collections.abc import Iterable, Set
from itertools import pairwise
from typing import NamedTuple

_IDENTIFIER = re.compile(r"#?(?:[^\W\d]|\$)[\w$]{0,63}")
_WORD = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[a-z]+|[A-Z]")
_NUMBER = re.compile(r"\d+")
#: After each letter, those that follow it in 98.5% of the pairs in the words of Node's and Python's libraries.
_FOLLOWERS = """
    a:bcdfgiklmnprstuvwxy b:acdeijlmoprstuy c:acdehiklmoprstuvy d:abcdefilmnoprstuvy e:abcdefghijklmnopqrstuvwxy
    f:acdefilnoprstuy g:aceghilmnorstu h:adeilmnorstuy i:abcdefgklmnoprstvxz j:aeou k:adeilnstuw l:abcdefilnopstuvy
    m:abdeiklmopstu n:abcdefghiklmnoprstuvy o:abcdefgiklmnoprstuvwxy p:acdefhiklnoprstuy q:u r:abcdefgiklmnoprstuvwy
    s:acdefghiklmnoprstuwy t:abcdefghilmnoprstuvwy u:abcdefgilmnoprst v:aeimo w:adehilnors x:acefipt y:bcefilmnopst
    z:aeio"""
_USUAL_PAIRS = frozenset((entry[0], follower) for entry in _FOLLOWERS.split() for follower in entry[2:])
_TOO_SHORT_FOR_A_TOKEN = 7  # characters, as minified names and abbreviations have
_LONGEST_WORD = 20
_LONGEST_ABBREVIATION = 4
_SHORT_WORDS = ("at", "by", "db", "id", "in", "is", "ms", "of", "on", "to")
_VOWEL = re.compile(r"[aeiouy]")
_UNSPEAKABLE = re.compile(r"[^aeiouy]{6}|^[a-f]{9}")


class KeyEvidence(NamedTuple):
    """What a heap says of one property's name, on one kind of object."""

    is_in_code: bool  # the program's bytecode mentions it
    is_shared: bool  # many objects have it, as the instances of a class do
    is_a_value: bool  # the program holds the same long text in a field or variable
    on_plain_object: bool  # which is a record as often as a dictionary
    on_large_object: bool  # which is a dictionary, whatever its class


def is_field(name: str, evidence: KeyEvidence, vocabulary: Set[str]) -> bool:
    """Return whether a property is a field. `vocabulary` has the words of the program's code, if the heap has any."""
    if not is_identifier(name):
        return False
    may_be_dictionary = evidence.on_plain_object or evidence.on_large_object
    if evidence.is_in_code:
        return not (may_be_dictionary and evidence.is_a_value)
    if evidence.is_a_value or evidence.on_large_object:
        return False
    # V8 drops the bytecode of functions that have not run for long, so a real field may go unmentioned.
    has_known_words = all(word in vocabulary for word in _words(name)) and not _NUMBER.search(name)
    if evidence.on_plain_object:
        return evidence.is_shared and has_known_words
    is_marked_private = name.startswith(("_", "#")) and not _NUMBER.search(name)
    return has_known_words or is_marked_private or evidence.is_shared or not vocabulary


def is_identifier(name: str) -> bool:
    """Return whether a programmer may have written this as a name."""
    return bool(_IDENTIFIER.fullmatch(name)) and reads_as_words(name)


def reads_as_words(name: str) -> bool:
    """Return whether a name is words and abbreviations with a number or two, which a random token is not."""
    if len(name) <= _TOO_SHORT_FOR_A_TOKEN:
        return True
    words, numbers = _words(name), _NUMBER.findall(name)
    if len(numbers) > 2 or sum(map(len, numbers)) > 4:
        return False
    long_words = [word for word in words if len(word) > _LONGEST_ABBREVIATION]
    if any(len(word) > _LONGEST_WORD or _UNSPEAKABLE.search(word) for word in long_words):
        return False
    # Random letters of both cases fall into short pieces, and nearly half of all random pairs are unusual.
    letters = sum(map(len, words))
    in_proper_words = sum(len(word) for word in words if _is_proper(word))
    fragments = sum(len(word) <= 2 and word not in _SHORT_WORDS for word in words)
    oddities = sum(_unusual_pairs(word) if word in long_words else min(_unusual_pairs(word), 1) for word in words)
    return oddities + fragments <= 2 and 2 * in_proper_words >= letters


def vocabulary_of(names: Iterable[str]) -> frozenset[str]:
    """Return the words in those of these texts that are identifiers. A letter or two is no evidence of anything."""
    words = (word for name in names if _IDENTIFIER.fullmatch(name) for word in _words(name))
    return frozenset(word for word in words if len(word) > 2 or word in _SHORT_WORDS)


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def _is_proper(word: str) -> bool:
    """A long word may have one unusual pair, as `algorithm` has."""
    if len(word) <= 2:
        return word in _SHORT_WORDS
    return bool(_VOWEL.search(word)) and _unusual_pairs(word) <= (len(word) > _LONGEST_ABBREVIATION)


def _unusual_pairs(word: str) -> int:
    return sum(pair not in _USUAL_PAIRS for pair in pairwise(word))
