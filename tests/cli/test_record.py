"""`record` against a stand-in that answers as GHC 9.0's runtime does, and writes the leak example's files."""

import pytest

from tests.support import LEAK
from tests.systems import needs_modes, python_program, shell_script
from viewer.recording.ghc import GhcRecorder

STAND_IN = """
import shutil, sys
flags = sys.argv[2 : sys.argv.index("-RTS") if "-RTS" in sys.argv else None]
if "--info" in flags:
    for flag in flags[:-1]:
        if flag.startswith({refused!r}):
            print("unknown RTS option", file=sys.stderr)
    sys.exit(print('[("GHC RTS", "YES"), ("RTS way", "{way}")]'))
shutil.copy({leak!r} + ("/tally-json.hp" if "-hy" in flags else "/tally.hp"), "tally.hp")
if "-hc" in flags:
    shutil.copy({leak!r} + "/tally.prof", next((f[3:] for f in flags if f.startswith("-po")), "tally") + ".prof")
if logs := [flag[2:] for flag in sys.argv if flag.startswith(("-S", "-s"))]:
    with open({leak!r} + "/tally.gclog", "rb") as log, open(logs[-1] or 2, "wb") as target:
        shutil.copyfileobj(log, target)
sys.exit(int(sys.argv[-1]) if sys.argv[-1].isdigit() else 0)
"""


@pytest.fixture
def program(tmp_path, monkeypatch):
    def build(way="rts_p", refused=("-hi", "-he")):
        python_program(tmp_path / "tally", STAND_IN.format(way=way, refused=refused, leak=str(LEAK)))
        return "./tally"

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(GhcRecorder, "recognises", staticmethod(lambda _: True))
    monkeypatch.setattr("viewer.cli.window.why_no_window", lambda: "There is no display.")
    return build


def test_it_prints_its_command_opens_the_result_and_passes_the_status_on(heapglass, program):
    status, output, errors = heapglass("record", "--", program(), "7")
    assert (status, output) == (7, "")
    assert "./tally +RTS -hc -i0.05 " in errors
    assert "Leak suspect: record" in errors
    assert "censuses took" in errors


def test_the_sources_are_kept_with_the_recording(heapglass, program, write, tmp_path):
    write("src/Tally.hs", (LEAK / "Tally.hs").read_bytes())
    heapglass("record", "-o", "out", "--no-open", "--", program())
    write("src/Tally.hs", "-- mended\n")
    assert heapglass("export", "out", "--view", "source", "-o", "source.csv")[0] == 0
    assert "parseLine" in (tmp_path / "source.csv").read_text()


def test_two_breakdowns_are_two_runs_that_join(heapglass, program):
    errors = heapglass("record", "--by", "cost-centre", "--by", "type", "--", program())[2]
    assert errors.count("./tally +RTS") == 2
    assert "Types (~ from another execution" in errors


def test_all_that_is_in_a_recording_opens_as_its_folder_does(heapglass, program, write, tmp_path):
    write("src/Tally.hs", (LEAK / "Tally.hs").read_bytes())
    heapglass("record", "-o", "out", "--no-open", "--by", "cost-centre", "--by", "type", "--", program())
    entries = sorted(f"out/{entry.name}" for entry in (tmp_path / "out").iterdir())
    assert entries[:2] == ["out/kept-sources", "out/tally-type.gclog"]
    assert heapglass("summary", *entries) == heapglass("summary", "out")
    assert heapglass("check", *entries, "--no-leak") == heapglass("check", "out", "--no-leak")


def test_nothing_earlier_is_overwritten(heapglass, program, tmp_path):
    (tmp_path / "tally.hp").write_text("mine")
    for _ in range(2):
        status, _, errors = heapglass("record", "-o", "out", "--no-open", "--", program("rts_v", ("-po", "-l")))
        assert status == 0, errors
        assert all(part in errors for part in ("-hT", "-prof", "-eventlog"))
    assert (tmp_path / "tally.hp").read_text() == "mine"
    assert [len(list(tmp_path.glob(f"{folder}/tally.hp"))) for folder in ("out", "out-2")] == [1, 1]


@pytest.mark.parametrize("name", ["tally.gclog", "tally.process", "kept-sources/src/Tally.hs"])
def test_a_folder_in_which_a_name_is_taken_is_left_alone(heapglass, program, write, tmp_path, name):
    mine = write(f"logs/{name}", "the program's own")
    heapglass("record", "-o", "logs", "--no-open", "--", program())
    assert (mine.read_text(), (tmp_path / "logs-2/tally.hp").exists()) == ("the program's own", True)


@needs_modes
def test_a_recording_is_for_its_owner_alone_even_in_a_folder_that_is_not(heapglass, program, write, tmp_path):
    other = write("logs/other.txt", "no profile")
    heapglass("record", "-o", "logs", "--no-open", "--", program())
    modes = {path.suffix: path.stat().st_mode & 0o777 for path in other.parent.glob("tally.*")}
    assert modes == dict.fromkeys([".hp", ".prof", ".gclog", ".process"], 0o600)


def test_a_file_that_a_killed_recording_set_aside_is_put_back(heapglass, program, write, tmp_path):
    write(".tally.hp.heapglass", "mine")
    write("tally.hp", "of the killed run")
    heapglass("record", "--no-open", "--", program())
    left = {path.name: path.read_text() for path in tmp_path.glob("*tally.hp*")}
    assert left == {"tally.hp": "mine", "interrupted-1-tally.hp": "of the killed run"}


@pytest.mark.parametrize(
    ("build", "by", "advice"),
    [({"refused": ("-",)}, "type", "-rtsopts"), ({"way": "rts_v"}, "retainer", "-prof"), ({}, "era", "GHC 9.10")],
)
def test_it_says_how_to_rebuild(heapglass, program, build, by, advice):
    status, _, errors = heapglass("record", "--by", by, "--", program(**build))
    assert (status, advice in errors) == (2, True)


@pytest.mark.parametrize(
    ("status", "said"), [(127, "./tally does not start: libgmp.so.10: no such file"), (1, "takes no runtime flags")]
)
def test_a_program_that_cannot_start_is_not_told_to_take_flags(heapglass, program, tmp_path, status, said):
    source = f"import sys; print('libgmp.so.10: no such file', file=sys.stderr); sys.exit({status})"
    python_program(tmp_path / "tally", source)
    assert said in heapglass("record", "--", "./tally")[2]


def test_a_script_that_starts_no_runtime_runs_and_is_said_to_have_left_nothing(heapglass, tmp_path):
    script = shell_script(tmp_path / "start", sh=f"touch {tmp_path}/ran", cmd=f"echo.>{tmp_path / 'ran'}")
    status, _, errors = heapglass("record", "-o", tmp_path / "out", "--", script)
    assert (status, "It started no program that can be recorded" in errors) == (2, True)
    assert (tmp_path / "ran").exists()


def test_the_users_own_statistics_flag_and_the_recording_both_work(heapglass, program, tmp_path):
    errors = heapglass("record", "-o", "out", "--no-open", "--", program(), "+RTS", "-s")[2]
    assert (tmp_path / "out/tally.gclog").read_bytes() == (LEAK / "tally.gclog").read_bytes()
    assert "bytes allocated in the heap" in errors
    assert "(Gen:" not in errors


def test_by_none_takes_no_census(heapglass, program):
    errors = heapglass("record", "--by", "none", "--no-open", "--", program())[2]
    [line] = [line for line in errors.splitlines() if "+RTS" in line]
    assert [flag[:2] for flag in line.split() if flag[:2] in ("-h", "-i", "-l")] == ["-l"]


def test_the_flags_of_a_card_choose_the_breakdown(heapglass, program):
    words = ["-hc", "+RTS", "-hr", "-hcrecord", "-RTS", "-hy"]
    [line] = [
        line for line in heapglass("record", "--no-open", "--", program(), *words)[2].splitlines() if "+RTS" in line
    ]
    assert "./tally +RTS -hr -i0.05 " in line
    assert line.endswith(" -RTS [hidden] +RTS -hcrecord -RTS [hidden]")  # the program's own -hc and -hy


@pytest.mark.parametrize(
    ("content", "flag"),
    [
        (b"Main_main_info\0lookupIPE\0ipeBufferList\0", "-hc"),
        (b"Main_ipe_buf\0", "-hi"),
        (b"sat_s2Fx_info\x0015\0Int\0step\0Main\0Main.hs:12:9-30\0", "-hi"),
    ],
    ids=["no tables", "their symbol", "stripped"],
)
def test_info_tables_are_the_default_where_the_executable_has_them(tmp_path, program, monkeypatch, content, flag):
    recorder = GhcRecorder(tmp_path / program(refused=("-he",)), ["./tally"])
    monkeypatch.setattr("pathlib.Path.read_bytes", lambda _: content)
    assert recorder.breakdowns([], census_by_default=True) == [{"-hc": "cost-centre", "-hi": "info-table"}[flag]]
