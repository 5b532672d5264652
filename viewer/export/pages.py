"""Fill and write the templates of resources/pages: one file each, with no script and nothing to fetch."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from viewer.bundled import RESOURCES
from viewer.data import units
from viewer.export.files import replacing
from viewer.export.svg import paint
from viewer.views.palette import ROLES


def render(template: str, **values: Any) -> str:
    """Return a page whose template extends page.html. All text is escaped."""
    import jinja2  # Few calls of `compare` need it.

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(RESOURCES / "pages"),
        autoescape=True,
        trim_blocks=True,
        finalize=lambda value: units.printable(value) if type(value) is str else value,
    )
    templates.globals |= {"roles": ROLES, "paint": paint}
    return templates.get_template(template).render(**values)


def save_page(page: str, target: Path, inputs: Iterable[str]) -> None:
    with replacing(target, inputs) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
