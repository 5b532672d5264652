"""The class of each node of a snapshot, and what each class means to the program's author."""

import re

import numpy as np

from viewer.data.arrays import Array, Interner
from viewer.data.importers.v8.snapshot.document import Document
from viewer.data.model.heap_graph import ObjectType, Role

#: Any other type of node is its own class, in brackets: `(string)`.
_CLASS_OF_NODE_TYPE = {"closure": "Function", "regexp": "RegExp", "code": "(compiled code)", "hidden": "(system)"}
#: A browser names an element by its opening tag. The attributes are the page's data.
_ELEMENT = re.compile(r"(?s)((?:Detached )?<[\w:-]+).*")
_ROLES = {
    Role.ROOT: re.compile(r"\(synthetic\)"),
    Role.RUNTIME: re.compile(r"\(compiled code\)|\(object shape\)"),
    Role.STORAGE: re.compile(r"\(system\)|\(array\)|system / .*|InternalNode"),
    Role.GENERIC: re.compile(
        r"""\(.*\) | Node\ /\ .* | (global|Window|Object)(\ .*)? | Function | RegExp | Date | Promise | Proxy | Buffer
        | String | Number | Arguments | (Async)?Generator | (Type|Range|Syntax|Reference)?Error | WeakRef
        | (Safe)?(Weak)?(Map|Set) | ((Big)?(Int|Uint|Float)\d+(Clamped)?)?Array | (Shared)?ArrayBuffer | DataView""",
        re.VERBOSE,
    ),
}


def classify(document: Document) -> tuple[list[ObjectType], Array]:
    """Return the classes, and the index of each node's class."""
    classes, names = Interner[str](), document.nodes["name"]
    of_node_type = [classes[_CLASS_OF_NODE_TYPE.get(kind, f"({valid_text(kind)})")] for kind in document.node_types]
    class_of_node = np.array(of_node_type, np.int32)[document.nodes["type"]]
    is_named = document.nodes_of_type("object", "native")
    of_name = np.zeros(len(document.strings), np.int32)
    for name in np.flatnonzero(np.bincount(names[is_named])).tolist():
        element = _ELEMENT.fullmatch(text := document.strings[name])
        of_name[name] = classes[f"{element[1]}>" if element else valid_text(text) or "(unnamed)"]
    class_of_node[is_named] = of_name[names[is_named]]
    return [ObjectType(name, _role(name)) for name in classes], class_of_node


def _role(name: str) -> Role:
    return next((role for role, pattern in _ROLES.items() if pattern.fullmatch(name)), Role.SPECIFIC)


def valid_text(text: str) -> str:
    """Return a name without halves of surrogate pairs, which JavaScript allows and UTF-8 does not."""
    return text.encode(errors="replace").decode()
