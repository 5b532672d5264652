import shutil

import pytest

from tests.support import EXAMPLES, SAMPLES, one, problems, rows
from viewer.data import load

SET = EXAMPLES / "mercury" / "Prof.Decl"
LOG = EXAMPLES / "mercury" / "logscan.stderr.txt"
OTHER_SET = SAMPLES / "mercury" / "odd-labels"
OTHER_LOG = SAMPLES / "mercury" / "odd-labels.stderr.txt"
ALLOCATION = "SELECT count(*), sum(words) FROM procedure_allocations"


def test_a_set_and_its_log_are_one_run():
    with load(LOG, SET) as run:
        assert one(run, ALLOCATION) == (37, 4_815_020_819)
        assert one(run, "SELECT count(*) FROM type_allocations") == 27
        assert rows(run, "SELECT clock FROM tracks ORDER BY 1") == [("count",), ("wall",)]
        assert one(
            run,
            """SELECT a.words, p.words, c.size FROM procedure_allocations a JOIN period_allocations p USING (procedure)
            JOIN census c USING (procedure) WHERE a.name = 'string.append/3'""",
        ) == (4_792_550_400, 4_792_550_400, 247_652)
        assert one(run, "SELECT value FROM private.metadata WHERE name = 'program'") == "logscan"
        assert problems(run) == []


def test_a_procedure_that_shares_its_address_has_one_id(folder):
    with (folder / "Prof.Decl").open("a") as decl:
        decl.write("139893825272032\tmercury__string__join_3_0\n")
    with load(folder, LOG) as run:
        name = "string.append/3 or string.join/3"
        assert rows(run, "SELECT name FROM procedures WHERE name LIKE 'string.append/3%'") == [(name,)]
        assert one(run, f"SELECT words FROM period_allocations WHERE name = '{name}'") == 4_792_550_400


def test_a_second_set_brings_only_its_snapshots():
    with load(SET, OTHER_SET) as run:
        assert one(run, ALLOCATION) == (37, 4_815_020_819)
        assert rows(run, "SELECT estimated FROM series ORDER BY series") == [(False,), (True,)]
        assert "Its costs are left out" in problems(run)[-1]


def test_a_copy_of_the_set_adds_nothing(folder):
    with load(SET, folder) as run:
        assert one(run, ALLOCATION) == (37, 4_815_020_819)
        assert one(run, "SELECT sum(size) FROM census") == 1_549_836


def test_a_second_log_is_left_out():
    with load(LOG, OTHER_LOG) as run:
        assert one(run, "SELECT count(*) FROM periods") == 7
        assert one(run, "SELECT count(*), sum(words) FROM type_allocations") == (27, 4_815_020_777)
        assert problems(run) == ["Left out: this run has a log already. Use compare to see both."]


def test_a_log_of_another_execution_is_doubted():
    with load(SAMPLES / "mercury" / "32bit-profall", LOG) as run:
        assert one(run, ALLOCATION) == (37, 136_964_890)
        assert "another execution" in problems(run)[0]


def test_a_log_gives_the_costs_that_a_killed_set_lacks(tmp_path):
    shutil.copy(SET.with_name("Prof.Snapshots"), tmp_path)
    with load(tmp_path, LOG) as run:
        assert one(run, ALLOCATION) == (37, 4_815_020_819)
        assert problems(run) == []


def test_a_folder_opens_the_log_whose_costs_fit_its_set(folder, heapglass):
    shutil.copy(LOG, folder)
    with load(folder) as run:
        assert one(run, "SELECT count(*) FROM type_allocations") == 27
        assert problems(run) == []
    assert heapglass("check", folder, "--max-memory", "1GB")[0] == 0


@pytest.mark.parametrize("log", [SAMPLES / "mercury" / "plain.stderr.txt", OTHER_LOG])
def test_a_folder_leaves_out_a_log_that_may_be_of_another_execution(folder, heapglass, log):
    shutil.copy(log, folder)
    with load(folder) as run:
        assert one(run, "SELECT count(*) FROM periods") == 0
        assert problems(run) == []
    assert f"Nothing shows that {log.name} is of this execution" in heapglass("summary", folder)[1]
