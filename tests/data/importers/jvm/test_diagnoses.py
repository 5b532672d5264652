"""The findings of a GC log: each on a run that has the trouble, and none where a run only looks like it."""

import pytest

from tests.support import SAMPLES, findings_of
from viewer.data import load
from viewer.data.analysis.selection import Selection
from viewer.data.findings.ranking import findings
from viewer.views.panes import panes

JVM = SAMPLES / "jvm"


def findings_by_kind(path):
    return {finding.kind: finding for finding in findings_of(path, siblings=False)}


def log(*lines, collector="G1"):
    """A unified log, with a line each second."""
    return "".join(f"[{n}.000s][info][gc] {line}\n" for n, line in enumerate([f"Using {collector}", *lines]))


def young(after, cause="G1 Evacuation Pause"):
    return f"Pause Young (Normal) ({cause}) {after + 20}M->{after}M(900M) 2.000ms"


def numbered(lines):
    return [f"GC({id_}) {line}" for id_, line in enumerate(lines)]


@pytest.mark.parametrize(
    ("name", "kind", "words", "flags"),
    [
        ("diagnoses/humongous.log.xz", "humongous", "24 of 24", "-Xmx128m"),
        ("figures/late-first-gc.log.xz", "out_of_memory", "ran out of memory", "-Xmx96m"),
        ("diagnoses/degenerated.log.xz", "collector_behind", "21 degenerated", "-Xmx128m"),
        ("diagnoses/metaspace.log.xz", "metaspace", "is full", "jcmd PID VM.classloader_stats"),
        ("diagnoses/promotion.log.xz", "early_promotion", "promoted", "-Xmn10m"),
        ("unified/17-g1.log.xz", "to_space_exhausted", "4 pauses", "-Xmx80m"),
        ("unified/17-zgc-plain.log", "allocation_stall", "80 allocation stalls", "-Xmx256m"),
        ("legacy/8-cms-details.log", "collector_behind", "3 full collections", "-Xmx88m"),
        ("unified/11-g1-comma.log", "explicit_gc", "1 full collection", "-XX:+ExplicitGCInvokesConcurrent"),
    ],
)
def test_the_first_finding_is_the_diagnosis_and_selects_its_evidence(name, kind, words, flags):
    with load(JVM / name) as run:
        first = findings(run)[0]
        assert (first.kind, words in first.title, first.next_step.flags) == (kind, True, flags)
        shown = first.evidence(Selection())
        assert shown.range or shown.moment or shown.pause_filter or shown.display.shown_tracks
        assert shown.display.shown_tracks <= panes(run, shown).keys()
        assert "leak" not in [finding.kind for finding in findings(run)]


def test_a_full_heap_is_no_early_promotion_but_a_leak(heapglass):
    path = JVM / "diagnoses/to-space-21.log.xz"
    kinds = list(findings_by_kind(path))
    assert kinds[:4] == ["leak", "out_of_memory", "full_gc_spiral", "to_space_exhausted"]
    assert "early_promotion" not in kinds
    assert heapglass("check", path, "--no-leak")[0] == 1


def test_futile_full_collections_are_counted():
    spiral = findings_by_kind(JVM / "diagnoses/full-gc-spiral.log.xz")["full_gc_spiral"]
    assert ("98 full collections" in spiral.title, spiral.next_step.flags) == (True, None)  # It leaks.


def test_advice_suits_the_collector_and_a_busy_machine():
    by_kind = findings_by_kind(JVM / "unified/11-serial.log.xz")
    assert by_kind["explicit_gc"].next_step.flags == "-XX:+DisableExplicitGC"
    assert "CPU limit" in by_kind["starved"].next_step.text
    assert by_kind["gc_time"].next_step.flags is None


def test_a_rise_between_old_collections_is_no_leak(write):
    by_kind = findings_by_kind(write("gc.log", log(*numbered(young(100 + 5 * n) for n in range(100)))))
    assert list(by_kind) == ["cannot_tell"]


def test_cycles_after_full_collections_are_no_rising_floor():
    assert "leak" not in findings_by_kind(JVM / "legacy/8-g1-tenuring.log.xz")


@pytest.mark.parametrize(("leaked", "verdict"), [(10, "leak"), (0, "none")])
def test_concurrent_cycles_alone_show_a_leak_or_none(write, leaked, verdict):
    """Marking starts ever later in both, as it does while G1 learns, so only the size after it tells them apart."""
    lines = []
    for cycle in range(12):
        floor, marked_at = 100 + leaked * cycle, 300 + 30 * cycle
        lines += [young(marked_at), f"Pause Remark {marked_at}M->{marked_at}M(900M) 1.000ms", young(floor)]
    assert verdict in findings_by_kind(write("gc.log", log(*numbered(lines))))


def test_metaspace_collections_at_start_up_are_normal(write):
    lines = [young(50, "Metadata GC Threshold")] * 6 + [young(50)] * 30
    assert "metaspace" not in findings_by_kind(write("gc.log", log(*numbered(lines))))
    assert "metaspace" in findings_by_kind(write("gc.log", log(*numbered(reversed(lines)))))


def test_larger_regions_are_advised_only_where_the_heap_has_enough_of_them(write):
    lines = ["Heap Region Size: 1M", "Heap Max Capacity: 900M", *numbered([young(50, "G1 Humongous Allocation")] * 9)]
    assert findings_by_kind(write("gc.log", log(*lines)))["humongous"].next_step.flags == "-XX:G1HeapRegionSize=4m"


@pytest.mark.parametrize(
    ("reaching", "title"),
    [(1000, "A safepoint of 700 ms that is no collection"), (650_000_000, "Threads take 650 ms to stop")],
)
def test_a_long_stop_that_is_no_pause(write, reaching, title):
    stop = f'Safepoint "ThreadDump", Time since last: 5 ns, Reaching safepoint: {reaching} ns, Total: 700000000 ns'
    first = stop.replace("700000000", "2000000").replace(str(reaching), "10")
    assert findings_by_kind(write("gc.log", log(f"GC(0) {young(50)}", first, stop)))["safepoint"].title == title


def test_fast_allocation_is_a_remark_beside_the_leak_verdict(write):
    lines = numbered(["Pause Young (Allocation Failure) 500M->10M(900M) 1.000ms"] * 30)
    by_kind = findings_by_kind(write("gc.log", log(*lines, collector="Parallel")))
    assert list(by_kind) == ["allocation_rate", "cannot_tell"]
    assert by_kind["allocation_rate"].title == "It allocates 514 MB/s"
