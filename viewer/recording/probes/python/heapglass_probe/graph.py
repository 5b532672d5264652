"""Walk the program's objects: from its modules, then from its threads, and then from what only C code refers to.

Garbage is never reached, so no collection is needed. Of an object only its class, size and references are kept.
"""

from __future__ import annotations

import sys
from _collections import _count_elements  # type: ignore[import-not-found]
from array import array
from gc import get_objects, get_referents
from sys import getrefcount, getsizeof
from types import (
    AsyncGeneratorType,
    CellType,
    CodeType,
    CoroutineType,
    FrameType,
    FunctionType,
    GeneratorType,
    ModuleType,
)

from .references import ELEMENT, INTERNAL, UNNAMED, Layout, file_of, module_of, namespace_of, of_class
from .stacks import PROBE_FOLDER, last_line, name_of, thread_stacks, variables_of, variables_of_stack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

_KEY = "[key]"  # stands for a name that no code spells out, and that may therefore be the program's data
_PREFIXES = {id(GeneratorType): "gi", id(CoroutineType): "cr", id(AsyncGeneratorType): "ag"}
_PARTS = (id(tuple), id(dict), id(FunctionType))  # the classes of what is followed from a function
_NAMED_GENERATORS = 10  # of one function. Reading the variables of each makes it larger.
_OBJECTS_PER_CHECK = 4096
_POINTER = getsizeof((None,)) - getsizeof(())
_MODULE_DICT = vars(ModuleType)["__dict__"]


class Root:
    """Stands in the graph for what is no object: the root itself, a thread, or C code."""


class Call:
    """Stands in the graph for a frame on a thread's stack."""


class Graph:
    """The objects that are alive, as columns. The program must stand still for as long as `objects` is kept."""

    def __init__(self, hidden: list[object], check_time: Callable[[], None]) -> None:
        """Whatever is `hidden` is the probe's own. `check_time` raises if the walk must be given up."""
        self._check_time = check_time
        self.objects: list[Any] = []
        self._numbers = dict.fromkeys(map(id, hidden), 0)  # by id; the probe's own objects count as the root
        self._hidden = hidden  # kept alive, so that no other object gets one of their ids
        self._layouts: dict[int, Layout] = {}  # by the id of the class
        self._readers: dict[int, Callable[[Any, int], int]] = {}  # likewise; each adds edges, and returns more bytes
        self._types, self._sizes = array("i"), array("q")  # by object
        self._sources, self._targets, self._fields = array("i"), array("i"), array("i")  # by edge
        self._field_numbers: dict[str, int] = {}
        self._labels: list[tuple[int, str, str | None, int]] = []  # an object, its name, its file and its line
        self._code: dict[int, tuple[CodeType, str]] = {}  # with the function's name, by id
        self._generators: dict[int, int] = {}  # how many there are, by the id of their code
        self._classes: list[tuple[int, type]] = []
        self._is_script_running = False
        self._numbers.update(dict.fromkeys(map(id, [self, vars(self), *vars(self).values()]), 0))

    def walk(self, main_thread: int) -> None:
        root = self._stand_in(Root(), "")
        modules = [module for module in sys.modules.values() if issubclass(type(module), ModuleType)]
        self._refer(root, modules, [UNNAMED] * len(modules))
        self._follow()
        stacks = thread_stacks()
        self._is_script_running = main_thread in stacks
        for thread in sorted(stacks, key=lambda thread: thread != main_thread):
            self._add_thread(stacks[thread], "main thread" if thread == main_thread else "other threads")
        del stacks
        held = self._held_from_outside()
        self._refer(self._stand_in(Root(), "C code and temporaries", holder=root), held, [UNNAMED] * len(held))
        self._follow()

    def _stand_in(self, stand_in: object, name: str, holder: int = -1, file: str | None = None, line: int = 0) -> int:
        number = len(self.objects)
        if holder < 0:
            self.objects.append(stand_in)
        else:
            self._refer(holder, [stand_in], [UNNAMED])
        self._labels.append((number, name, file, line))
        return number

    def _add_thread(self, frames: list[FrameType], name: str) -> None:
        thread = self._stand_in(Root(), name, holder=0)
        for frame, variables in zip(frames, variables_of_stack(frames)):
            code = frame.f_code
            self._code.setdefault(id(code), (code, name_of(code)))
            call = self._stand_in(Call(), f"{name_of(code)}()", thread, code.co_filename, frame.f_lineno or 0)
            if not variables and id(frame.f_globals) not in self._numbers:  # as under `runpy` or `exec`
                variables = frame.f_globals
            for variable, value in list(variables.items()):
                self._add_variables(call, {variable: value})
                self._follow()

    def _add_variables(self, source: int, variables: dict[str, object]) -> None:
        """Add a call's variables. One that only points at what something else holds is not named as its holder."""
        fields = [INTERNAL if id(value) in self._numbers else name for name, value in variables.items()]
        self._refer(source, list(variables.values()), fields)

    def _held_from_outside(self) -> list[object]:
        """Return the objects that were not reached, though they have more references than they get from each other."""
        numbers = self._numbers
        self._check_time()
        rest = [each for each in get_objects() if not numbers.get(id(each))]
        rest = [each for each in rest if each is not self.objects and each is not numbers]
        references: dict[int, int] = {}
        _count_elements(references, map(id, get_referents(*rest)))
        rest.append([])  # shows how many references the counting itself makes
        outside = [getrefcount(each) - references.get(id(each), 0) for each in rest]
        held = [each for each, count in zip(rest, outside) if count > outside[-1] and id(each) not in numbers]
        return [each for each in held if not _is_the_probes(each)]

    def _refer(self, source: int, targets: list[Any], fields: Iterable[str]) -> None:
        """Add an object's references, and number the targets that are new."""
        objects, numbers, field_numbers = self.objects, self._numbers, self._field_numbers
        add_source, add_target, add_field = self._sources.append, self._targets.append, self._fields.append
        for target, field in zip(targets, fields):
            if target is None:
                continue
            number = numbers.get(id(target))
            if number is None:
                number = numbers[id(target)] = len(objects)
                objects.append(target)
            add_source(source)
            add_target(number)
            add_field(field_numbers[field] if field in field_numbers else self._new_field(field))

    def _new_field(self, field: str) -> int:
        return self._field_numbers.setdefault(field, len(self._field_numbers))

    def _follow(self) -> None:
        """Read each object that is numbered and not yet read, and so all that those lead to."""
        objects, layouts, readers = self.objects, self._layouts, self._readers
        add_type, add_size = self._types.append, self._sizes.append
        number = len(self._types)
        while number < len(objects):
            if not number % _OBJECTS_PER_CHECK:
                self._check_time()
            instance = objects[number]
            kind = id(type(instance))
            layout = layouts.get(kind) or self._new_layout(type(instance))
            try:
                size = layout.size_of(instance)
                if not layout.is_leaf:
                    size += readers[kind](instance, number)
            except (TypeError, ValueError, AttributeError, RuntimeError):  # An extension's object may be half made.
                size = of_class(layout.cls, "__basicsize__")
            add_type(layout.number)
            add_size(size)
            number += 1

    def _new_layout(self, cls: type) -> Layout:
        layout = self._layouts[id(cls)] = Layout(cls, len(self._layouts))
        reader: Callable[[Any, int], int] = self._read_instance if layout.has_fields else self._read_collection
        if issubclass(cls, type):
            reader = self._read_class
        elif issubclass(cls, ModuleType):
            reader = self._read_module
        elif cls is FunctionType:
            reader = self._read_function
        elif id(cls) in _PREFIXES:
            reader = self._read_generator
        elif cls is Root or cls is Call:
            layout.is_leaf, layout.size_of = True, lambda _: 0
        self._readers[id(cls)] = reader
        return layout

    def _read_collection(self, instance: Any, number: int) -> int:
        layout = self._layouts[id(type(instance))]
        # The collector passes over keys that are strings.
        targets = [*instance.values(), *instance] if type(instance) is dict else get_referents(instance)
        if layout.is_dict and type(instance) is not dict:
            targets += dict.keys(instance)
        self._refer(number, targets, [layout.other_field] * len(targets))
        return 0

    def _read_instance(self, instance: Any, number: int) -> int:
        layout = self._layouts[id(type(instance))]
        targets, fields, attributes = layout.read(instance)
        self._refer(number, targets, fields)
        if layout.is_dict:
            self._refer(number, list(dict.keys(instance)), [ELEMENT] * dict.__len__(instance))
        if attributes is not None:
            return self._merge(number, attributes, prefix=".")
        return _POINTER * len(targets) if layout.has_values_apart else 0

    def _merge(self, number: int, attributes: dict[Any, Any], *, prefix: str, module: object = None) -> int:
        """Make a dict of attributes a part of its object, and return its size. A `module` does not hold its imports."""
        fields = [prefix + name if type(name) is str else ELEMENT for name in attributes]
        values = list(attributes.values())
        if module is not None:
            fields = [
                INTERNAL if field.endswith("__") or _is_imported(value, module) else field
                for field, value in zip(fields, values)
            ]
        self._refer(number, values, fields)
        return getsizeof(attributes) if self._numbers.setdefault(id(attributes), number) == number else 0

    def _read_module(self, module: ModuleType, number: int) -> int:
        variables = _MODULE_DICT.__get__(module)
        name, file = _text(variables.get("__name__")), file_of(variables)
        self._labels.append((number, name or "module", file, 1))
        return self._merge(number, variables, prefix="", module=name)

    def _read_class(self, cls: type, number: int) -> int:
        self._classes.append((number, cls))
        [attributes] = get_referents(of_class(cls, "__dict__"))
        others = [target for target in get_referents(cls) if target is not attributes]
        self._refer(number, others, [INTERNAL] * len(others))
        return self._merge(number, attributes, prefix=".")

    def _read_function(self, function: FunctionType, number: int) -> int:
        """Its code counts as a part of it, and its names are left out, since those are most of a small heap."""
        code, size = function.__code__, 0
        if code.co_filename.startswith(PROBE_FOLDER):
            return 0
        if id(code) not in self._code:
            self._code[id(code)] = code, _written_name(function)
            size = getsizeof(code)
        self._labels.append((number, self._code[id(code)][1] + "()", code.co_filename, code.co_firstlineno))
        numbers, closure = self._numbers, function.__closure__
        if closure:
            for variable, cell in zip(code.co_freevars, closure):
                self._refer(number, get_referents(cell), [INTERNAL if variable == "__class__" else variable])
            size += sum([getsizeof(part) for part in (closure, *closure) if id(part) not in numbers])
            for part in (closure, *closure):
                numbers.setdefault(id(part), number)
        targets = [each for each in get_referents(function) if id(each) not in numbers and id(type(each)) in _PARTS]
        if targets:
            if dict in map(type, targets):  # Asking for the dict of a function that has none would give it one.
                size += self._merge(number, function.__dict__, prefix=".")
            names = {id(function.__defaults__): ".__defaults__", id(function.__kwdefaults__): ".__kwdefaults__"}
            self._refer(number, targets, [names.get(id(target), INTERNAL) for target in targets])
        return size

    def _read_generator(self, generator: Any, number: int) -> int:
        prefix = _PREFIXES[id(type(generator))]
        code = getattr(generator, f"{prefix}_code")
        self._code.setdefault(id(code), (code, name_of(code)))
        self._labels.append((number, f"{name_of(code)}()", code.co_filename, code.co_firstlineno))
        count = self._generators[id(code)] = self._generators.get(id(code), 0) + 1
        frame = getattr(generator, f"{prefix}_frame") if count <= _NAMED_GENERATORS else None
        variables = variables_of(frame) if frame else {}
        self._add_variables(number, variables)
        named = set(map(id, variables.values()))
        others = [target for target in get_referents(generator) if id(target) not in named]
        self._refer(number, others, [INTERNAL if variables and each is frame else UNNAMED for each in others])
        return 0

    def description(self) -> dict[str, object]:
        """Return the classes, fields and labels to which the columns refer."""
        written = set() if self._is_script_running else _words_of_script()
        for code, _ in self._code.values():
            written.update(code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars, [code.co_name])
        places = {id(cls): _place_of(cls) for _, cls in self._classes}
        classes = [(number, of_class(cls, "__qualname__"), *places[id(cls)]) for number, cls in self._classes]
        written.update([name.rpartition(".")[2] for _, name, _, _ in classes])
        written.update([ELEMENT, INTERNAL, UNNAMED, "__defaults__", "__kwdefaults__", "base"])
        types = [layout.cls for layout in self._layouts.values()]
        return {
            "types": [(_type_name(cls), module_of(cls), *(places.get(id(cls)) or _place_of(cls))) for cls in types],
            "fields": [field if field.lstrip(".") in written else _KEY for field in self._field_numbers],
            "labels": [*self._labels, *classes],
        }

    def functions_in(self, files: set[str]) -> list[tuple[str, str, int, int]]:
        """Return the file, name, first line and last line of each function in some files."""
        found = [(code, name) for code, name in self._code.values() if code.co_filename in files]
        return [(code.co_filename, name, code.co_firstlineno, last_line(code)) for code, name in found]

    def columns(self) -> list[array[int]]:
        return [self._sizes, self._types, self._sources, self._targets, self._fields]


def _words_of_script() -> set[str]:
    """Return the words in the script's source, which stand in for the names in its code once that has ended."""
    try:
        with open(file_of(vars(sys.modules["__main__"])) or "", "rb") as file:
            source = file.read().decode(errors="replace")
    except OSError:
        return set()
    return set("".join([each if each.isalnum() or each == "_" else " " for each in source]).split())


def _text(value: object) -> str | None:
    return value if type(value) is str else None


def _written_name(function: FunctionType) -> str:
    """Return the name under which a function's code is written, which is not the one that `wraps` gives it."""
    code = function.__code__
    return function.__qualname__ if function.__name__ == code.co_name else name_of(code)


def _type_name(cls: type) -> str:
    return "(root)" if cls is Root else "(call)" if cls is Call else str(of_class(cls, "__qualname__"))


def _is_imported(value: Any, module: object) -> bool:
    if type(value) is FunctionType:
        return _text(value.__module__) != module
    return issubclass(type(value), ModuleType) or (issubclass(type(value), type) and module_of(value) != module)


def _is_the_probes(instance: object) -> bool:
    if type(instance) is FrameType or type(instance) is CellType:  # Those of the program's calls have been read.
        return True
    owner = instance.__module__ if type(instance) is FunctionType else module_of(type(instance))
    return (_text(owner) or "").startswith(__package__)


def _place_of(cls: type) -> tuple[str | None, int]:
    """Return the file of a class, and its line or else that of its first method. The line is 0 if it has neither."""
    module = sys.modules.get(module_of(cls))
    file = file_of(_MODULE_DICT.__get__(module)) if issubclass(type(module), ModuleType) else None
    attributes = namespace_of(cls)
    if type(attributes.get("__firstlineno__")) is int:
        return file, attributes["__firstlineno__"]
    methods = (each.__code__ for each in attributes.values() if type(each) is FunctionType)
    first = next((code for code in methods if code.co_filename == file), None)
    return file, first.co_firstlineno if first else 0
