"""Time heapglass and its peers on the same files, whole process, and print ratios and peak memory as Markdown."""

import argparse
import compileall
import json
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from benchmarks import doors, inputs
from benchmarks.measure import Cost, median, once
from viewer.bundled import EXAMPLE_RUNS, example_paths

BIG = ("heap/big.hp", "events/big.eventlog", "events/big.gclog", "tree/big.prof", "tree-json/big.prof")
_HUGE = 400_000_000  # bytes; such a file is timed once
_LOG_BYTES = 60_000_000
_WORST_SHOWN = 60
PARTS = ("doors", "targets", "runtimes", "heaptrack", "peers", "sizes", "window", "logs", "following")
RECIPES = Path(__file__).with_name("recipes")
DEMO = [inputs.ROOT / "resources/examples/ghc" / name for name in ("tally.eventlog", "tally-json.hp")]
_BARE_QUERY = "import duckdb, numpy; duckdb.sql('SELECT 1').fetchall()"
_PLAIN_LOOP = """import re, sys
pause = re.compile(rb"Pause .* ([0-9.]+)ms")
sum(float(match[1]) for line in open(sys.argv[1], "rb") if (match := pause.search(line)))"""
_MEMLAB = 'require("@memlab/heap-analysis").getFullHeapFromFile(process.argv[1])'
_SUMMARY = [sys.executable, "-m", "viewer", "summary"]
_BARE_START = (
    "import duckdb, pyqtgraph; from PySide6.QtWidgets import *; a = QApplication(['', '-platform', 'offscreen'])"
)
_BARE_START += "; w = QMainWindow(); w.show(); a.processEvents()"


def table(*titles: str) -> None:
    print(f"\n| {' | '.join(titles)} |\n|{'---|' * len(titles)}")


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def told(cost: Cost) -> str:
    return f"{cost.seconds:.2f} s, {cost.megabytes:,.0f} MB"


class Benchmark:
    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        self.folder, self.runs, self.scratch = arguments.folder.absolute(), arguments.runs, scratch
        self.scales: list[str] = arguments.scales
        self.wanted: list[str] = arguments.inputs
        self._summaries: dict[Path, Cost] = {}

    def big(self, name: str, scale: str = "1") -> Path:
        """The -S log is linked elsewhere, since beside its eventlog it would open that too."""
        path = Path(self.folder / f"scale-{scale}" / name)
        if not path.exists():
            once([RECIPES / "make-inputs", self.folder / f"scale-{scale}", scale])
        if path.suffix == ".gclog" and not (self.scratch / f"{scale}.gclog").exists():
            (self.scratch / f"{scale}.gclog").symlink_to(path.absolute())
        return self.scratch / f"{scale}.gclog" if path.suffix == ".gclog" else path

    def summary(self, path: Path) -> Cost:
        if path not in self._summaries:
            runs = self.runs if path.stat().st_size < _HUGE else 1
            self._summaries[path] = median([*_SUMMARY, path], runs)
        return self._summaries[path]

    def lone(self, name: str, scale: str) -> Path:
        """Return a link to a large input, away from the siblings that would open with it."""
        link = self.scratch / f"lone-{scale}{Path(name).suffix}"
        link.symlink_to(self.big(name, scale).absolute())
        return link

    def _against(self, title: str, ours: list[str | Path], other: list[str | Path], runs: int) -> None:
        """The two take turns, so that a busy spell slows both."""
        pairs = [(once(ours), once(other)) for _ in range(runs)]
        own, others = (sorted(costs)[runs // 2] for costs in zip(*pairs, strict=True))
        row(title, told(own), told(others), f"{own.seconds / others.seconds:.2f}")

    def doors(self) -> None:
        small = {f"the example of {example.runtime}": example_paths(example) for example in EXAMPLE_RUNS}
        large = {name: self.big(name) for name in BIG} | self.other_inputs()
        large |= {"heap dump": self.heap_dump("0.2"), "heaptrack's file": self.heaptrack_file("0.25")}
        large |= {name: inputs.continued(name, _LOG_BYTES, self.scratch) for name in inputs.CONTINUED_LOGS}
        large |= {name: inputs.repeated(sample, _LOG_BYTES, self.scratch) for name, sample in inputs.LOGS.items()}
        large["a million pauses"] = inputs.million_pauses(self.scratch)
        timings: list[doors.Timing] = []
        for name, files in (small | {name: [path] for name, path in large.items()}).items():
            if not any(part in name for part in self.wanted):
                continue
            with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
                timings += doors.timings(name, [Path(file) for file in files], Path(folder))
        timings.sort(key=lambda timing: timing.over_target, reverse=True)
        table("input", "door", "work", "seconds", "times its target")
        for timing in timings[:_WORST_SHOWN]:
            row(timing.input, timing.door, timing.work, f"{timing.seconds:.3f}", f"{timing.over_target:.1f}")
        print(f"\n{sum(timing.over_target > 1 for timing in timings)} of {len(timings)} are over their target.")

    def targets(self) -> None:
        table("`summary` of", "heapglass", "the other", "ratio")
        self._against(
            "the demo, against a bare query", [*_SUMMARY, *DEMO], [sys.executable, "-c", _BARE_QUERY], 3 * self.runs
        )
        for scale in (scale for scale in self.scales if float(scale) >= 1):
            events = self.lone(BIG[1], scale)
            title = f"a lone eventlog of {events.stat().st_size / 1e6:,.0f} MB, against the fold"
            ours: list[str | Path] = [*_SUMMARY, events]
            fold: list[str | Path] = [self.folder / f"scale-{scale}" / "fold", events]
            self._against(title, ours, fold, self.runs)
            if scale == "1":
                self._against("the same, interpreted", ["env", "HEAPGLASS_INTERPRETED=1", *ours], fold, 1)

    def other_inputs(self, scale: str = "1") -> dict[str, Path]:
        """Return the large files of the JVM, Go and V8. Their recipes keep what is there."""
        jvm, others = self.folder / f"jvm-{scale}", self.folder / f"go-v8-{scale}"
        once([RECIPES / "make-jvm-inputs", jvm, scale])
        once([RECIPES / "make-go-v8-inputs", others, f"{float(scale) / 2:g}"])
        return {
            "flight recording": jvm / "other-run.jfr",
            "JVM log": jvm / "big.log",
            "Go profile": others / "go/big.pb.gz",
            "heap snapshot": others / "v8/big.heapsnapshot",
        }

    def heap_dump(self, scale: str) -> Path:
        once([RECIPES / "make-hprof-inputs", folder := self.folder / f"dump-{scale}", scale])
        return Path(folder / "big.hprof")

    def heaptrack_file(self, scale: str) -> Path:
        once([RECIPES / "make-heaptrack-input", folder := self.folder / f"heaptrack-{scale}", scale])
        [file] = folder.glob("heaptrack/big.*")
        return Path(file)

    def runtimes(self) -> None:
        files, memlab = self.other_inputs(), self.folder / "memlab"
        if not (memlab / "node_modules").exists():
            once(["npm", "install", "--prefix", memlab, "--ignore-scripts", "@memlab/heap-analysis"])
        peers: dict[str, tuple[str, list[str | Path]]] = {
            "flight recording": ("the JDK's reader", ["java", "-cp", self.folder / "jvm-1", "JfrFold"]),
            "JVM log": ("a plain loop", [sys.executable, "-c", _PLAIN_LOOP]),
            "Go profile": ("`go tool pprof -top`", ["go", "tool", "pprof", "-top", "-symbolize=none"]),
            "heap snapshot": ("memlab", ["env", f"NODE_PATH={memlab}/node_modules", "node", "-e", _MEMLAB]),
        }
        table("`summary` of", "heapglass", "the other", "ratio")
        for name, (peer, command) in peers.items():
            title = f"a {name} of {files[name].stat().st_size / 1e6:,.0f} MB, against {peer}"
            self._against(title, [*_SUMMARY, files[name]], [*command, files[name]], self.runs)

    def heaptrack(self) -> None:
        table("`summary` of", "heapglass", "the other", "ratio")
        for scale, millions in (("0.25", 5), ("1", 20)):
            file = self.heaptrack_file(scale)
            title = f"{millions} million allocations under heaptrack, against `heaptrack_print`"
            self._against(title, [*_SUMMARY, file], ["heaptrack_print", file], self.runs)

    def peers(self) -> None:
        table("file", "`summary`", "peer", "its cost", "its time over ours")
        rivals = [
            (self.big(BIG[0], scale), "hp2ps", once(["hp2ps", "-c"], self.big(BIG[0], scale))) for scale in ("1", "0.1")
        ]
        if shutil.which("threadscope"):
            found = re.findall(r"[\d.]+", once([RECIPES / "time-threadscope", self.big(BIG[1])]).output)
            rivals.append((self.big(BIG[1]), "ThreadScope", Cost(float(found[0]), float(found[2]) * 1.048576)))
        for path, peer, cost in rivals:
            ours = self.summary(path)
            row(
                f"{path.suffix}, {path.stat().st_size / 1e6:,.0f} MB",
                told(ours),
                peer,
                told(cost),
                f"{cost.seconds / ours.seconds:.2f}",
            )

    def sizes(self) -> None:
        table("`summary` of", *(f"scale {scale}" for scale in self.scales))
        by_scale = [
            {name: self.big(name, scale) for name in BIG}
            | self.other_inputs(scale)
            | {"heap dump": self.heap_dump(scale), "heaptrack's file": self.heaptrack_file(scale)}
            for scale in self.scales
        ]
        for name in by_scale[0]:
            paths = [files[name] for files in by_scale]
            row(name, *(f"{path.stat().st_size / 1e6:,.1f} MB: {told(self.summary(path))}" for path in paths))

    def _window(self, mode: str, paths: Iterable[Path]) -> tuple[Cost, dict[str, dict[str, float]]]:
        started = time.time()
        cost = once([sys.executable, "-m", "benchmarks.window", mode, *paths])
        results = json.loads(cost.output)
        return cost._replace(seconds=results["loading"]["drawn at"] - started), results

    def _drawn(self, *paths: Path, runs: int) -> Cost:
        return sorted(self._window("draw", paths)[0] for _ in range(runs))[runs // 2]

    def window(self) -> None:
        table("window on", "fully drawn", "against")
        bare = median([sys.executable, "-c", _BARE_START], self.runs).seconds
        demo = self._drawn(*DEMO, runs=self.runs)
        row("the demo", told(demo), f"{demo.seconds / bare:.1f} times a bare start of {bare:.2f} s")
        for scale in (scale for scale in self.scales if float(scale) >= 1):
            for name in BIG if scale == "1" else BIG[:2]:
                drawn = self._drawn(self.big(name, scale), runs=self.runs if scale == "1" else 1)
                row(
                    f"{name}, scale {scale}",
                    told(drawn),
                    f"`summary` {drawn.seconds - self.summary(self.big(name, scale)).seconds:+.2f} s",
                )
        actions = ("loading", "range drag", "row click", "search", "expand", "sort", "zoom")
        table("ms: 95th percentile (longest hold of the UI thread)", *actions)
        for name, path in {
            **{name: self.big(name) for name in BIG},
            **self.other_inputs(),
            "wide tree": inputs.wide_tree(self.scratch),
            "a million pauses": inputs.million_pauses(self.scratch),
        }.items():
            results = self._window("work", [path])[1]
            cells = (
                {key: f"{value * 1000:.0f}" for key, value in results.get(action, {}).items()} for action in actions
            )
            row(name, *(f"{cell.get('p95', '')} ({cell['held']})".strip() if cell else "–" for cell in cells))

    def logs(self) -> None:
        table("`summary` of a long log", "10 MB", "100 MB", "MB a second")
        for name, sample in inputs.LOGS.items():
            small, large = (self.summary(inputs.repeated(sample, size, self.scratch)) for size in (10**7, 10**8))
            row(name, told(small), told(large), f"{100 / large.seconds:.0f}")
        for name in inputs.CONTINUED_LOGS:
            small, large = (self.summary(inputs.continued(name, size, self.scratch)) for size in (10**7, 10**8))
            row(name, told(small), told(large), f"{100 / large.seconds:.0f}")

    def following(self) -> None:
        table("a followed log", "size", "new lines show after")
        logs = {name: self.big(name) for name in ("heap/big.hp", "events/big.gclog")}
        logs["JVM log"] = self.other_inputs()["JVM log"]
        logs |= {name: inputs.continued(name, 10**8, self.scratch) for name in ("JDK 8 G1", "Go trace", "V8 trace")}
        for name, path in logs.items():
            seconds = json.loads(once([sys.executable, "-m", "benchmarks.following", path]).output)["median"]
            row(name, f"{path.stat().st_size / 1e6:,.0f} MB", f"{seconds:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("folder", type=Path, help="where the large inputs are made and kept")
    parser.add_argument("--only", choices=PARTS, action="append", help="run just this part")
    parser.add_argument("--scales", nargs="+", default=["0.1", "1"], help="add 10 for the files of gigabytes")
    parser.add_argument("--inputs", nargs="+", default=[""], help="for `doors`: only those with this in their name")
    parser.add_argument("--runs", type=int, default=3, help="the median of this many counts")
    arguments = parser.parse_args()
    compileall.compile_dir(inputs.ROOT / "viewer", quiet=1)  # as pip does when it installs the wheel
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(arguments, Path(scratch))
        for part in arguments.only or PARTS:
            getattr(benchmark, part)()


main()
