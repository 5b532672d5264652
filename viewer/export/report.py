"""One self-contained HTML page, with no scripts and no network. Its template is resources/report.html."""

import base64

import jinja2

from viewer.bundled import RESOURCES
from viewer.data import units
from viewer.data.analysis.findings import findings
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.selection import Selection
from viewer.data.run import Run
from viewer.export.summary import figures_section, top_sections
from viewer.views.content import Content
from viewer.views.overview import headline, inventory, remarks
from viewer.views.registry import VIEWS


def report_charts(run: Run) -> list[Content]:
    contents = (VIEWS[view].content(run, Selection()) for view in ("heap", "pauses", "flame"))
    return [content for content in contents if content.chart]


def page(run: Run, pictures: dict[str, bytes], more_remarks: list[str]) -> str:
    """Return the page. `pictures` are PNG files by their titles."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(RESOURCES),
        autoescape=True,
        trim_blocks=True,
        finalize=lambda value: units.printable(value) if type(value) is str else value,
    )
    return templates.get_template("report.html").render(
        name=headline(run)[0],
        about=headline(run)[1],
        files=inventory(run)[0],
        findings=findings(run),
        figures=figures_section(run),
        pictures={title: base64.b64encode(picture).decode() for title, picture in pictures.items()},
        top_rows=top_sections(run),
        notes=remarks(run) + more_remarks,
        problems=metadata(run).problem_lines,
    )
