"""Make up for what V8 leaves out of a site: it records only where a function starts, and many have no name."""

import re
from dataclasses import replace

import numpy as np

from viewer.data.analysis.metadata import origin_text
from viewer.data.analysis.names import parse_source
from viewer.data.analysis.sources import Search, find_source
from viewer.data.analysis.stacks.code import call_tree, procedures
from viewer.data.analysis.stacks.folded_run import unfolded
from viewer.data.analysis.stacks.library import own_callers
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.findings.diagnosis import Site
from viewer.data.importers.v8.names import ANONYMOUS
from viewer.data.model.origin import Origin
from viewer.data.run import Run

#: Comments, strings and regular expressions, in which a bracket means nothing.
_NO_CODE = re.compile(
    r"//.*|/\*[\s\S]*?(?:\*/|\Z)"
    r"""|'(?>\\.|[^'\\\n])*+'?|"(?>\\.|[^"\\\n])*+"?|`(?>\\[\s\S]|[^`\\])*+`?"""
    r"|(?<=[(=,:]) ?/(?>\\.|[^/\\\n]){1,200}+/"
)
_LONGEST_FUNCTION = 300  # lines
_MOST_STACKS = 100
_FEW_LINES = 12  # A longer function is no place to look at.


def refine_site(run: Run, site: Site, node: int) -> Site:
    """Return the site with all the lines of its function, and for an anonymous one with the caller that has a name."""
    if not site.is_own:
        return site
    return replace(site, src=_lines_of(run, site), called_by=_named_caller(run, node))


def _named_caller(run: Run, node: int) -> str | None:
    """Return the nearest named caller of an anonymous function, on the stack from which least has been inlined."""
    tree, known, maker = call_tree(run), procedures(run), int(own_callers(run)[node])
    if known.name[tree.procedure[maker]] != ANONYMOUS or not (callers := _named_callers(run, maker)):
        return None
    namesakes = np.flatnonzero(tree.procedure == tree.procedure[maker])[:_MOST_STACKS].tolist()
    stacks = [stack for each in namesakes if callers[-1] in (stack := _named_callers(run, each))]
    return str(known.unique_name[max([callers, *stacks], key=len)[-1]])


def _named_callers(run: Run, node: int) -> list[int]:
    """Return the program's own functions that have a name on a node's stack, the outermost first."""
    tree, known = call_tree(run), procedures(run)
    stack = tree.procedure[tree.path(node)].tolist()
    return [each for each in stack if own_code(run).procedures[each] and known.name[each] != ANONYMOUS]


def _lines_of(run: Run, site: Site) -> str | None:
    """Return the span of the function; in a long one, the line that calls the routine, if only one does."""
    span, origin = parse_source(site.src), Origin.from_text(origin_text(unfolded(run)))
    if not (span and (source := find_source(origin, span.file, Search([], None)))):
        return site.src
    lines = function_lines(source.lines()[span.first_line - 1 :][:_LONGEST_FUNCTION])
    if len(lines) > _FEW_LINES and site.by_way_of:
        call = re.compile(rf"\b{re.escape(site.by_way_of)}\(")
        calling = [number for number, line in enumerate(lines, span.first_line) if call.search(line)]
        if len(calling) == 1:
            return f"{span.file}:{calling[0]}"
    return f"{span.file}:({span.first_line},1)-({span.first_line + len(lines) - 1},1)" if len(lines) > 1 else site.src


def function_lines(lines: list[str]) -> list[str]:
    """Return the code of the function that starts in the first of these lines; nothing if its end is not found."""
    code = _NO_CODE.sub(lambda text: "\n" * text[0].count("\n"), "\n".join(lines)).split("\n")
    depth = 0
    for count, line in enumerate(code, 1):
        for bracket in re.findall(r"[][(){}]", line):
            depth = depth + 1 if bracket in "([{" else max(depth - 1, 0)  # The first line may close what came before.
        if not depth and not line.rstrip().endswith("=>"):
            return code[:count]
    return []
