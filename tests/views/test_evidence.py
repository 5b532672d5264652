"""The views claim no more than the files show, and advise only what would help."""

from tests.support import EXAMPLES, FAULTS, FIXED, SAMPLES, names
from viewer.data import load
from viewer.data.analysis.selection import Selection
from viewer.data.findings.ranking import findings
from viewer.views.difference.page import difference
from viewer.views.difference.verdict import warnings
from viewer.views.record_more import gaps, how_to_record
from viewer.views.registry import VIEWS


def test_a_missing_measure_gets_no_advice_that_would_not_record_it():
    with load(EXAMPLES / "massif/massif.out.leaky") as run:
        assert how_to_record(run, "allocated") == "Valgrind massif never records this."
    with load(EXAMPLES / "mercury/Prof.Decl", EXAMPLES / "mercury/logscan.stderr.txt") as run:
        assert how_to_record(run, "time").endswith("mmc --make --profiling PROGRAM")
        assert "Pauses" not in gaps(run, [])


def test_the_threads_of_a_cut_eventlog_are_a_lower_bound(write):
    whole = FAULTS / "batches.eventlog"
    with load(whole) as run, load(write("cut.eventlog", whole.read_bytes()[:-2000])) as cut:
        assert VIEWS["threads"].content(run, Selection()).hint is None
        assert VIEWS["threads"].content(cut, Selection()).hint.text.startswith("At least these times: cut.eventlog")


def test_a_cut_file_is_not_shown_as_an_improvement(write):
    def coloured(old, new):
        panes = difference(old, new, Selection().showing(data="figures")).panes.values()
        tables = {pane.view: pane.table for pane in panes if pane.table is not None}
        return {name for name, t in tables.items() if any(c.judgement(row) for c in t.columns[1:] for row in t.rows())}

    whole = EXAMPLES / "ghc/tally.hp"
    with load(whole) as run, load(write("cut.hp", whole.read_bytes()[: whole.stat().st_size // 2])) as cut:
        assert warnings(run, run) == []
        with load(FIXED / "tally.hp") as fixed:
            assert {"figures", "flat"} <= coloured(run, fixed)
        assert warnings(run, cut)[0].startswith("In the new run, cut.hp is cut off.")
        assert warnings(cut, run)[0].startswith("In the old run, cut.hp is cut off.")
        assert coloured(run, cut) == coloured(cut, run) == set()


def test_time_outside_the_listed_pauses_is_not_called_the_programs():
    with load(EXAMPLES / "spidermonkey/leaky.log") as run:
        chart = VIEWS["heap"].content(run, Selection(measure="time"))
    assert names(chart.side) == ["GC pauses", "the rest"]
    assert "Minor collections are not listed" in chart.subtitle


def test_a_card_gives_a_reason_in_the_words_of_the_list():
    with load(SAMPLES / "spidermonkey/profile/ff153-browser.log") as run:
        assert findings(run)[0].text.endswith("for Alloc trigger.")
