"""Where the classes and functions of a heap graph are written, if its snapshot says so."""

import numpy as np

from viewer.data.analysis.database import string_id, strings
from viewer.data.analysis.graph.accumulation import AccumulationPoint
from viewer.data.analysis.graph.paths import PathStep
from viewer.data.analysis.graph.snapshots import Snapshot
from viewer.data.analysis.names import parse_source
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.array_types import Mask
from viewer.data.arrays import count_by
from viewer.data.model.own_code import Code
from viewer.data.run import Run

_FUNCTIONS = ("Function", "function")  # the type of all closures, in V8 and in Python


def place_of_point(run: Run, snapshot: Snapshot, point: AccumulationPoint) -> str | None:
    """Return the `file:line` in the program's own code to look at for an accumulation point.

    That is the function by which a collection holds the objects, such as a listener, or else the nearest class.
    """
    if not snapshot.has_places:
        return None
    items = point.steps[max(len(point.held_steps) - 1, 0) :]
    functions = [step for step in items if step.type in _FUNCTIONS]
    classes = [step for step in reversed(point.steps) if step.is_specific]
    return next(filter(None, (_own_place(run, snapshot, step) for step in functions + classes)), None)


def own_files(run: Run, snapshot: Snapshot, top_level: str) -> list[str]:
    """Return the program's own files that a snapshot names, in order. `top_level` is what a file's code is called."""
    files = files_of(_distinct_places(snapshot))
    return [file for file in sorted(files) if own_code(run).is_own(Code(top_level, src=file))]


def own_places_of_function(run: Run, snapshot: Snapshot, name: str) -> list[str]:
    """Return each `file:line` in the program's own code at which a function of this name starts."""
    return [place for place in _distinct_places(snapshot, name) if own_code(run).is_own(Code(name, src=place))]


def files_of(places: list[str]) -> set[str]:
    return {span.file for span in map(parse_source, places) if span}


def _distinct_places(snapshot: Snapshot, name: str | None = None) -> list[str]:
    """Return each `file:line` that the objects of this name have, or with no name that any object has."""
    if not snapshot.has_places:
        return []
    places = snapshot["place"]
    if name is not None:
        places = places[snapshot["name"] == string_id(snapshot.run, name)]
    distinct, texts = np.unique(places), strings(snapshot.run)
    return [texts[place] for place in distinct[distinct >= 0].tolist()]


def _own_place(run: Run, snapshot: Snapshot, step: PathStep) -> str | None:
    """Return the place of most objects that are called as this step is, if it is in the program's own code."""
    is_alike = snapshot["name" if step.type in _FUNCTIONS else "type"] == string_id(run, step.name)
    place = _commonest_place(snapshot, is_alike)
    return place if place and own_code(run).is_own(Code(step.name, src=place)) else None


def _commonest_place(snapshot: Snapshot, objects: Mask) -> str | None:
    counts = count_by(snapshot["place"][objects])
    return strings(snapshot.run)[int(np.argmax(counts))] if counts.any() else None
