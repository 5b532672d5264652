"""Which of the procedures that grow together is named, and what is only a warm-up."""

import json

import pytest

from viewer.data import load
from viewer.data.findings.leaks.verdict import LeakOutcome, leak_suspects, leak_verdict

MB = 1_000_000


def only_leak(folder):
    with load(folder) as run:
        [leak] = leak_suspects(run)
        return leak


def go_profile(second, storing_line):
    """A heap profile in which `handle` has a copy made on line 20, and a map grow on some line."""
    store = "sync.(*Map).Store+0x1\t/usr/local/go/src/sync/map.go:9"
    samples = [
        (20, ["main.clone+0x1\t/app/util.go:5", "main.handle+0x1\t/app/main.go:20"]),
        (
            10,
            [store, f"main.handle+0x2\t/app/main.go:{storing_line}"],
        ),
    ]
    text = "heap profile: 0: 0 [0: 0] @ heap/2\n"
    for number, (megabytes, frames) in enumerate(samples, 1):
        counts = f"{megabytes * second}: {megabytes * second * MB}"
        text += f"{counts} [{counts}] @ 0x{number}1 0x{number}2\n"
        text += "".join(f"#\t0x{number}{depth}\t{frame}\n" for depth, frame in enumerate(frames, 1)) + "\n"
    return f"{text}# runtime.MemStats\n# LastGC = {1_800_000_000 + second}000000000\n"


@pytest.mark.parametrize(
    ("storing_line", "place", "companion"),
    [(20, "main.go:20", "main.clone at util.go:5"), (31, "util.go:5", "main.handle at main.go:31")],
)
def test_a_helper_yields_to_the_line_that_calls_it_and_grows_too(write, tmp_path, storing_line, place, companion):
    for second in range(1, 9):
        write(f"heap-{second}.txt", go_profile(second, storing_line))
    leak = only_leak(tmp_path)
    assert leak.place == place
    assert f"With it grows {companion}," in leak.text


def write_node_profiles(write, own_script, own_gain):
    """Profiles in which Node makes an object for a callback, on a stack that has no frame of the program's."""

    def node(name, url, size):
        frame = {"functionName": name, "url": url, "lineNumber": 6, "columnNumber": 0}
        return {"callFrame": frame, "selfSize": size, "children": []}

    for step in range(1, 9):
        children = [
            node("getStats", "node:internal/fs/utils", step * (100 - own_gain) * MB),
            node("serve", own_script, step * own_gain * MB),
        ]
        write(f"{step}.heapprofile", json.dumps({"head": node("(root)", "", 0) | {"children": children}}))


@pytest.mark.parametrize(("own_gain", "place"), [(11, "app.js:7"), (9, "node:internal/fs/utils:7")])
def test_own_code_with_a_tenth_of_the_gain_comes_before_a_library(write, tmp_path, own_gain, place):
    write_node_profiles(write, "/srv/app.js", own_gain)
    assert f"It is made at {place}." in only_leak(tmp_path).text


def node_trace(seconds, start, stop):
    """Forty major collections that leave from `start` to `stop` MiB."""
    lines = []
    for number in range(1, 41):
        left = start + (stop - start) * number / 40
        sizes = f"{left + 9:.1f} (999.0) -> {left:.1f} (999.0) MB, 1.50 / 0.25 ms  (average mu = 0.9, current mu = 0.8)"
        time = round(number * seconds * 25)
        lines.append(f"[7:0x55ec958ca000] {time:8} ms: Mark-Compact {sizes} task;\n")
    return "".join(lines)


@pytest.mark.parametrize(
    ("seconds", "start", "stop", "leaks"),
    [(20, 20, 23, False), (20, 20, 24.5, True), (20, 100, 107, False), (20, 100, 109, True), (130, 20, 23, True)],
)
def test_a_young_node_may_grow_by_its_compiled_code(write, seconds, start, stop, leaks):
    with load(write("app.gclog", node_trace(seconds, start, stop))) as run:
        verdict = leak_verdict(run)
    assert verdict.answer is (LeakOutcome.LEAK if leaks else LeakOutcome.NONE)
    assert leaks or "compiled code adds that much" in verdict.why
