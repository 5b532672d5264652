"""The part of Cython's pure Python mode that the kernels use, as Python runs it. Cython's own types leave gaps."""

import builtins
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

_T = TypeVar("_T")

bint: TypeAlias = builtins.int
uchar: TypeAlias = builtins.int
ushort: TypeAlias = builtins.int
int: TypeAlias = builtins.int
longlong: TypeAlias = builtins.int
ulonglong: TypeAlias = builtins.int
double: TypeAlias = float

compiled: bool

class _Nogil:
    def __call__(self, function: _T, /) -> _T: ...
    def __enter__(self) -> None: ...
    def __exit__(self, *error: object) -> None: ...

nogil: _Nogil

def cclass(defined: _T, /) -> _T: ...
def cfunc(defined: _T, /) -> _T: ...
def final(defined: _T, /) -> _T: ...
def exceptval(value: builtins.int, /, *, check: bool) -> Callable[[_T], _T]: ...
def declare(kind: type[_T], value: _T = ..., /, *, visibility: str = ...) -> _T: ...
def cast(kind: type[_T], value: Any, /) -> _T: ...
