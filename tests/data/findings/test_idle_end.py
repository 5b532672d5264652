"""A leak stands still once a server's load ends, and that does not clear it."""

import pytest

from tests.support import findings_of, gc_log, heap_profile
from viewer.data import load
from viewer.data.comparing.fates import Outcome, fates
from viewer.data.model.process import Process
from viewer.views.difference.verdict import verdict

MB = 1_000_000
SECONDS = 20


@pytest.fixture
def recorded(write):
    """Writes the files of a program whose heap and fast allocation go on for so many seconds."""

    def written(*, grows, works, was_stopped=True, keeps=True, band="Session"):
        sizes = [MB * min(second, grows) * (keeps or second <= grows) for second in range(1, SECONDS + 1)]
        allocated = [100 * MB if second <= works else MB for second in range(1, SECONDS + 1)]
        collections = zip(allocated, sizes, range(1, SECONDS + 1), strict=True)
        write(f"{band}/a.gclog", gc_log([(new, size + MB, 0.001, second, 1) for new, size, second in collections]))
        path = write(f"{band}/a.hp", heap_profile([{"Config": MB, band: size} for size in sizes]))
        used = {"wall_seconds": SECONDS + 1, "cpu_seconds": 1, "peak_rss": 0, "peak_rss_is_sampled": False}
        process = Process(command=["./prog"], date="2027-01-01", exit_status=0, was_stopped=was_stopped, **used)
        process.write(path.with_suffix(".process"))
        return path

    return written


def test_growth_that_ends_with_the_work_is_named(recorded):
    finding = findings_of(recorded(grows=12, works=12))[0]
    assert (finding.kind, finding.subject) == ("growth", "Session")
    assert "only when the program falls idle" in finding.text


@pytest.mark.parametrize(
    "run",
    [
        {"grows": 12, "works": SECONDS},
        {"grows": 6, "works": 6},
        {"grows": 12, "works": 12, "was_stopped": False},
        {"grows": 12, "works": 12, "keeps": False},
    ],
    ids=["a cache is full", "a start-up", "it ends by itself", "it is given back"],
)
def test_other_growth_that_ends_is_not_put_down_to_idleness(recorded, run):
    assert "idle" not in findings_of(recorded(**run))[0].text


def test_a_leak_is_gone_though_something_else_grew_until_the_end_of_the_work(recorded):
    leaking, fixed = recorded(grows=SECONDS, works=SECONDS), recorded(grows=12, works=12, band="Ring")
    with load(leaking) as old, load(fixed) as new:
        assert fates(old, new)[0].outcome is Outcome.GONE


def test_a_leak_beside_growth_that_is_gone_is_called_another(write):
    grown = write("old.hp", heap_profile([{"Config": MB, "Ring": 9 * MB * step} for step in range(1, 5)]))
    leaking = write("new.hp", heap_profile([{"Config": MB, "Session": MB * step} for step in range(1, 8)]))
    with load(grown) as old, load(leaking) as new:
        assert verdict(old, new).startswith("The leak is gone, but the new run shows another that the old one may")
        assert fates(old, new)[1].why == "The old run cannot tell. Its own finding is “Has grown: Ring”."
