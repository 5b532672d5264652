"""Unified and legacy GC logs. The figures of whole files were worked out by another reader."""

import lzma
import re
import shutil

import pytest

from tests.support import SAMPLES, one, problems, rows
from viewer.data import ProfileError, load
from viewer.data.analysis.metadata import metadata
from viewer.data.reading import unpack

JVM = SAMPLES / "jvm"
K, M = 1 << 10, 1 << 20


def text_of(name):
    data = (JVM / name).read_bytes()
    return lzma.decompress(data) if name.endswith(".xz") else data


def counters_at(run, number):
    return dict(rows(run, f"SELECT name, value FROM counters WHERE number = {number}"))


@pytest.mark.parametrize(
    ("name", "minor", "major", "slices", "seconds", "last_start", "peak"),
    [
        ("unified/11-g1-comma.log", 50, 1, 4, 4.144318, 8.270848, 53 * M),
        ("unified/11-serial.log.xz", 43, 6, 0, 4.849253, 7.077855, 37 * M),
        ("unified/17-g1-stdout.txt.xz", 53, 1, 4, 3.173868, 6.045756, 54 * M),
        ("unified/17-parallel-rotated", 59, 6, 0, 4.33036, 11.787664, 44 * M),
        ("unified/17-shenandoah-plain.log.xz", 0, 13, 90, 4.471021, 17.066313, 63 * M),
        ("unified/21-g1-debug.log.xz", 11, 1, 1, 1.280061, 3.116306, 41 * M),
        ("unified/21-g1-decorators-epoch-millis.log", 30, 1, 4, 3.442508, 6.255185, 54 * M),
        ("unified/21-g1-decorators-none.log.xz", 29, 1, 3, 3.821536, 33, 55 * M),
        ("unified/25-zgc.log.xz", 0, 0, 36, 0.001024, 9.524972, 128 * M),
        ("legacy/8-cms-plain.log", 40, 4, 6, 4.3991853, 7.771, 43082752),
        ("legacy/8-cms-tenuring.log.xz", 40, 4, 6, 5.2549556, 8.324, 43529216),
        ("legacy/8-g1-plain.log", 83, 4, 4, 5.842318, 8.267, 46136320),
        ("legacy/8-parallel-dates-only.log.xz", 48, 3, 0, 4.3173807, 5.362, 51585024),
        ("legacy/8-parallel-rotated", 86, 9, 0, 6.0641797, 17.354, 43590656),
        ("legacy/8-parallel-stdout.txt", 48, 3, 0, 4.3353388, 51, 51392512),
    ],
)
def test_whole_logs(name, minor, major, slices, seconds, last_start, peak):
    with load(JVM / name) as run:
        kinds = dict(rows(run, "SELECT kind, count(*) FROM pauses GROUP BY kind"))
        assert [kinds.get(kind, 0) for kind in ("minor", "major", "slice")] == [minor, major, slices]
        assert one(run, "SELECT sum(duration), max(start) FROM pauses") == pytest.approx((seconds, last_start))
        assert one(run, "SELECT max(size) FROM heap WHERE measure = 'used'") == peak
        assert (one(run, "SELECT count(*) FROM tracks"), problems(run)) == (1, [])


def test_a_g1_pause_has_its_cause_phases_and_generations():
    with load(JVM / "unified/17-g1.log.xz") as run:
        first = one(run, "SELECT collection, reason, scope, before, live FROM pauses WHERE number = 1")
        assert first == (0, "G1 Evacuation Pause", "Young (Normal)", 6 * M, 2 * M)
        phases = dict(rows(run, "SELECT phase, duration FROM phases WHERE number = 1"))
        assert phases["Evacuate Collection Set"] == pytest.approx(0.0482)
        expected = {"Young before": 6 * M, "Young after": M, "Old after": M, "Promoted": M, "Metaspace after": 149 * K}
        assert counters_at(run, 1).items() >= (expected | {"System time": 0.01, "Real time": 0.05}).items()
        cycle = one(run, "SELECT stop - start FROM spans WHERE lane = 'GC cycles' ORDER BY start LIMIT 1")
        assert cycle == pytest.approx(0.684757)


def test_phases_nest_and_never_outlast_their_pause():
    with load(JVM / "unified/21-g1-debug.log.xz") as run:
        paths = {path for (path,) in rows(run, "SELECT phase FROM phases")}
        assert {"Post Evacuate Collection Set/Reference Processing", "Mark live objects"} <= paths
        query = """SELECT max(part - duration) FROM pauses
            JOIN (SELECT number, sum(duration) AS part FROM phases WHERE '/' NOT IN phase GROUP BY 1) USING (number)"""
        assert one(run, query) < 0.0005


def test_a_full_collection_inside_a_young_one_is_one_pause_with_the_lines_of_both():
    with load(JVM / "unified/11-serial.log.xz") as run:
        number, kind, duration = one(run, "SELECT number, kind, duration FROM pauses WHERE collection IN (13, 14)")
        assert (kind, duration, counters_at(run, number)["Old after"]) == ("major", 0.483384, 13862 * K)
        assert one(run, f"SELECT count(*) FROM phases WHERE number = {number}") == 4


def test_live_is_only_read_where_the_old_generation_was_collected(write):
    pauses = [("Normal", 30), ("Prepare Mixed", 31), ("Mixed", 25), ("Mixed", 20), ("Normal", 22), ("Mixed", 21)]
    lines = [
        f"[{n + 1}.000s] GC({n}) Pause Young ({stage}) (G1 Evacuation Pause) 40M->{after}M(64M) 1.000ms\n"
        for n, (stage, after) in enumerate(pauses)
    ]
    with load(write("gc.log", "".join(lines))) as run:
        assert rows(run, "SELECT size FROM heap WHERE measure = 'live'") == [(20 * M,)]
        allocated = 40 + sum(40 - after for _, after in pauses[:-1])
        assert one(run, "SELECT max(size) FROM heap WHERE measure = 'allocated'") == allocated * M
        rates = one(run, "SELECT avg(value) FROM counters WHERE name = 'Allocation rate'")
        assert rates == pytest.approx((allocated - 40) * M / 5)


def test_zgc_has_stalls_causes_and_live_sizes():
    text = text_of("unified/17-zgc.log.xz")
    stalls = [float(ms) / 1000 for ms in re.findall(rb"\] Allocation Stall .* ([\d.]+)ms", text)]
    live = [int(size) * M for size in re.findall(rb"Live: +- +(\d+)M", text)]
    with load(JVM / "unified/17-zgc.log.xz") as run:
        recorded = one(run, "SELECT count(*), sum(value) FROM counters WHERE name = 'Allocation stall'")
        assert recorded == pytest.approx((len(stalls), sum(stalls)))
        assert ("Allocation stall of worker (0) 合計",) in rows(run, "SELECT detail FROM spans")
        assert one(run, "SELECT list(size ORDER BY time) FROM heap WHERE measure = 'live'") == live
        assert one(run, "SELECT reason FROM pauses WHERE number = 1") == "Warmup"


def test_one_threads_part_in_a_zgc_pause_is_no_pause(write):
    parts = ("Roots Setup (VM Thread) 0.001ms", "Roots (ZWorker#0) 0.396ms", "Mark Start 0.591ms")
    with load(write("gc.log", "".join(f"[0.500s] GC(0) Pause {part}\n" for part in parts))) as run:
        assert (rows(run, "SELECT scope FROM pauses"), problems(run)) == ([("Mark Start",)], [])


def test_a_legacy_record_may_hold_a_histogram_and_statistics(write):
    record = (
        "1.000: [Full GC (System.gc()) Statistics for BinaryTreeDictionary:\n------------\n"
        "1.000: [Class Histogram (before full gc): \n 1: 9 80 [[I\n 2: 1 16 [Ldemo.Größe;\n, 0.0100000 secs]\n"
        " 900K->100K(2000K), 0.0500000 secs]\n"
    )
    with load(write("gc.log", record)) as run:
        assert (one(run, "SELECT duration, live FROM pauses"), problems(run)) == ((0.05, 100 * K), [])
        assert rows(run, "FROM counters") == []


def test_plain_zgc_has_unknown_pauses_and_passes_no_budget(heapglass):
    log = JVM / "unified/17-zgc-plain.log"
    summary = heapglass("summary", log)[1]
    assert "-Xlog:gc*" in summary
    assert not re.search(r"\b([Nn]o|0) pauses|Pauses +0|Allocated", summary)
    for budget in (("--max-pause", "10s"), ("--max-p99", "10s"), ("--max-gc-share", "99")):
        assert heapglass("check", log, *budget)[0] == 2


def test_safepoints_are_counted_apart_from_the_pauses():
    with load(JVM / "unified/11-g1-safepoint.log.xz") as run:
        assert one(run, "SELECT count(*) FROM pauses") == 54
        assert one(run, "SELECT wait FROM pauses WHERE number = 1") == pytest.approx(0.0149517)
        assert ("ThreadDump",) in rows(run, "SELECT name FROM spans WHERE lane = 'other safepoints'")
        stops = one(run, "SELECT count(*) FROM counters WHERE name IN ('Safepoint for GC', 'Other safepoint')")
        assert stops == text_of("unified/11-g1-safepoint.log.xz").count(b"Total time for which")


def test_a_legacy_record_that_a_concurrent_thread_breaks_into():
    with load(JVM / "legacy/8-cms-details.log") as run:
        number, *pause = one(run, "SELECT number, kind, duration, before, live FROM pauses WHERE start = 7.045")
        assert pause == ["major", 0.4748655, 42252 * K, 13443 * K]
        expected = {"Concurrent mode failure": 1, "Old after": 13443 * K, "Metaspace after": 3691 * K}
        assert counters_at(run, number).items() >= (expected | {"User time": 0.05}).items()
        assert one(run, "SELECT name FROM spans WHERE round(stop, 3) = 7.075") == "Concurrent mark"
        assert counters_at(run, 1)["Promoted"] == (2738 - 1472) * K
        assert metadata(run).values.items() >= {"collector": "CMS", "max_heap": "46137344"}.items()


def test_a_scavenge_inside_a_remark_is_its_phase(write):
    record = (
        "5.000: [GC[YG occupancy: 900 K (1000 K)]5.000: [GC 5.000: [ParNew: 900K->10K(1000K), 0.0200000 secs] "
        "3000K->2110K(9000K), 0.0210000 secs] [Times: user=0.02 sys=0.00, real=0.02 secs]\n"
        "5.021: [Rescan (parallel) , 0.0100000 secs] [1 CMS-remark: 2100K(8000K)] 2110K(9000K), 0.0320000 secs]\n"
    )
    with load(write("gc.log", record)) as run:
        assert one(run, "SELECT kind, scope, duration, live FROM pauses") == ("slice", "Remark", 0.032, None)
        assert dict(rows(run, "SELECT phase, duration FROM phases"))["Scavenge before remark/ParNew"] == 0.02
        assert rows(run, "FROM heap") == []


def test_legacy_g1_gives_its_sizes_and_phases_after_the_record():
    with load(JVM / "legacy/8-g1-details.log.xz") as run:
        assert one(run, "SELECT before, live FROM pauses WHERE number = 1") == (7168 * K, 1753.5 * K)
        phases = dict(rows(run, "SELECT phase, duration FROM phases WHERE number = 1"))
        assert (phases["Parallel Time"], phases["Other/Ref Proc"]) == pytest.approx((0.0504, 0.001))


@pytest.mark.parametrize("name", ["legacy/8-g1-details.log.xz", "legacy/8-g1-plain.log", "unified/25-g1-start.log"])
def test_where_the_chunks_end_changes_nothing(name, monkeypatch, write):
    def contents():
        with load(write("gc.log", text_of(name))) as run:
            return [rows(run, f"FROM {view} ORDER BY ALL") for view in ("pauses", "phases", "counters", "problems")]

    whole = contents()
    monkeypatch.setattr(unpack, "BLOCK_BYTES", 300)
    assert contents() == whole


@pytest.mark.parametrize(
    ("name", "cut_after", "pauses"),
    [
        ("unified/11-g1-comma.log", b"GC(3) Pause Young (Normal) (G1 Ev", 3),
        ("legacy/8-cms-plain.log", b"2.496: [GC (C", 8),
    ],
)
def test_a_cut_pause_is_dropped_and_listed(write, name, cut_after, pauses):
    text = text_of(name)
    with load(write("gc.log", text[: text.index(cut_after) + len(cut_after)])) as run:
        assert one(run, "SELECT count(*) FROM pauses") == pauses
        assert ["cut off" in problem for problem in problems(run)] == [True]


@pytest.mark.parametrize("name", ["unified/11-g1-comma.log", "unified/17-g1.log.xz", "legacy/8-cms-details.log"])
def test_a_pasted_log_without_its_last_line_end_is_whole(write, name):
    with load(write("gc.log", text_of(name).rstrip())) as run, load(JVM / name) as clean:
        assert (rows(run, "FROM pauses"), problems(run)) == (rows(clean, "FROM pauses"), [])


def test_a_log_with_no_collection_yet(write):
    with load(write("gc.log", "[0.012s][info][gc] Using G1\n")) as run:
        assert (rows(run, "FROM pauses"), problems(run)) == ([], [])
    with pytest.raises(ProfileError, match="lists no collection yet"):
        load(write("gc8.log", "CommandLine flags: -XX:+PrintGC -XX:+UseG1GC\n"))


@pytest.mark.parametrize(
    ("first", "second", "counts"),
    [
        ("unified/11-g1-comma.log", "unified/11-serial.log.xz", [55, 49]),
        ("legacy/8-cms-plain.log", "legacy/8-g1-plain.log", [50, 91]),
    ],
)
def test_appended_runs_get_a_track_each(write, first, second, counts):
    with load(write("gc.log", text_of(first) + text_of(second))) as run:
        assert [count for (count,) in rows(run, "SELECT count(*) FROM pauses GROUP BY track ORDER BY track")] == counts


@pytest.fixture
def ring(tmp_path):
    return shutil.copytree(JVM / "unified/17-parallel-rotated", tmp_path / "logs")


def test_any_part_opens_its_whole_execution_but_no_other(ring):
    shutil.copy(JVM / "unified/11-g1-comma.log", ring / "gc.log.3")
    with load(ring / "gc.log.1") as run:
        assert one(run, "SELECT count(*), count(DISTINCT track) FROM pauses") == (65, 1)
        assert rows(run, "FROM notes") == [("gc.log.3 is from another execution; open it by its name.",)]
    with load(ring) as run:
        assert sorted(rows(run, "SELECT count(*) FROM pauses GROUP BY track")) == [(55,), (65,)]


def test_a_missing_part_is_a_problem(ring):
    (ring / "gc.log.1").unlink()
    with load(ring) as run:
        assert problems(run) == ["A part of this rotated log is missing, with the collections GC(78) to GC(94)."]


def test_a_part_without_its_header_still_knows_its_collector_and_region_size(write):
    text = text_of("unified/17-g1.log.xz")
    with load(write("gc.log.0", text[text.rindex(b"\n", 0, text.index(b"GC(20) ")) + 1 :])) as run:
        assert metadata(run).values.items() >= {"collector": "G1", "region_size": str(M)}.items()
        assert problems(run) == []
