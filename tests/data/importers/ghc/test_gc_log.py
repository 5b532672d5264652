import pytest

from tests.support import GHC, LEAK, SAMPLES, one, problems, rows
from viewer.data import load

LOG = (LEAK / "tally.gclog").read_text()


def totals(path):
    with load(path, siblings=False) as run:
        assert problems(run) == []
        return dict(rows(run, "SELECT name, value FROM totals"))


def test_rows_give_pauses_and_only_major_ones_give_residency():
    with load(LEAK / "tally.gclog", siblings=False) as run:
        assert one(run, "SELECT count(*), count(live), max(live), sum(copied) FROM pauses") == (
            1543,
            37,
            41_012_728,
            980_171_792,
        )
        assert one(run, "SELECT max(start) FROM pauses") == 8.833


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (
            GHC / "names-hy.stats",
            {"gc_count": 135, "gc_seconds": 0.228, "gc_max_seconds": 0.0157, "max_reserved_bytes": 31 << 20},
        ),
        (GHC / "workers-oneline.stats", {"gc_count": 6, "gc_seconds": 0.076, "max_live_bytes": 2_822_600}),
        (GHC / "workers-n4.stats", {"gc_count": 43, "gc_seconds": 0.25227, "copied_bytes": 43_444_904}),
        (SAMPLES / "ghc/8.2.2/workers-machine.stats", {"gc_count": 25, "gc_seconds": 0.205}),
    ],
)
def test_summaries(path, expected):
    assert expected.items() <= totals(path).items()


def test_rows_amid_the_programs_own_output():
    with load(GHC / "workers-noisy.stderr") as run:
        assert one(run, "SELECT count(*), sum(copied) FROM pauses") == one(
            run, "SELECT max(value) FILTER (name = 'gc_count'), max(value) FILTER (name = 'copied_bytes') FROM totals"
        )


def test_appended_runs_get_a_track_each():
    with load(SAMPLES / "reports/two-runs.gclog") as run:
        assert one(run, "SELECT count(*), count(DISTINCT track) FROM pauses") == (142, 2)


def test_rows_that_disagree_with_the_summary_are_reported(write):
    with load(write("a.gclog", LOG.replace("  1036736     56272", "  1036736     56273"))) as run:
        assert problems(run) == ["The rows copy 980,171,793 bytes, but the summary says 980,171,792: a row is damaged."]
    with load(write("b.gclog", LOG.replace("56272     89296", "56272 #!@ 89296"))) as run:
        assert one(run, "SELECT count(*) FROM pauses") == 1542
        assert one(run, "SELECT place FROM problems WHERE message LIKE 'A row is damaged%'") == "line 5"


def test_an_excerpt_opens_and_says_what_it_lacks(write):
    with load(write("a.txt", "".join(LOG.splitlines(keepends=True)[500:600]))) as run:
        assert one(run, "SELECT count(*) FROM pauses") == 100
        assert len(problems(run)) == 2


def test_rotated_parts_join_in_the_order_of_their_rows(write):
    lines = LOG.splitlines(keepends=True)
    parts = [
        write(name, "".join(lines[span]))
        for name, span in (("gc.log", slice(900, None)), ("gc.log.1", slice(400, 900)), ("gc.log.2", slice(400)))
    ]
    with load(*parts) as run:
        assert one(run, "SELECT count(*), count(DISTINCT track) FROM pauses") == (1543, 1)
        assert problems(run) == []
