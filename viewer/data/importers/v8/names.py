"""The functions in a sampled heap profile: which are the program's own, and which are no functions at all."""

import re

ANONYMOUS = "(anonymous)"
#: What V8 was doing when it allocated outside any function.
STATES = ("(root)", "(V8 API)", "(IDLE)", "(GC)", "(JS)", "(PARSER)", "(COMPILER)", "(BYTECODE_COMPILER)", "(EXTERNAL)")

#: Node's own modules, which had no scheme up to Node 14, and installed packages.
_LIBRARY_SCRIPT = re.compile(r"^(?:node:|internal/|native |\w+\.js$)|[/\\]node_modules[/\\]")


def is_library(name: str, script: str | None) -> bool:
    """Return whether a function is built in, such as `set` of a Map, or else is Node's or a package's."""
    return not script or bool(_LIBRARY_SCRIPT.search(script))
