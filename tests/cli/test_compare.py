"""`compare` of many runs, and the verdict on two."""

import json
import lzma
import re
import shutil

import pytest

from tests.support import EXAMPLES, FIXED, LEAK, SAMPLES, SWEEP, alone, massif, records, report

RUNS = [SWEEP / name for name in ("A64m", "default", "c", "N2-A8m")]


@pytest.fixture(scope="module")
def sweep():
    return json.loads(alone("compare", *RUNS, "--json").stdout)


@pytest.fixture
def summary_of(write):
    """Writes the -s summary of a run with these flags, CPU time and megabytes."""

    def written(folder, flags, seconds, megabytes, allocated=1000):
        lines = [f"./lat +RTS {flags} -s", f"{allocated:,} bytes allocated in the heap"]
        lines += [f"{megabytes} MiB total memory in use", f"Total time {seconds:.3f}s ( {seconds:.3f}s elapsed)"]
        return write(f"{folder}/lat.stats", "\n".join(lines) + "\n").parent

    return written


def test_the_figures_are_those_of_each_runs_own_summary(sweep):
    assert [(run["name"], run["flags"]) for run in sweep["runs"]] == [
        ("-A64m", "-A64m"),
        ("(defaults)", ""),
        ("-c", "-c"),
        ("-N2 -A8m", "-N2 -A8m"),
    ]
    for folder, run in zip(RUNS, sweep["runs"], strict=True):
        text = (folder / "lat.stats").read_text().replace(",", "")
        patterns = {
            "wall_time": r"Total +time .*\( *(\S+)s",
            "cpu_time": r"Total +time +(\S+)s",
            "gc_cpu_time": r"GC +time +(\S+)s",
            "copied": r"(\d+) bytes copied",
            "peak_residency": r"(\d+) bytes maximum res",
        }
        printed = {key: float(re.search(pattern, text)[1]) for key, pattern in patterns.items()}
        printed["peak_memory"] = int(re.search(r"(\d+) MiB", text)[1]) << 20
        printed["pause_max"] = max(map(float, re.findall(r"(?m)colls.* (\S+)s$", text)))
        assert {key: run["figures"][key]["value"] for key in printed} == pytest.approx(printed, abs=0.0015)


def test_the_best_runs_and_their_costs(sweep):
    assert sweep["baseline"] == "(defaults)"
    assert [best["text"] for best in sweep["best"]] == [
        "Lowest maximum pause: -N2 -A8m, 75 ms (-19%), at +61% CPU time",
        "Least CPU time: (defaults), 1.83 s, the baseline",
        "Least memory: -c, 90.2 MB (-17%), at +30% longest pause",
    ]
    assert sweep["unbeaten"] == ["-c", "(defaults)", "-N2 -A8m"]
    assert "may be noise" in sweep["noise"]


def test_text_csv_html_and_png_show_the_same(heapglass, tmp_path):
    words = "compare", *RUNS[1:], "--baseline=-c"
    assert re.search(r"\(defaults\) +3.74 s \+23% .* 109 MB \+21%", heapglass(*words)[1])
    for form in ("csv", "html", "png"):
        assert heapglass(*words, "-o", tmp_path / f"runs.{form}") == (0, "", "")
    row = next(row for row in records(tmp_path / "runs.csv") if row["Run"] == "(defaults)")
    assert (row["CPU time (seconds)"], row["Peak memory change (fraction)"][:5]) == ("1.829", "0.209")
    assert "109 MB<em>+21%</em>" in (tmp_path / "runs.html").read_text("utf-8")
    assert (tmp_path / "runs.png").read_bytes().startswith(b"\x89PNG")


def test_repeats_are_one_row_and_overlapping_ranges_are_no_difference(heapglass, summary_of, tmp_path):
    for turn, (plain, large) in enumerate([(1.0, 0.9), (1.4, 1.0), (1.1, 1.05)]):
        summary_of(f"plain{turn}", "", plain, 10)
        summary_of(f"large{turn}", "-A8m", large, 20)
    told = json.loads(heapglass("compare", tmp_path, "--json")[1])
    cpu = {row["name"]: row["figures"]["cpu_time"] for row in told["rows"]}
    assert [cpu["(defaults)"][key] for key in ("least", "median", "most")] == [1, 1.1, 1.4]
    assert (len(told["runs"]), cpu["-A8m"]["within_spread"]) == (6, True)
    assert [best["text"].split(",")[0] for best in told["best"]] == [
        "Least CPU time: No clear difference",
        "Least memory: (defaults)",
    ]


def test_runs_of_other_code_are_no_repeats(heapglass, summary_of):
    versions = [summary_of(f"v{number}", "", 1, 10) for number in (1, 2, 3)]
    told = json.loads(heapglass("compare", *versions, versions[0] / "lat.stats", "--json")[1])
    assert [(row["name"], len(row["paths"])) for row in told["rows"]] == [("v1", 1), ("v2", 1), ("v3", 1)]
    others = summary_of("fixed", "", 1, 10, allocated=500), summary_of("large", "-A8m", 1, 20)
    told = json.loads(heapglass("compare", versions[0], *others, "--json")[1])
    assert [row["name"] for row in told["rows"]] == ["(defaults) in v1", "(defaults) in fixed", "-A8m"]


def test_a_bad_run_is_a_row_with_its_problem_and_never_the_best(heapglass, write):
    cut = write("cut/lat.eventlog.xz", (SWEEP / "G3/lat.eventlog.xz").read_bytes()[:9000])
    status, output, _ = heapglass("compare", *RUNS[:2], cut, write("[b].hp", "?"), "missing", "--json")
    told = json.loads(output)
    assert [bool(row["problem"]) for row in told["rows"]] == [False, False, True, True, True]
    assert (status, {best["name"] for best in told["best"]}) == (0, {"(defaults)"})
    assert heapglass("compare", "none", "of", "these")[0] == 2


def test_the_cards_say_that_they_pass_over_a_run_that_is_cut_off(heapglass, write):
    whole = lzma.decompress((SWEEP / "G3/lat.eventlog.xz").read_bytes())
    output = heapglass("compare", *RUNS[:2], write("cut/lat.eventlog", whole[: len(whole) // 2]))[1]
    assert re.search(r"Lowest maximum pause .*; passes over 1 incomplete run", output)


def test_a_folder_without_a_profile_among_runs_is_a_row(heapglass, summary_of, write, tmp_path):
    summary_of("a", "", 1, 10), summary_of("b", "-c", 1, 10), write("junk/lat.eventlog", "?")
    rows = json.loads(heapglass("compare", tmp_path, "--json")[1])["rows"]
    assert [(row["name"], bool(row["problem"])) for row in rows] == [("(defaults)", 0), ("-c", 0), ("junk", 1)]


def test_runs_with_other_censuses_get_no_card_for_time(heapglass, summary_of):
    runs = summary_of("a", "-hT", 9, 10), summary_of("b", "-A8m", 1, 20), summary_of("c", "-c", 2, 5)
    told = json.loads(heapglass("compare", *runs, "--json")[1])
    assert told["warnings"][0].startswith("The census intervals differ: 100 ms against none.")
    assert [best["name"] for best in told["best"]] == [None, None]


def test_another_runtime_gets_the_columns_that_it_has(heapglass):
    logs = [EXAMPLES / "xsb/leak.log", *sorted((SAMPLES / "xsb/v5.0").glob("[df]*-vec.log"))]
    told = json.loads(heapglass("compare", *logs, "--json")[1])
    assert {"cpu_time", "pause_max", "allocated", "peak_memory"} <= set(told["rows"][0]["figures"])
    assert [row["name"] for row in told["rows"]] == [log.name for log in logs]


def test_the_verdict_on_a_fix(heapglass):
    told = json.loads(heapglass("compare", LEAK, FIXED, "--json")[1])
    assert told["verdict"].startswith("Better: the leak is gone. Peak live fell from 26.5 MB to 44.4 kB (most in bump)")
    assert [run["figures"]["pauses"]["value"] for run in told["runs"]] == [1543, 1460]
    assert json.loads(heapglass("compare", FIXED, LEAK, "--json")[1])["verdict"].startswith("Worse")


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("-hT -i0.02", "-hT -i0.5", "census intervals differ: 20 ms against 500 ms"),
        ("-N2", "-N4", "capabilities differ: 2 against 4"),
        ("", "-A8m", "flags differ: none against -A8m"),
    ],
)
def test_a_change_of_setup_is_no_win(heapglass, summary_of, old, new, warning):
    told = json.loads(heapglass("compare", summary_of("a", old, 3, 9), summary_of("b", new, 1, 9), "--json")[1])
    assert warning in told["warnings"][0]
    assert not told["verdict"].startswith("Better")


def test_two_recordings_of_one_executable_differ_only_by_noise(heapglass, tmp_path):
    twin = shutil.copytree(SAMPLES / "released/process-1", tmp_path / "twin")
    assert "Any difference is noise" in heapglass("compare", SAMPLES / "released/process-1", twin)[1]


def test_a_rise_from_nearly_nothing_reads_new(heapglass, write):
    old, new = (write(f"{size}/a.prof", report([(0, "MAIN", 0), (1, "cache", size)])) for size in (16, 89_200))
    assert re.search(r"cache +16 B +89.2 kB +\+89.2 kB +new", heapglass("compare", old, new)[1])
    assert ", new (" in heapglass("check", new, "--baseline", old, "--max-growth", "5")[1]


def test_the_difference_by_reason_and_phase(heapglass, tmp_path):
    logs = [SAMPLES / f"spidermonkey/detailed/sm102-{name}.txt" for name in ("leaky", "fixed")]
    assert re.search(r"API > Mark +977 ms +4.4 ms +-973 ms", heapglass("compare", *logs)[1])
    assert heapglass("compare", *logs, "-o", tmp_path / "a.html")[0] == 0
    assert "API &gt; Mark" in (tmp_path / "a.html").read_text("utf-8")


def test_the_time_that_valgrind_takes_is_no_part_of_the_verdict(heapglass, write):
    old = write("old.massif", massif([0, 9_000_000, 9_000_000, 9_000_000]).replace("time_unit: i", "time_unit: ms"))
    new = write("new.massif", massif([0, 1_000_000]).replace("time_unit: i", "time_unit: ms"))
    compared = json.loads(heapglass("compare", old, new, "--json")[1])
    assert compared["figures"]["wall_time"]["new"] == 1
    assert compared["verdict"] == "Better: peak live fell from 9.0 MB to 1.0 MB (most in load)."


def test_lower_bounds_of_allocation_do_not_spoil_a_fix_and_no_figure_stands_twice(heapglass):
    logs = [SAMPLES / f"xsb/v5.0/{name}-indirection-vec.log" for name in ("leak", "fixed")]
    text = heapglass("compare", *logs)[1]
    assert "Better: the leak is gone. Peak live fell" in text
    assert re.search(r"Allocated +≥ 816k cells +≥ 897k cells", text)
    assert len(re.findall(r"(?m)^  Peak live", text)) == 1
    assert "-0.0%" not in text
