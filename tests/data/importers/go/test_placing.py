"""Heap profiles find their process among the many restarts of a trace."""

from tests.data.importers.go.test_gctrace import cycle
from tests.support import EXAMPLES, rows
from viewer.data import load
from viewer.data.importers.go import clocks

LEAK = EXAMPLES / "go"


def test_only_the_likeliest_restarts_are_fitted(write, monkeypatch):
    others = [
        cycle(1, 0.5, f"{size}->{size}->{size}") + cycle(2, 0.9, f"{size}->{size}->{size}") for size in range(900, 930)
    ]
    [own] = LEAK.glob("*log")
    trace = write("restarts.log", "".join([*others[:20], own.read_text(), *others[20:]]))
    fitted, by_shift = [], clocks._by_shift
    monkeypatch.setattr(clocks, "_by_shift", lambda *given: fitted.append(given) or by_shift(*given))
    with load(trace, *LEAK.glob("heap-*")) as run:
        assert rows(run, "SELECT name FROM private.series JOIN private.tracks USING (track)") == [("run 21",)]
    assert len(fitted) == 8
