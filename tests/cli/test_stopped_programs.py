"""A server is stopped, and a linter ends with a status of its own. Neither has failed, so a fix can be proved."""

import json

import pytest

from tests.support import findings_of, heap_profile
from viewer.data import load
from viewer.data.comparing.changes import figure_changes
from viewer.data.model.process import Process


@pytest.fixture
def served(write):
    """Writes the recording of a program that gains so many megabytes, and by default ends by Ctrl+C."""

    def written(folder, gain=0, was_stopped=True, cut=0, status=130):
        text = heap_profile([{"Config": 2e6, "Session": 1e6 + gain * 1e6 * step / 12} for step in range(12)])
        path = write(f"{folder}/prog.hp", text[: len(text) - cut])
        used = {"wall_seconds": 12, "cpu_seconds": 1, "peak_rss": 0, "peak_rss_is_sampled": False}
        process = Process(command=["./prog"], date="2027-01-01", exit_status=status, was_stopped=was_stopped, **used)
        process.write(path.with_suffix(".process"))
        return path.parent

    return written


@pytest.mark.parametrize(
    ("ending", "kind"), [({}, "none"), ({"was_stopped": False}, "cannot_tell"), ({"cut": 30}, "cannot_tell")]
)
def test_a_stop_is_no_failure_and_hides_no_cut(served, ending, kind):
    assert findings_of(served("run", **ending))[-1].kind == kind


def test_the_fix_of_a_server_is_proved(heapglass, served):
    told = json.loads(heapglass("compare", served("old", gain=30), served("new"), "--json")[1])
    assert told["verdict"].startswith("Better: the leak is gone.")


@pytest.mark.parametrize(("old", "new", "outcome"), [(1, 1, "gone"), (0, 1, "cannot_tell"), (137, 137, "cannot_tell")])
def test_a_status_that_the_program_chose_in_both_runs_is_its_usual_end(heapglass, served, old, new, outcome):
    runs = served("old", gain=30, was_stopped=False, status=old), served("new", was_stopped=False, status=new)
    assert json.loads(heapglass("compare", *runs, "--json")[1])["findings"][0]["outcome"] == outcome


def test_a_budget_passes_a_stopped_program_only_if_asked(heapglass, served):
    status, said, _ = heapglass("check", served("run"), "--no-leak")
    assert (status, "--allow-partial" in said) == (2, True)
    assert heapglass("check", served("run"), "--no-leak", "--allow-partial")[0] == 0


def test_a_server_that_was_left_to_run_longer_has_not_come_to_allocate_more(write):
    def log(folder, seconds):
        cycle = "1%: 0.1+0.4+0.01 ms clock, 0.1+0.1/0.2/0+0.01 ms cpu, 140->140->40 MB, 140 MB goal, 2 P"
        path = write(f"{folder}/prog.gclog", "".join(f"gc {n} @{n}.000s {cycle}\n" for n in range(1, seconds + 1)))
        used = {"wall_seconds": seconds, "cpu_seconds": 1, "peak_rss": 0, "peak_rss_is_sampled": False}
        process = Process(command=["./prog"], date="2027-01-01", exit_status=0, was_stopped=True, **used)
        process.write(path.with_suffix(".process"))
        return path

    with load(log("old", 10)) as old, load(log("new", 50)) as new:
        assert figure_changes(old, new)["allocated"].doubt == "ending"
