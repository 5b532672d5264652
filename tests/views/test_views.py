import os
from dataclasses import replace

import numpy as np
import pytest

from tests.support import EXAMPLES, GHC, SAMPLES, cell, eventlog, heap_profile, names, report
from tests.systems import needs_special_files
from viewer.data import load
from viewer.data.analysis.lookup import procedure_named, type_named
from viewer.data.analysis.metadata import main_track
from viewer.data.analysis.selection import Breakdown, Moment, Range, Selection, Subject
from viewer.data.analysis.sources import find_in
from viewer.data.findings.leaks.verdict import leak_verdict
from viewer.data.reading.source_code import LARGEST_SOURCE
from viewer.views.content.common import Pale
from viewer.views.content.tables import scope_label
from viewer.views.panes import panes
from viewer.views.record_more import gaps
from viewer.views.registry import VIEWS
from viewer.views.tracks.activity import processor_rows

MERCURY = (EXAMPLES / "mercury/Prof.Decl", EXAMPLES / "mercury/logscan.stderr.txt")


def view(run, name, selection=None):
    return VIEWS[name].content(run, selection or Selection())


def selecting(run, procedure):
    return Selection().choose(procedure_named(run, procedure))


def advised(run):
    return " ".join(advice.in_one_line for advice in gaps(run, []).values())


def lit(content):
    return [
        name
        for row, name in enumerate(content.side.columns[0].values)
        if content.side.colour(row) not in ("muted", "other") and not isinstance(content.side.colour(row), Pale)
    ]


def test_a_procedure_colours_its_bands_marks_its_peak_and_invents_no_types(demo):
    shown = panes(demo, selecting(demo, "record"))
    assert sorted(lit(shown["heap"])) == ["bump", "record"]
    assert [note.text for note in shown["pauses"].chart.notes] == ["record with callees at its highest"]
    in_range = view(demo, "pauses", replace(selecting(demo, "record"), range=Range(0, 1, 4.6)))
    assert [note.text for note in in_range.chart.notes] == ["record at its highest"]
    assert shown["code"].table.columns[0].values[shown["code"].table.selected] == "record"
    assert names(shown["data"].table) == names(view(demo, "types").table)
    assert shown["data"].hint.flags == "+RTS -hy -hcrecord"


def test_a_type_brings_up_its_series(demo):
    shown = panes(demo, Selection().choose(type_named(demo, "Request")))
    assert lit(shown["heap"]) == ["Request"]
    assert shown["code"].hint.flags == "+RTS -hc -hyRequest"


def test_a_moment_gives_the_nearest_census_and_an_empty_range_says_that_it_does(demo):
    at = view(demo, "tree", Selection(moment=Moment(0, 7.6))).table
    assert (cell(at, "MAIN", "Live"), scope_label(at.column("live_size").scope)) == (26_492_088, "at 7.57 s")
    between = view(demo, "tree", Selection(Range(0, 7.6, 7.61))).table
    assert scope_label(between.column("peak_live").scope).startswith("~")


def test_drilling_down_roots_the_tree_and_rescales_the_chart(demo):
    selection = Selection().drill_into(procedure_named(demo, "record"))
    assert sorted(names(view(demo, "tree", selection).table)) == ["bump", "millis", "record", "route", "size"]
    assert view(demo, "heap", selection).chart.y.high == cell(view(demo, "tree").table, "record", "Peak live")


def test_flat_costs_are_merged_and_recursion_counts_once(write):
    stacks = [(0, "MAIN", 0), (1, "f", 1), (2, "g", 10), (3, "f", 100), (1, "g", 1000)]
    text = report(stacks).replace("Main.hs:4:", "Main.hs:2:").replace("Main.hs:5:", "Main.hs:3:")
    with load(write("a.prof", text)) as run:
        own, inherited = (view(run, "flat", Selection().showing(flat_self=flag)).table for flag in (True, False))
        assert [cell(own, name, "Allocated") for name in "fg"] == [101, 1010]
        assert [cell(inherited, name, "Allocated") for name in "fg"] == [111, 1110]
        callers = view(run, "callers", selecting(run, "g")).table
        assert dict(zip(callers.columns[0].values[:3], callers.column("allocated").values, strict=False)) == {
            "Callers of g": 1110,
            "MAIN": 1000,
            "f": 110,
        }
        assert cell(view(run, "modules").table, "Main", "Allocated") == 1111


def test_flame_widths_are_shares_of_the_whole(demo):
    [boxes] = view(demo, "flame", Selection(measure="allocated")).chart.layers
    widths = dict(zip(boxes.labels, boxes.x2 - boxes.x, strict=True))
    assert widths["record"] == pytest.approx(140_780_720 / 947_675_568)


def test_other_opens_and_any_band_can_be_hidden_or_found(write):
    with load(write("a.hp", heap_profile([{f"T{n}": 1000 - n for n in range(30)}] * 3))) as run:
        legend = view(run, "heap").side
        assert (len(legend), legend.columns[0].values[-1]) == (13, "other")
        assert view(run, "heap", legend.target(12).open(Selection())).side.columns[0].values[0] == "T12"
        assert view(run, "heap", Selection(hidden=frozenset({"T0"}))).side.columns[0].values[0] == "T1"
        assert lit(view(run, "heap", Selection(search="t29"))) == ["T29"]


def test_steadiness_and_correlation_rank_the_shapes(write):
    samples = [{"level": 9000, "spike": 9000 * (n == 9), "big": 400 * n, "thunk": 2 * n + n % 2} for n in range(20)]
    with load(write("a.hp", heap_profile(samples))) as run:
        table = view(run, "types").table
        steadiest = table.column("trend").sorted(table.rows(), descending=True)
        assert {table.columns[0].values[row] for row in steadiest[:2]} == {"big", "thunk"}
        assert names(view(run, "types", Selection(shaped_like=Subject("type", "big"))).table)[:2] == ["big", "thunk"]


def test_histogram_rate_and_statistics_agree_with_the_pauses(demo):
    assert view(demo, "histogram").exported().column("pauses").numbers.sum() == 1543
    assert cell(view(demo, "rate").side, "With profiling overhead", "") == 1_636_604_304
    without = view(demo, "statistics", Selection(census_pauses=False)).table
    assert (cell(without, "Pauses", "Run"), round(cell(without, "Total", "Run"), 2)) == (1510, 0.89)


def test_a_rounded_log_shows_the_runtimes_own_total():
    with load(SAMPLES / "ghc/fixed/tally.gclog", siblings=False) as run:
        assert cell(view(run, "statistics").table, "Total", "Run") == 0.079


def test_info_tables_cross_types_and_procedures_both_ways():
    with load(GHC / "phases-hi.eventlog") as run:
        assert names(panes(run, Selection().choose(type_named(run, "Tree")))["code"].table) == ["grow"]
        assert names(panes(run, selecting(run, "grow"))["data"].table) == ["Tree"]
        assert "(no provenance)" in names(view(run, "types").table)
        assert "-finfo-table-map" in advised(run)


def test_info_tables_narrow_to_thunks_and_lead_to_a_source_line():
    with load(GHC / "phases-hi.eventlog") as run:
        [switch] = [switch for switch in view(run, "types").switches if switch.name == "Filter"]
        only = next(choice for choice in switch.choices if choice.label == "Only thunk").change(Selection())
        table = view(run, "types", only.showing(table=Breakdown(0, "band"))).table
        assert {table.column("subtype").values[row] for row in table.rows()} == {"THUNK_1_0", "THUNK_1_1"}
        picked = table.target(table.rows()[0]).click(only)
        source = view(run, "source", picked.showing(source_root=str(SAMPLES / "ghc/src"))).table
        assert source.columns[0].values[source.selected].startswith("23  churn k =")
        assert "not beside the profile" in view(run, "source", picked.showing(source_root="/nowhere")).hint.text


def test_eras_are_all_shown_in_order_and_binned_when_many(write):
    with load(GHC / "phases-he.eventlog") as run:
        assert list(view(run, "heap").side.columns[0].values) == [f"era {n}" for n in range(1, 26)]
    with load(write("a.hp", heap_profile([{str(n): 8 for n in range(320)}] * 3, "-he"))) as run:
        legend = view(run, "heap").side
        assert (legend.columns[0].values[0], legend.columns[1].numbers.tolist()) == ("era 0 – era 9", [80] * 32)


def test_biography_keeps_its_order_and_has_shares():
    with load(GHC / "phases-hb.hp") as run:
        table = view(run, "types").table
    assert names(table) == ["INHERENT_USE", "USE", "LAG", "DRAG", "VOID"]
    assert round(cell(table, "DRAG", "Share") + cell(table, "VOID", "Share"), 2) == 0.82


def test_cut_labels_stay_apart_by_id_and_can_be_grouped_by_name(write):
    with load(write("a.hp", heap_profile([{"(1)go/a.very.long...": 8, "(2)go/a.very.long...": 16}] * 3, "-hc"))) as run:
        assert names(view(run, "types").table) == ["(2)go/a.very.long...", "(1)go/a.very.long..."]
        assert cell(view(run, "flat").table, "go", "Peak live") == 24
        assert "-L" in advised(run)


def test_waiting_and_ticky_counters_have_their_place():
    with load(GHC / "workers.eventlog") as run:
        assert round(cell(view(run, "statistics").table, "Waiting to stop", "Run"), 2) == 0.18
    with load(GHC / "phases-ticky.eventlog") as run:
        shown = panes(run, Selection().showing(data="closures"))["data"]
        assert shown.view == "closures"
        assert next(cell(shown.table, name, "Entries") for name in names(shown.table) if "grow" in name) == 65_535


def test_spans_say_what_the_program_was_doing_at_the_peak(write):
    texts = {
        1: b"START parse",
        2: b"STOP parse",
        3: b"START check",
        5: b"STOP check",
        6: b"START parse",
        7: b"STOP parse",
    }
    events = [(19, time, text) for time, text in texts.items()]
    for time, size in ((1.5, 100), (4, 900), (6.5, 300)):
        events += [(162, time, bytes(8)), (164, time, b"\0" + size.to_bytes(8) + b"T\0"), (165, time, bytes(8))]
    with load(write("a.eventlog", eventlog(*events))) as run:
        table = view(run, "spans").table
        assert [[cell(table, name, title) for title in ("Count", "Time", "Peak live")] for name in names(table)] == [
            [1, 2, 900],
            [2, 2, 300],
        ]
        assert view(run, "heap").chart.notes[0].text == "Peak 900 B during check"
        track = panes(run, Selection().showing(shown_tracks=frozenset({"spans"})))["spans"]
        picked = track.chart.target(4, -0.5, 0).click(Selection())
        assert picked.range == Range(0, 3, 5, "check")
        assert names(view(run, "messages", replace(picked, search="stop")).table) == ["STOP check"]


def test_a_period_narrows_both_tables_and_shows_the_unlisted_rest():
    with load(*MERCURY) as run:
        picked = view(run, "pauses").chart.target(1.5, 0, 0).click(Selection())
        shown = panes(run, picked)
        assert cell(shown["code"].table, "string.do_to_char_list_loop/4", "Words") == 3_733_132
        assert cell(shown["data"].table, "list.list/1", "Words") == 4_810_102
        for table in (shown["code"].table, shown["data"].table):
            assert np.nansum(table.column("allocated_words").values) == 6_549_234
            assert "(unlisted rest)" in names(table)
        assert shown["heap"].chart.range is None


def test_survival_by_tag_and_cells_where_times_are_unusable():
    with load(SAMPLES / "xsb/v5.0/fixed-indirection-vec.log") as run:
        assert 0 < cell(view(run, "types").table, "list", "Survival") < 0.2
        assert "Reference chains" in names(view(run, "details").table)
    with load(SAMPLES / "xsb/v2.5/chatty-indirection-v.log") as run:
        timeline = view(run, "pauses")
        assert timeline.chart.y.unit == "cells"
        assert "no usable times" in timeline.subtitle


def test_source_is_read_only_from_regular_text_files_of_bounded_size(tmp_path):
    (tmp_path / "big.hs").write_bytes(b"x" * (LARGEST_SOURCE + 1))
    (tmp_path / "binary.hs").write_bytes(b"a\0b")
    (tmp_path / "fine.hs").write_text("main = pure ()\n")
    assert [find_in(name, [tmp_path]) for name in ("big.hs", "binary.hs", "NUL", ".", "a\0")] == [None] * 5
    assert find_in("C:\\build\\src\\fine.hs", [tmp_path]) == tmp_path / "fine.hs"


@needs_special_files
def test_source_is_read_from_no_pipe_or_device(tmp_path):
    os.mkfifo(tmp_path / "pipe.hs")
    assert [find_in(name, [tmp_path]) for name in ("pipe.hs", "/dev/zero")] == [None, None]


@pytest.mark.parametrize("flag", ["-hy", "-hr"])
def test_a_census_filtered_as_advised_is_not_asked_for_again(write, flag):
    second = write("second.hp", heap_profile([{"Stats": 800}] * 3, f"{flag} -hcrecord"))
    with load(EXAMPLES / "ghc/tally.eventlog", second) as run:
        own, other = (view(run, "types", selecting(run, name)) for name in ("record", "ingest"))
        assert (own.hint, own.subtitle.split(" · ")[0]) == (None, "only -hcrecord")
        assert other.hint.flags == f"+RTS {flag} -hcingest"


def test_without_censuses_their_time_is_out_of_the_share_too(demo):
    every, own = (view(demo, "statistics", Selection(census_pauses=on)).table for on in (True, False))
    length = cell(every, "Total", "Run") / cell(every, "Share of time", "Run")
    rest = cell(own, "Total", "Run")
    assert cell(own, "Share of time", "Run") == pytest.approx(rest / (length - (cell(every, "Total", "Run") - rest)))


def test_a_split_by_calls_says_so():
    with load(*MERCURY) as run:
        assert "not measured" in view(run, "callers", selecting(run, "string.++/2")).hint.text


def test_flags_that_were_given_are_not_advised_again(write):
    with load(write("a.hp", heap_profile([], "-hc -i1 -P"))) as run:
        missing = gaps(run, [])
        assert missing["What fills the heap"] == (
            "The program ended before its first census. More censuses would show it, though each slows the run. "
            "Take one every 100 ms, with",
            "+RTS -i0.1",
        )
        assert "writes when it exits" in missing["Who allocates"].text


def test_a_capability_says_why_its_gc_time_may_exceed_the_pauses():
    with load(SAMPLES / "ghc/9.0.2/workers.eventlog", siblings=False) as run:
        label = processor_rows(run, main_track(run), Selection()).chart.row_labels[0]
        assert label.figures[1][1].startswith("GC ")
        assert "may exceed the total of pauses" in label.target.tip


def test_an_eventlog_that_is_cut_before_its_censuses_is_not_said_to_have_none(write):
    whole = (SAMPLES / "ghc/9.0.2/workers.eventlog").read_bytes()
    with load(write("cut.eventlog", whole[: len(whole) // 2])) as run:
        assert "If the run took any, add its .hp file" in gaps(run, [])["What fills the heap"].text
        assert leak_verdict(run).why.startswith("What was read has no census")


def test_a_range_leaves_the_order_of_the_bands_alone(demo):
    whole, early = (view(demo, "heap", Selection(range=span)) for span in (None, Range(0, 1, 4.6)))
    assert [layer.colour for layer in early.chart.layers[:3]] == [layer.colour for layer in whole.chart.layers[:3]]
    assert (names(whole.side)[0], names(early.side)[0]) == ("bump", "record")


def test_the_rate_says_why_its_total_exceeds_the_profiles(demo):
    assert cell(view(demo, "rate").side, "With profiling overhead", "") > cell(
        view(demo, "tree").table, "MAIN", "Allocated"
    )


def test_a_band_that_is_large_only_outside_the_range_keeps_its_name(demo):
    legend = view(demo, "heap", Selection(range=Range(0, 0.6, 1.0))).side
    assert cell(legend, "bump", "") == 0
