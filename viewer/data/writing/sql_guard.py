"""What a user's SQL may do to files: write new ones. It replaces none, and installs nothing.

This prevents accidents. It is no sandbox, since a query may still read any file that its user can.
"""

import re
from itertools import pairwise
from pathlib import Path

import duckdb

from viewer.data.writing.replacing import is_free

Refused = duckdb.PermissionException  # Callers of `Run.sql` catch the errors of DuckDB.

#: The settings and functions that make DuckDB write or fetch files later, behind an ordinary query.
_WRITES_LATER = re.compile(
    r"profil(e|ing)_output|log_query_path|(enable_)?(http_)?logging\w*|(temp|home|secret)_directory"
    r"|auto(install|load)_\w+",
    re.IGNORECASE,
)
_STRING = re.compile(r"'(?:[^']|'')*'")
_WORD = re.compile(r'"(?:[^"]|"")*"|\w+|\S')
#: EXPLAIN ANALYZE and PREPARE can stand before any of these.
_VERBS = {"select", "from", "with", "create", "copy", "export", "attach", "install", "update", "set", "pragma", "call"}


def refuse_harmful_sql(query: str) -> None:
    """Raise `Refused` if a statement would replace a file, or install an extension."""
    targets: set[Path] = set()
    for tokens in _statements(query):
        for name in _written_by(tokens):
            target = Path(name.removeprefix("file://")).expanduser()
            if target in targets or not is_free(target):
                raise Refused(f"{name} exists, and SQL replaces no file. Choose another name, or delete it.")
            if target.is_file() or not target.exists():  # A terminal or a pipe may be written to twice.
                targets.add(target)


def _statements(query: str) -> list[list[str]]:
    """Return the tokens of each statement, without comments."""
    text = query.encode(errors="replace")  # DuckDB counts bytes.
    starts = [start for start, _ in duckdb.tokenize(text.decode())]
    statements: list[list[str]] = [[]]
    for start, end in pairwise([*starts, len(text)]):
        rest = text[start:end].decode()
        strings = re.match(rf"{_STRING.pattern}(?:\s+{_STRING.pattern})*", rest)  # SQL joins those on adjacent lines.
        token = strings or _WORD.match(rest)
        if token and token[0] == ";":
            statements.append([])
        elif token:
            statements[-1].append(token[0])
    return statements


def _written_by(tokens: list[str]) -> list[str]:
    """Return the files and folders that a statement writes. Raise `Refused` if they cannot be known."""
    words = [token.strip('"').lower() for token in tokens]
    start = next((at for at, word in enumerate(words) if word in _VERBS), 0)
    tokens, words = tokens[start:], words[start:]
    if words[:1] == ["install"] or words[:2] == ["update", "extensions"]:
        raise Refused("SQL installs nothing here. To use an extension, `heapglass dump` the run and query that.")
    is_a_setting = words[:1] in (["set"], ["pragma"], ["call"])
    for word, following in pairwise([*words, ""]):
        if _WRITES_LATER.fullmatch(word) and (is_a_setting or (word, following) == ("enable_logging", "(")):
            raise Refused(f"{word} could make DuckDB replace or fetch files, so it cannot be used here.")
    match words:
        case ["copy", "from", "database", *_]:
            return []
        case ["copy", *_]:
            return _copy_target(tokens, words)
        case ["export", "database", *_]:
            return [_file_name(tokens[4:] if words[3:4] == ["to"] else tokens[2:])]
        case ["attach", *_] if not _is_read_only(words):
            names = [_file_name([token]) for token in tokens if token.startswith("'")] or [_file_name([])]
            return [name.removeprefix("duckdb:") for name in names[:1] if name and not name.startswith(":memory:")]
    return []


def _is_read_only(words: list[str]) -> bool:
    return any(word == "read_only" and following in (")", ",", "true") for word, following in pairwise(words))


def _copy_target(tokens: list[str], words: list[str]) -> list[str]:
    depth = 0
    for at, word in enumerate(words):
        depth += (word == "(") - (word == ")")
        if depth == 0 and tokens[at].lower() == "to":
            return [_file_name(tokens[at + 1 :])]
    return []  # COPY FROM only reads.


def _file_name(tokens: list[str]) -> str:
    """Return the text of the first token, which must be a plain string."""
    if not tokens or not _STRING.fullmatch(tokens[0]):
        raise Refused("Name the file in single quotes, as in COPY (SELECT * FROM pauses) TO 'pauses.csv'.")
    return tokens[0][1:-1].replace("''", "'")
