"""What users stored with release 065d6ae opens whole: saved runs, a saved table of runs, and the settings."""

import json
import zipfile
from pathlib import Path

import pytest

from tests.support import SAMPLES, one, problems
from tests.systems import moved_settings
from viewer.data import load
from viewer.ui.parts import settings
from viewer.ui.recent import details_of, recent_runs
from viewer.views.bookmarks import saved_marks
from viewer.views.registry import VIEWS

STORED = SAMPLES / "released" / "065d6ae"


def manifest_of(path):
    with zipfile.ZipFile(path) as packed:
        return json.loads(packed.read("manifest.json"))


@pytest.mark.parametrize(
    ("name", "pauses", "bookmark"),
    [
        ("ghc", 1543, "never forced (1.0 – 4.6 s · record)"),
        ("go", 70, "who allocates (main.(*Store).remember · allocated)"),
        ("jvm", 38, "a library's class (TextNode)"),
    ],
)
def test_a_saved_run_has_all_its_files_and_its_bookmark(name, pauses, bookmark):
    saved = STORED / f"{name}.heapglass"
    [stored_run] = manifest_of(saved)["runs"]
    with load(saved) as run:
        assert problems(run) == []
        read = {Path(path).name for (path,) in run.sql("SELECT path FROM sources").fetchall()}
        assert read == {file["path"] for file in stored_run["files"]}
        assert one(run, "SELECT count(*) FROM pauses") == pauses
        assert [mark.in_one_line for mark in saved_marks(run)] == [bookmark]


def test_a_saved_run_shows_the_source_that_it_kept():
    with load(STORED / "ghc.heapglass") as run:
        [mark] = saved_marks(run)
        assert VIEWS["source"].content(run, mark.selection).subtitle == "Tally.hs:28, as kept with the run"


def test_a_saved_run_opens_on_its_last_view(app):
    user = app(STORED / "go.heapglass")
    assert user.selection.measure == "allocated"
    assert [subject.name for subject in user.selection.subjects] == ["main.(*Store).remember"]


def test_a_saved_table_has_all_its_runs(heapglass):
    saved = STORED / "table.heapglass"
    status, output, errors = heapglass("compare", saved, "--json")
    table = json.loads(output)
    assert (status, errors) == (0, "")
    assert [Path(run["path"]).name for run in table["runs"]] == [run["name"] for run in manifest_of(saved)["runs"]]
    assert [run["problem"] for run in table["runs"]] == [None] * 6
    assert len(table["rows"]) == 3
    assert "three collectors" in heapglass("compare", saved)[1]


def test_the_settings_keep_the_recent_run_with_its_words_and_its_view(app, tmp_path):
    (folder := tmp_path / "go").mkdir()
    stored = moved_settings((STORED / "heapglass.conf").read_text(), "/srv/shop", tmp_path)
    Path(settings.store().fileName()).write_text(stored)
    assert recent_runs() == [[str(folder)]]
    details = details_of([str(folder)])
    assert (details.program, details.headline) == ("shop", "Leak suspect: main.(*Store).remember")
    assert (details.view, len(details.files)) == ({"measure": "allocated"}, 14)
    assert [settings.text(key) for key in ("theme", "source_root")] == ["dark", "/srv/app/src"]
