"""The class of each node of a snapshot, and what each class means to the program's author."""

import re
from collections import defaultdict

import numpy as np

from viewer.data.arrays import Array, Interner
from viewer.data.importers.v8.snapshot.document import Document
from viewer.data.model.heap_graph import ObjectType, Role
from viewer.data.shown.names import without_credentials

#: Any other type of node is its own class, in brackets: `(string)`.
_CLASS_OF_NODE_TYPE = {"closure": "Function", "regexp": "RegExp", "code": "(compiled code)", "hidden": "(system)"}
#: A browser names an element by its opening tag. The attributes are the page's data.
_ELEMENT = re.compile(r"(?s)((?:Detached )?<[\w:-]+).*")
_DETACHED = "Detached "
_UNKNOWN, _IS_ATTACHED, _IS_DETACHED = range(3)  # the values of a node's `detachedness`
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
        of_name[name] = classes[_class_name(document.strings[name])]
    class_of_node[is_named] = of_name[names[is_named]]
    detached = _detached_nodes(document)
    for name in np.unique(names[detached]).tolist():
        of_name[name] = classes[_DETACHED + _class_name(document.strings[name]).removeprefix(_DETACHED)]
    class_of_node[detached] = of_name[names[detached]]
    return [ObjectType(name, _role(name)) for name in classes], class_of_node


def _class_name(name: str) -> str:
    element = _ELEMENT.fullmatch(name)
    return f"{element[1]}>" if element else without_credentials(valid_text(name)) or "(unnamed)"


def _detached_nodes(document: Document) -> Array:
    """Return the native nodes that are out of their page's tree, as DevTools finds them.

    The browser knows that only of nodes that a script has touched. Any other has the state of the native node that
    leads to it, and is attached if both kinds do.
    """
    state, is_native = document.nodes.get("detachedness"), document.nodes_of_type("native")
    if state is None or not (is_native & (state == _IS_DETACHED)).any():
        return np.zeros(0, int)
    state = np.where(is_native, state, _UNKNOWN)
    sources, targets = document.edges_from(np.arange(len(state), dtype=np.int32)), document.edges["to_node"]
    is_followed = is_native[sources] & is_native[targets] & ~document.edges_of_type("hidden", "invisible", "weak")
    children = defaultdict[int, list[int]](list)
    for source, target in zip(sources[is_followed].tolist(), targets[is_followed].tolist(), strict=True):
        children[source].append(target)
    for known in (_IS_ATTACHED, _IS_DETACHED):
        waiting = np.flatnonzero(state == known).tolist()
        while waiting:
            reached = [child for child in children[waiting.pop()] if state[child] == _UNKNOWN]
            state[reached] = known
            waiting += reached
    return np.flatnonzero(state == _IS_DETACHED)


def _role(name: str) -> Role:
    return next((role for role, pattern in _ROLES.items() if pattern.fullmatch(name)), Role.SPECIFIC)


def valid_text(text: str) -> str:
    """Return a name without halves of surrogate pairs, which JavaScript allows and UTF-8 does not."""
    return text.encode(errors="replace").decode()
