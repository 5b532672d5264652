import pytest

from tests.support import GHC, LEAK, SAMPLES, heap_profile, one, problems, rows
from viewer.data import load

TOTALS = "SELECT count(*), max(size) FROM (SELECT sum(size) AS size FROM census GROUP BY sample)"


def test_the_empty_first_and_last_samples_are_no_measurements():
    with load(LEAK / "tally.hp", siblings=False) as run:
        assert one(run, TOTALS) == (33, 26_492_088)
        assert one(run, "SELECT min(time) FROM census") == 0.016014
        assert one(run, "SELECT clock FROM series") == "mutator"
        assert problems(run) == []


@pytest.mark.parametrize(
    ("flag", "breakdown"),
    [("hc", "cost-centre stack"), ("hm", "module"), ("hd", "description"), ("hy", "type"), ("hr", "retainer"),
     ("hb", "biography"), ("hT", "closure type"), ("hi", "info table"), ("he", "era")],
)  # fmt: skip
def test_every_breakdown_is_known_by_its_flag_or_its_labels(flag, breakdown):
    with load(GHC / f"phases-{flag}.hp", siblings=False) as run:
        assert one(run, "SELECT breakdown FROM series") == breakdown


def test_a_retainer_set_is_one_band_whatever_its_id_and_has_its_members():
    with load(GHC / "phases-hr.hp") as run:
        assert one(run, "SELECT count(DISTINCT band) FROM census WHERE name = 'churn'") == 1
        assert (
            one(run, "SELECT DISTINCT description FROM census WHERE name = 'churn'")
            == "<Main.churn,Main.main.\\,Main.main>"
        )
        assert one(run, TOTALS) == (26, 5_084_744)


def test_a_label_that_comes_twice_is_added_up_and_an_empty_one_is_not(write):
    text = heap_profile([{"A": 8}]).replace("A\t8\n", "A\t8\n\t8\n12\t1\nA\t16\n")
    with load(write("a.hp", text)) as run:
        assert rows(run, "SELECT name, size FROM census ORDER BY name") == [("12", 1), ("A", 24)]


def test_long_labels_that_differ_only_at_their_end_stay_apart(write):
    labels = {"x" * length + end: length for length in (7, 63, 255, 600) for end in "ab"}
    with load(write("a.hp", heap_profile([labels, labels]))) as run:
        assert dict(rows(run, "SELECT name, max(size) FROM census GROUP BY name")) == labels


def test_the_layout_of_the_1990s_with_marks(write):
    text = 'JOB "p"\nDATE "x"\nBEGIN_SAMPLE 0.02\n   main/grow 640\n   MAIN 16\nEND_SAMPLE 0.02\nMARK 0.03\n'
    with load(write("a.hp", text + "BEGIN_SAMPLE 0.05\nEND_SAMPLE 0.05\n")) as run:
        assert rows(run, "SELECT name, size FROM census ORDER BY size") == [("MAIN", 16), ("grow", 640)]
        assert one(run, "SELECT time FROM markers") == 0.03


def test_latin_1_names_and_decimal_commas():
    with load(GHC / "names-comma.hp", siblings=False) as run:
        assert one(run, "SELECT count(*) FROM census WHERE name = 'Größe'") > 0
    with load(SAMPLES / "ghc/8.2.2/names-comma.hp", siblings=False) as run:
        assert one(run, "SELECT max(time) FROM census") == 0.105532


def test_a_killed_run_keeps_its_whole_samples():
    with load(SAMPLES / "ghc/killed/wide.hp") as run:
        assert one(run, TOTALS) == (32, 133_688)
        assert problems(run) == ["The file ends inside a sample, which is left out."]


def test_damaged_lines_are_counted_and_reading_goes_on(write):
    text = heap_profile([{"A": 8, "B": 1}] * 3).replace("B\t1", "B\t#", 2)
    with load(write("a.hp", text)) as run:
        assert one(run, "SELECT sum(size) FROM census") == 25
        assert one(run, "SELECT place, message FROM problems") == (
            "line 9",
            "A line in a sample is damaged; its bytes are missing. (2 times)",
        )


@pytest.mark.parametrize(
    ("flags", "breakdown"), [("-hy -hm", "type"), ("-hT -hy", "closure type"), ("-hi -hT", "closure type")]
)
def test_of_two_breakdowns_the_one_that_the_runtime_keeps_counts(write, flags, breakdown):
    with load(write("a.hp", heap_profile([{"A": 8}], flags))) as run:
        assert one(run, "SELECT breakdown FROM series") == breakdown
