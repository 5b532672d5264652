"""Goroutine profiles in their three forms.

`shop` leaks 1,000 goroutines in `main.audit` before each of six rounds of profiles, beside four idle workers.
"""

import json
import shutil

import pytest

from tests.support import SAMPLES, one, problems, rows, unpacked
from viewer.data import load
from viewer.data.analysis.goroutines import GoroutineFrame, goroutine_census
from viewer.data.analysis.selection import Range, Selection
from viewer.views.registry import VIEWS

WAITING = SAMPLES / "go/waiting"
SEND = "example.com/shop/main.go:15"
ROUNDS = [1000, 2000, 3000, 4000, 5000, 6000]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    unpacked(WAITING / "shop.tar.xz", folder)
    return folder


def test_a_profile_joins_the_run_of_its_heap_profiles(heapglass):
    files = WAITING / "orders.tar.xz", WAITING / "orders.goroutine.pb.gz"
    with load(*files) as run:
        [top] = rows(run, "SELECT name, state, count, stack_size FROM goroutines LIMIT 1")
        assert top == ("main.audit.func1", "chan send", 25_600, 25_600 * 2048)
        assert (one(run, "SELECT count(*) FROM tracks"), problems(run)) == (1, [])
    top = json.loads(heapglass("summary", *files, "--json")[1])["goroutines"][0]
    assert "main.audit.func1 (main.go:69)" in top.values()


def test_all_forms_in_one_folder_count_once_and_each_adds_what_it_knows(shop):
    with load(shop) as run:
        census = goroutine_census(run)
        leak, workers = census.groups[:2]
        assert (leak.counts.tolist(), workers.counts.tolist()) == (ROUNDS, [4] * 6)
        assert (leak.waits_in, leak.created_by) == (
            GoroutineFrame("main.audit.func1", SEND),
            GoroutineFrame("main.audit", SEND),
        )
        assert (leak.state, workers.state) == ("chan send", "chan receive")
        heap_times = [time for (time,) in rows(run, "SELECT DISTINCT time FROM census ORDER BY time")]
        assert census.times.tolist() == pytest.approx(heap_times, abs=0.1)


def test_the_table_follows_a_range(shop):
    with load(shop) as run:
        census = goroutine_census(run)
        span = Range(census.track, census.times[1] - 0.01, census.times[3] + 0.01)
        table = VIEWS["goroutines"].content(run, Selection(range=span)).table
        assert (table.column("count").values[0], table.column("growth").values[0]) == (4000, 2000)


def test_text_has_no_date_and_goes_by_the_numbers_in_its_names(shop, tmp_path):
    for round_ in range(1, 7):
        shutil.copy(shop / f"counts{round_}.txt", tmp_path / f"g-{round_ * 4}.txt")
    with load(tmp_path) as run:
        assert goroutine_census(run).groups[0].counts.tolist() == ROUNDS


@pytest.mark.parametrize(("name", "count"), [("counts1.txt", 1000), ("stacks1.txt", 1000)])
def test_appended_and_prefixed_text(shop, write, name, count):
    lines = (shop / name).read_text().splitlines() * 2
    with load(
        write("all.log", "".join(f"2027-01-01T10:00:00.123456789Z stderr F {line}\r\n" for line in lines))
    ) as run:
        leak = goroutine_census(run).groups[0]
        assert (leak.waits_in.place, leak.counts.tolist(), problems(run)) == (SEND, [count] * 2, [])


@pytest.mark.parametrize(("name", "length"), [("counts1.txt", 400), ("stacks1.txt", 50_000)])
def test_cut_text_keeps_what_it_has_and_says_so(shop, write, name, length):
    with load(write(name, (shop / name).read_bytes()[:length])) as run:
        assert goroutine_census(run).groups[0].waits_in.name == "main.audit.func1"
        assert "some goroutines are missing" in one(run, "SELECT message FROM problems")


def test_the_dump_of_sigquit_has_more_on_each_line(write):
    dump = """SIGQUIT: quit

goroutine 0 gp=0x5a1e40 m=0 mp=0x5a2a00 [idle]:
runtime.futex(0x5a2b40, 0x80, 0x0)
\truntime/sys_linux_amd64.s:557 +0x21 fp=0x7ffd0 sp=0x7ffc8 pc=0x46e3a1

goroutine 7 gp=0xc000007a40 m=nil [select, 12 minutes, locked to thread]:
runtime.gopark(0xc00004e760?, 0x2?)
\truntime/proc.go:435 +0xce fp=0xc00004e5e8 sp=0xc00004e5c8 pc=0x46794e
github.com/lib/pq.(*conn).watch(0xc0000a2000, {0x51a898, 0xc0})
\t/go/pkg/mod/github.com/lib/pq@v1.10.9/conn.go:88 +0x65 fp=0xc00004e7c8 sp=0xc00004e720 pc=0x4dd105
main.(*Feed[...]).follow(...)
\tC:/My Code/feed.go:31
created by main.subscribe
\tC:/My Code/feed.go:20 +0x4f
"""
    with load(write("stderr.txt", dump)) as run:
        [group] = goroutine_census(run).groups
        assert group.waits_in == GoroutineFrame("main.(*Feed[...]).follow", "C:/My Code/feed.go:31")
        assert (group.state, group.longest_waits.tolist(), group.created_by.name) == ("select", [720], "main.subscribe")


def test_a_profile_of_another_program_is_left_out(shop):
    with load(shop / "heap1.pb.gz", WAITING / "orders.goroutine.pb.gz") as run:
        assert goroutine_census(run) is None
        assert "another executable" in one(run, "SELECT message FROM problems")


def test_a_report_of_goroutines_alone_lists_them(heapglass, tmp_path):
    assert heapglass("report", WAITING / "stacks.txt", "-o", tmp_path / "a.html")[0] == 0
    assert "main.worker (main.go:20)" in (tmp_path / "a.html").read_text("utf-8")
