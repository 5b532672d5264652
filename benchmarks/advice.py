"""Follow each piece of GHC and Valgrind advice on a real program, and fail if its flags are rejected or record nothing.

    python -m benchmarks.advice

It needs cc, valgrind, and ghc with its profiling libraries. Each start below is run and opened, and every topic is put
to it. Flags that an answer gives are run in turn, and so on, until the advice leads nowhere new.
"""

import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, get_args

from viewer.data import ProfileError, Run, load
from viewer.data.findings.advice import advise
from viewer.data.findings.next_step import Advice, Topic
from viewer.data.findings.ranking import findings

PROGRAMS = Path(__file__).parent / "leaks" / "programs"
_DEEPEST = 3  # steps from a start
#: The flags of `ghc` for each build, by the words with which advice asks for it.
_BUILDS = {
    "-threaded": "-threaded -eventlog",
    "-ticky": "-ticky -ticky-allocd -eventlog",
    "-finfo-table-map": "-finfo-table-map -eventlog",
    "-prof": "-prof -fprof-auto",
    "profiling build": "-prof -fprof-auto",
}
#: These are about one procedure or type, so they are reached through the findings that name one.
_NEED_A_NAME = re.compile(r"leak(_type|_holder|_band)?|\w+_of_\w+|allocator|peak")
#: What a run must have recorded, by the flags that promise it.
_PROMISES = {
    r"-h\w.*|--detailed-freq=1": "SELECT count(*) FROM census WHERE size > 0",
    r"-l|-S.+": "SELECT count(*) FROM pauses",
    r"-P": "SELECT count(*) FROM tree",
    r"-lT": "SELECT count(*) FROM closures",
    r"--pages-as-heap=yes": "SELECT count(*) FROM heap WHERE size > 0",
}


class Step(NamedTuple):
    """One run of a program."""

    compiler: str  # with its flags
    shape: str  # the program's argument
    flags: str  # for the runtime, or Valgrind's command
    depth: int = 0


_PLAIN, _PROFILING = "ghc -eventlog", "ghc -prof -fprof-auto"
STARTS = (
    Step(_PLAIN, "steady", "+RTS -s"),
    Step(_PLAIN, "large-base", "+RTS -l -A32m"),
    Step(_PLAIN, "thunks", "+RTS -hT -i0.001"),
    Step(_PROFILING, "thunks", "+RTS -hc -i0.002 -P"),
    Step(_PROFILING, "steady", "+RTS -hy -i0.002"),
    Step(_PROFILING, "steady", "+RTS -hm -i0.002"),
    Step(_PROFILING, "thunks", "+RTS -hb -i0.01"),
    Step("cc", "steady", "valgrind --tool=massif"),
    Step("cc -static", "steady", "valgrind --tool=massif"),
)


def _ghc_version() -> tuple[int, ...]:
    return tuple(map(int, subprocess.check_output(["ghc", "--numeric-version"], text=True).split(".")))


def built(compiler: str, work: Path) -> Path:
    """Return the program as a compiler's command line builds it, building it the first time."""
    folder = work / compiler.replace(" ", "")
    if not folder.exists():
        folder.mkdir()
        source, more = ("Shapes.hs", "-v0 -O -rtsopts") if compiler.startswith("ghc") else ("shapes.c", "-g")
        shutil.copy(PROGRAMS / source, folder)
        subprocess.run([*compiler.split(), *more.split(), source, "-o", "shapes"], cwd=folder, check=True)
    return folder / "shapes"


def fault_of(step: Step, folder: Path, work: Path) -> str | None:
    """Run a step in a folder, and return what is wrong with its result."""
    program, flags = [str(built(step.compiler, work)), step.shape], shlex.split(step.flags.removesuffix(" PROGRAM"))
    is_for_ghc = flags[0] == "+RTS"
    if is_for_ghc and not any(flag.startswith("-S") for flag in flags):
        flags = [flag for flag in flags if flag != "-s"] + ["-sshapes.stats"]
    if is_for_ghc and "-h" in step.flags and not any(flag.startswith("-i") for flag in flags):
        flags.append("-i0.002")  # The program is over before the usual first census.
    words = [*program, *flags] if is_for_ghc else [*flags, *program]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode and not ("-xc" in flags and "stack overflow" in done.stderr):
        return f"exit status {done.returncode}: {done.stderr[:200].strip()}"
    if "--leak-check=full" in flags:
        return None if "open_session" in done.stderr else "it does not name the leak"
    try:
        with load(*folder.iterdir()) as run:
            promises = [query for flag, query in _PROMISES.items() if any(re.fullmatch(flag, f) for f in flags)]
            return next((f"{query} is 0" for query in promises if run.sql(query).fetchall() == [(0,)]), None)
    except ProfileError as error:
        return str(error)


def all_advice(run: Run) -> Iterator[Advice]:
    yield from (finding.next_step for finding in findings(run))
    yield from (advise(run, topic) for topic in get_args(Topic) if not _NEED_A_NAME.fullmatch(topic))


def following(step: Step, advice: Advice) -> Step | None:
    """Return the run that some advice asks for."""
    if not advice.flags or advice.flags.startswith("heapglass"):
        return None
    if "(GHC 9.2)" in advice.text and _ghc_version() < (9, 2):
        return None
    build = next((f"ghc {flags}" for words, flags in _BUILDS.items() if words in advice.text), step.compiler)
    return Step(build, step.shape, advice.flags, step.depth + 1)


def main() -> int:
    waiting, tried, failures = list(STARTS), set[tuple[str, str]](), 0
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        for number, step in enumerate(waiting):  # It grows with the advice.
            (folder := work / str(number)).mkdir()
            fault = fault_of(step, folder, work)
            failures += bool(fault)
            print(f"{'FAIL' if fault else 'ok  '}  {step.compiler}: {step.shape}: {step.flags}  {fault or ''}".rstrip())
            if fault or step.depth == _DEEPEST or not any(folder.iterdir()):
                continue
            with load(*folder.iterdir()) as run:
                for then in filter(None, (following(step, advice) for advice in all_advice(run))):
                    if (then.compiler, then.flags) not in tried:
                        tried.add((then.compiler, then.flags))
                        waiting.append(then)
    print(f"{len(waiting) - len(STARTS)} pieces of advice were followed, and {failures} failed.")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
