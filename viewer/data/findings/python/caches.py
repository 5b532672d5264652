"""A leak through `functools.cache` or `lru_cache` is fixed at the decorator, wherever its objects are made."""

from dataclasses import replace

from viewer.data.analysis.graph.places import own_places_of_function
from viewer.data.analysis.graph.snapshots import snapshot_series
from viewer.data.analysis.live.census import census
from viewer.data.analysis.metadata import metadata
from viewer.data.findings.diagnosis import HoldingStep, Site
from viewer.data.findings.leaks.witness import Witness
from viewer.data.run import Run

_CACHE = "lru_cache"


def with_cached_function(run: Run, witness: Witness) -> Witness:
    """Return the witness with the own function whose cache holds its suspect, if there is one."""
    suspect, curve = witness.suspect, witness.curve
    if not (suspect and curve and (name := _cached_function(run, suspect.path))):
        return witness
    of_track = (each for series, each in snapshot_series(run).items() if census(run, series).track == curve.track.id)
    places = own_places_of_function(run, next(of_track)[-1], f"{name}()")
    # The path goes on past a bounded cache if what grows is a collection inside one of its results.
    is_the_holder = bool(suspect.holder and name in suspect.holder)
    if len(places) != 1 or not is_the_holder:
        return witness
    return replace(witness, suspect=replace(suspect, held_in=Site(procedure=name, src=places[0])))


def _cached_function(run: Run, path: tuple[HoldingStep, ...]) -> str | None:
    """Return the name of the first cached function on a path, with its class if it is a method."""
    at = next((at for at, step in enumerate(path) if step.type == _CACHE), None)
    if at is None:
        return None
    field = path[at].field
    is_method = at > 0 and field.startswith(".")
    return metadata(run).vocabulary.shorten(path[at - 1].type) + field if is_method else field
