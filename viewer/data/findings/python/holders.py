"""The line that puts objects into the variable or attribute that holds them. It is read from the source."""

import ast
import re
from dataclasses import replace

import numpy as np

from viewer.data.analysis.database import string_id, strings
from viewer.data.analysis.graph.places import own_files
from viewer.data.analysis.graph.snapshots import Snapshot, snapshot_series
from viewer.data.analysis.live.census import census
from viewer.data.analysis.metadata import metadata, origin_text
from viewer.data.analysis.names import short_source
from viewer.data.analysis.sources import Search, find_source
from viewer.data.analysis.stacks.folded_run import unfolded
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.array_types import ObjectIds
from viewer.data.findings.diagnosis import Site
from viewer.data.findings.leaks.witness import Witness
from viewer.data.findings.python import stores
from viewer.data.importers.python import names
from viewer.data.model.file_names import short_file
from viewer.data.model.origin import Origin
from viewer.data.model.own_code import Code
from viewer.data.reading.source_code import text_of
from viewer.data.run import Run

_VARIABLE = re.compile(r"(?P<name>\w+) in (?P<file>[^ ]+)")
_ATTRIBUTE = re.compile(r"(?:\w+\.)*(?P<class>\w+)\.(?P<name>\w+)")
_MOST_FILES = 1000  # that are read
_MOST_OBJECTS = 100  # that are looked at, of those with a field


def with_storing_line(run: Run, witness: Witness) -> Witness:
    """Return a heap graph's witness with the line that fills its holder, if just one line does."""
    suspect, curve = witness.suspect, witness.curve
    if not (suspect and suspect.holder and curve) or suspect.held_in:
        return witness
    of_track = (each for series, each in snapshot_series(run).items() if census(run, series).track == curve.track.id)
    places = _storing_places(run, next(of_track)[-1], suspect.holder)
    if len(places) != 1:
        return witness
    [place] = places
    if _is_own(run, place):
        return replace(witness, suspect=replace(suspect, held_in=Site(procedure=suspect.holder, src=place)))
    if package := names.package_of(place):  # The place of a finding stays the own line that calls the library.
        return replace(witness, sentence=f"{witness.sentence} {short_source(place)}, in {package}, adds to it.")
    return witness


def _storing_places(run: Run, snapshot: Snapshot, holder: str) -> set[str]:
    if variable := _VARIABLE.fullmatch(holder):
        return _places_for_variable(run, snapshot, variable["name"], variable["file"])
    if attribute := _ATTRIBUTE.fullmatch(holder):
        return _places_for_attribute(run, snapshot, attribute["class"], attribute["name"])
    return set()


def _places_for_variable(run: Run, snapshot: Snapshot, name: str, file_name: str) -> set[str]:
    """Return the lines that add to a variable: in its own file, and for a module's in the own files that import it."""
    scopes = [scope for scope in _having(run, snapshot, name) if short_file(_file(run, snapshot, scope)) == file_name]
    if not scopes:
        return set()
    file = _file(run, snapshot, scopes[0])
    if not (home := _module_with(run, file, name)):
        return set()
    if snapshot.type_name(scopes[0]) != names.MODULE:
        return {f"{file}:{line}" for line in stores.stores_in_local(home, name)}
    places = {f"{file}:{line}" for line in stores.stores_in_variable(home, name)}
    module_name = names.module_of(file).rpartition(".")[2]
    for other in _own_files(run, snapshot) - {file}:
        if module := _module_with(run, other, name):
            places.update(f"{other}:{line}" for line in stores.stores_in_imported(module, name, module_name))
    return places


def _places_for_attribute(run: Run, snapshot: Snapshot, class_name: str, name: str) -> set[str]:
    """Return the lines that add to an attribute, in the file of its class."""
    shorten = metadata(run).vocabulary.shorten
    for each in _having(run, snapshot, f".{name}"):
        label = int(snapshot["name"][each])  # A class has one, and its objects have none.
        written = strings(run)[label] if label >= 0 else snapshot.type_name(each)
        if shorten(written).rpartition(".")[2] == class_name:
            file = _file(run, snapshot, each)
            module = _module_with(run, file, name)
            lines = stores.stores_in_attribute(module, class_name, name) if module else []
            return {f"{file}:{line}" for line in lines}
    return set()


def _having(run: Run, snapshot: Snapshot, field: str) -> list[int]:
    """Return some objects that have a field or variable, first those in which it retains most."""
    if (field_id := string_id(run, field)) is None:
        return []
    on_paths, is_other = np.flatnonzero(snapshot["field"] == field_id), snapshot["other_field"] == field_id
    sources: ObjectIds = np.concatenate([snapshot["holder"][on_paths], snapshot["other_source"][is_other]])
    targets: ObjectIds = np.concatenate([on_paths, snapshot["other_target"][is_other]])
    heaviest_first = np.argsort(-snapshot["retained"][targets], kind="stable")
    return list(sources[heaviest_first[:_MOST_OBJECTS]].tolist())


def _file(run: Run, snapshot: Snapshot, row: int) -> str:
    place = int(snapshot["place"][row])
    return re.sub(r":\d+$", "", strings(run)[place]) if place >= 0 else ""


def _is_own(run: Run, src: str) -> bool:
    return own_code(run).is_own(Code(names.MODULE_CODE, src=src))


def _own_files(run: Run, snapshot: Snapshot) -> set[str]:
    return set(own_files(run, snapshot, names.MODULE_CODE)[:_MOST_FILES])


def _module_with(run: Run, file: str, word: str) -> ast.Module | None:
    """Return a source file, if it is at hand and has a word."""
    source = find_source(Origin.from_text(origin_text(unfolded(run))), file, Search([], None)) if file else None
    text = text_of(source.path) if source else None
    return stores.parsed(text) if text and word.encode() in text else None
