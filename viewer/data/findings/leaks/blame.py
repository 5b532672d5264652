"""Whom to name for a group of a census's bands: the program's own procedure and line, or else the band itself."""

from dataclasses import replace

import numpy as np

from viewer.data.analysis.live.census import Census
from viewer.data.analysis.live.groupings import Grouping
from viewer.data.analysis.stacks.code import call_tree, procedures
from viewer.data.analysis.stacks.library import by_way_of, likely_caller, one_of, rival_callers
from viewer.data.analysis.stacks.lines import has_lines, place_of_bands
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.array_types import BandIds, Sizes
from viewer.data.arrays import sum_by
from viewer.data.findings.advice import advise
from viewer.data.findings.adviser import adviser_of
from viewer.data.findings.diagnosis import Site
from viewer.data.findings.finding import showing_subject
from viewer.data.findings.leaks.witness import Suspect
from viewer.data.findings.leaks.words import naming
from viewer.data.findings.next_step import Advice, Topic
from viewer.data.model.stack_labels import is_unnamed
from viewer.data.run import Run

_TOPICS: dict[str, Topic] = {"procedure": "leak", "type": "leak_type"}


def suspect_of(run: Run, groups: Grouping, group: int) -> Suspect:
    """Return the suspect that a group stands for, and how to find out why it is live."""
    made = _site_of(run, groups, group)
    name = made.procedure if made else groups.short_name(group)
    next_step = _next_step(run, groups, name)
    if lacks_symbols(run, groups, group):
        next_step = Advice("Install or build the debug symbols of that code, and record again to see its lines.")
    return Suspect(
        subject=name,
        what=None if made else name,
        is_own_type=groups.dimension == "type" and is_own_type(run, name),
        made=made,
        next_step=next_step,
        evidence=showing_subject(groups.subject(group), heap="heap"),
    )


def phrase_of(run: Run, suspect: Suspect) -> str:
    """Return a suspect with short names: `open_session, by way of xmalloc`."""
    return naming(run, suspect.what, suspect.made, suspect.holder)


def is_own_type(run: Run, name: str) -> bool:
    return own_code(run).is_own_type(name)


def lacks_symbols(run: Run, groups: Grouping, group: int) -> bool:
    """Return whether most of a group is made in code without symbols, and no caller has a line either."""
    recorded = groups.census
    heaviest = np.where(groups.group_of_band == group, recorded.band_weights, -1).argmax()
    if (node := recorded.bands["node"][heaviest]) < 0 or recorded.bands["src"][heaviest]:
        return False
    return is_unnamed(procedures(run).name[call_tree(run).procedure[node]])


def stands_behind(run: Run, groups: Grouping, group: int, larger: int) -> bool:
    """Return whether a procedure is the better one to name than a larger one that grows with it.

    It is if only it is own code, as when a library hands its result to a callback. It is also if the larger one is
    a helper that it calls on the very line where it grows itself, as in `cache.Store(key, clone(value))`.
    """
    procedure, maker = groups.subject(group).id, groups.subject(larger).id
    if procedure is None or maker is None or not groups.census.records("node"):
        return False
    is_own = own_code(run).procedures
    if not (is_own[procedure] and is_own[maker]):
        return bool(is_own[procedure])
    if not (has_lines(run) and adviser_of(run).has_lines_of_calls):
        return False
    own_place, calling_place = (_place_of_rise(run, groups, each, procedure) for each in (group, larger))
    return own_place is not None and own_place == calling_place


def _place_of_rise(run: Run, groups: Grouping, group: int, procedure: int) -> str | None:
    """Return the line of a procedure through which most of a group's rise goes, if most goes through it at all."""
    recorded, tree = groups.census, call_tree(run)
    nodes = recorded.bands["node"]
    bands = np.flatnonzero((groups.group_of_band == group) & (nodes >= 0))
    rises = _rises(recorded, bands)
    is_under = tree.under(tree.procedure == procedure)[nodes]
    if rises[is_under].sum() <= rises.sum() / 2:
        return None
    return place_of_bands(run, recorded.id, rises, procedure)


def _site_of(run: Run, groups: Grouping, group: int) -> Site | None:
    """Return the code that a group stands for; for a library routine, the program's own code that calls it."""
    recorded, procedure = groups.census, groups.subject(group).id
    bands = np.flatnonzero(groups.group_of_band == group)
    heaviest = bands[recorded.band_weights[bands].argmax()]
    site = Site(procedure=groups.short_name(group), src=recorded.bands["src"][heaviest])
    if procedure is None:  # A type is made in many places, but a stack or an info table has one.
        return site if groups.dimension in ("procedure", "band") and site.src else None
    site = replace(site, is_own=bool(own_code(run).procedures[procedure]))
    if recorded.records("node"):
        return site_on_stacks(run, recorded, site, procedure, bands[recorded.bands["node"][bands] >= 0])
    if (caller := likely_caller(run, procedure)) is None:
        return site
    known, rivals = procedures(run), rival_callers(run, procedure)
    return Site(
        procedure=known.unique_name[caller],
        src=None if rivals else known.src[caller],
        by_way_of=site.procedure,
        rivals=one_of(run, rivals) if rivals else None,
    )


def site_on_stacks(run: Run, recorded: Census, site: Site, procedure: int, bands: BandIds) -> Site:
    """Return the site with what the bands' stacks add: the line, and the routine that is called there."""
    nodes, weights = recorded.bands["node"][bands], recorded.band_weights[bands]
    rises = _rises(recorded, bands)
    if has_lines(run):
        site = replace(site, src=place_of_bands(run, recorded.id, rises, procedure) or site.src)
    site = replace(site, by_way_of=by_way_of(run, nodes, weights))
    if not len(bands):
        return site
    rises_most = int(nodes[rises[bands].argmax()])
    return adviser_of(run).refine_site(run, site, rises_most)


def _rises(recorded: Census, bands: BandIds) -> Sizes:
    """Return a weight for every band: for these, their size in the later half less the earlier, and else 0.

    If none of these grows, each has its whole size.
    """
    middle = recorded.offsets[len(recorded.times) // 2]
    early = sum_by(recorded.band_index[:middle], recorded.size[:middle], recorded.band_count)[bands]
    whole = recorded.band_weights[bands]
    rises = np.maximum(whole - 2 * early, 0)
    weights = np.zeros(recorded.band_count)
    weights[bands] = rises if rises.any() else whole
    return weights


def _next_step(run: Run, groups: Grouping, name: str) -> Advice:
    topic = "leak_holder" if groups.census.of_holders else _TOPICS.get(groups.dimension, "leak_band")
    advice = advise(run, topic, name, census=groups.census)
    return advice if advice.text else advise(run, "leak", name, "Look at what still refers to it.", groups.census)
