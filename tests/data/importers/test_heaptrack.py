import re

import pytest

from tests.support import EXAMPLES, SAMPLES, cell, findings_of, load_in_memory, one, problems, rows
from viewer.data import ProfileError
from viewer.data.analysis.selection import Selection
from viewer.data.findings.leaks.verdict import LeakOutcome, leak_verdict
from viewer.data.reading import unpack
from viewer.views.registry import VIEWS

HEAPTRACK = SAMPLES / "heaptrack"
SESSIONS = HEAPTRACK / "sessions.txt"
TOTALS = "SELECT sum(size), sum(objects), (SELECT max(size) FROM heap WHERE measure = 'live') FROM allocations"
LARGEST_CENSUS = "SELECT max(size) FROM (SELECT sum(size) AS size FROM census GROUP BY sample)"
EXIT = "- 0\nc 20\n"


def recording(events, *, size=1000, header="", sized=True):
    """A file whose kind 0 is the pool of libstdc++, and whose kind 1 is made at app.c:7, in `work` under `main`."""
    strings = ["/srv/app", "/usr/lib/libstdc++.so.6", "main", "work", "/srv/app.c"]
    text = f"v 10400 {3 if sized else 2}\nX ./app --password=hunter2\nI 1000 100\n{header}"
    text += "".join(f"s {len(string):x} {string}\n" if sized else f"s {string}\n" for string in strings)
    text += f"i a0 2\ni b0 1 3 5 2\ni c0 1 4 5 7\nt 1 0\nt 2 0\nt 3 2\na 11c00 1\na {size:x} 3\n+ 0\n"
    return f"{text}{events}\n# strings: 5\n# ips: 3\n"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / "heaptrack.app").write_text(text, newline="")
        return path

    return save


@pytest.mark.parametrize(
    ("name", "totals"),
    [  # as heaptrack_print has them
        ("index.zst", (3_940_694, 36_315, 1_954_070)),
        ("queue.gz", (8_938_984, 27_005, 4_345_369)),
        ("sessions-killed.zst", (4_631_576, 2301, 712_112)),
        ("sessions.txt", (22_188_800, 12_003, 1_708_184)),
    ],
)
def test_totals_and_the_peak_between_ticks_are_exact(name, totals):
    with load_in_memory(HEAPTRACK / name) as run:
        assert rows(run, TOTALS) == [totals]
        assert one(run, LARGEST_CENSUS) == totals[2]
        assert problems(run) == []


def test_small_chunks_and_windows_line_ends_give_the_same(saved, monkeypatch):
    query = "SELECT sample, time, label, size, objects FROM census ORDER BY ALL"
    with load_in_memory(SESSIONS) as run:
        whole = rows(run, query)
    monkeypatch.setattr(unpack, "BLOCK_BYTES", 700)
    with load_in_memory(saved(SESSIONS.read_text().replace("\n", "\r\n"))) as run:
        assert rows(run, query) == whole


def test_functions_have_counts_temporaries_and_lines():
    with load_in_memory(SESSIONS) as run:
        table = VIEWS["flat"].content(run, Selection()).table
        assert [cell(table, "render_reply", title) for title in ("Blocks", "Temporary")] == [8000, 8000]
        assert cell(table, "xmalloc", "Temporary") == 0
        query = "SELECT line, total FROM line_costs WHERE name = 'remember_session' AND measure = 'live' ORDER BY line"
        assert rows(run, query) == [(10, 2000 * 16), (11, 2000 * 600)]


@pytest.mark.parametrize(
    ("path", "place", "ending", "step"),
    [
        (SESSIONS, "sessions.c:11", "It is never freed", "skips the release"),
        (EXAMPLES / "heaptrack/heaptrack.tickets.zst", "tickets.cpp:14", "It is freed at exit", "a container"),
        (HEAPTRACK / "sessions-killed.zst", "sessions.c:11", "It is made at", "A run to the exit"),
    ],
)
def test_a_leak_says_what_the_teardown_does_with_it(path, place, ending, step):
    leak = findings_of(path)[0]
    assert (leak.kind, leak.place) == ("leak", place)
    assert leak.text.split(". ")[1].startswith(ending)
    assert step in leak.next_step.text


@pytest.mark.parametrize(("cache", "leak", "ending"), [(300, 0, "never freed"), (0, 100, "freed at exit")])
def test_a_cache_in_the_same_function_does_not_decide_the_ending(saved, cache, leak, ending):
    filling = "i d0 1 4 5 9\nt 4 2\na 2710 4\n" + "+ 2\n" * 300
    leaking = "".join(f"+ 1\nc {tick * 10:x}\n" for tick in range(1, 101))
    teardown = "- 2\n" * cache + "- 1\n" * leak + "- 0\nc 3ea\n"
    found = findings_of(saved(recording(filling + leaking + teardown, size=10_000)))[0]
    assert (found.kind, found.place, ending in found.text) == ("leak", "app.c:7", True)


@pytest.mark.parametrize("name", ["tickets-fixed.zst", "queue.gz"])
def test_a_bounded_cache_and_a_queue_that_drains_are_clear(name):
    with load_in_memory(HEAPTRACK / name) as run:
        assert leak_verdict(run).answer is LeakOutcome.NONE


@pytest.mark.parametrize(
    ("blocks", "end", "header", "is_found"),
    [
        (100, EXIT, "", True),
        (99, EXIT, "", False),
        (100, "c 20\n", "", False),  # It was killed.
        (100, "c 20\nc 23\n", "", True),  # Only the exit reads the clock so soon again.
        (100, EXIT, "S a leak:^wo*k\n", False),
        (100, EXIT, "S 9 leak:^ork\n", True),
    ],
)
def test_what_a_short_run_leaves_at_exit_is_named(saved, blocks, end, header, is_found):
    found = findings_of(saved(recording("+ 1\n" * blocks + end, header=header)))
    left = [(each.subject, each.place, each.size) for each in found if each.kind == "left_at_exit"]
    assert left == [("work", "app.c:7", 100_000)] * is_found


@pytest.mark.parametrize(
    ("pairs", "queued", "is_found"), [(100_000, 0, True), (99_999, 0, False), (100_000, 100, False)]
)
def test_many_temporaries_are_named_but_not_the_turnover_of_a_queue(saved, pairs, queued, is_found):
    kept_on_another_line = "i d0 1 4 5 9\nt 4 2\na 100000 4\n" + "+ 2\n" * 200
    found = findings_of(saved(recording(kept_on_another_line + "+ 1\n" * queued + "+ 1\n- 1\n" * pairs + "c 2\n")))
    assert [(each.subject, each.place) for each in found if each.kind == "temporaries"] == [
        ("work", "app.c:7")
    ] * is_found


@pytest.mark.parametrize(("pages", "answer"), [(100, LeakOutcome.CANNOT_TELL), (10, LeakOutcome.NONE)])
def test_a_process_that_grows_beside_malloc_is_not_cleared(saved, pages, answer):
    ticks = "".join(f"c {tick * 10:x}\nR {1000 + tick * pages:x}\n" for tick in range(100))
    with load_in_memory(saved(recording(ticks))) as run:
        assert leak_verdict(run).answer is answer


def test_frames_without_symbols_are_one_row_for_each_library(saved):
    library = "s 10 /usr/lib/libz.so\ni d0 6\ni e0 6\nt 4 3\nt 5 4\na 100000 4\na 100000 5\n+ 2\n+ 3\nc 1\n"
    with load_in_memory(saved(recording(library))) as run:
        assert rows(run, "SELECT name, bytes FROM tree WHERE name LIKE '%libz%'") == [("??? in libz.so", 2 << 20)]
        assert any("libz.so" in note and "debug symbols" in note for (note,) in rows(run, "FROM notes"))


def test_a_long_run_keeps_few_snapshots_and_all_its_allocation(saved):
    with load_in_memory(saved(recording("".join(f"+ 1\nc {tick * 10:x}\n" for tick in range(5000))))) as run:
        assert 100 <= one(run, "SELECT count(DISTINCT sample) FROM census") <= 201
        assert one(run, "SELECT sum(objects) FROM allocations") == 5001
        assert one(run, "SELECT sum(objects) FROM allocations WHERE time <= 25") == pytest.approx(2500, abs=60)


def test_format_2_has_no_lengths(saved):
    with load_in_memory(saved(recording("+ 1\n", sized=False))) as run:
        assert one(run, "SELECT label FROM census WHERE size = 1000") == "work:7 ← main:2"


def test_the_command_shows_no_secret(heapglass, saved):
    assert "hunter2" not in heapglass("summary", saved(recording("+ 1\n")), "--json")[1]


@pytest.mark.parametrize(
    ("text", "word"),
    [
        (recording("+ 1\n").partition("\n# strings")[0] + "+ 1", "cut off"),
        (recording("+ 1\n+ 9\n"), "unknown block"),
        (recording("+ 1\n- 1\n- 1\n"), "unknown block"),
        (recording("+ 1\nt 1 99\n"), "line is damaged"),
        (recording("+ 1\n") * 2, "second recording"),
    ],
    ids=["cut", "unknown kind", "freed twice", "unknown caller", "joined"],
)
def test_damage_is_a_problem_and_the_rest_is_kept(saved, text, word):
    with load_in_memory(saved(text)) as run:
        assert one(run, "SELECT sum(size) FROM allocations") == 72_704 + 1000
        assert [word in message for (message,) in rows(run, "SELECT message FROM problems")] == [True]


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("v 10400 3\nx 8 /srv/app\nX ./app\nm 1 -\nt 7f89 0\n+ 10 1 55c1\n", "heaptrack_interpret"),
        ("v 10400 3\nX ./app\n\n# strings: 0\n", "statically linked"),
        ("v 20000 9\nX ./app\n", "1.1 to 1.5"),
    ],
)
def test_raw_empty_and_later_files_are_refused_with_the_cause(saved, text, remedy):
    with pytest.raises(ProfileError, match=remedy):
        load_in_memory(saved(text))


def test_a_stack_with_no_own_frame_counts_as_its_outermost_one(saved, heapglass):
    functions = heapglass("summary", saved(recording("+ 1\n" + EXIT.removeprefix("- 0\n"))))[1].split("Functions")[1]
    assert re.search(r"\?\?\? in libstdc\+\+\.so\.6 +72\.7 kB", functions)
    assert "(all)" not in functions


def test_what_grows_with_a_leak_is_not_called_harmless(saved):
    constructor = "s 4 init\ni d0 1 6 5 20\nt 4 3\na 100 4\n"
    events = "".join("+ 1\n+ 2\n" * 10 + f"c {10 * tick:x}\n" for tick in range(1, 41))
    found = findings_of(saved(recording(f"{constructor}{events}- 0\nc 1a0\n")))
    assert [(each.kind, each.subject) for each in found] == [("leak", "work")]


@pytest.mark.parametrize(("is_own", "answer"), [(True, LeakOutcome.LEAK), (False, LeakOutcome.CANNOT_TELL)])
def test_a_sliver_of_the_growth_is_a_suspect_only_in_own_code(saved, is_own, answer):
    ticks = "".join(f"+ 1\nc {tick * 10:x}\nR {1000 + tick * 100:x}\n" for tick in range(100))
    text = recording(ticks, size=5000, sized=False)
    with load_in_memory(saved(text if is_own else text.replace("/srv/", "/usr/bin/"))) as run:
        assert leak_verdict(run).answer is answer
