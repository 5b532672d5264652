"""Parse the totals that the runtime prints at exit, in each of their three forms. `gc_log` reads the files.

-s:                     51,586,720 bytes allocated in the heap
-t:                     <<ghc: 51586720 bytes, 49 GCs, 1042/2084 avg/max bytes residency (2 samples), ...
--machine-readable:     [("bytes allocated", "51586720")

`MB`, `Mb` and `M` all mean MiB. The printed share of GC is not read, since some versions get it wrong. GHC 8.2 books
each collection's time to the generation of the next, and loses the last, so only its rows of -S are exact.
"""

import re

from viewer.data.reading.text import number
from viewer.data.units import MIB

_REAL = rb"(\d{1,12}(?:[.,]\d{1,9})?)"
_BYTES = rb"(?<![\d,])(\d[\d,]{0,23}) bytes "

_AMOUNTS = {
    "allocated_bytes": (re.compile(_BYTES + rb"allocated in the heap"), 1),
    "copied_bytes": (re.compile(_BYTES + rb"copied during GC"), 1),
    "max_live_bytes": (re.compile(_BYTES + rb"maximum residency"), 1),
    "max_slop_bytes": (re.compile(_BYTES + rb"maximum slop"), 1),
    "max_reserved_bytes": (re.compile(rb"(?<!\d)(\d{1,12}) M(?:iB|B|b) total memory in use"), MIB),
    "fragmentation_bytes": (re.compile(rb"\((\d{1,12}) M(?:iB|B|b) lost due to frag"), MIB),
}
_GENERATIONS = (
    re.compile(rb"Gen\s+\d+\s+(\d{1,12}) colls,(?:\s+\d+ par)?\s+\S+s\s+" + _REAL + rb"s\s+\S+s\s+" + _REAL + rb"s"),
    re.compile(rb"Generation \d+:\s+(\d{1,12}) collections,\s+\d+ parallel,\s+\S+s,\s+" + _REAL + rb"s elapsed()"),
    re.compile(rb"(?<!\d)(\d{1,12}) collections in generation \d+()()"),
)
_SYNCS = re.compile(rb"Gen\s+\d+\s+(\d{1,12}) syncs,\s+" + _REAL)
_TIMES = re.compile(
    rb"(CONC GC|INIT|MUT|%?GC|RP|PROF|EXIT|Total)\s+time\s+" + _REAL + rb"s\s+\(\s*" + _REAL + rb"s elapsed"
)
_BALANCE = re.compile(rb"work balance: " + _REAL + rb"%")
_ONE_LINE = re.compile(
    rb"<<ghc: (\d{1,18}) bytes, (\d{1,12}) GCs, \d+/(\d{1,18}) avg/max bytes residency \(\d+ samples\), "
    rb"(\d{1,12})M in use, "
    + rb", ".join(_REAL + rb" %s \(" % phase + _REAL + rb" elapsed\)" for phase in (b"INIT", b"MUT", b"GC"))
)
_PAIR = re.compile(rb'\("([\w ]{1,60})",\s*"(\d{1,18}(?:[.,]\d{1,9})?)"\)')
_MACHINE_NAMES = {
    "bytes allocated": "allocated_bytes",
    "num_GCs": "gc_count",
    "copied_bytes": "copied_bytes",
    "max_bytes_used": "max_live_bytes",
    "max_slop_bytes": "max_slop_bytes",
    "fragmentation_bytes": "fragmentation_bytes",
    "GC_cpu_seconds": "gc_cpu_seconds",
    "GC_wall_seconds": "gc_seconds",
    "nonmoving_concurrent_cpu_seconds": "conc_gc_cpu_seconds",
    "init_cpu_seconds": "init_cpu_seconds",
    "init_wall_seconds": "init_seconds",
    "mut_cpu_seconds": "mut_cpu_seconds",
    "mutator_cpu_seconds": "mut_cpu_seconds",
    "mut_wall_seconds": "mut_seconds",
    "mutator_wall_seconds": "mut_seconds",
    "total_cpu_seconds": "total_cpu_seconds",
    "total_wall_seconds": "total_seconds",
    "work_balance": "work_balance",
}

Totals = dict[str, float]


def summary(text: bytes) -> Totals:
    totals: Totals = {}
    for name, (pattern, scale) in _AMOUNTS.items():
        if match := pattern.search(text):
            totals[name] = int(match[1].replace(b",", b"")) * scale
    for phase, cpu, wall in _TIMES.findall(text):
        name = phase.decode().lower().replace(" ", "_")
        totals[f"{name}_cpu_seconds"], totals[f"{name}_seconds"] = number(cpu), number(wall)
    # A later line shows that the list of generations is whole.
    generations = [row for pattern in _GENERATIONS for row in pattern.findall(text)] if "init_seconds" in totals else []
    if generations:
        counts, walls, longest = zip(*generations, strict=True)
        totals["gc_count"] = sum(map(int, counts))
        if all(walls):  # These include the time of censuses, which `GC time` leaves out.
            totals["gc_seconds"] = round(sum(map(number, walls)), 9)
        if all(longest):
            totals["gc_max_seconds"] = max(map(number, longest))
    if match := _SYNCS.search(text):
        totals["sync_count"], totals["sync_seconds"] = int(match[1]), number(match[2])
    if match := _BALANCE.search(text):
        totals["work_balance"] = number(match[1]) / 100
    return totals


def one_line(text: bytes) -> Totals:
    if not (match := _ONE_LINE.search(text)):
        return {}
    names = "allocated_bytes gc_count max_live_bytes max_reserved_bytes init_cpu_seconds init_seconds"
    names += " mut_cpu_seconds mut_seconds gc_cpu_seconds gc_seconds"
    totals = dict(zip(names.split(), map(number, match.groups()), strict=True))
    totals["max_reserved_bytes"] *= MIB
    return _with_total_time(totals)


def machine_readable(text: bytes) -> Totals:
    pairs = {key.decode().strip(): number(value) for key, value in _PAIR.findall(text)}
    totals = {name: pairs[key] for key, name in _MACHINE_NAMES.items() if key in pairs}
    if "peak_megabytes_allocated" in pairs:
        totals["max_reserved_bytes"] = pairs["peak_megabytes_allocated"] * MIB
    if re.search(rb'"\)\s*\]', text):
        for name, key, combine in (("gc_seconds", "wall", sum), ("gc_max_seconds", "max_pause", max)):
            if values := [v for k, v in pairs.items() if re.fullmatch(rf"gen_\d+_{key}_seconds", k)]:
                totals[name] = round(combine(values), 9)
        return _with_total_time(totals)
    totals.pop("total_seconds", None)
    return totals


def _with_total_time(totals: Totals) -> Totals:
    for clock in ("seconds", "cpu_seconds"):
        parts = [totals.get(f"{phase}_{clock}") for phase in ("init", "mut", "gc")]
        if None not in parts:
            totals.setdefault(f"total_{clock}", round(sum(filter(None, parts)), 9))
    return totals


#: Each form by its format's name. `total_seconds` is among the totals only if the form is whole.
FORMS = {"ghc-gc-summary": summary, "ghc-gc-oneline": one_line, "ghc-gc-machine": machine_readable}
