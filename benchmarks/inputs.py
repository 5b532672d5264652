"""The inputs that no runtime writes for us: repeated and continued logs, a million pauses, and a very wide tree."""

import lzma
import re
from itertools import count
from pathlib import Path

ROOT = Path(__file__).parent.parent
LOGS = {
    "Mercury report_stats": ROOT / "resources/examples/mercury/logscan.stderr.txt",
    "XSB": ROOT / "resources/examples/xsb/leak.log",
    "SpiderMonkey detailed text": ROOT / "resources/examples/spidermonkey/leaky.log",
    "SpiderMonkey profile rows": ROOT / "tests/samples/spidermonkey/profile/sm102-leaky.log",
    "SpiderMonkey timer table": ROOT / "tests/samples/spidermonkey/gctimer/2011-06-leaky.dat",
}

#: Samples that are made long by going on with their clock, each with the pattern of its clock and of its GC ids.
_UPTIME = rb"\b(?P<clock>\d+\.\d{3})(?=: )"
CONTINUED_LOGS = {
    "JDK 8 Parallel": (ROOT / "tests/samples/jvm/legacy/8-parallel-rotated/gc.log.0", _UPTIME),
    "JDK 8 CMS": (ROOT / "tests/samples/jvm/legacy/8-cms-details.log", _UPTIME),
    "JDK 8 G1": (ROOT / "tests/samples/jvm/legacy/8-g1-details.log.xz", _UPTIME),
    "JDK 8 G1 without details": (ROOT / "tests/samples/jvm/legacy/8-g1-plain.log", _UPTIME),
    "Go trace": (ROOT / "tests/samples/go/small.gctrace.log", rb"(?<=gc )(?P<id>\d+) @(?P<clock>[\d.]+)"),
    "V8 trace": (ROOT / "resources/examples/node/trace-gc.log", rb"(?P<clock>\d+)(?= ms: )"),
}


def continued(name: str, size: int, folder: Path) -> Path:
    """Return a log of one long execution, made of a sample's collections again and again at later times."""
    sample, pattern = CONTINUED_LOGS[name]
    text = lzma.decompress(sample.read_bytes()) if sample.suffix == ".xz" else sample.read_bytes()
    stamps = list(re.finditer(pattern, text))
    body_start = text.rfind(b"\n", 0, stamps[0].start()) + 1
    period = int(max(float(stamp["clock"]) for stamp in stamps)) + 1
    ends = [stamp.start() for stamp in stamps[1:]] + [len(text)]
    with (target := folder / f"{size}-{name.replace(' ', '-')}.log").open("wb") as file:
        file.write(text[:body_start])
        for turn in count():
            file.write(text[body_start : stamps[0].start()])
            for stamp, end in zip(stamps, ends, strict=True):
                whole, point, fraction = stamp["clock"].partition(b".")
                if "id" in stamp.re.groupindex:
                    file.write(b"%d @" % (int(stamp["id"]) + turn * len(stamps)))
                file.write(b"%d" % (int(whole) + turn * period) + point + fraction + text[stamp.end() : end])
            if file.tell() >= size:
                break
    return target


def repeated(sample: Path, size: int, folder: Path) -> Path:
    target, text = folder / f"{size}-{sample.name}", sample.read_bytes()
    target.write_bytes(text * (size // len(text)))
    return target


def million_pauses(folder: Path) -> Path:
    """A -S log, whose window opens on the list of pauses."""
    with (target := folder / "million.gclog").open("w") as file:
        print("    Alloc    Copied     Live     GC     GC      TOT      TOT  Page Flts", file=file)
        for row in range(1_000_000):
            live, pause, end = row * 7919 % 1_000_003, row * 31 % 9 / 1000, (row + 1) / 100
            times = f"{pause:6.3f} {pause:6.3f} {end:8.3f} {end:8.3f}"
            print(f"{1_000_000:9} {live:9} {live:9} {times}    0    0  (Gen:  {int(row % 500 == 0)})", file=file)
    return target


def wide_tree(folder: Path) -> Path:
    """50,000 distinct names, 20,000 of them under one node."""
    lines = [
        "\tFri Dec 25 10:48 2026 Time and Allocation Profiling Report  (Final)\n\n\t   wide +RTS -P -RTS\n",
        "\ttotal time  =  1.00 secs   (50000 ticks @ 1000 us, 1 processor)\n",
        f"{'COST CENTRE':24}{'MODULE':12}{'SRC':20}no. entries %time %alloc %time %alloc ticks bytes\n",
    ]
    for row in range(50_000):
        depth = 0 if row == 0 else 1 if row <= 20_000 else 2 + row % 3 * (row > 20_003)
        name = " " * depth + f"name{row}"
        place = f"{name:24}{f'Module{row % 300}':12}{f'File.hs:{row + 1}:1':20}"
        lines.append(f"{place}{row + 1} 1 0.0 0.0 0.0 0.0 1 {8 * (row * 7919 % 10007 + 1)}")
    (target := folder / "wide.prof").write_text("\n".join(lines) + "\n")
    return target
