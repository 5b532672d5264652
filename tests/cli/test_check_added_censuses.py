"""A census that was added to a run is part of it. Any other execution in the folder is a run of its own."""

import shutil

import pytest

from tests.support import heap_profile
from viewer.data.model.process import Process


@pytest.fixture
def record(write):
    """Writes a rising census with its process file, and gives their folder."""

    def written(stem, flags, step, executable="a" * 64, arguments=""):
        text = heap_profile([{"Order": step * count} for count in range(1, 13)], flags)
        path = write(f"run/{stem}.hp", text.replace("prog +RTS", f"prog {arguments} +RTS"))
        if executable:
            about = {"command": ["./prog", *arguments.split()], "date": "2027-01-01", "executable_sha256": executable}
            used = {"wall_seconds": 2, "cpu_seconds": 2, "peak_rss": 0, "peak_rss_is_sampled": False}
            Process(**about, **used, exit_status=0).write(path.with_suffix(".process"))
        return path.parent

    return written


@pytest.mark.parametrize(
    ("flags", "more", "answers"),
    [
        ("-hd", {}, 1),
        ("-hd -hyOrder", {}, 1),
        ("-hd -hyOrder", {"executable": None}, 1),
        ("-hd", {"executable": None}, 2),
        ("-hd", {"executable": "b" * 64}, 2),
        ("-hd", {"arguments": "other"}, 2),
        ("-hy", {}, 2),
    ],
)
def test_only_a_further_view_of_one_command_is_part_of_the_run(heapglass, record, flags, more, answers):
    record("prog", "-hy", 3e6)
    folder = record("prog-more", flags, 2e6, **more)
    assert heapglass("check", folder, "--no-leak")[1].count("OVER") == answers


def test_the_answer_is_the_same_however_the_run_is_named(heapglass, record, tmp_path):
    record("prog", "-hy", 3e6)
    folder = record("prog-more", "-hd -hyOrder", 2e6)
    heapglass("save", folder, "-o", tmp_path / "run.heapglass")
    packed = shutil.make_archive(tmp_path / "packed", "zip", folder)
    for named in ([folder], sorted(folder.iterdir()), [tmp_path / "run.heapglass"], [packed]):
        [line] = heapglass("check", *named, "--max-live", "1MB")[1].splitlines()
        assert line.startswith("OVER  peak live is 36.0 MB")


def test_a_repeat_beside_an_added_census_is_still_judged(heapglass, record):
    record("prog", "-hy", 3e6)
    record("prog-more", "-hd -hyOrder", 2e6)
    folder = record("repeat", "-hy", 4e6)
    assert heapglass("check", folder, "--no-leak")[1].count("OVER") == 2
