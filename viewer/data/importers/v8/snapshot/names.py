"""The names of a snapshot's edges and functions, without the program's data.

A snapshot names a string by its text, and a property by its key, which may be data too: `users[email] = user`.
This module gathers the snapshot's evidence on each key, and `shown.keys` decides which are called `[key]`.
"""

import re
from collections.abc import Callable

import numpy as np

from viewer.data.arrays import Array, Interner, narrowed
from viewer.data.importers.v8.snapshot.classes import valid_text
from viewer.data.importers.v8.snapshot.document import Document, is_of_type
from viewer.data.model.heap_graph import Fields
from viewer.data.model.holding_paths import ELEMENT, KEY
from viewer.data.shown.keys import KeyEvidence, is_field, is_identifier, vocabulary_of

_WEAK_MAP_VALUE = "[WeakMap value]"
_SYMBOL = re.compile(r"<symbol (.*)>")
_MOST_FIELDS = 100  # An object with more edges is used as a dictionary, whatever its class.
_MANY_OBJECTS = 8  # A token is often the key of a few dictionaries.
_PLAIN, _LARGE, _KINDS_OF_OWNER = 1, 2, 4  # two bits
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


def edge_fields(document: Document, strings: Interner[str]) -> Fields:
    """Return what each edge is called on a path."""
    edge_type, name = document.edges["type"], document.edges["name_or_index"]

    def of_type(*types: str) -> Array:
        return is_of_type(edge_type, document.edge_types, types)

    field = np.where(of_type("element"), np.int32(strings[ELEMENT]), np.int32(strings[""]))
    for marked, spell in ((of_type("context"), _variable), (of_type("internal"), _internal)):
        field[marked] = _spelled(document, name[marked], spell, strings)
    is_property = of_type("property")
    sources = np.repeat(np.arange(len(document.nodes["name"]), dtype=np.int32), document.nodes["edge_count"])
    field[is_property] = _property_names(document, strings, name[is_property], sources[is_property])
    return Fields(name=narrowed(field), key=np.where(field == strings[KEY], name.astype(np.int32), np.int32(-1)))


def _spelled(document: Document, indexes: Array, spell: Callable[[str], str], strings: Interner[str]) -> Array:
    """Return the string id of what each of these texts is shown as."""
    ids = np.zeros(len(document.strings), np.int32)
    distinct = np.flatnonzero(np.bincount(indexes))
    ids[distinct] = [strings[spell(document.strings[index])] for index in distinct.tolist()]
    return np.asarray(ids[indexes])


def _function_name(name: str) -> str:
    name = name.removeprefix("bound ").removeprefix("get ").removeprefix("set ")
    return f"{name}()" if all(map(is_identifier, name.split("."))) else "Function"


def _property_names(document: Document, strings: Interner[str], keys: Array, owners: Array) -> Array:
    """Return the string id of what each of these keys is shown as, on its object."""
    is_in_code, is_a_value = _is_in_code(document), _is_long_value(document)
    uses = np.bincount(document.edges["name_or_index"][document.edges_of_type("property")])
    vocabulary = _vocabulary(document, is_in_code)
    is_plain = document.nodes_named("Object|Array")
    is_large = (document.nodes["edge_count"] > _MOST_FIELDS) & ~document.nodes_named(_GLOBAL)
    # A key is judged once for each kind of object that has it.
    cases = keys.astype(np.int64) * _KINDS_OF_OWNER + is_plain[owners] * _PLAIN + is_large[owners] * _LARGE
    ids = np.zeros(len(document.strings) * _KINDS_OF_OWNER, np.int32)
    for case in np.flatnonzero(np.bincount(cases)).tolist():
        key, kind = divmod(case, _KINDS_OF_OWNER)
        evidence = KeyEvidence(
            is_in_code=is_in_code[key],
            is_shared=uses[key] >= _MANY_OBJECTS,
            is_a_value=is_a_value[key],
            on_plain_object=bool(kind & _PLAIN),
            on_large_object=bool(kind & _LARGE),
        )
        ids[case] = strings[_property(document.strings[key], evidence, vocabulary)]
    return np.asarray(ids[cases])


def _property(name: str, evidence: KeyEvidence, vocabulary: frozenset[str]) -> str:
    if name.isdecimal():
        return ELEMENT
    if symbol := _SYMBOL.fullmatch(name):  # Its description is in the code, but not spelled as this edge is.
        is_named = is_field(symbol[1], evidence._replace(on_plain_object=False), vocabulary)
        return f"[{symbol[1]}]" if is_named else KEY
    return f".{name}" if is_field(name, evidence, vocabulary) else KEY


def _vocabulary(document: Document, is_in_code: Array) -> frozenset[str]:
    """Return the words in the names that the code mentions, and in those of functions and classes."""
    if not is_in_code.any():
        return frozenset()
    is_name = is_in_code.copy()
    is_name[document.nodes["name"][document.nodes_of_type("closure", "object")]] = True
    return vocabulary_of(document.strings[index] for index in np.flatnonzero(is_name).tolist())


def _variable(name: str) -> str:
    return valid_text(name.lstrip("."))  # V8's own variables start with a dot.


def _internal(name: str) -> str:
    if name.isdecimal() or name in ("first", "second"):  # Those are the halves of a concatenated string.
        return ELEMENT
    if "part of key" in name or name.endswith(" in WeakMap"):  # It goes on with the key's and the value's text.
        return _WEAK_MAP_VALUE
    return f".{name}" if is_identifier(name) else ""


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
