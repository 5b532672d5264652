"""The inverted tree, and frames that are charged to their callers."""

import re

import pytest

from tests.support import cell, names, report, titled
from viewer.data import load
from viewer.data.analysis.selection import Folding, Selection
from viewer.views.registry import VIEWS

#: `walk` calls itself by way of `step`, and both `step` and `save` call `copy`.
STACKS = [(0, "MAIN", 0), (1, "walk", 1), (2, "step", 10), (3, "walk", 100), (3, "copy", 1000)]
STACKS += [(1, "save", 10_000), (2, "copy", 100_000)]


@pytest.fixture
def run(write):
    text = re.sub(r"Main\.hs:\d+:", "Main.hs:1:", report(STACKS))
    with load(write("a.prof", re.sub(r"(copy +)Main Main", r"\1Text Text", text))) as opened:
        yield opened


def view(run, name, **folds):
    return VIEWS[name].content(run, Selection(measure="allocated", folding=Folding(**folds)))


def stacks(run, name="flame", **folds):
    return {" ".join(frames): cost for frames, cost in view(run, name, **folds).stacks()}


def test_the_inverted_tree_splits_each_self_cost_by_its_callers(run):
    table = view(run, "inverted").table
    paths = next(column for column in table.columns if column.key == "path").values
    costs = {paths[row]: titled(table, "Allocated").values[row] for row in table.rows(zero_cost=False)}
    assert (costs["copy"], costs["copy > save"], costs["copy > step > walk > MAIN"]) == (101_000, 100_000, 1000)
    assert (costs["walk"], costs["walk > MAIN"], costs["walk > step"]) == (101, 1, 100)
    assert stacks(run, "inverted-flame") == {" ".join(path.split()[::-1]): cost for path, cost in stacks(run).items()}


@pytest.mark.parametrize("folds", [{"procedures": ("copy",)}, {"modules": ("Text",)}])
def test_a_procedure_or_its_module_is_charged_to_its_callers(run, folds):
    assert stacks(run, **folds) == {
        "MAIN walk": 1,
        "MAIN walk step": 1010,
        "MAIN walk step walk": 100,
        "MAIN save": 110_000,
    }
    assert names(view(run, "flat", **folds).table)[:3] == ["save", "step", "walk"]


def test_recursion_folds_into_the_outer_call(run):
    folded = stacks(run, recursion=True)
    assert (folded["MAIN walk"], "MAIN walk step walk" in folded) == (101, False)
    assert sum(folded.values()) == 111_111


def test_live_memory_goes_to_the_caller_too(demo):
    whole = cell(VIEWS["tree"].content(demo, Selection()).table, "ingest", "Peak live")
    folded = Selection(folding=Folding(procedures=("record", "bump", "parseLine", "renderLine", "number", "millis")))
    assert cell(VIEWS["flat"].content(demo, folded).table, "ingest", "Peak live") == pytest.approx(whole, rel=0.001)
