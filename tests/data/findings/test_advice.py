"""Advice neither repeats nor defies the flags that the run had, and leads somewhere new."""

import pytest

from tests.support import FAULTS, GHC, SAMPLES, SWEEP, heap_profile
from viewer.data import load
from viewer.data.findings.advice import advise
from viewer.data.findings.ranking import findings

MB = 1_000_000


def steps(*paths):
    with load(*paths) as run:
        return [finding.next_step for finding in findings(run)]


def growing(write, label, flags):
    return write("a.hp", heap_profile([{label: n * MB} for n in range(1, 13)], flags))


def test_a_larger_nursery_is_advised_only_where_it_is_small_and_with_its_cost():
    assert not any("-A64m" in step.in_one_line for step in steps(SWEEP / "A64m"))
    [step] = [step for step in steps(SWEEP / "G3") if step.flags == "+RTS -A64m"]
    assert "many times longer" in step.text


def test_the_non_moving_collector_comes_with_its_conditions():
    with load(GHC / "phases-hc.eventlog") as run:
        assert "build with -threaded, leave out -h and run with" in advise(run, "long_pause").text
    with load(GHC / "workers-nonmoving.eventlog") as run:
        assert advise(run, "long_pause").flags is None


def test_a_selector_takes_the_bare_label():
    assert steps(FAULTS / "namesake")[0].flags == "+RTS -hr -hcstep"


@pytest.mark.parametrize(
    ("label", "flags", "advised"),
    [
        ("(9)Main.CAF", "-hc", "+RTS -hr -hcCAF"),
        ("(9)aVeryLongNameOfAFunct...", "-hc", "+RTS -L200"),
        ("(,)", "-hy", "+RTS -hc"),
        ("LAG", "-hb", "+RTS -hc -hblag"),
        ("Int", "-hy", "+RTS -hd -hyInt"),
        ("(3)step", "-hr -hcstep", "+RTS -hd -hcstep"),
    ],
)
def test_the_next_census(write, label, flags, advised):
    assert steps(growing(write, label, flags))[0].flags == advised


def test_an_empty_filtered_census_says_that_its_filter_matched_nothing(write):
    [step] = steps(write("a.hp", heap_profile([{}] * 9, "-hr -hcMain.step")))
    assert "-hcMain.step matched nothing" in step.text


def test_spidermonkey_is_not_told_to_use_its_default_nursery():
    with load(SAMPLES / "spidermonkey/profile/sm102-leaky.log") as run:
        assert "--nursery-size=64" not in advise(run, "small_nursery").in_one_line
        assert "JS_GC_PROFILE=0,all" in advise(run, "no_pauses").in_one_line
