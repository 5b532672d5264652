"""The lines of a Python source that add to a collection."""

import ast
import warnings
from collections.abc import Callable, Iterator

_ADDING_METHODS = {"append", "appendleft", "extend", "extendleft", "insert", "add", "update", "setdefault", "put"}
_ADDING_FUNCTIONS = {"heappush", "insort"}  # whose first argument is the collection
_SELF = ("self", "cls")
_Function = ast.FunctionDef | ast.AsyncFunctionDef


def parsed(source: bytes) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def stores_in_variable(module: ast.Module, name: str) -> list[int]:
    """Return the lines that add to a variable of the module, and not to a function's own of that name."""
    hiding = [node for node in ast.walk(module) if isinstance(node, _Function) and _has_local(node, name)]
    hidden = {line for function in hiding for line in _stores(function, lambda each: _is_name(each, name))}
    return [line for line in _stores(module, lambda each: _is_name(each, name)) if line not in hidden]


def stores_in_local(module: ast.Module, name: str) -> list[int]:
    """Return the lines that add to any variable of this name."""
    return _stores(module, lambda each: _is_name(each, name))


def stores_in_imported(module: ast.Module, name: str, home: str) -> list[int]:
    """Return the lines that add to a variable of the module `home`: as `home.name`, or after importing the name."""
    imports = (node for node in ast.walk(module) if isinstance(node, ast.ImportFrom))
    aliases = {alias.asname or name for node in imports for alias in node.names if alias.name in (name, "*")}
    is_rebound = any(_binds(statement, name) for statement in module.body if not isinstance(statement, _Function))
    lines = [] if is_rebound else [line for alias in aliases for line in stores_in_variable(module, alias)]
    return sorted({*lines, *_stores(module, lambda each: _object_of(each, name) == home)})


def stores_in_attribute(module: ast.Module, class_name: str, name: str) -> list[int]:
    """Return the lines that add to an attribute of a class or its objects. Another class's `self` is not one."""
    classes = [node for node in ast.walk(module) if isinstance(node, ast.ClassDef) and node.name == class_name]
    inside = [line for node in classes for line in _stores(node, lambda each: _object_of(each, name) in _SELF)]
    outside = _stores(module, lambda each: _object_of(each, name) not in (None, *_SELF))
    return sorted({*inside, *outside})


def _stores(scope: ast.AST, is_holder: Callable[[ast.expr], bool]) -> list[int]:
    filled = (each for node in ast.walk(scope) for each in _filled_by(node))
    return sorted({each.lineno for each in filled if is_holder(_outermost(each))})


def _filled_by(node: ast.AST) -> Iterator[ast.expr]:
    match node:
        case ast.Subscript(ctx=ast.Store()):
            yield node.value
        case ast.AugAssign(op=ast.Add() | ast.BitOr()):
            yield node.target
        case ast.Call(func=ast.Attribute(attr=method, value=collection)) if method in _ADDING_METHODS:
            yield collection
        case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name), args=[first, *_]) if name in _ADDING_FUNCTIONS:
            yield first


def _outermost(collection: ast.expr) -> ast.expr:
    """Return `by_user` for `by_user[name]`, which grows with it."""
    while isinstance(collection, ast.Subscript):
        collection = collection.value
    return collection


def _is_name(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name


def _object_of(node: ast.expr, attribute: str) -> str | None:
    """Return `b` for `a.b.attribute`, and None for what is not that attribute."""
    if not (isinstance(node, ast.Attribute) and node.attr == attribute):
        return None
    return str(getattr(node.value, "id", None) or getattr(node.value, "attr", ""))


def _binds(scope: ast.AST, name: str) -> bool:
    variables = (node for node in ast.walk(scope) if isinstance(node, ast.Name))
    return any(node.id == name and isinstance(node.ctx, ast.Store) for node in variables)


def _has_local(function: _Function, name: str) -> bool:
    if any(isinstance(node, ast.Global) and name in node.names for node in ast.walk(function)):
        return False
    is_parameter = any(isinstance(node, ast.arg) and node.arg == name for node in ast.walk(function.args))
    return is_parameter or _binds(function, name)
