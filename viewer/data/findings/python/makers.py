"""Where the objects that a growing owner holds were made. The probe knows that of those that were made as it traced."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from viewer.data.analysis.graph.owners import owned_by
from viewer.data.analysis.graph.snapshots import Snapshot, snapshot_series
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.stacks.code import procedures
from viewer.data.analysis.stacks.lines import frame_tree, has_lines, lines
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.analysis.stacks.places import short_place
from viewer.data.array_types import Sizes
from viewer.data.arrays import sum_by
from viewer.data.findings.diagnosis import Site
from viewer.data.findings.leaks.graphs import graph_witnesses, most_telling_point
from viewer.data.findings.leaks.witness import Says, Weight, Witness
from viewer.data.run import Run

_LEAST_SHARE = 0.2  # of what was traced, for the line that is named


def maker_witnesses(run: Run) -> Iterator[Witness]:
    """Yield a witness that adds the line to what the graphs say is leaking."""
    if not has_lines(run):
        return
    for snapshots, witness in zip(snapshot_series(run).values(), graph_witnesses(run), strict=True):
        point = most_telling_point(run, snapshots[-1]) if witness.says is Says.RISES else None
        if not (point and witness.suspect and (main := _main_site(run, snapshots, point.owner))):
            continue
        made, share = main
        shorten = metadata(run).vocabulary.shorten
        holder = witness.suspect.holder
        place = short_place(run, made.src)
        sentence = f"At {place}, {shorten(made.procedure)} makes ~{share:.0%} of what {holder} holds."
        # Most bytes are in strings and the like, but the objects that have them are made nearer to the mistake.
        of_class = _main_site(run, snapshots, point.owner, point.type) if point.steps[-1].is_specific else None
        if of_class and (site := of_class[0]).src != made.src and site.is_own:
            maker = f"{shorten(site.procedure)}, at {short_place(run, site.src)}"
            sentence += f" Each {shorten(point.type)} itself comes from {maker}."
        held_in = witness.suspect.held_in
        suspect = witness.suspect if held_in and held_in.src == made.src else replace(witness.suspect, made=made)
        yield Witness(
            source="traced objects", says=Says.NOTHING, weight=Weight.HINT, sentence=sentence, suspect=suspect
        )
        return


def _main_site(run: Run, snapshots: list[Snapshot], owner: str, of_type: str = "") -> tuple[Site, float] | None:
    """Return the line that made most of an owner's traced bytes, or of those of one type, and its share of them."""
    by_line, known = _bytes_by_own_line(run, snapshots, owner, of_type), lines(run)
    line = int(by_line.argmax())
    if not by_line[line] or (share := float(by_line[line] / by_line.sum())) < _LEAST_SHARE:
        return None
    procedure = int(known.procedure[line])
    site = Site(
        procedure=procedures(run).name[procedure],
        src=f"{known.file[line]}:{known.number[line]}",
        is_own=bool(own_code(run).procedures[procedure]),
    )
    return site, share


def _bytes_by_own_line(run: Run, snapshots: list[Snapshot], owner: str, of_type: str) -> Sizes:
    """Return the traced bytes of an owner, by the innermost line of own code on their stacks, or else the innermost."""
    tree, known = frame_tree(run), lines(run)
    by_frame = np.zeros(len(tree))
    for snapshot in snapshots[len(snapshots) // 3 :]:  # At first the program is still warming up.
        is_owned = owned_by(snapshot, owner) & (snapshot.of_type(of_type) if of_type else True)
        by_frame += sum_by(snapshot["made_frame"][is_owned], snapshot["size"][is_owned], len(tree))
    is_own = own_code(run).procedures[known.procedure][tree.procedure]
    by_line = np.zeros(len(known.number))
    for frame in np.flatnonzero(by_frame).tolist():
        charged = next((caller for caller in reversed(tree.path(frame)) if is_own[caller]), frame)
        by_line[tree.procedure[charged]] += by_frame[frame]
    return by_line
