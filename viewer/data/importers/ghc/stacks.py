"""Tie the bands and time samples of other files to the tree of the .prof."""

import numpy as np

from viewer.data.arrays import Array
from viewer.data.importers.ghc.bands import STACK, retainer_key
from viewer.data.importers.ghc.evidence import GhcFile
from viewer.data.importers.ghc.same_execution import nodes_by_number, stack_numbers, stack_texts
from viewer.data.model.series import Series
from viewer.data.model.tree import Tree


def link_eventlog(eventlog: GhcFile, prof: GhcFile) -> None:
    """Move the eventlog's bands and time samples to the same paths in the .prof's tree, which has exact costs."""
    if not (eventlog.tree and prof.tree):
        return
    eventlog.profiles = [profile for profile in eventlog.profiles if "time" in profile.rows]
    eventlog.move_nodes(_same_paths(eventlog.tree, prof.tree))
    eventlog.tree = None


def _same_paths(tree: Tree, other: Tree) -> Array:
    """Return, for each node of `tree`, the node of `other` with the same path from the root, or -1."""
    keys = (other.parent.astype(np.int64) + 1) << 32 | other.procedure
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    matched = np.full(len(tree), -1)
    for node, (parent, procedure) in enumerate(zip(tree.parent.tolist(), tree.procedure.tolist(), strict=True)):
        if parent < 0 or matched[parent] >= 0:
            key = (int(matched[parent]) + 1 if parent >= 0 else 0) << 32 | procedure
            place = int(np.searchsorted(keys, key))
            if place < len(keys) and keys[place] == key:
                matched[node] = order[place]
    return matched


def link_hp(hp: GhcFile, series: Series, prof: GhcFile | None) -> None:
    """Give each band its node and whole stack, however short -L cut its label: its number is a row's `no.`"""
    if prof and prof.tree and len(prof.evidence.numbers) and series.breakdown == STACK:
        numbers = {index: number for index, (number, _) in stack_numbers(series).items()}
        known = nodes_by_number(prof, list(numbers.values()))
        nodes = {index: known[number] for index, number in numbers.items() if number in known}
        nodes |= {index: 0 for index, band in enumerate(series.bands) if band.label == "MAIN"}
        procedures = list(prof.store.procedures)
        for (index, node), text in zip(nodes.items(), stack_texts(prof, list(nodes.values())), strict=True):
            band = series.bands[index]
            band.node, band.procedure = node, int(prof.tree.procedure[node])
            name = procedures[band.procedure].name
            band.name, band.description = text.partition("/")[0] if name == "CAF" else name, text
    elif any((band.label or "").endswith("...") for band in series.bands) and series.breakdown == STACK:
        series.advice = "Labels are cut short. Run with -L200 for longer ones, or with -p for whole stacks."
    if prof and series.breakdown == "retainer":
        # Set ids hold for the last census only.
        for label in hp.evidence.last_labels:
            number = label[1:].partition(b")")[0]
            if label.startswith(b"(") and number.isdigit() and len(number) < 10:
                members = prof.evidence.retainer_sets.get(int(number))
                series.bands[series.band_indexes[retainer_key(label)]].description = members
