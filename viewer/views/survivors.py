"""The table of old-object samples: the class of what has not been collected, its age, and the stack that made it."""

from dataclasses import replace

import numpy as np

from viewer.data import units
from viewer.data.analysis.metadata import current_track, metadata
from viewer.data.analysis.names import matches
from viewer.data.analysis.selection import Range, Selection
from viewer.data.analysis.stacks import code
from viewer.data.analysis.stacks.folded_run import unfolded
from viewer.data.analysis.stacks.places import short_place
from viewer.data.analysis.stacks.survivors import SurvivorGroup, survivor_groups
from viewer.data.findings.next_step import Advice
from viewer.data.run import Run
from viewer.views.content import Content
from viewer.views.content.common import Target, subject_target
from viewer.views.content.tables import Column, Table
from viewer.views.cost_columns import row_tip

_ABOUT_SAMPLES = "A few hundred objects are followed. Their number cannot be scaled up to bytes."
_ABOUT_AGES = "A leak has objects of every age. A cache that filled early has old ones, and a queue only young ones."
_FRAMES_IN_A_TIP = 12


def survivors(run: Run, selection: Selection) -> Content:
    run, track = unfolded(run), current_track(run, selection)  # The stack is shown whole, however the tree is folded.
    if not (track and (groups := survivor_groups(run, track.id))):
        return Content("survivors", "Old objects", hint=Advice("No old-object samples were recorded."))
    if span := selection.range_on(track.id):
        groups = [_allocated_in(group, span) for group in groups]
        groups = [group for group in groups if len(group.ages)]
    classes, makers = [group.type or "?" for group in groups], [_maker(run, group) for group in groups]
    stacks = ["" if group.node is None else code.node_path(run, group.node) for group in groups]
    counts = np.array([len(group.ages) for group in groups], float)
    oldest = np.array([group.ages.max() for group in groups])
    youngest = np.array([group.ages.min() for group in groups])
    shorten = metadata(run).vocabulary.shorten
    columns = [
        Column("class", "Class", "text", classes, shorten=shorten),
        Column("made_by", "Made by", "text", makers, shown=any(makers), shorten=shorten),
        Column("samples", "Samples", "count", counts, help=_ABOUT_SAMPLES),
        Column("oldest", "Oldest", "seconds", oldest, help=_ABOUT_AGES, brief=True),
        Column("youngest", "Youngest", "seconds", youngest, help=_ABOUT_AGES, brief=True),
        Column("stack", "Stack", "text", stacks, shown=False),
    ]
    searched = [f"{name}\n{stack}" for name, stack in zip(classes, stacks, strict=True)]
    table = Table(columns, matches(searched, selection.search), sort="samples", has_short_names=True)

    def target(row: int) -> Target:
        frames = stacks[row].split(" > ")[::-1]
        more = "…" if len(frames) > _FRAMES_IN_A_TIP else None
        tip = row_tip(run, table, row, classes[row], *map(shorten, frames[:_FRAMES_IN_A_TIP]), more)
        node = groups[row].node
        return Target(tip) if node is None else subject_target(code.node_subject(run, node), tip)

    table.target = target
    subtitle = units.plural(int(counts.sum()), "sample") + ", allocated in range" * bool(span)
    return Content("survivors", "Old objects", subtitle, table)


def _allocated_in(group: SurvivorGroup, span: Range) -> SurvivorGroup:
    is_inside = (group.allocated_at >= span.start) & (group.allocated_at <= span.stop)
    return replace(group, allocated_at=group.allocated_at[is_inside], ages=group.ages[is_inside])


def _maker(run: Run, group: SurvivorGroup) -> str:
    if group.maker is None or code.procedures(run).name[group.maker] in metadata(run).vocabulary.synthetic_names:
        return ""
    name, place = code.procedures(run).name[group.maker], short_place(run, group.place)
    return f"{name} ({place})" if place else str(name)
