"""The type of each kind of object, and what the JDK's classes mean to a program's author."""

import re

import numpy as np

from viewer.data.arrays import Array, Interner
from viewer.data.importers.jvm.hprof.contents import CLASS_KIND, ROOT_KIND, UNKNOWN_KIND, DumpContents
from viewer.data.importers.jvm.hprof.listings import PRIMITIVES
from viewer.data.importers.jvm.names import FILLERS, is_library
from viewer.data.model.heap_graph import ObjectType, Role

_ROOTS = "(roots)"
_CLASS = "java.lang.Class"
#: The nodes and tables of collections, and what an executor wraps around a task.
_STORAGE = re.compile(
    r"""java\.lang\.Object\[\]
    | java\.lang\.ThreadLocal\$ThreadLocalMap(\$Entry(\[\])?)?
    | java\.util\.(concurrent\.)?\w*(Map|Hashtable|List|Queue|Deque)\$(\w*Node|Entry|TreeBin|(Head)?Index)(\[\])?
    | java\.util\.concurrent\.(Executors\$RunnableAdapter|RunnableScheduledFuture\[\])""",
    re.VERBOSE,
)


def is_storage(name: str) -> bool:
    return bool(_STORAGE.fullmatch(name))


def classify(contents: DumpContents) -> tuple[list[ObjectType], Array]:
    """Return the types, and the index of each kind's type. Classes of one name in several loaders share a type."""
    names = {UNKNOWN_KIND: "(unknown class)", ROOT_KIND: _ROOTS, CLASS_KIND: _CLASS}
    names |= {code: f"{primitive}[]" for code, primitive in PRIMITIVES.items()}
    names |= {kind: java_class.name for kind, java_class in contents.class_of_kind.items()}
    types, type_of_kind = Interner[str](), np.zeros(contents.kinds, np.int32)
    type_of_kind[list(names)] = [types[name] for name in names.values()]
    return [ObjectType(name, _role(name)) for name in types], type_of_kind


def _role(name: str) -> Role:
    if name == _ROOTS:
        return Role.ROOT
    if name in FILLERS:
        return Role.RUNTIME
    if is_storage(name):
        return Role.STORAGE
    return Role.GENERIC if is_library(name) or name.endswith("[]") else Role.SPECIFIC
