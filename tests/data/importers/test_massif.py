import pytest

from tests.support import EXAMPLES, SAMPLES, cell, one, problems
from viewer.data import load
from viewer.data.analysis.compare import by_procedure
from viewer.data.analysis.findings import findings
from viewer.data.analysis.selection import Selection
from viewer.views.compare import matched_table
from viewer.views.panes import VIEWS

LEAKY = EXAMPLES / "massif/massif.out.leaky"
MASSIF = SAMPLES / "massif"


@pytest.mark.parametrize(("name", "peak"), [("leaky", 2_973_800), ("fixed", 320_016), ("stacks", 2_958_728)])
def test_the_peak_is_the_largest_total_of_ms_print(name, peak):
    with load(LEAKY if name == "leaky" else MASSIF / f"massif.out.{name}") as run:
        assert one(run, "SELECT max(size) FROM (SELECT sum(size) AS size FROM census GROUP BY sample)") == peak
        assert problems(run) == []


def test_it_has_a_tree_a_source_line_findings_and_a_comparison():
    with load(LEAKY) as leaky, load(MASSIF / "massif.out.fixed") as fixed:
        assert cell(VIEWS["tree"].content(leaky, Selection()).table, "serve", "Peak live") == 2_599_500 + 32_000
        assert VIEWS["source"].content(leaky, Selection()).subtitle == "server.c:8"
        assert [(f.kind, f.subject) for f in findings(leaky)] == [("leak", "copy_body")]
        assert [f.kind for f in findings(fixed)] == ["none"]
        assert (
            cell(matched_table(leaky, by_procedure(leaky, fixed), "peak_live"), "copy_body", "Change")
            == 320_000 - 2_899_500
        )
