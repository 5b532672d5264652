"""What the objects of a class refer to, and under which names. No code of the program is run to find that out."""

from __future__ import annotations

from _frozen_importlib_external import SourceFileLoader
from gc import get_referents
from sys import getsizeof
from types import GetSetDescriptorType, MemberDescriptorType, MethodDescriptorType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

#: The fields that are no names: of a collection's item, of any other reference, and of one that is the interpreter's.
ELEMENT, UNNAMED, INTERNAL = "[]", "", "[internal]"

_IS_HEAP_TYPE, _HAS_REFERENCES = 1 << 9, 1 << 14
_HEADER = getsizeof([]) - [].__sizeof__()  # of an object that the collector tracks
_MOST_MEMBERS = 64


def of_class(cls: type, attribute: str) -> Any:
    """Return an attribute that every class has, whatever its metaclass makes of it."""
    return type.__dict__[attribute].__get__(cls)


def namespace_of(cls: type) -> Mapping[str, Any]:
    """Return a class's own attributes. An extension's class has none until it is first used."""
    return of_class(cls, "__dict__") or {}


def module_of(cls: type) -> str:
    is_in_dict = of_class(cls, "__flags__") & _IS_HEAP_TYPE
    module = namespace_of(cls).get("__module__") if is_in_dict else of_class(cls, "__module__")
    return module if type(module) is str else ""


def file_of(variables: Mapping[str, Any]) -> str | None:
    """Return the file of the module that has these variables. That of a script is gone from them once it has ended."""
    loader = variables.get("__loader__")
    file = variables.get("__file__", loader.path if type(loader) is SourceFileLoader else None)
    return file if type(file) is str else None


def _built_in(namespaces: list[Mapping[str, Any]], name: str, *kinds: type) -> Any:
    """Return the first attribute of this name that is written in C, or None."""
    return next((each[name] for each in namespaces if type(each.get(name)) in kinds), None)


class Layout:
    """How to measure and read the objects of one class."""

    def __init__(self, cls: type, number: int) -> None:
        self.cls, self.number = cls, number
        bases = of_class(cls, "__mro__") or (cls, object)
        namespaces = [namespace_of(base) for base in bases]
        base_ids = set(map(id, bases))
        self.is_dict = id(dict) in base_ids
        is_collection = self.is_dict or not base_ids.isdisjoint(map(id, (list, tuple, set, frozenset)))
        self.other_field = ELEMENT if is_collection or of_class(cls, "__name__") == "deque" else UNNAMED
        self.size_of = self._measure(namespaces)
        self._dict = _built_in(namespaces, "__dict__", GetSetDescriptorType, MemberDescriptorType)
        self._is_plain = all(of_class(base, "__flags__") & _IS_HEAP_TYPE for base in bases[:-1])
        self._members = [
            (f".{name}", member)
            for namespace in namespaces
            if "__slots__" in namespace
            for name, member in namespace.items()
            if type(member) is MemberDescriptorType
        ][:_MOST_MEMBERS]
        # A view of a NumPy array keeps the whole array alive, and does not tell the collector.
        arrays = [each for each in namespaces if type(each.get("__array_interface__")) is GetSetDescriptorType]
        self._base = _built_in(arrays, "base", GetSetDescriptorType)
        self.is_leaf = not (of_class(cls, "__flags__") & _HAS_REFERENCES or self._base)
        self.has_fields = bool(self._dict or self._members or self._base)
        #: Whether the values of its attributes lie in an array that `getsizeof` does not count.
        self.has_values_apart = self._is_plain and self._dict is not None
        self._inline_fields: dict[int, list[str]] = {}  # by the number of references

    @staticmethod
    def _measure(namespaces: list[Mapping[str, Any]]) -> Callable[[Any], int]:
        built_in = _built_in(namespaces, "__sizeof__", MethodDescriptorType)
        if next(each["__sizeof__"] for each in namespaces if "__sizeof__" in each) is built_in:
            return getsizeof
        return lambda instance: int(built_in(instance)) + _HEADER

    def read(self, instance: Any) -> tuple[list[Any], list[str], dict[Any, Any] | None]:
        """Return what an object refers to, the field of each, and its `__dict__` if that is not among them.

        From Python 3.11 on an object has no dict until someone asks for it, and asking makes it larger. So only one of
        those with equally many references is asked, and the others are taken to have the same fields.
        """
        targets = get_referents(instance)
        refers_to_dict = any([type(target) is dict for target in targets])  # noqa: C419
        may_be_own_dict = refers_to_dict and not (self._is_plain and len(targets) > len(self._members) + 2)
        if self._is_plain and not may_be_own_dict and len(targets) in self._inline_fields:
            return targets, self._inline_fields[len(targets)], None
        has_attributes = self._dict is not None and (may_be_own_dict or (self._is_plain and len(targets) > 1))
        attributes = self._dict.__get__(instance) if has_attributes else None
        if type(attributes) is not dict:
            attributes = None
        others = [target for target in targets if target is not attributes or attributes is None]
        is_inline = len(others) == len(targets)
        fields = self._fields_of(instance, others, attributes if is_inline else None)
        if self._is_plain and is_inline and self.other_field == UNNAMED:
            self._inline_fields[len(targets)] = fields
        if self._base:
            return [*others, self._base.__get__(instance)], [*fields, ".base"], None if is_inline else attributes
        return others, fields, None if is_inline else attributes

    def _fields_of(self, instance: object, targets: list[Any], attributes: dict[Any, Any] | None) -> list[str]:
        names: dict[int, list[str]] = {}  # by the id of the value
        for name, member in self._members:
            try:
                names.setdefault(id(member.__get__(instance)), []).append(name)
            except (AttributeError, TypeError):  # The slot is empty, or another class's.
                pass
        for name, value in (attributes or {}).items():
            names.setdefault(id(value), []).append(f".{name}" if type(name) is str else ELEMENT)
        names.setdefault(id(self.cls), []).append(INTERNAL)
        return [(names.get(id(target)) or [self.other_field]).pop(0) for target in targets]
