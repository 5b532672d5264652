"""What the views of procedures share: titles, tooltips, menus, and narrowing by type."""

from viewer.data import units
from viewer.data.content import Choice, Switch
from viewer.data.index.about import about
from viewer.data.index.groups import bands_of
from viewer.data.index.procedures import procedures
from viewer.data.index.tree import TreeIndex
from viewer.data.model.formats import Advice
from viewer.data.queries.shared.focus import series_with
from viewer.data.run import Run
from viewer.data.selection import Change, Selection, Subject, displaying


def code_title(run: Run) -> str:
    return units.sentence_case(units.plural_of(about(run).procedure_word))


def costs_switch(selection: Selection, option: str) -> Switch:
    own = getattr(selection.display, option)
    choices = [
        Choice(label, own == value, displaying(**{option: value}))
        for label, value in (("With callees", False), ("Own", True))
    ]
    return Switch("Costs", choices, seats=0)


def narrowing(selection: Selection) -> tuple[Subject, ...]:
    """The subjects that the live columns of procedures are narrowed to, where a series records both."""
    return tuple(
        subject for subject in (*selection.drill, *selection.subjects) if not subject.is_code or subject.without
    )


def unnarrowed_hint(run: Run, selection: Selection) -> Advice | None:
    """Procedure and type are seldom recorded together, and the link is never invented."""
    subject, found = next(reversed(narrowing(selection)), None), series_with(run, selection, "procedure")
    if subject is None or subject.without or (found and bands_of(run, found.id, subject) is not None):
        return None
    text, flags = about(run).advice("procedures_of_type", subject.name) if subject.facet == "type" else Advice("")
    word = units.plural_of(about(run).procedure_word)
    return Advice(
        f"Showing all {word}: this run does not record which of them made {subject.name}. {text}".strip(), flags
    )


def node_path(run: Run, tree: TreeIndex, node: int) -> str:
    return " > ".join(procedures(run).name[tree.procedure[tree.path(node)]])


def procedure_heading(run: Run, procedure: int) -> list[str | None]:
    known = procedures(run)
    name, label = known.name[procedure], known.label[procedure]
    return [
        name,
        label if label != name else None,
        " · ".join(filter(None, (known.module[procedure], known.src[procedure]))),
    ]


def code_menu(subject: Subject) -> list[tuple[str, Change]]:
    return [
        ("Show Callers and Callees", lambda s: s.choose(subject).showing(code="callers")),
        ("Show Source", lambda s: s.choose(subject).showing(code="source")),
    ]
