"""A run's findings, key figures and notes as Markdown, for an issue or the page of a CI job."""

import re
from collections.abc import Sequence

from viewer.data import units
from viewer.data.analysis.metadata import metadata
from viewer.data.findings.ranking import findings
from viewer.data.run import Run
from viewer.export.summary import figures_section
from viewer.views.bookmarks import Mark
from viewer.views.overview import headline, remarks

# Beside Markdown's own signs, those of GitHub's tables, formulas, emoji, mentions and links to issues.
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$#@]|:(?=\w+:|//)")


def _text(text: str) -> str:
    """Return a profile's words so that they stay words."""
    return _MARKUP.sub(r"\\\g<0>", units.printable(text))


def _item(text: str) -> str:
    """At the start of a line, a sign or a number would begin another list."""
    return re.sub(r"^(\s*\d*)([-+.)=])", r"\1\\\2", _text(text).lstrip())


def _bookmark(mark: Mark) -> str:
    """Return the item of a bookmark. A backslash at a line's end keeps the lines of its note apart."""
    lines = [" ".join(line.split()) for line in mark.note.splitlines() if line.strip()] or ["No note"]
    lines[-1] += f" ({mark.description})"
    return "\\\n  ".join(map(_item, lines))


def _code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " * ("`" in text)
    return f"{fence}{padding}{units.printable(text)}{padding}{fence}"


def markdown(run: Run, marks: Sequence[Mark] = ()) -> str:
    name, about = headline(run)
    lines = [f"### {_text(name)} ({_text(about)})", ""]
    if command := metadata(run).values.get("command"):
        lines += [_code(command), ""]
    for finding in findings(run):
        step, flags = finding.next_step
        parts = [f"- **{_text(finding.title)}.**", _text(finding.text), _text(step), _code(flags) if flags else ""]
        lines.append(" ".join(filter(None, parts)))
    if figures := figures_section(run).cells:
        lines += ["", "| Figure | Value |", "|---|--:|"]
        lines += [f"| {_text(title)} | {_text(value)} |" for title, value, *_ in figures]
    lists = {
        "Bookmarks": [_bookmark(mark) for mark in marks],
        "Notes": [_item(remark) for remark in remarks(run)],
        "Problems": [_item(problem) for problem in metadata(run).problem_lines],
    }
    for title, items in lists.items():
        if items:
            lines += ["", f"**{title}**", "", *(f"- {item}" for item in items)]
    return "\n".join(lines) + "\n"
