"""Remove what a log collector puts before each line.

No collector is known by name. A format says how some of its own lines start, and what keeps standing before those
lines is a prefix:

    Dec 25 10:48:01 host prog[123]: BEGIN_SAMPLE 0.10
    Dec 25 10:48:01 host prog[123]: main 4096

Its shape, with any numbers in place of these, is then taken off every line that has it.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from viewer.data.reading.memo import memoized
from viewer.data.reading.processes import names_a_process

_LONGEST_PREFIX = 1000  # bytes; Loki puts all the labels of a pod there
_MOST_PREFIXES = 16  # in one file; each costs time on every line
_PROBES = 64  # places in each piece of text at which a new prefix is looked for
_SKIPPED_PER_SEARCHED = 16
_NEARBY_LINES = 8  # of the format's own lines, from a suspected prefix on,
_WITNESSES = 3  # this many must have it; fewer may be a program's output that lacked its line end
_TAIL_BYTES = 2048  # are searched whole, since no later probe would meet a prefix that starts there
_FIELD_REST = rb"\w*(?:[-.,]\w+)*"
_TOKEN = re.compile(rb"(?P<number>[ \t]*\d%b)|(?P<word>\w%b)|(?P<blank>[ \t]+)|." % (_FIELD_REST, _FIELD_REST))
_CLOCK = re.compile(rb"\d:\d\d")
_EPOCH = re.compile(rb"\d{10}")  # seconds since 1970, which a row's first column must not be taken for
_GENERATED_NAME = re.compile(rb"-\w*\d")  # such as a pod's, of which a log may have any number
_ONLY_NUMBERS = re.compile(rb"[-\d\s.,]+")


class Prefixes:
    """The prefixes of one file, learnt as its pieces pass."""

    def __init__(self, line_start: re.Pattern[bytes]) -> None:
        self._line_start = line_start
        self._patterns: dict[bytes, bytes] = {}  # by shape: the shape with the blanks that follow it
        self._any_prefix: re.Pattern[bytes] | None = None

    def strip(self, text: bytes) -> bytes:
        """Return whole lines without their prefixes."""
        stripped = self._any_prefix.sub(b"", text) if self._any_prefix else text
        while len(self._patterns) < _MOST_PREFIXES and self._learn(text, stripped):
            stripped = self._compile().sub(b"", text)
        return stripped

    def strip_pieces(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        """Yield the pieces of a text without their prefixes. One may start inside a long line, where no prefix is."""
        is_inside_a_line = False
        for piece in pieces:
            if is_inside_a_line:
                rest_of_line, line_end, lines = piece.partition(b"\n")
                yield rest_of_line + line_end + self.strip(lines)
            else:
                yield self.strip(piece)
            if piece:
                is_inside_a_line = not piece.endswith(b"\n")

    def _compile(self) -> re.Pattern[bytes]:
        # A line that is already the format's own keeps its first column, however like a prefix that looks.
        own_line = re.sub(rb"\A\(\?[a-z]+\)", b"", self._line_start.pattern)
        longest_first = b"|".join(sorted(self._patterns.values(), key=lambda pattern: -len(pattern)))
        flags = self._line_start.flags | re.MULTILINE
        self._any_prefix = re.compile(rb"^(?![ \t]*(?:%b))(?:%b)" % (own_line, longest_first), flags)
        return self._any_prefix

    def _learn(self, text: bytes, stripped: bytes) -> bool:
        """Add one prefix that is left in `stripped`, and return whether there was any."""
        for start, prefix in _suspects(stripped, self._line_start):
            is_inside_json = b'":' in prefix
            if len(prefix) > _LONGEST_PREFIX or is_inside_json:
                continue
            shape = _shape(prefix)
            if shape not in self._patterns and self._is_kept_up(stripped, start, prefix, shape):
                # The blanks that every line has belong to the prefix; any more are the format's indentation.
                blanks = min(map(len, re.findall(rb"(?m)^%b([ \t]*+)\S" % shape, text)), default=0)
                self._patterns[shape] = shape + (rb"(?:[ \t]{1,%d}|$)" % blanks if blanks else b"")
                return True
        return False

    def _probes(self, text: bytes) -> Iterator[tuple[int, bytes]]:
        """Yield some of the format's own lines from all over the text. Looking at each would double a parser's time."""
        step = max(len(text) // _PROBES, 1)
        start = 0
        while start < len(text) and (probe := next(self._own_lines(text, start, len(text)), None)):
            yield probe
            # Where such lines are rare, finding one takes long, so the next probe is further on.
            skipped = max(step, _SKIPPED_PER_SEARCHED * (probe[0] - start))
            start = text.find(b"\n", max(start + skipped, probe[0])) + 1 or len(text)
        if start:  # Otherwise the whole text has been searched in vain.
            yield from self._last_own_lines(text)

    def _last_own_lines(self, text: bytes) -> list[tuple[int, bytes]]:
        """Return those of the text's tail, which is made longer until it has one."""
        length = _TAIL_BYTES
        while True:
            start = text.rfind(b"\n", 0, max(len(text) - length, 0)) + 1
            if (lines := list(self._own_lines(text, start, len(text)))) or not start:
                return lines
            length *= 4

    def _own_lines(self, text: bytes, start: int, end: int) -> Iterator[tuple[int, bytes]]:
        """Yield the offset of each line that holds one of the format's starts, and what stands before that."""
        while match := self._line_start.search(text, start, end):
            line = text.rfind(b"\n", 0, match.start()) + 1
            yield line, text[line : match.start()].rstrip()
            start = text.find(b"\n", match.start()) + 1 or end

    def _is_kept_up(self, text: bytes, start: int, prefix: bytes, shape: bytes) -> bool:
        """Return whether the lines from `start` on show this to be a prefix, and not damage or stray output."""
        has_shape = re.compile(shape)
        nearby = list(islice(self._own_lines(text, start, len(text)), _NEARBY_LINES))
        witnesses = [line for line, before in nearby if has_shape.fullmatch(before)]
        is_only_line = len(nearby) == 1 and not self._line_start.search(text, 0, start)
        lasts_to_the_end = len(witnesses) == len(nearby) > 1
        if _ONLY_NUMBERS.fullmatch(prefix):  # It could be any row's first column, so every line must have it.
            lines = text[start : nearby[-1][0]].splitlines()
            return (lasts_to_the_end or is_only_line) and all(has_shape.match(line) for line in lines if line.strip())
        fills_next_lines = re.compile(rb"(?:%b.*\n){%d}" % (shape, _WITNESSES)).match(text, start)
        return len(witnesses) >= _WITNESSES or bool(fills_next_lines) or lasts_to_the_end or is_only_line


@memoized
def _suspects(text: bytes, line_start: re.Pattern[bytes]) -> list[tuple[int, bytes]]:
    """Return the offset of each probed line that has something before the format's own start, and what that is."""
    return [(start, prefix) for start, prefix in Prefixes(line_start)._probes(text) if prefix]


def _shape(prefix: bytes) -> bytes:
    """Return a pattern for prefixes like this one. Beside a time of day, words may change too: a month, or a level."""
    words_change = bool(_CLOCK.search(prefix))
    has_names = names_a_process(prefix)
    parts = []
    for token in _TOKEN.finditer(prefix.lstrip()):
        if token.lastgroup == "number":
            digits = _EPOCH.pattern if _EPOCH.match(token[0].lstrip()) else rb"\d"
            parts.append((rb"[ \t]+" if token[0][:1].isspace() else rb"[ \t]*") + digits + _FIELD_REST)
        elif token.lastgroup == "word" and (has_names or _GENERATED_NAME.search(token[0])):
            parts.append(rb"\w" + _FIELD_REST)
        elif token.lastgroup == "word":
            parts.append(rb"\w" + _FIELD_REST if words_change else re.sub(rb"\d+", rb"\\d+", re.escape(token[0])))
        else:
            parts.append(rb"[ \t]+" if token.lastgroup == "blank" else re.escape(token[0]))
    return rb"[ \t]*+" + b"".join(parts)
