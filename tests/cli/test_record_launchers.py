"""`record` on commands that only start the program, and what it repeats of any command."""

import shutil

import pytest

from tests.systems import needs_sh, needs_windows, shell_script
from viewer.data.importers.process import decode
from viewer.data.shown.command_lines import shown_extension, shown_launch


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def written(sh="", name="start", cmd=""):
        shell_script(tmp_path / name, sh=sh, cmd=cmd)
        return f"./{name}"

    return written


def test_the_echoed_command_hides_what_may_be_secret(heapglass, script, tmp_path):
    command = [script('echo "$TOKEN $@" > got', cmd=">got echo %TOKEN% %*"), "--password=hunter2", "-Xmx1g", "s3cret"]
    errors = heapglass("record", "--no-open", "--vary=TOKEN=t0ps3cret", "--", *command)[2]
    assert "TOKEN=[hidden]" in errors
    assert " ./start --password=[hidden] -Xmx1g [hidden]" in errors
    assert ("hunter2" in errors, "s3cret" in errors) == (False, False)
    assert (tmp_path / "got").read_text() == "t0ps3cret --password=hunter2 -Xmx1g s3cret\n"


@needs_windows
def test_a_batch_file_gets_its_words_whole(heapglass, script, tmp_path):
    status = heapglass("record", "--", script(name="my tool", cmd=">got echo %1 %2\nexit /b 7"), "a&b", "c d")[0]
    assert (status, (tmp_path / "got").read_text()) == (7, '"a&b" "c d"\n')


def test_the_words_that_record_adds_are_shown():
    given = ["java", "-Dpw=hunter2", "-jar", "lib/app.jar", "key", "4711"]
    words = [*given[:2], "-Xlog:gc:file=out/app.gclog", *given[2:]]
    assert " ".join(shown_launch(words, given, "app")) == (
        "java -Dpw=[hidden] -Xlog:gc:file=out/app.gclog -jar app.jar [hidden]"
    )
    assert shown_extension("-Dpw=hunter2 -Xlog:gc", "-Dpw=hunter2") == "[hidden] -Xlog:gc"


@needs_sh
@pytest.mark.parametrize("launcher", [["sh", "-c"], ["env", "A=1", "sh", "-c"]])
def test_a_shell_runs_as_it_is_and_not_under_a_profiler(heapglass, script, tmp_path, launcher):
    status, _, errors = heapglass("record", "--", *launcher, 'echo "[$LD_PRELOAD]" > got; exit 7')
    assert (status, (tmp_path / "got").read_text(), "algrind" in errors) == (7, "[]\n", False)


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        (["cabal", "run", "tally"], 'heapglass record -- "$(cabal list-bin --enable-profiling tally)"'),
        (["stack", "run"], "--local-install-root)/bin/NAME"),
        (["ruby3.1", "app.rb"], "a native profiler would show none of your code"),
    ],
)
def test_where_no_recording_reaches_the_program_it_says_what_does(heapglass, script, tmp_path, command, advice):
    status, _, errors = heapglass("record", "--", script("touch ran", command[0], cmd="echo.>ran"), *command[1:])
    assert (status, advice in errors, (tmp_path / "ran").exists()) == (2, True, False)


@pytest.mark.skipif(not shutil.which("awk"), reason="no awk")
def test_the_process_file_has_the_size_of_the_program_and_not_of_its_launcher(heapglass, script, tmp_path):
    hog = 'BEGIN { s = "x"; for (i = 0; i < 25; i++) s = s s; system("sleep 1") }'
    heapglass("record", "-o", "out", "--", script(f"awk '{hog}'; true"))
    process = decode((tmp_path / "out/start.process").read_bytes())
    assert max(sample.rss for sample in process.samples) > 1 << 25
