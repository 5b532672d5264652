"""The names in V8's files: which functions are the program's own, and how to shorten them and the reasons."""

import re
from pathlib import PureWindowsPath

from viewer.data.model import stack_labels

ANONYMOUS = "(anonymous)"
#: What V8 was doing when it allocated outside any function.
STATES = ("(root)", "(V8 API)", "(IDLE)", "(GC)", "(JS)", "(PARSER)", "(COMPILER)", "(BYTECODE_COMPILER)", "(EXTERNAL)")

#: Node's own modules, which had no scheme up to Node 14, installed packages, and the probe of `record`.
_LIBRARY_SCRIPT = re.compile(
    r"^(?:node:|internal/|native |\w+\.js$)|[/\\]node_modules[/\\]|[/\\]recording[/\\]probes[/\\]node\.cjs$"
)
#: Up to the last package in a path, since packages nest.
_PACKAGE = re.compile(r"(?:.*[/\\])?node_modules[/\\](?P<name>(?:@[^/\\]+[/\\])?[^/\\]+)")
#: Namesakes are told apart by their script, and then by their line.
_WITH_SCRIPT = re.compile(r"(?P<script>\S*[/\\:]\S*)\.(?P<function>\(anonymous\)|[\w$]+)")
#: A function's own name may have dots, as `module.exports` has, so the script's ending is the better sign.
_AFTER_ENDING = re.compile(r"(?P<script>\S*[/\\][^/\\]+\.[cm]?[jt]sx?)\.(?P<function>[\w$.]+)")
_PLACE = re.compile(r"\S+:\d+")


def is_library(name: str, script: str | None) -> bool:
    """Return whether a function is built in, such as `set` of a Map, or else is Node's or a package's."""
    return not script or bool(_LIBRARY_SCRIPT.search(script))


def package_of(script: str) -> str | None:
    """Return the installed package that a script is part of, as npm spells it."""
    package = _PACKAGE.match(script)
    return package["name"].replace("\\", "/") if package else None


def shorten(name: str) -> str:
    """Return `(anonymous) in app.js:7` for `/srv/app.js.(anonymous) (/srv/app.js:7)`, and a long reason in brief."""
    if (first_frames := stack_labels.shortened(name)) != name:
        return first_frames
    function, _, place = name.removesuffix(")").rpartition(" (")
    if not _PLACE.fullmatch(place):
        function, place = name, ""
    if with_script := _AFTER_ENDING.fullmatch(function) or _WITH_SCRIPT.fullmatch(function):
        function, place = with_script["function"], place or with_script["script"]
    if place:
        return f"{function} in {PureWindowsPath(place).name}"  # It takes both kinds of slash.
    return re.sub(r"^finalize incremental marking via (.*)", r"marked (\1)", name)
