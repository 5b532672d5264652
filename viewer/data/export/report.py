"""One self-contained HTML page: no scripts and no network."""

import base64
from html import escape

from viewer.data import units
from viewer.data.export.summary import Section, figures_section, remarks, top_sections
from viewer.data.findings import findings
from viewer.data.index.about import about
from viewer.data.queries.overview import headline, inventory
from viewer.data.run import Run

_STYLE = """
body { font: 15px/1.45 Inter, system-ui, sans-serif; color: #1b1f27; background: #f3f4f6; max-width: 1100px;
  margin: 0 auto; padding: 24px }
section { background: #fff; border: 1px solid #e2e5ea; border-radius: 8px; padding: 14px 18px; margin: 12px 0;
  overflow-x: auto }
h1 { font-size: 22px; margin: 0 } h2 { font-size: 16px; margin: 0 0 6px } p { margin: 4px 0 }
.quiet, th { color: #626b7a; font-weight: normal } .finding { border-left: 4px solid #e69f00 }
.leak { border-left-color: #d55e00 } .none { border-left-color: #009e73 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums } img { width: 100%; display: block }
td, th { padding: 3px 0 3px 28px; text-align: right; border-bottom: 1px solid #eef0f3; white-space: nowrap }
.text { text-align: left; white-space: normal; overflow-wrap: anywhere } tr > :first-child { padding-left: 0 }
code { background: #f3f4f6; padding: 1px 5px; border-radius: 4px }
"""


def _text(text: str) -> str:
    return escape(units.printable(text))


def _table(section: Section) -> str:
    def row(tag: str, cells: list[str]) -> str:
        kinds = (' class="text"' if column.is_text else "" for column in section.columns)
        return (
            "<tr>"
            + "".join(f"<{tag}{kind}>{_text(cell)}</{tag}>" for kind, cell in zip(kinds, cells, strict=True))
            + "</tr>"
        )

    lines = [row("th", section.titles)] if any(section.titles) else []
    lines += [row("td", cells) for cells in section.cells]
    return f"<section><h2>{_text(section.title)}</h2><table>\n" + "\n".join(lines) + "\n</table></section>"


def page(run: Run, pictures: dict[str, bytes], more_remarks: list[str]) -> str:
    """`pictures` are PNG files by their titles."""
    name, line = headline(run)
    parts = [f'<h1>{_text(name)}</h1><p class="quiet">{_text(line)}: {_text(inventory(run)[0])}</p>']
    for finding in findings(run):
        advice, flags = finding.next_step
        step = (
            f'<p class="quiet">{_text(advice)} {f"<code>{_text(flags)}</code>" if flags else ""}</p>' if advice else ""
        )
        parts.append(
            f'<section class="finding {finding.kind}"><h2>{_text(finding.title)}</h2>'
            f"<p>{_text(finding.text)}</p>{step}</section>"
        )
    parts.append(_table(figures_section(run)))
    for title, picture in pictures.items():
        parts.append(
            f'<section><img alt="{_text(title)}" '
            f'src="data:image/png;base64,{base64.b64encode(picture).decode()}"></section>'
        )
    parts += map(_table, top_sections(run))
    problems = about(run).problem_lines
    for title, lines in (("Notes", remarks(run) + more_remarks), ("Problems", problems)):
        if lines:
            parts.append(f"<section><h2>{title}</h2>{''.join(f'<p>{_text(text)}</p>' for text in lines)}</section>")
    head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    head += f"<title>{_text(name)}: heapglass</title>"
    return (
        f'<!DOCTYPE html>\n<html lang="en"><head>{head}<style>{_STYLE}</style></head><body>\n'
        + "\n".join(parts)
        + "\n</body></html>\n"
    )
