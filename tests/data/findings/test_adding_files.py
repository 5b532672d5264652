"""Adding a file to a run never clears its leak, unless the verdict says what explains the rise."""

from collections import defaultdict
from itertools import combinations
from pathlib import Path

import pytest

from tests.support import EXAMPLES, LEAK, SAMPLES, unpacked
from viewer.data.findings.leaks.verdict import LeakOutcome, leak_verdict
from viewer.data.loading.load import Options, open_run

CORPUS = Path(__file__).parents[4] / "shared" / "corpus"
OWN_RUNS = {
    "ghc": LEAK,
    "go": EXAMPLES / "go",
    "goroutines": SAMPLES / "go/waiting/orders.tar.xz",
    "slices": SAMPLES / "go/lines/slice.tar.xz",
    "jvm": EXAMPLES / "jvm",
    "node": SAMPLES / "v8/leak-sampled",
}
CORPUS_LEAKS = [
    "ghc/generated/leak",
    "go/generated/leak",
    "jvm/generated/leak",
    "v8/generated/leak",
    "v8/generated/leak-sampled",
    "hprof/leak",
    "hprof/growth",
]
CORPUS_REPAIRS = [
    "ghc/generated/fixed",
    "go/generated/fixed",
    "jvm/generated/fixed",
    "v8/generated/fixed",
    "v8/generated/fixed-sampled",
    "hprof/fixed",
]
KINDS = {
    ".log",
    ".gclog",
    ".eventlog",
    ".hp",
    ".prof",
    ".pprof",
    ".pb",
    ".jfr",
    ".hprof",
    ".heapprofile",
    ".heapsnapshot",
}


def parts_of(folder):
    """The run's files by kind. A series is halved, since a few profiles and enough of them are different witnesses."""
    by_kind = defaultdict(list)
    for path in sorted(folder.rglob("*")):
        kind = next((suffix for suffix in path.suffixes if suffix in KINDS), None)
        if kind and "json" not in path.name:  # GHC's JSON files are of a second execution.
            by_kind[kind].append(path)
    return [half for paths in by_kind.values() for half in (paths[::2], paths[1::2]) if half]


def verdicts_by_choice_of_parts(folder):
    parts = parts_of(folder)
    verdicts = {}
    for count in range(1, len(parts) + 1):
        for chosen in combinations(range(len(parts)), count):
            paths = [str(path) for number in chosen for path in parts[number]]
            with open_run(paths, Options(siblings=False), in_memory=True) as run:
                verdicts[frozenset(chosen)] = leak_verdict(run)
    return verdicts


def choices_that_leak(folder):
    """Checks the property, and returns the choices of parts that show a leak."""
    verdicts = verdicts_by_choice_of_parts(folder)
    assert len(verdicts) > 1
    leaking = [chosen for chosen, verdict in verdicts.items() if verdict.answer is LeakOutcome.LEAK]
    for chosen, verdict in verdicts.items():
        if verdict.answer is not LeakOutcome.LEAK and any(fewer < chosen for fewer in leaking):
            assert "That is garbage or overhead" in verdict.why
    return leaking


@pytest.mark.parametrize("name", OWN_RUNS)
def test_the_leaks_of_the_samples_stay(tmp_path, name):
    folder = OWN_RUNS[name]
    if folder.is_file():
        unpacked(folder, tmp_path)
        folder = tmp_path
    assert choices_that_leak(folder)


@pytest.mark.corpus
@pytest.mark.parametrize("name", CORPUS_LEAKS + CORPUS_REPAIRS)
def test_the_leaks_of_the_corpus_stay_and_no_part_of_a_repair_leaks(name):
    assert bool(choices_that_leak(CORPUS / name)) == (name in CORPUS_LEAKS)
