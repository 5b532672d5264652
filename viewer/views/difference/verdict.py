"""A difference in words: its verdict, a tile for each main figure, and why the runs may not be comparable."""

import numpy as np

from viewer.data import units
from viewer.data.analysis.key_metrics import key_metrics
from viewer.data.analysis.live.focus import main_grouping
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.stacks.folding import knows_callers_of_libraries
from viewer.data.analysis.stacks.library import allocating_routine
from viewer.data.comparing.changes import (
    FigureChange,
    differ_in_flags_alone,
    executables,
    figure_changes,
    setup_mismatches,
)
from viewer.data.comparing.endings import losses_beside, usual_ending
from viewer.data.comparing.fates import LEAK_KINDS, Fate, Outcome, fates
from viewer.data.comparing.matching import by_own_procedure, by_owner, by_type, differ_in_own_code
from viewer.data.comparing.timing import Shares, unlike_shares
from viewer.data.run import Run
from viewer.views.content import Tile
from viewer.views.content.common import Target
from viewer.views.difference.doubts import NOTES, REASONS
from viewer.views.difference.fates import COLOURS
from viewer.views.overview import MAIN_FIGURES, amount, metric_title, tile_title
from viewer.views.setups import mismatch_line, mismatch_lines

#: These doubts have a warning of their own, or hold for every run of their kind.
_UNSAID_DOUBTS = ("", "censuses", "profiler", "processor", "ending")
_SAID_OF_A_LEAK = {
    Outcome.GONE: "{leak} is gone",
    Outcome.SMALLER: "{leak} is smaller, but still there",
    Outcome.SAME: "{leak} is still there",
    Outcome.LARGER: "{leak} is larger",
    Outcome.NEW: "there is a new leak",
    Outcome.CANNOT_TELL: "these runs cannot tell whether {leak} is gone",
}
_SAID_OF_A_DEATH = {
    Outcome.GONE: "it no longer runs out of memory",
    Outcome.SAME: "it still runs out of memory",
    Outcome.NEW: "it now runs out of memory",
}
_MOST_NAMED = 2  # figures that rose, and figures that fell
_LARGE_PART = 0.3  # of a change, for one row to be named


def _main_changes(old: Run, new: Run) -> list[FigureChange]:
    changes = figure_changes(old, new)
    keys = (next((key for key in group if key in changes), None) for group in MAIN_FIGURES)
    return [changes[key] for key in keys if key]


def _relative(change: FigureChange) -> str:
    return units.change(change.relative) or "new"


def tiles(old: Run, new: Run) -> list[Tile]:
    return [_tile(new, change) for change in _main_changes(old, new)]


def _tile(run: Run, change: FigureChange) -> Tile:
    title = metric_title(run, change.new)
    tip = [title, " → ".join(units.exact(metric.value, metric.unit) for metric in (change.old, change.new))]
    if change.doubt:
        tip.append(f"This may not be the code's doing: {REASONS[change.doubt]}.")
    elif not change.is_clear:
        tip.append("A change this small may be noise.")
    colour = "other" if not change.is_clear else "worse" if change.relative > 0 else "better"
    title, note = tile_title(run, change.new)
    amounts = f"{amount(change.old)} → {amount(change.new)}"
    return Tile(title, _relative(change), amounts, colour, Target("\n".join(tip)), NOTES.get(change.doubt, note))


def verdict(old: Run, new: Run) -> str:
    """Return a sentence on any leak, and one on the figures. Those count only where their change is clear."""
    changes = _main_changes(old, new)
    if changes and changes[0].doubt == "repeat":
        return f"Any difference is noise or other input, since {REASONS['repeat']}."
    clear = [change for change in changes if change.is_clear]
    is_tuning = differ_in_flags_alone(old, new)
    figures = "with the new flags, " * bool(clear and is_tuning) + _on_figures(old, new, changes)
    if grave := _grave_fates(old, new):
        lead = "" if is_tuning else _lead({COLOURS.get(fate.outcome, "") for fate in grave})
        said = _on_fates(grave)
        opening = f"{lead}: {said}" if lead else units.sentence_case(said)
        return f"{opening}. {units.sentence_case(figures)}."
    if clear and not is_tuning:
        return f"{_lead({'worse' if change.relative > 0 else 'better' for change in clear})}: {figures}."
    return f"{units.sentence_case(figures)}."


def _grave_fates(old: Run, new: Run) -> list[Fate]:
    """Return those of leaks and of running out of memory, which outweigh any figure."""
    grave = [fate for fate in fates(old, new) if fate.finding.kind in (*LEAK_KINDS, "out_of_memory")]
    leaks = [fate for fate in grave if fate.finding.kind in LEAK_KINDS]
    return leaks + [fate for fate in grave if fate not in leaks and fate.outcome in _SAID_OF_A_DEATH]


def _on_fates(grave: list[Fate]) -> str:
    """Return a clause for each distinct outcome. What only the new run shows, and may not be new, comes last."""
    unplaced = [fate for fate in grave if fate.outcome is Outcome.CANNOT_TELL and not fate.old]
    old_leaks = {fate.outcome for fate in grave if fate.old and fate.finding.kind in LEAK_KINDS}
    leak = "one leak" if len(old_leaks) > 1 else "the leak"
    clauses = [_said(fate, leak) for fate in grave if fate not in unplaced]
    said = _listed(list(dict.fromkeys(clauses)), "and")
    if not unplaced:
        return said
    if all(fate.finding.kind == "growth" for fate in unplaced):
        link, what = ", and ", "growth"
    elif old_leaks:
        link, what = ", but ", "another"
    else:
        link, what = ", and ", "a leak"
    return link.join(filter(None, [said, f"the new run shows {what} that the old one may have had too"]))


def _said(fate: Fate, leak: str) -> str:
    if fate.finding.kind not in LEAK_KINDS:
        return _SAID_OF_A_DEATH[fate.outcome]
    return _SAID_OF_A_LEAK[fate.outcome].format(leak=leak)


def _lead(directions: set[str]) -> str:
    """Return one word for changes that are each "better", "worse" or neither; or nothing if no word is fair."""
    if "worse" in directions:
        return "Mixed" if "better" in directions else "Worse"
    return "Better" if directions == {"better"} else ""


def _on_figures(old: Run, new: Run, changes: list[FigureChange]) -> str:
    if not changes:
        return "these runs have no key figure in common"
    doubts = [change.doubt for change in changes if change.doubt not in _UNSAID_DOUBTS]
    unsettled = f"; the rest cannot be compared, since {REASONS[doubts[0]]}" if doubts else ""
    if clear := [change for change in changes if change.is_clear]:
        only_times = all(change.new.unit in ("seconds", "megacycles") for change in clear)
        noise = ", though with one run each that may be noise" * only_times
        return f"{_movements(old, new, clear)}{noise}{unsettled}"
    if settled := [_name(new, change) for change in changes if not change.doubt]:
        return f"no clear difference in {_listed(settled, 'or')}{unsettled}"
    return f"cannot tell which figures are better, since {REASONS[changes[0].doubt]}"


def _movements(old: Run, new: Run, changes: list[FigureChange]) -> str:
    fell = [change for change in changes if change.relative < 0][:_MOST_NAMED]
    rose = [change for change in changes if change.relative > 0][:_MOST_NAMED]
    phrases = [_phrase(old, new, change, in_full=not at) for at, change in enumerate([*fell, *rose])]
    return ", but ".join(filter(None, (_listed(phrases[: len(fell)], "and"), _listed(phrases[len(fell) :], "and"))))


def _listed(words: list[str], last: str) -> str:
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _name(run: Run, change: FigureChange) -> str:
    title = "Allocation" if change.key == "allocated" else metric_title(run, change.new).removesuffix(" (census)")
    return title if title[:2].isupper() else title[0].lower() + title[1:]


def _phrase(old: Run, new: Run, change: FigureChange, *, in_full: bool) -> str:
    moved = f"{_name(new, change)} {'rose' if change.relative > 0 else 'fell'}"
    if not in_full:
        return f"{moved} to {amount(change.new)} ({_relative(change)})"
    return f"{moved} from {amount(change.old)} to {amount(change.new)}{_where(old, new, change)}"


def _where(old: Run, new: Run, change: FigureChange) -> str:
    """Return the owner, procedure or type that moved most in the same direction, if it is much of the change."""
    whole = change.new.value - change.old.value
    for matched in (by_owner(old, new), by_own_procedure(old, new), by_type(old, new)):
        if change.key in matched.measures and matched.old[change.key].unit == change.old.unit and matched.names:
            parts = matched.change(change.key) / whole
            shorten, most = metadata(new).vocabulary.shorten, matched.names[int(np.argmax(parts))]
            larger = new if whole > 0 else old
            routine = (
                allocating_routine(larger, most)
                if change.key == "allocated" and knows_callers_of_libraries(larger)
                else None
            )
            name = shorten(most) + (f", by way of {shorten(routine)}" if routine else "")
            return f" (most in {name})" if parts.max() >= _LARGE_PART else ""
    return ""


def warnings(old: Run, new: Run) -> list[str]:
    """Return why two runs may not be comparable."""
    lines = [
        f"In the {side} run, {why}. Its sums and peaks may be too low, so a change may not be real."
        for side, run, other in (("old", old, new), ("new", new, old))
        for why in losses_beside(run, other)
    ]
    if ending := usual_ending(old, new):
        lines.append(f"In both runs, {ending}, which is taken for its usual end.")
    lines += _on_setups(old, new) + _on_times(old, new)
    if differ_in_own_code(old, new):
        lines.append("The runs differ in what is taken as own code. Name it for both with --own.")
    before, after = (metadata(run).values.get("time_basis") for run in (old, new))
    if before and after and before != after:
        lines.append(f"The times and allocation totals differ in kind: {before} against {after}.")
    censuses = [groups.census for groups in map(main_grouping, (old, new)) if groups]
    for attribute in ("breakdown", "filter", "unit") if len(censuses) == 2 else ():
        before, after = (getattr(recorded, attribute) or "none" for recorded in censuses)
        if before != after:
            lines.append(f"The censuses differ in {attribute}: {before} against {after}.")
    if len(censuses) == 1 and all(mismatch.key != "census_interval" for mismatch in setup_mismatches(old, new)):
        lines.append(
            f"Only the {'old' if main_grouping(old) else 'new'} run has a census, which also lengthens its pauses."
        )
    for key in ("allocated", "pause_time", "peak_residency"):
        one, other = (key_metrics(run).get(key) for run in (old, new))
        if one and other and one.unit != other.unit:
            lines.append(f"{metric_title(old, one)} is in {one.unit} against {other.unit}, and is left out.")
    return lines


def _on_setups(old: Run, new: Run) -> list[str]:
    if not differ_in_flags_alone(old, new):
        return mismatch_lines(setup_mismatches(old, new))
    if executables(old, new):
        return []
    lines = list(map(mismatch_line, setup_mismatches(old, new)))
    return [*lines[:-1], f"{lines[-1]} The changes are put down to that, since nothing shows that the code differs."]


def _cores_got(shares: Shares) -> str:
    who = "In their pauses, the runs" if shares.in_pauses else "The runs"
    if max(shares.old, shares.new) > 1:
        return f"{who} got {shares.old:.1f} and {shares.new:.1f} cores"
    return f"{who} got {shares.old:.0%} and {shares.new:.0%} of a core"


def _on_times(old: Run, new: Run) -> list[str]:
    """Return why some times are not counted, if that hides a large change."""
    hidden = [change for change in _main_changes(old, new) if change.is_large]
    lines = []
    if slowed := [change.key for change in hidden if change.doubt == "processor"]:
        overall, in_pauses = (unlike_shares(old, new, in_pauses=each) for each in (False, True))
        times = "wall times" if overall and in_pauses else "run times" if "wall_time" in slowed else "pause times"
        if shares := overall or in_pauses:
            lines.append(f"{_cores_got(shares)}, so their {times} say nothing.")
    if any(change.doubt == "ending" for change in hidden):
        lines.append("Nothing shows that both runs ended by themselves, so their lengths say nothing.")
    return lines
