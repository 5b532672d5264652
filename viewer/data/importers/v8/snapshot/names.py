"""The names of a snapshot's edges and functions, without the program's data.

A snapshot names a string by its text, and a property by its key, which may be data too: `users[email] = user`.
So a property is called `[key]` if its name is no identifier, or if it has two of three signs of data: its object
may be a dictionary, the program's code does not mention it, and the program holds the same text as a value.
"""

import re
from collections.abc import Callable

import numpy as np

from viewer.data.arrays import Array, Interner
from viewer.data.importers.v8.snapshot.classes import valid_text
from viewer.data.importers.v8.snapshot.document import Document, is_of_type
from viewer.data.model.heap_graph import Fields
from viewer.data.model.holding_paths import ELEMENT, KEY

_WEAK_MAP_VALUE = "[WeakMap value]"
#: Words with one short number at most. Tokens and hashes have more digits, and addresses have punctuation.
_IDENTIFIER = re.compile(r"#?(?=.{1,48}\Z)(?:[^\W\d]|\$)+\d{0,3}(?:[^\W\d]|\$)*")
_SYMBOL = re.compile(r"<symbol (.*)>")
_MOST_FIELDS = 100  # An object with more edges is used as a dictionary, whatever its class.
_LONG_VALUE = 12  # characters
_NAMES_IN_CODE = r"\(constant pool\)|system / ScopeInfo|\(context local names\)"
_GLOBAL = r"(global|Window)( \(global\*?\))?( /.*)?|Object \(global\*?\).*"


def object_names(document: Document, strings: Interner[str]) -> Array:
    """Return the string id of the name of each function, root and global object, and -1 for any other node."""
    names = np.full(len(document.nodes["name"]), -1, np.int32)
    for node_type, spell in (("closure", _function_name), ("synthetic", valid_text)):
        nodes = document.nodes_of_type(node_type)
        names[nodes] = _spelled(document, document.nodes["name"][nodes], spell, strings)
    is_global = document.nodes_named(_GLOBAL)  # Its class has more to its name: `Window (global*) / https://...`.
    names[is_global] = _spelled(document, document.nodes["name"][is_global], lambda name: name.split()[0], strings)
    return names


def text_indexes(document: Document) -> Array:
    """Return the index of each string's text and each regular expression's source, and -1 for any other node."""
    return np.where(document.nodes_of_type("string", "regexp"), document.nodes["name"], np.int32(-1))


def edge_fields(document: Document, strings: Interner[str], edges: Array, sources: Array) -> Fields:
    """Return what these edges are called on a path."""
    edge_type, name = document.edges["type"][edges], document.edges["name_or_index"][edges]

    def of_type(*types: str) -> Array:
        return is_of_type(edge_type, document.edge_types, types)

    field = np.where(of_type("element"), np.int32(strings[ELEMENT]), np.int32(strings[""]))
    for marked, spell in (
        (of_type("property"), _property),
        (of_type("context"), _variable),
        (of_type("internal"), _internal),
    ):
        field[marked] = _spelled(document, name[marked], spell, strings)
    properties = np.flatnonzero(of_type("property") & (field != strings[ELEMENT]))
    owner, keys = sources[properties], name[properties]
    signs_of_data = [_may_be_dictionary(document)[owner], ~_is_in_code(document)[keys], _is_long_value(document)[keys]]
    field[properties[np.sum(signs_of_data, axis=0) >= 2]] = strings[KEY]
    return Fields(field, np.where(field == strings[KEY], name.astype(np.int32), np.int32(-1)))


def _spelled(document: Document, indexes: Array, spell: Callable[[str], str], strings: Interner[str]) -> Array:
    """Return the string id of what each of these texts is shown as."""
    ids = np.zeros(len(document.strings), np.int32)
    distinct = np.flatnonzero(np.bincount(indexes))
    ids[distinct] = [strings[spell(document.strings[index])] for index in distinct.tolist()]
    return np.asarray(ids[indexes])


def _function_name(name: str) -> str:
    name = name.removeprefix("bound ").removeprefix("get ").removeprefix("set ")
    return f"{name}()" if all(map(_IDENTIFIER.fullmatch, name.split("."))) else "Function"


def _property(name: str) -> str:
    if name.isdecimal():
        return ELEMENT
    if (symbol := _SYMBOL.fullmatch(name)) and _IDENTIFIER.fullmatch(symbol[1]):
        return f"[{symbol[1]}]"
    return f".{name}" if _IDENTIFIER.fullmatch(name) else KEY


def _variable(name: str) -> str:
    return valid_text(name.lstrip("."))  # V8's own variables start with a dot.


def _internal(name: str) -> str:
    if name.isdecimal() or name in ("first", "second"):  # Those are the halves of a concatenated string.
        return ELEMENT
    if "part of key" in name or name.endswith(" in WeakMap"):  # It goes on with the key's and the value's text.
        return _WEAK_MAP_VALUE
    return f".{name}" if _IDENTIFIER.fullmatch(name) else ""


def _may_be_dictionary(document: Document) -> Array:
    """Return which nodes may have data as the keys of their properties."""
    is_large = (document.nodes["edge_count"] > _MOST_FIELDS) & ~document.nodes_named(_GLOBAL)
    return np.asarray(document.nodes_named("Object|Array") | is_large)


def _is_long_value(document: Document) -> Array:
    """Return which texts a field or variable has as its value. Short words are too often both a value and a name."""
    is_value = np.zeros(len(document.nodes["name"]), bool)
    is_value[document.edges["to_node"][document.edges_of_type("property", "context")]] = True
    lengths = np.fromiter(map(len, document.strings), np.int32, len(document.strings))
    return np.asarray(_texts_of(document, is_value) & (lengths >= _LONG_VALUE))


def _texts_of(document: Document, marked_nodes: Array) -> Array:
    """Return which texts are those of the strings among these nodes."""
    is_marked = np.zeros(len(document.strings), bool)
    is_marked[document.nodes["name"][marked_nodes & document.nodes_of_type("string")]] = True
    return is_marked


def _is_in_code(document: Document) -> Array:
    """Return which texts the program's bytecode mentions: as a property, a variable or a key of a literal."""
    target, is_constant = document.edges["to_node"], np.zeros(len(document.nodes["name"]), bool)
    is_constant[target[document.edges_from(document.nodes_named(_NAMES_IN_CODE))]] = True
    describes_literal = is_constant & document.nodes_of_type("array", "hidden", "code")
    is_constant[target[document.edges_from(describes_literal)]] = True
    return _texts_of(document, is_constant)
