"""Each budget passes a figure just within it, and fails one just over."""

import pytest

from tests.support import GHC, gc_log

MB = 1_000_000


def run_log(*, live=10 * MB, allocated=MB, usual_pause=0.1, longest_pause=0.5):
    """A log of 200 major collections in 200 seconds, of which one is the longest. It lacks the final statistics."""
    pauses = [usual_pause] * 100 + [longest_pause] + [usual_pause] * 99
    return gc_log([(int(allocated), int(live), pause, second, 1) for second, pause in enumerate(pauses, 1)])


@pytest.mark.parametrize(
    ("flag", "within", "over"),
    [
        ("--max-live", "10MB", "9.99MB"),
        ("--max-alloc", "200MB", "199.9MB"),
        ("--max-pause", "501ms", "499ms"),
        ("--max-p99", "101ms", "99ms"),
        ("--max-gc-share", "10.3%", "10.1%"),
    ],
)
def test_a_limit(heapglass, write, flag, within, over):
    path = write("a.gclog", run_log())
    assert [heapglass("check", path, flag, limit, "--allow-partial")[0] for limit in (within, over)] == [0, 1]


def test_the_limit_on_memory(heapglass):
    statuses = [heapglass("check", GHC / "names-hy.stats", "--max-memory", size)[0] for size in ("31MiB", "30.9MiB")]
    assert statuses == [0, 1]


@pytest.mark.parametrize(
    ("flag", "figure", "baseline"),
    [
        ("--max-growth", "live", 10 * MB),
        ("--max-growth", "allocated", MB),
        ("--max-pause-growth", "longest_pause", 0.5),
        ("--max-pause-growth", "usual_pause", 0.1),
    ],
)
@pytest.mark.parametrize(("factor", "status"), [(1.48, 0), (1.52, 1)])
def test_a_limit_on_growth(heapglass, write, flag, figure, baseline, factor, status):
    old, new = write("old.gclog", run_log()), write("new.gclog", run_log(**{figure: baseline * factor}))
    assert heapglass("check", new, "--baseline", old, flag, "50%", "--allow-partial")[0] == status
