"""A difference in words: one sentence, a tile for each main figure, and why the runs may not be comparable."""

import numpy as np

from viewer.data import units
from viewer.data.analysis.key_metrics import key_metrics
from viewer.data.analysis.live.focus import main_grouping
from viewer.data.analysis.losses import all_losses
from viewer.data.analysis.metadata import metadata
from viewer.data.comparing.changes import FigureChange, figure_changes, setup_mismatches
from viewer.data.comparing.matching import by_procedure, by_type
from viewer.data.comparing.setups import TUNING
from viewer.data.run import Run
from viewer.views.content import Tile
from viewer.views.content.common import Target
from viewer.views.overview import MAIN_FIGURES, amount, metric_title, tile_title
from viewer.views.setups import MISMATCH_NAMES, mismatch_lines

_DOUBTS = {
    "loss": "a run is incomplete",
    "basis": "they are not measured alike",
    "repeat": "both runs are of one executable, with the same arguments and flags",
    "censuses": "censuses take part of it",
    "profiler": "the profiler takes most of it",
} | {key: f"the {name} differ" for key, name in MISMATCH_NAMES.items()}
_NOTES = {"loss": "run incomplete", "basis": "not measured alike", "censuses": "with censuses"}
_NOTES |= {"repeat": "same executable", "profiler": "with the profiler"}
_NOTES |= dict.fromkeys(MISMATCH_NAMES, "other setup") | dict.fromkeys(TUNING, "other flags")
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
        tip.append(f"This may not be the code's doing: {_DOUBTS[change.doubt]}.")
    elif not change.is_clear:
        tip.append("A change this small may be noise.")
    colour = "other" if not change.is_clear else "worse" if change.relative > 0 else "better"
    title, note = tile_title(run, change.new)
    amounts = f"{amount(change.old)} → {amount(change.new)}"
    return Tile(title, _relative(change), amounts, colour, Target("\n".join(tip)), _NOTES.get(change.doubt, note))


def verdict(old: Run, new: Run) -> str:
    """Return one sentence. It rests only on changes that are clear, and that nothing but the code explains."""
    changes = _main_changes(old, new)
    if not changes:
        return "These runs have no key figure in common."
    if changes[0].doubt == "repeat":
        return f"Any difference is noise or other input, since {_DOUBTS['repeat']}."
    doubts = [change.doubt for change in changes if change.doubt not in ("", "censuses", "profiler")]
    unsettled = f"; the rest cannot be compared, since {_DOUBTS[doubts[0]]}" if doubts else ""
    if clear := [change for change in changes if change.is_clear]:
        rises = {change.relative > 0 for change in clear}
        lead = "Mixed" if len(rises) > 1 else "Worse" if rises.pop() else "Better"
        only_times = all(change.new.unit in ("seconds", "megacycles") for change in clear)
        noise = ", though with one run each that may be noise" * only_times
        return f"{lead}: {_movements(old, new, clear)}{noise}{unsettled}."
    by_tuning = all(mismatch.key in TUNING for mismatch in setup_mismatches(old, new))
    if by_tuning and (tuned := [change for change in changes if change.is_large and change.doubt in TUNING]):
        return f"The flags differ, so this says nothing of the code: {_movements(old, new, tuned)}."
    if settled := [_name(new, change) for change in changes if not change.doubt]:
        return f"No clear difference in {_listed(settled, 'or')}{unsettled}."
    return f"Cannot tell which is better, since {_DOUBTS[changes[0].doubt]}."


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
    """Return the procedure or type that moved most in the same direction, if it is a large part of the change."""
    whole = change.new.value - change.old.value
    for matched in (by_procedure(old, new), by_type(old, new)):
        if change.key in matched.measures and matched.old[change.key].unit == change.old.unit and matched.names:
            parts = matched.change(change.key) / whole
            name = metadata(new).vocabulary.shorten(matched.names[int(np.argmax(parts))])
            return f" (most in {name})" if parts.max() >= _LARGE_PART else ""
    return ""


def warnings(old: Run, new: Run) -> list[str]:
    """Return why two runs may not be comparable."""
    lines = [
        f"In the {side} run, {why}. Its sums and peaks may be too low, so a change may not be real."
        for side, run in (("old", old), ("new", new))
        for why in all_losses(run)
    ]
    lines += mismatch_lines(setup_mismatches(old, new))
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
