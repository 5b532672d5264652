"""Give a place to a leak of plain objects, which have no class whose line could be shown."""

from dataclasses import replace
from pathlib import PureWindowsPath

from viewer.data.analysis.graph.places import files_of, own_files, own_places_of_function
from viewer.data.analysis.graph.snapshots import Snapshot, snapshot_series
from viewer.data.findings.leaks.storing import name_in_source, storing_site
from viewer.data.findings.leaks.witness import Witness
from viewer.data.importers.v8.names import ANONYMOUS
from viewer.data.run import Run

_MOST_SCRIPTS = 1000  # that are read


def with_storing_line(run: Run, witness: Witness) -> Witness:
    """Return a heap graph's witness with the line of own code that fills its holder, if that can be told."""
    suspect, series = witness.suspect, list(snapshot_series(run).values())
    if not (suspect and suspect.holder) or suspect.src or len(series) != 1:
        return witness
    fields = [step.field.lstrip(".") for step in suspect.path]
    if (name := name_in_source(suspect.holder)) not in fields:
        return witness
    snapshot, before_the_holder = series[0][-1], suspect.path[: fields.index(name)]
    if not before_the_holder:  # It is a module's variable, and the path does not say which module's.
        scripts = _own_scripts(run, snapshot)
    else:
        scripts = files_of(own_places_of_function(run, snapshot, before_the_holder[-1].type))
    site = storing_site(run, suspect.holder, scripts) if len(scripts) <= _MOST_SCRIPTS else None
    return replace(witness, suspect=replace(suspect, held_in=site))


def _own_scripts(run: Run, snapshot: Snapshot) -> set[str]:
    # A script with no ending, such as bin/serve, only starts the program, and is never read as source.
    return {script for script in own_files(run, snapshot, ANONYMOUS) if PureWindowsPath(script).suffix}
