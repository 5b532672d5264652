"""A flame graph as folded stacks: a line for each stack, such as `main;parse;split 4096`."""

from collections.abc import Iterable
from pathlib import Path

from viewer.data import units
from viewer.data.errors import UsageError
from viewer.export.files import replacing
from viewer.views.content import Content


def save_stacks(content: Content, target: Path, inputs: Iterable[str]) -> None:
    """The format cannot escape a semicolon, so one in a name becomes a comma."""
    if content.stacks is None:
        raise UsageError(f"{target}: only the views flame and inverted-flame can be written as folded stacks.")
    with replacing(target, inputs) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        for frames, cost in content.stacks():
            file.write(f"{';'.join(units.printable(frame).replace(';', ',') for frame in frames)} {cost}\n")
