"""Findings name the program's own class, method and field, and go no further than the recording does."""

import numpy as np
import pytest

from tests.flight_recording import allocation, chunk
from tests.support import EXAMPLES, SAMPLES, findings_of
from viewer.data import load
from viewer.data.analysis.executions import NarrowedRun
from viewer.data.analysis.graph.holders import recorded_paths
from viewer.data.analysis.stacks.allocators import largest_allocator
from viewer.data.findings.advice import advise
from viewer.data.findings.growth import ends_above_its_start
from viewer.data.findings.jvm.survivors import survivor_witnesses
from viewer.data.importers.jvm.sources import locate_source

JVM = SAMPLES / "jvm"


def test_a_leak_is_named_by_its_own_class_its_maker_and_its_holder():
    [leak] = [finding for finding in findings_of(EXAMPLES / "jvm") if finding.kind == "leak"]
    assert (leak.subject, leak.title) == ("shop.Session", "Leak suspect: Session, made by Sessions.open")
    assert "With it grow long[], to 54.4 MB" in leak.text
    assert "All 208 sampled survivors were made in Sessions.open, and Sessions.OPEN holds 207." in leak.text


def test_histograms_name_the_own_class_before_the_larger_array():
    assert findings_of(JVM / "histogram/21-leak.histo.xz")[0].title == "Leak suspect: Session"


@pytest.mark.parametrize("name", ["fixed", "histogram/21-fixed.histo.xz", "jfr/17-g1-default.jfr.xz"])
def test_garbage_in_a_count_or_among_the_survivors_is_no_suspect(name):
    assert not {finding.kind for finding in findings_of(JVM / name)} & {"leak", "survivors", "peak", "outside_heap"}


def test_survivors_of_all_ages_are_only_a_doubt_without_old_collections(heapglass):
    path = JVM / "jfr/21-g1-chunks.jfr.xz"
    assert findings_of(path)[0].title == "May leak: long[], made by Sessions.open"
    assert heapglass("check", path, "--no-leak")[0] == 2


def test_no_finding_rests_on_a_threads_first_sample(saved):
    later = [allocation(1000, of_class=2, second=2 + second % 5) for second in range(20)]
    with load(saved(chunk(*later, allocation(10**9)))) as run:
        top = largest_allocator(run, "type")
        assert (top.subject.name, top.amount) == ("long[][]", 20_000)


@pytest.mark.parametrize(
    "place",
    [
        "shop/Cart.java",
        "src/main/java/shop/Cart.java",
        "web/src/main/kotlin/shop/Cart.kt",
        "src/shop/Shop.java",
        "Shop.java",
    ],
)
def test_a_source_is_found_by_its_package(write, tmp_path, place):
    write("pom.xml", "<project/>")
    write("Cart.java", "package other;\nclass Cart {}")
    path = write(place, "// Licence\npackage shop;\nclass Cart {}")
    assert locate_source("shop/Cart.java", [tmp_path]) == path
    assert locate_source("shop/Missing.java", [tmp_path]) is None


def test_garbage_that_dips_and_recovers_is_no_growth():
    garbage = np.array([10.1, 9.2, 5.9, 7.7, 8.1, 9.9]) * 1e6  # byte[] at six Remarks of a program that does not leak
    assert not ends_above_its_start(garbage)
    assert ends_above_its_start(garbage + np.arange(6) * 1e6)


def test_a_run_with_survivors_is_told_to_dump_their_paths_while_it_holds_them(monkeypatch):
    with load(JVM / "jfr/21-g1-chunks.jfr.xz") as recording, load(JVM / "histogram/21-leak.histo.xz") as histograms:
        assert "--by type" in str(advise(recording, "leak"))  # It starts late, so its program was running already.
        monkeypatch.setattr("viewer.data.findings.jvm.recording_advice._LATE_START", 60)
        assert "JFR.dump" in str(advise(recording, "leak"))
        assert "StartFlightRecording" in str(advise(histograms, "leak"))


def test_each_of_two_jvms_keeps_its_own_survivors_with_their_makers_and_paths():
    def said(run):
        return [witness.sentence for witness in survivor_witnesses(run)], recorded_paths(run)

    files = [JVM / "fixed/shop.log.xz", EXAMPLES / "jvm/shop.log"]
    with load(*files) as both, load(files[0]) as fixed, load(files[1]) as leak:
        assert [said(NarrowedRun(both, [execution])) for execution in (0, 1)] == [said(fixed), said(leak)]


@pytest.mark.parametrize(("uptime", "command"), [(1, "record --interval"), (600, "record --pid PID --by type")])
def test_a_log_that_starts_late_is_told_to_attach(write, uptime, command):
    line = "[{}.000s][info][gc] GC({}) Pause Young (Normal) (G1 Evacuation Pause) 24M->4M(64M) 2.000ms\n"
    with load(write("app.log", "".join(line.format(uptime + step, 7 + step) for step in range(9)))) as run:
        assert command in str(advise(run, "no_census"))
