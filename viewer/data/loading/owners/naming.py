"""The references of a heap graph that can be owners, and what each is called.

A field is one if its class has a single object, or in own code a few. The field of a class with many is a part of each
of them, and belongs to whatever holds those.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from viewer.data.array_types import Counts, Mask, ObjectIds, StringIds
from viewer.data.arrays import Interner, count_by, pick
from viewer.data.kernels.forests import nearest_marked
from viewer.data.model.file_names import short_file
from viewer.data.model.found_own_code import OwnCode
from viewer.data.model.heap_graph import Role
from viewer.data.model.object_columns import ObjectColumns
from viewer.data.model.own_code import Code
from viewer.data.model.owners import LOCAL_FIELD, LOCAL_OWNER, THREAD_LOCAL, Claim
from viewer.data.model.vocabulary import Vocabulary

_FEW = 9  # objects of a class, or scopes with a variable
_STEPS_BACK = 32  # along a path, in search of a reference's own target
#: A field that the program's author wrote, and neither the compiler nor the engine.
_WRITTEN_FIELD = re.compile(r"\.(?!<|this\$|arg\$|(?:__proto__|prototype|constructor)$).+")
#: By these the JDK's collections hold their tables and nodes.
_FIELDS_OF_COLLECTIONS = {".elementData", ".array", ".queue", ".table", ".head", ".tail", ".first", ".last", ".root"}
_VARIABLE = re.compile(r"[^.\[].*")
_NUMBER = re.compile(r"\d+")


class Owner(NamedTuple):
    """A band of the breakdown by owner."""

    name: str
    claim: Claim


class References(NamedTuple):
    """Some references, as columns."""

    source: ObjectIds
    target: ObjectIds
    field: StringIds


class Local(NamedTuple):
    """An object that a variable on a thread's stack refers to."""

    thread: int
    object: int
    procedure: str | None  # of its frame if that is own, and else of the nearest caller that is


@dataclass(frozen=True, kw_only=True)
class Names:
    """What is known of the strings that graphs refer to. Arrays are indexed by a string's id."""

    texts: list[str]
    vocabulary: Vocabulary
    own: OwnCode
    roles: Mapping[int, Role]  # of the types

    def of_role(self, *roles: Role) -> Mask:
        has_role = np.zeros(len(self.texts), bool)
        has_role[[kind for kind, role in self.roles.items() if role in roles]] = True
        return has_role

    @cached_property
    def is_written_field(self) -> Mask:
        return np.array([bool(_WRITTEN_FIELD.fullmatch(text)) for text in self.texts], bool)

    @cached_property
    def is_field_of_collection(self) -> Mask:
        return np.array([text in _FIELDS_OF_COLLECTIONS for text in self.texts], bool)

    @cached_property
    def is_variable(self) -> Mask:
        return np.array([bool(_VARIABLE.fullmatch(text)) for text in self.texts], bool)

    @cached_property
    def short_own_types(self) -> set[str]:
        types = (self.texts[kind] for kind in self.roles)
        return {self.vocabulary.shorten(name) for name in types if self.own.is_own_type(name)}

    @cached_property
    def field_owner(self) -> Callable[[int, int, int, int], Owner]:
        """Names a field. It remembers, since the graphs of a series have much the same fields."""
        return cache(self._field_owner)

    @cached_property
    def variable_owner(self) -> Callable[[str, str, int], Owner]:
        """Names a variable, and remembers likewise."""
        return cache(self._variable_owner)

    def _field_owner(self, kind: int, field: int, place: int, count: int) -> Owner:
        texts = self.texts
        name = texts[kind].removesuffix("()")
        code = Code(name, src=texts[place], is_type=True) if place >= 0 else self.own.type_code(name)
        is_own = self.own.is_own(code)
        # A library's class with a few objects is mostly a node of some structure, whose name tells its users nothing.
        claim = _claim(is_own, count) if is_own or count == 1 else Claim.NONE
        return Owner(self.vocabulary.shorten(name) + texts[field], claim)

    def _variable_owner(self, variable: str, file: str, count: int) -> Owner:
        if variable.partition(" ")[0] == THREAD_LOCAL:  # Every thread has it, and it is still one variable.
            class_name = variable.partition(" ")[2].rpartition(".")[0]
            return Owner(variable, _claim(class_name in self.short_own_types, 1))
        if count > _FEW:
            return Owner(variable, Claim.NONE)
        if not file:
            return Owner(variable, Claim.LIBRARY)
        return Owner(f"{variable} in {short_file(file)}", _claim(self.own.is_own(Code(variable, src=file)), count))


class Naming:
    """Finds the owners in one graph. `objects_of_type` is the most that any graph of its series has."""

    def __init__(self, objects: ObjectColumns, names: Names, objects_of_type: Counts) -> None:
        self._objects, self._names, self._objects_of_type = objects, names, objects_of_type
        self._holder, self._type, self._name = objects["holder"], objects["type"], objects["name"]
        self._place = objects.get("place")

    def claims(self, threads: Mapping[int, str], variables: Sequence[Local]) -> Iterator[tuple[int, Owner]]:
        """Yield each object that an owner refers to directly, with that owner. An object may have several."""
        is_class = self._names.of_role(Role.SPECIFIC) & (self._objects_of_type <= _FEW)
        has_fields = is_class[self._type] | (self._name >= 0)
        has_fields[[thread for thread in threads if not is_class[self._type[thread]]]] = False
        references = self._references(has_fields)
        is_variable = self._names.is_variable[references.field]
        yield from self._of_variables(_only(references, is_variable))
        yield from self._of_fields(_only(references, ~is_variable), threads)
        yield from self._of_locals(variables)
        for thread, name in threads.items():  # The threads of a pool differ only in their numbers.
            yield thread, Owner(f'thread "{_NUMBER.sub("*", name)}"', Claim.LIBRARY)
        for root in np.flatnonzero(self._names.of_role(Role.ROOT)[self._type] & (self._name >= 0)).tolist():
            if name := self._names.texts[self._name[root]]:
                yield root, Owner(name, Claim.LIBRARY)

    def _references(self, has_fields: Mask) -> References:
        """Return the variables, and the fields of these objects, whether or not they are on a shortest path."""
        objects, names = self._objects, self._names

        def can_own(source: ObjectIds, field: StringIds) -> Mask:
            is_field = has_fields[source] & names.is_written_field[field]
            return np.asarray((is_field | names.is_variable[field]) & (field >= 0))

        field = objects["field"]
        held = np.flatnonzero(can_own(self._holder, field))
        on_paths = References(source=self._holder[held], target=held, field=field[held])
        others = References(*(objects[f"other_{column}"] for column in References._fields))
        others = _only(others, can_own(others.source, others.field))
        return References(*map(np.concatenate, zip(on_paths, others, strict=True)))

    def _of_fields(self, fields: References, threads: Mapping[int, str]) -> Iterator[tuple[int, Owner]]:
        names, texts = self._names, self._names.texts
        # A class or a function has a name of its own, and its fields are static.
        is_static = (self._name[fields.source] >= 0) & ~np.isin(fields.source, list(threads))
        kind = np.where(is_static, self._name[fields.source], self._type[fields.source])
        namesakes = count_by(self._name[self._name >= 0], len(texts))
        count = np.where(is_static, namesakes[kind], self._objects_of_type[kind])
        place = np.full(len(kind), -1) if self._place is None else self._place[fields.source]
        # The table of a collection that an own class extends is no field of that class, nor a function's scope.
        leads_inside = names.of_role(Role.STORAGE)[self._type[fields.target]]
        if self._place is None:  # In a JVM, a plain array is storage too, and the program's own fields hold those.
            leads_inside &= ~is_static & names.is_field_of_collection[fields.field]
        is_wanted = self._is_forward(fields, (count <= _FEW) & ~leads_inside)
        columns = (fields.source, fields.target, kind, fields.field, place, count)
        alike = defaultdict[tuple[int, int], list[tuple[int, Owner]]](list)  # by source, and by the target's type
        for source, target, *key in zip(*(column[is_wanted].tolist() for column in columns), strict=True):
            if (owner := names.field_owner(*key)).claim is not Claim.NONE:
                alike[source, self._type[target]].append((target, owner))
        for claims in alike.values():
            yield from self._with_ends_joined(claims)

    def _with_ends_joined(self, claims: list[tuple[int, Owner]]) -> list[tuple[int, Owner]]:
        """Give the head and the tail of a linked list to both fields, since the search from each finds half of it."""
        if len(claims) != 2 or claims[0][1].claim is not Claim.OWN:
            return claims
        ends = [target for target, _ in claims]
        if not (self._names.roles[self._type[ends[0]]] is Role.SPECIFIC and self._leads_to_its_like[ends].all()):
            return claims
        return [(end, owner) for end in ends for _, owner in claims]

    @cached_property
    def _leads_to_its_like(self) -> Mask:
        """Which objects hold another of their own type that can also be reached from elsewhere."""
        leads = np.zeros(len(self._holder), bool)
        is_link = (self._type[self._holder] == self._type) & (self._objects["dominator"] != self._holder)
        leads[self._holder[is_link]] = True
        return leads

    def _of_variables(self, variables: References) -> Iterator[tuple[int, Owner]]:
        texts, files = self._names.texts, Interner[str]()
        places, place_of_variable = np.unique(self._places_of_scopes(variables.source), return_inverse=True)
        sources = [texts[place] if place >= 0 else "" for place in places.tolist()]
        file_of_place = [files[src.rpartition(":")[0]] for src in sources]
        keys = np.array(file_of_place, np.int64)[place_of_variable] * len(texts) + variables.field
        distinct, row, counts = np.unique(keys, return_inverse=True, return_counts=True)
        paths = list(files)
        owners = [
            self._names.variable_owner(texts[key % len(texts)], paths[key // len(texts)], count)
            for key, count in zip(distinct.tolist(), counts.tolist(), strict=True)
        ]
        is_owner = np.array([owner.claim is not Claim.NONE for owner in owners], bool)[row]
        is_wanted = self._is_forward(variables, is_owner)
        for target, at in zip(variables.target[is_wanted].tolist(), row[is_wanted].tolist(), strict=True):
            yield target, owners[at]

    def _places_of_scopes(self, scopes: ObjectIds) -> StringIds:
        """Return where the function is written that leads to each scope, or -1."""
        if self._place is None:
            return np.full(len(scopes), -1)
        is_storage = self._names.of_role(Role.STORAGE)[self._type]
        return pick(self._place, nearest_marked(self._holder, ~is_storage)[scopes], missing=np.int32(-1))

    def _of_locals(self, variables: Sequence[Local]) -> Iterator[tuple[int, Owner]]:
        """Yield what only stacks hold. Of several frames that refer to an object, the last one listed counts."""
        field, names = self._objects["field"], self._names
        outermost = {(each.thread, each.object): each for each in variables}
        for thread, held, procedure in outermost.values():
            if procedure and self._holder[held] == thread and names.texts[field[held]].startswith(LOCAL_FIELD):
                yield held, Owner(LOCAL_OWNER + names.vocabulary.shorten(procedure), Claim.LOCAL)

    def _is_forward(self, references: References, wanted: Mask) -> Mask:
        """Return which of the wanted references lead neither to a root, nor back to an object on their own path."""
        is_forward = wanted & (self._holder[references.target] > 0)
        rows = np.flatnonzero(is_forward)
        before, target = references.source[rows], references.target[rows]
        for _ in range(_STEPS_BACK):
            is_forward[rows[before == target]] = False
            before = self._holder[before].clip(0)
        return np.asarray(is_forward)


def _only(references: References, wanted: Mask) -> References:
    return References(*(column[wanted] for column in references))


def _claim(is_own: bool, count: int) -> Claim:
    if not is_own:
        return Claim.LIBRARY
    return Claim.OWN if count == 1 else Claim.REPEATED
