"""The shorter forms of a name or a call path, for places that have no room for all of it."""

import re
from functools import lru_cache

from viewer.data.model.stack_labels import CALLED_BY

_BY_WAY_OF = ", by way of "
#: What qualifies a name, such as `base:Data.Map.` or `std::`. The stems of files do not, as in `Tally.hs:28`,
#: `in pages.py` and `shop/__init__.py`.
_MODULE = re.compile(
    r"(?<!\bin )\b(?!__\w+__\.py\b)(?:[\w.-]+:(?=[A-Z]))?(?:[A-Za-z_][\w']*(?:\.|::))+(?=[^\s.\\])(?!\w+:\d)"
)
#: The module of a local function, as in `Data.Text.unpack.go`. The small letters are all its name.
_MODULE_OF_A_LOCAL = re.compile(r"(?:[\w.-]+:)?(?:[A-Z][\w']*\.)+(?=[a-z_][\w']*\.[a-z_][\w'.]*$)")
#: A Go method's package and receiver, as in `server.(*client).parse`.
_RECEIVER = re.compile(r"([\w/.-]+\.)\(\*[^()]+\)\.")
_QUALIFIED_CLASS = re.compile(r"(?:[a-z_]\w*\.)+([a-z_]\w*\.[A-Z][\w$]*)")


@lru_cache(maxsize=4096)
def shorter_forms(name: str) -> tuple[str, ...]:
    """Return ever shorter forms of a name. The last is the one to cut at its end, so it has no mark at its start."""
    if CALLED_BY in name or _BY_WAY_OF in name:
        return _forms_of_path(name)
    bare = _unqualified(name)
    if bare == name:
        return (name,)
    marked = f"…{bare}" if bare[:1] != name[:1] or name.endswith(bare) else bare
    is_a_list = " and " in name  # Cut short, it still names its first member in full.
    return marked, name if is_a_list else bare


def program_name(name: str) -> str:
    """Return a program's name for a title. A main class keeps only the last word of its package."""
    match = _QUALIFIED_CLASS.fullmatch(name)
    return match[1] if match else name


def _unqualified(name: str) -> str:
    if module := _RECEIVER.match(name) or _MODULE_OF_A_LOCAL.match(name):
        return name[module.end() :]
    # A small letter starts a module only in `list.map/3` or `std::sort`. In `ingest.go` it starts the name.
    has_module = name[:1].isupper() or ":" in name or name.rpartition("/")[2].isdigit()
    return _MODULE.sub("", name) if has_module else name


def _forms_of_path(label: str) -> tuple[str, ...]:
    """A path loses its modules, and then its outer frames. Its first caller goes last."""
    path, _, routine = label.partition(_BY_WAY_OF)
    packages = tuple(_RECEIVER.findall(label))
    frames = [_bare_frame(frame, packages) for frame in path.split(CALLED_BY)]
    ending = _BY_WAY_OF + _unqualified(routine) if routine else ""
    whole = CALLED_BY.join(frames) + ending
    fewer = [CALLED_BY.join([*frames[:count], "…"]) + ending for count in range(len(frames) - 1, 1, -1)]
    with_caller = CALLED_BY.join(frames[:2])
    if not ending:
        return whole, *fewer, with_caller
    # With no room for the caller, the library call still tells the rows of one procedure apart.
    return whole, *fewer, f"{with_caller}, …", frames[0] + ending


def _bare_frame(frame: str, packages: tuple[str, ...]) -> str:
    bare = _unqualified(frame)
    package = next((each for each in packages if bare.startswith(each)), "")
    return bare.removeprefix(package)
