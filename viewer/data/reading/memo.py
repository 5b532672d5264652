"""Results that one import of a followed run leaves for the next, so that only new text is scanned.

A growing log is cut into the same chunks each time, except at its end. A result is found by the hash of its chunk and
not by its place in a file, so truncating, rotating or rewriting the log needs no handling: other text has another hash.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, ClassVar, Concatenate, ParamSpec, TypeVar, cast

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")


class Memo:
    """Results by key. Those that an import has not asked for are dropped when it ends."""

    #: That of the import in progress, if it follows a run. A process does one such import at a time.
    current: ClassVar["Memo | None"] = None

    def __init__(self) -> None:
        self._earlier: dict[Hashable, Any] = {}
        self._present: dict[Hashable, Any] = {}

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Serve one import."""
        Memo.current = self
        try:
            yield
        finally:
            Memo.current = None
            self._earlier, self._present = self._present, {}

    def get(self, key: Hashable) -> Any:
        """Return the result that is kept under a key, or None."""
        if key in self._earlier:
            self._present[key] = self._earlier.pop(key)
        return self._present.get(key)

    def keep(self, key: Hashable, result: object) -> None:
        self._present[key] = result


def memoized(
    scan: Callable[Concatenate[bytes, Arguments], Result],
) -> Callable[Concatenate[bytes, Arguments], Result]:
    """Decorate a function of some text, so that following calls it only once for that text.

    It must depend on its arguments alone and have no other effect, and no caller may change its result.
    """

    @wraps(scan)
    def scan_once(text: bytes, /, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        if (memo := Memo.current) is None:
            return scan(text, *arguments, **keywords)
        key = scan, len(text), hash(text), arguments, tuple(keywords.items())
        if (result := memo.get(key)) is None:
            memo.keep(key, result := scan(text, *arguments, **keywords))
        return cast(Result, result)

    return scan_once
