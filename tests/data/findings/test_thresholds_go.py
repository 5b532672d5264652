"""Go's rules, each on a trace that falls just short of one of its thresholds, and on one past it."""

import pytest

from tests.support import finds
from viewer.data.findings.forced import forced_collections
from viewer.data.findings.go import rules


def trace(count, *, every=1.0, live=40, goal=80, share=3, marking_ms=1.0, forced=0):
    """A trace of like cycles, of which the first so many are forced."""
    times = f"0.01+1+0.01 ms clock, 0.01+0/{marking_ms}/0+0.01 ms cpu"
    sizes = f"{goal}->{goal}->{live} MB, {goal} MB goal, 2 P"
    return "".join(
        f"gc {number} @{number * every:.3f}s {share}%: {times}, {sizes}{' (forced)' * (number <= forced)}\n"
        for number in range(1, count + 1)
    )


@pytest.mark.parametrize(
    ("count", "every", "goal", "found"),
    [(20, 0.1, 8, True), (19, 0.1, 8, False), (20, 0.11, 8, False), (20, 0.1, 9, False)],
)
def test_a_tiny_heap_has_twenty_cycles_ten_a_second_and_a_goal_of_8_mb(write, count, every, goal, found):
    assert finds(rules.tiny_heap, write("log", trace(count, every=every, live=4, goal=goal))) == found


@pytest.mark.parametrize(
    ("count", "live", "goal", "marking_ms", "found"),
    [
        (11, 100, 119, 101, True),
        (10, 100, 119, 101, False),
        (11, 100, 121, 101, False),
        (11, 100, 119, 99, False),
        (11, 10, 11, 101, True),
        (11, 9, 10, 101, False),
    ],
)
def test_a_tight_limit_leaves_a_fifth_of_room_in_ten_costly_cycles(write, count, live, goal, marking_ms, found):
    assert finds(rules.tight_limit, write("log", trace(count, live=live, goal=goal, marking_ms=marking_ms))) == found


@pytest.mark.parametrize(("count", "share", "found"), [(20, 10, True), (19, 10, False), (20, 9, False)])
def test_costly_marking_takes_a_tenth_of_the_processors_over_twenty_cycles(write, count, share, found):
    assert finds(rules.costly_marking, write("log", trace(count, share=share))) == found


@pytest.mark.parametrize(
    ("count", "forced", "found"), [(12, 9, False), (12, 10, True), (80, 19, False), (80, 20, True)]
)
def test_forced_cycles_are_ten_and_a_quarter_of_all(write, count, forced, found):
    assert finds(forced_collections, write("log", trace(count, forced=forced))) == found
