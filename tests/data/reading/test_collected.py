"""A log reads the same after a log collector has wrapped, reversed, repeated or mixed its lines."""

import csv
import io
import json
import re
from functools import cache
from itertools import chain, zip_longest

import pytest

from tests.support import EXAMPLES, GHC, LEAK, SAMPLES, gc_log, load_in_memory, one, problems, rows
from viewer.data import ProfileError
from viewer.data.analysis.executions import execution_ids
from viewer.data.reading import unpack

JVM = SAMPLES / "jvm/unified/25-g1-start.log"
GO = SAMPLES / "go/limit.gctrace.log"
WITH_CLOCKS = [
    JVM,
    GO,
    SAMPLES / "jvm/legacy/8-cms-details.log",
    SAMPLES / "v8/workers.log",
    SAMPLES / "spidermonkey/profile/sm102-timeslices.log",
]
LOGS = [
    *WITH_CLOCKS,
    GHC / "workers-nonmoving.gclog",
    EXAMPLES / "mercury/logscan.stderr.txt",
    SAMPLES / "xsb/v5.0/leak-indirection-vec.log",
    LEAK / "tally.hp",
]
each_log = pytest.mark.parametrize("sample", LOGS, ids=lambda path: path.name)


def figures(path):
    with load_in_memory(path) as run:
        tables = ("private.tracks", "private.pauses", "private.phases", "private.sizes", "private.periods", "problems")
        counts = [one(run, f"SELECT count(*) FROM {table}") for table in tables]
        return [*counts, *one(run, "SELECT coalesce(sum(duration), 0), coalesce(sum(start), 0) FROM private.pauses")]


@cache
def expected(sample, processes=1):
    return pytest.approx([figure * processes for figure in figures(sample)])


def entries(sample, pod="shop-a"):
    """The (time, pod, line) of each line."""
    lines = sample.read_text(encoding="utf-8").splitlines()
    return [(f"2027-01-01T09:40:{n / 1000:09.6f}Z", pod, line) for n, line in enumerate(lines)]


def mixed(*logs):
    return list(filter(None, chain.from_iterable(zip_longest(*logs))))


def as_lines(form):
    return lambda log: "".join(f"{form(*entry)}\n" for entry in log)


def json_lines(record):
    return as_lines(lambda *entry: json.dumps(record(*entry)).replace(">", "\\u003e"))


def table(header, **options):
    def written(log):
        text = io.StringIO()
        csv.writer(text, **options).writerows([*header, *log])
        return text.getvalue()

    return written


def gcp(time, pod, line):
    return {"textPayload": line, "resource": {"labels": {"pod_name": pod}}, "timestamp": time}


def elastic(time, pod, line):
    return {"_source": {"@timestamp": time, "message": line, "kubernetes": {"pod": {"name": pod}}}}


def loki(log):
    pods = dict.fromkeys(pod for _, pod, _ in log)
    streams = [{"stream": {"pod": pod}, "values": [[t, line] for t, p, line in log if p == pod]} for pod in pods]
    return json.dumps({"status": "success", "data": {"result": streams}})


def insights(time, pod, line):
    shipped = json.dumps({"log": line, "kubernetes": {"pod_name": pod}})
    return [{"field": "@timestamp", "value": time}, {"field": "@message", "value": shipped}]


plain = as_lines(lambda time, pod, line: line)
docker = json_lines(lambda time, pod, line: {"log": f"{line}\n", "stream": "stdout", "time": time})
COLLECTORS = {
    "journald": json_lines(lambda time, pod, line: {"MESSAGE": line, "_PID": pod, "__REALTIME_TIMESTAMP": time}),
    "GCP": lambda log: json.dumps([gcp(*entry) for entry in log], indent=2),
    "Elastic": lambda log: json.dumps({"took": 3, "hits": {"hits": [elastic(*entry) for entry in log]}}),
    "CloudWatch": lambda log: json.dumps({"results": [insights(*entry) for entry in log]}, indent=4),
    "Loki": loki,
    "CSV": table([("@timestamp", "kubernetes.pod.name", "message")], quoting=csv.QUOTE_ALL),
    "CSV with a title": table([("Export",), ("Time", "Pod", "Line")], delimiter=";"),
    "kubectl": as_lines(lambda time, pod, line: f"[pod/{pod}/app] {time} {line}"),
    "Compose": as_lines(lambda time, pod, line: f"{pod}  | {line}"),
    "syslog": as_lines(lambda time, pod, line: f"{time} host shop[{ord(pod[-1])}]: {line}"),
    "Docker under kubectl": as_lines(lambda *entry: f"[pod/{entry[1]}/app] {docker([entry]).strip()}"),
}


@each_log
def test_records_that_are_newest_first_and_twice_each(write, sample):
    twice = mixed(entries(sample), entries(sample))
    assert figures(write("log", docker(twice[::-1]))) == expected(sample)


@each_log
def test_pages_of_an_export_that_overlap(write, sample):
    log = entries(sample)
    assert figures(write("log", COLLECTORS["CSV"](log[: len(log) // 2] + log[len(log) // 3 :]))) == expected(sample)


@each_log
def test_each_pod_has_its_own_tracks(write, sample):
    log = mixed(entries(sample), entries(sample, "shop-b"))
    assert figures(write("log", COLLECTORS["kubectl"](log))) == expected(sample, processes=2)


@pytest.mark.parametrize("collector", COLLECTORS)
def test_two_pods_newest_first_from_any_collector(write, collector):
    log = mixed(entries(JVM), entries(JVM, "shop-b"))
    assert figures(write("log", COLLECTORS[collector](log[::-1]))) == expected(JVM, processes=2)


@pytest.mark.parametrize("sample", WITH_CLOCKS, ids=lambda path: path.name)
def test_bare_lines_backwards_or_repeated(write, sample):
    log = entries(sample)
    assert figures(write("backwards", plain(log[::-1]))) == expected(sample)
    assert figures(write("overlap", plain(log[: len(log) * 3 // 4] + log[len(log) // 2 :]))) == expected(sample)
    in_turns = [entry for start in range(0, len(log), 7) for entry in log[start : start + 7] * 2]
    assert figures(write("two streams", plain(in_turns))) == expected(sample)


def test_a_jvm_log_without_uptime_is_put_in_order_by_its_ids(write):
    log = [(time, pod, re.sub(r"\[[\d.]+s\]", "", line)) for time, pod, line in entries(JVM)]
    assert figures(write("backwards", plain(log[::-1]))) == figures(write("log", plain(log)))


def test_tables_and_records_with_unknown_names(write):
    assert figures(write("table", table([])(entries(GO)))) == expected(GO)
    only_messages = table([("@message",)])([(line,) for _, _, line in entries(JVM)])
    assert figures(write("column", only_messages)) == expected(JVM)
    unknown = json_lines(lambda time, pod, line: {"at": time, "payload": line})
    assert figures(write("records", unknown(entries(GO)))) == expected(GO)


def test_tracks_are_named_by_pod_and_a_sidecar_has_none(write):
    sidecar = [(time, "proxy", "GET /health 200") for time, _, _ in entries(GO)]
    with load_in_memory(write("log", COLLECTORS["GCP"](mixed(entries(GO), sidecar, entries(GO, "shop-b"))))) as run:
        assert rows(run, "SELECT name FROM private.tracks") == [("shop-a",), ("shop-b",)]
        assert one(run, "SELECT count(*) FROM sources") == 1


def test_more_pods_than_kinds_of_prefix(write, monkeypatch):
    monkeypatch.setattr(unpack, "BLOCK_BYTES", 4096)
    logs = [entries(GO, f"shop-{letter}")[:5] for letter in "abcdefghijklmnopqrst"]
    with load_in_memory(write("log", COLLECTORS["kubectl"](mixed(*logs)))) as run:
        assert one(run, "SELECT count(*) FROM private.tracks") == len(logs)


@pytest.mark.parametrize("prefix", ["{n}:", "Jan  1 10:48:01 host logger[{n}]: ", "10:48:01.{n:03} {level} [main] "])
def test_a_prefix_that_changes_within_one_process(write, prefix):
    lines = [prefix.format(n=n, level=("INFO", "WARN")[n % 2]) + entry[2] for n, entry in enumerate(entries(GO))]
    for in_order in (lines, lines[::-1]):
        assert figures(write("log", "\n".join(in_order) + "\n")) == expected(GO)


def test_the_pid_decorator_tells_jvms_apart_and_the_tid_does_not(write):
    def decorated(id_of):
        return [(t, p, re.sub(r"(?<=\ds\])", f"[{id_of(line)}]", line, count=1)) for t, p, line in entries(JVM)]

    assert figures(write("pids", plain(mixed(decorated(lambda _: 7), decorated(lambda _: 8))))) == expected(JVM, 2)
    assert figures(write("tids", plain(decorated(lambda line: 7 + ("Pause" in line))))) == expected(JVM)


def test_rows_that_rightly_repeat_stay(write):
    clean = gc_log([(1000, 500, 0.001, 0.01 * (1 + row // 2), 0) for row in range(12)]).splitlines()
    assert clean[-1] == clean[-2]
    log = [("2027-01-01T09:40:00.000Z", "shop-a", line) for line in clean]
    for form in (plain, docker):
        with load_in_memory(write("log", form(log))) as run:
            assert one(run, "SELECT count(*) FROM private.pauses") == 12


def test_a_programs_own_json_lines_beside_a_bare_log(write):
    own = [("", "", '{"level":"info","msg":"served a page","pid":7}')] * 9
    assert figures(write("log", plain(mixed(own, entries(GO))))) == expected(GO)


@pytest.mark.parametrize("collector", ["journald", "GCP", "Elastic", "CSV"])
def test_a_cut_export_keeps_its_whole_records(write, collector):
    text = COLLECTORS[collector](entries(GO))
    with load_in_memory(write("log", text[: text.index("gc 9 @")])) as run:
        assert one(run, "SELECT count(*) FROM private.pauses") == 16
        assert any("cut off or damaged" in problem for problem in problems(run))


def test_a_problem_gives_the_line_of_the_file(write):
    log = entries(JVM)[::-1]
    damaged = next(row for row, (_, _, line) in enumerate(log) if re.search(r"Pause Young.*ms$", line))
    log[damaged] = *log[damaged][:2], log[damaged][2][:-4]
    with load_in_memory(write("log", docker(log))) as run:
        assert (f"line {damaged + 1}",) in rows(run, "SELECT place FROM problems")


def test_spidermonkey_pads_a_short_address_with_blanks(write):
    sample = SAMPLES / "spidermonkey/profile/sm102-timeslices.log"
    padded, count = re.subn(r" 0x[0-9a-f]{4}", " 0x    ", sample.read_text())
    assert count
    assert figures(write("log", padded)) == expected(sample)


@pytest.mark.parametrize(
    ("content", "tool"),
    [
        ("[Full GC (CollectOnAllocation) 136192K->6656K, 0.0193654 secs]\n", "GraalVM"),
        ("[0.200s] GC(0) Pause Incremental GC (Collect on allocation) 60.50M->12.00M 6.736ms\n", "GraalVM"),
        ('[0.867s][info][safepoint] Safepoint "Cleanup", Time since last: 616817589 ns\n', "safepoints.*-Xlog:gc"),
        ("heap_v2/524288\n  t*: 24: 1009679 [0: 0]\n", "jemalloc.*jeprof"),
        ("[INFO ][memory ] [YC#1] 1.000-1.020: YC 140000KB->20000KB (262144KB), 0.020 s\n", "JRockit"),
        ('{"version":3,"type":"Inspector","nodes":[0,0,0,0]}', "JavaScriptCore"),
    ],
)
def test_the_log_of_another_tool_is_named_also_inside_records(write, content, tool):
    for text in (content, docker([("", "", line) for line in content.splitlines()])):
        with pytest.raises(ProfileError, match=tool):
            load_in_memory(write("log", text))


@pytest.mark.parametrize("sample", [JVM, GO], ids=lambda path: path.name)
def test_repeats_and_order_show_anywhere_in_a_bare_log(write, monkeypatch, sample):
    monkeypatch.setattr(unpack, "BLOCK_BYTES", 1024)
    log, chatter = entries(sample), [("", "", "served a page")] * 200
    overlapping = log[: len(log) * 3 // 4] + log[len(log) // 2 :]
    assert figures(write("overlap", plain(chatter + overlapping))) == expected(sample)
    assert figures(write("backwards", plain(chatter + log[::-1]))) == expected(sample)


@each_log
def test_newest_first_with_equal_stamps_in_either_order(write, sample):
    stamps = (f"2027-01-01T09:{n // 60:02}:{n % 60:02}Z" for n in range(3600) for _ in range(7))
    log = [(stamp, pod, line) for stamp, (_, pod, line) in zip(stamps, entries(sample), strict=False)]
    stably_sorted = sorted(log, key=lambda entry: entry[0], reverse=True)
    assert figures(write("sorted", docker(stably_sorted))) == expected(sample)
    assert figures(write("reversed", docker(log[::-1]))) == expected(sample)


def test_equal_collections_without_stamps_all_count(write):
    lines = [f"[GC (Allocation Failure)  33280K->400K(125952K), 0.000{n}456 secs]\n" for n in (3, 4, 5, 3, 6, 4, 7)]
    with load_in_memory(write("log", "".join(lines))) as run:
        assert one(run, "SELECT count(*) FROM private.pauses") == len(lines)


@pytest.mark.parametrize("sample", [LEAK / "tally.hp", EXAMPLES / "massif/massif.out.leaky"], ids=["hp", "massif"])
def test_files_joined_with_cat_are_an_execution_each(write, monkeypatch, sample):
    twice = expected(sample, processes=2)
    monkeypatch.setattr(unpack, "BLOCK_BYTES", 1024)
    path = write("joined", sample.read_text() * 2)
    assert figures(path) == twice
    with load_in_memory(path) as run:
        assert execution_ids(run) == [0, 1]
        assert rows(run, "SELECT name FROM private.tracks") == [("run 1",), ("run 2",)]
