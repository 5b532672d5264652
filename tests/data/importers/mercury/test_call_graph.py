import pytest

from tests.support import one, rows
from viewer.data import load

INHERITED = "SELECT name, total_words FROM private.costs JOIN procedures USING (procedure) ORDER BY name"


@pytest.fixture
def profile(saved):
    def write(words, calls):
        saved("".join(f"{500_000 + p}\tp{p}_0_p_0\n" for p in range(len(words))), "Prof.Decl")
        saved("".join(f"{500_000 + a} {500_000 + b} {n}\n" for a, b, n in calls), "Prof.CallPair")
        costs = "".join(f"{500_000 + p} {n}\n" for p, n in enumerate(words))
        return saved(f"memory-words 0.001000 kilowords\n{costs}", "Prof.MemoryWords")

    return write


def test_callers_share_a_cycle_by_their_calls_from_outside(profile):
    calls = [(0, 1, 1), (0, 2, 3), (1, 3, 1), (2, 3, 50), (3, 2, 50), (3, 3, 9), (3, 4, 2)]
    with load(profile([1, 2, 100, 200, 100, 7], calls)) as run:
        assert [words for _, words in rows(run, INHERITED)] == [403, 102, 100, 300, 100, 7]
        assert rows(run, "SELECT id, parent, name, words FROM tree ORDER BY id") == [
            (0, None, "p0/0", 1),
            (1, 0, "p1/0", 2),
            (2, 1, "<cycle of p2/0 and 1 more>", 0),
            (3, 2, "p2/0", 25),
            (4, 2, "p3/0", 50),
            (5, 4, "p4/0", 25),
            (6, 0, "<cycle of p2/0 and 1 more>", 0),
            (7, 6, "p2/0", 75),
            (8, 6, "p3/0", 150),
            (9, 8, "p4/0", 75),
            (10, None, "p5/0", 7),
        ]


def test_a_deep_graph_with_countless_paths_keeps_every_sum(profile):
    size = 3000
    calls = [(p, p + step, step + p % 5) for p in range(size) for step in (1, 2) if p + step < size]
    with load(profile([1001] * size, calls)) as run:
        assert one(run, "SELECT count(*) FROM tree") <= len(calls) + 50_001
        sums = "SELECT sum(words) AS words FROM tree GROUP BY procedure"
        assert one(run, f"SELECT count(*), min(words), max(words) FROM ({sums})") == (size, 1001, 1001)
        assert rows(run, INHERITED)[0] == ("p0/0", pytest.approx(3_003_000))
        assert one(run, "SELECT count(*) FROM notes WHERE text LIKE '%too many paths%'") == 1
