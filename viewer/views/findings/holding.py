"""The path that holds a leak, a step to a line. A library's insides fold into one line, and own steps never do."""

from itertools import groupby, zip_longest
from typing import NamedTuple

from viewer.data import units
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.findings.diagnosis import Diagnosis, HoldingStep
from viewer.data.model.holding_paths import ELEMENT
from viewer.data.run import Run


class HoldingLine(NamedTuple):
    """An object with the field that leads on, such as `Service.BUS`; or several of a library's, as one."""

    text: str
    is_culprit: bool = False  # the field to fix, or what piles up
    inside: tuple[str, ...] = ()  # the steps that it opens into


class _Reference(NamedTuple):
    """A step of the path, written with the field by which it holds the next."""

    text: str
    type: str
    is_kept: bool
    is_culprit: bool


def holding_lines(run: Run, diagnosis: Diagnosis) -> list[HoldingLine]:
    """Return the lines from the root down, or only the holder if no path is known."""
    if not diagnosis.path:
        return [HoldingLine(diagnosis.holder, is_culprit=True)] if diagnosis.holder else []
    lines = []
    for is_kept, group in groupby(_references(run, diagnosis), lambda reference: reference.is_kept):
        references = list(group)
        if is_kept or len(references) == 1:
            lines += [HoldingLine(reference.text, reference.is_culprit) for reference in references]
        else:
            lines.append(_folded(run, references))
    return lines


def is_named_by(holder: str | None, field: str) -> bool:
    """Return whether a field or variable is part of a holder's name, as `.sessions` is of `Store.sessions`."""
    if not holder or field in ("", ELEMENT):
        return False
    return holder.endswith(field) or f"{field}." in holder or holder.startswith(f"{field} in ")


def _references(run: Run, diagnosis: Diagnosis) -> list[_Reference]:
    references = []
    path = diagnosis.path
    for before, step, following in zip_longest((None, *path[:-1]), path, path[1:]):
        assert step is not None
        field = following.field if following and following.field.startswith(".") else ""
        is_guilty = is_named_by(diagnosis.holder, field) or is_named_by(diagnosis.holder, _variable(step))
        is_own_variable = bool(_variable(step)) and (before is None or before.is_own)
        references.append(
            _Reference(
                text=(_variable(step) or metadata(run).vocabulary.shorten(step.type)) + field,
                type=step.type,
                is_kept=step.is_own or is_own_variable or is_guilty or following is None,
                is_culprit=is_guilty or following is None,
            )
        )
    return references


def _variable(step: HoldingStep) -> str:
    """Return the name of the variable that refers to a step, if one does."""
    return "" if step.field.startswith((".", "[")) else step.field


def _folded(run: Run, references: list[_Reference]) -> HoldingLine:
    own, first = own_code(run), references[0].type
    library = own.library_of_type(first) if own.is_library_type(first) else ""
    name = f"{library} {metadata(run).vocabulary.shorten(first)}".strip()
    return HoldingLine(
        f"{name} · {units.plural(len(references), 'step')}", inside=tuple(each.text for each in references)
    )
