"""The application that a server or a runner is told to run, such as `httpbin` in `gunicorn -w 2 httpbin:app`.

Runners are not listed. They name an application in a few ways, by which a tool's other words seldom name a package.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

_MODULE = re.compile(r"(?P<package>[^\W\d]\w*)(?P<submodules>(?:\.\w+)*)(?P<object>::?[^\W\d].*)?")
_OPTIONS = ("-A", "--app", "--application", "--module", "--pyargs")  # whose value is the application


def application_among(arguments: Sequence[str], packages: Collection[str]) -> str | None:
    """Return the one of these packages that a runner's arguments name as what it runs, if they name any."""
    named = (_MODULE.fullmatch(word) for word in _words_that_may_name_it(arguments))
    return next((module["package"] for module in named if module and module["package"] in packages), None)


def _words_that_may_name_it(arguments: Sequence[str]) -> Iterator[str]:
    """Yield the surest first. Another option's value may be a plugin, as in `-k gevent`."""
    words = [part for word in arguments for part in (word.split("=", 1) if word.startswith("-") else [word])]
    modules = [(before, module) for before, word in pairwise(["", *words]) if (module := _MODULE.fullmatch(word))]
    yield from (module[0] for before, module in modules if before in _OPTIONS)
    operands = [module for before, module in modules if not before.startswith("-")]
    # The last word is an operand even after a switch, as in `--preload shop:app`, unless it ends in a class's name.
    operands += [module for _, module in modules[-1:] if module[0] == arguments[-1] and module[0].islower()]
    yield from (module[0] for module in operands if module["object"])
    yield from (module[0] for module in operands if module["submodules"].endswith(("wsgi", "asgi", ".app")))
