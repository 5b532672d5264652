"""Samples of the objects that survive, in groups by their class and the stack that made them."""

from dataclasses import dataclass

import numpy as np

from viewer.data.analysis.database import cached, rows
from viewer.data.analysis.stacks.code import call_tree, from_recorded
from viewer.data.analysis.stacks.library import own_callers
from viewer.data.analysis.stacks.lines import place_of_frames
from viewer.data.array_types import Durations, Times
from viewer.data.run import Run


@dataclass(frozen=True, eq=False)
class SurvivorGroup:
    """The sampled objects of one class that were allocated at one stack, and had not been collected."""

    type: str | None
    node: int | None  # of the run's tree
    maker: int | None  # the nearest procedure of the program's own, or else the innermost
    place: str | None  # `FILE:LINE` in the maker
    allocated_at: Times  # of each object
    ages: Durations  # of each object, when the samples were written


@cached
def survivor_groups(run: Run, track: int) -> list[SurvivorGroup]:
    query = """SELECT type, node, frame, list(allocated_at), list(sampled_at - allocated_at) FROM private.survivors
        WHERE track = ? GROUP BY type, node, frame ORDER BY type, node, frame"""
    groups = []
    for type_name, recorded_node, frame, times, ages in rows(run, query, track):
        node = maker = place = None
        if recorded_node is not None:
            node = int(from_recorded(run, np.array(recorded_node)))
            maker = int(call_tree(run).procedure[own_callers(run)[node]])
            place = place_of_frames(run, np.array([frame], float), np.ones(1), maker)
        group = SurvivorGroup(
            type=type_name,
            node=node,
            maker=maker,
            place=place,
            allocated_at=np.array(times, float),
            ages=np.array(ages, float),
        )
        groups.append(group)
    return groups
