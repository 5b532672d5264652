"""What the window says of own code: the switch of frames, what was taken as own, and the menu that corrects it."""

from dataclasses import replace

from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.selection import Change, OwnCodeCorrection, Selection, folding
from viewer.data.analysis.stacks import code
from viewer.data.analysis.stacks.folded_run import unfolded
from viewer.data.analysis.stacks.folding import folded_away, has_library_frames, opening_folding
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.model.own_code import Code
from viewer.data.run import Run
from viewer.views.content import Choice, Switch


def library_switch(run: Run, selection: Selection) -> list[Switch]:
    """Return the switch that folds library frames, if any stack has one below its root."""
    if not has_library_frames(unfolded(run)):
        return []
    labels = {True: "Own code", False: "All frames"}
    tips = {
        True: f"Charge library frames to their callers. Own code: {own_code(run).words}.",
        False: "Show library frames",
    }
    choices = [
        Choice(labels[on], selection.folding.library == on, folding(library=on, opened=()), tips[on]) for on in labels
    ]
    return [Switch("Frames", choices, inline_limit=0)]


def taken_as_own(run: Run) -> list[str]:
    """Return a line that says what was taken as own, if the run opens on that or the user has corrected it."""
    own = own_code(run)
    if own.corrections and code.call_tree(run) and not own.procedures.any():
        return [f"Own code: {own.words} (no {metadata(run).term('procedure')} matches)"]
    return [f"Own code: {own.words}"] if own.corrections or opening_folding(run) else []


def correcting_menu(run: Run, chosen: Code) -> list[tuple[str, Change]]:
    """Return the ways to correct the guess for a procedure or a type, and its like."""
    own = own_code(run)
    if not chosen.name or chosen.name in metadata(run).vocabulary.synthetic_names:
        return []
    is_own = own.is_own(chosen)
    # The guess may be wrong for a whole library, or for one package of the program's own.
    prefixes = dict.fromkeys(filter(None, (own.prefix_of(chosen), chosen.module)))
    menu: list[tuple[str, Change]] = []
    for prefix in prefixes:
        corrected = OwnCodeCorrection((*own.corrections, ("-" if is_own else "+") + prefix))
        menu.append((f"Treat {prefix} as {'a Library' if is_own else 'Own Code'}", corrected))
    return [*menu, ("Guess Own Code Again", OwnCodeCorrection(()))] if own.corrections else menu


def with_wanted_frames(run: Run, selection: Selection) -> Selection:
    """Return the selection with all frames, if it asks for procedures that own code has folded away."""
    if not (selection.folding.library and has_library_frames(run)):
        return selection
    by_name = [subject for subject in selection.all_subjects if subject.dimension in ("procedure", "module")]
    wanted = [code.procedures(run).of_subject(subject) for subject in by_name]
    if selection.search:
        wanted.append(code.matching_procedures(run, selection.search))
    is_gone = folded_away(run)
    if any(procedures.any() and is_gone[procedures].all() for procedures in wanted):
        return replace(selection, folding=replace(selection.folding, library=False, opened=()))
    return selection
