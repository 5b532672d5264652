"""Writes the whole-run costs of procedures and types, the calls, and the tree that they suggest."""

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.mercury.call_graph import CallGraph
from viewer.data.importers.mercury.call_paths import unfold
from viewer.data.importers.mercury.evidence import MercuryEvidence
from viewer.data.model.profile import Profile
from viewer.data.model.recording import Recording
from viewer.data.model.store import Procedure
from viewer.data.model.tree import Tree

_ESTIMATED = (
    "Mercury records calls, not stacks. Inherited costs and the tree are estimates, as in mprof: "
    "they assume that every call of a procedure costs the same."
)
_FOLDED = "The call graph has too many paths to list. Small ones are counted under their caller's largest path."
Costs = dict[str, Array]  # a column for each measure


def add_profile(
    recording: Recording, rows: dict[str, Array], *, estimated: bool = False, complete: bool = True
) -> None:
    """Add costs under Mercury's names for them. A cell is one allocated object."""
    rows = {name.replace("cells", "objects"): values for name, values in rows.items()}
    recording.profiles.append(Profile(rows, estimated=estimated, complete=complete))


def write_types(recording: Recording, evidence: MercuryEvidence) -> None:
    if evidence.types:
        cells, words = zip(*evidence.types.values(), strict=True)
        types = [recording.store.strings[name] for name in evidence.types]
        add_profile(recording, {"type": np.array(types), "cells": np.array(cells), "words": np.array(words)})


def write_procedures(recording: Recording, evidence: MercuryEvidence) -> None:
    procedures = evidence.procedures
    listed = {m: np.array([costs.get(p, np.nan) for p in procedures], float) for m, costs in evidence.costs.items()}
    self_costs = {measure: np.nan_to_num(costs) for measure, costs in listed.items()}
    # Words and cells stay NULL for a procedure that the file does not list as an allocator.
    columns = self_costs | {measure: listed[measure] for measure in ("words", "cells") if measure in listed}
    if evidence.calls:
        callers, callees = zip(*evidence.calls, strict=True)
        recording.store.add("calls", caller=callers, callee=callees, calls=list(evidence.calls.values()))
        vertex = {procedure: number for number, procedure in enumerate(procedures)}
        graph = CallGraph(len(procedures), {(vertex[a], vertex[b]): n for (a, b), n in evidence.calls.items()})
        totals = {measure: graph.totals(costs) for measure, costs in self_costs.items()}
        columns |= {f"total_{m}": total[: len(procedures)] for m, total in totals.items() if m != "entries"}
        _write_tree(recording, graph, procedures, self_costs, totals)
    if procedures:
        add_profile(recording, {"procedure": np.array(procedures), **columns})


def _write_tree(
    recording: Recording, graph: CallGraph, procedures: list[int], self_costs: Costs, totals: Costs
) -> None:
    weight = np.zeros(len(graph.shares))
    for measure, costs in self_costs.items():
        if costs.any():
            weight = np.maximum(weight, totals[measure] / costs.sum())
    paths = unfold(graph, weight)
    recording.notes += [_ESTIMATED, _FOLDED] if paths.folded else [_ESTIMATED]
    all_procedures = list(recording.store.procedures)
    cycles = [_cycle(recording, [all_procedures[procedures[member]] for member in members]) for members in graph.cycles]
    split = {
        measure: (paths.split if measure == "seconds" else paths.split_counts)(np.pad(costs, (0, len(cycles))))
        for measure, costs in self_costs.items()
    }
    recording.tree = Tree(paths.parent, np.array(procedures + cycles)[paths.vertex])
    add_profile(recording, {"node": np.arange(len(paths.parent)), **split}, estimated=True)


def _cycle(recording: Recording, members: list[Procedure]) -> int:
    """Return a procedure for a cycle. It is named after a member, so that it has the same name in another run."""
    first, more = min(members, key=lambda member: (member.name, member.label)), len(members) - 1
    return recording.procedure(
        f"<cycle of {first.name} and {more} more>", first.module, label=f"<cycle of {first.label} and {more} more>"
    )
