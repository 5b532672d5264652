"""Minified TypeScript, built by esbuild, shows its own names and lines."""

import base64
import json
import shutil

import pytest

from tests.support import SAMPLES, findings_of, one, rows
from viewer.data import load
from viewer.data.analysis.selection import Selection, Subject
from viewer.data.analysis.stacks.code import procedures
from viewer.data.importers.v8.source_maps.mappings import decode_source_map
from viewer.data.saved.selections import restore_selection, store_selection
from viewer.views.registry import VIEWS

SNAPSHOT = SAMPLES / "v8/source-map/app.heapsnapshot.xz"
MAPPED = {
    "Basket": "/srv/shop/src/app.ts:3",
    "openBasket": "/srv/shop/src/app.ts:6",
    "fillShop": "/srv/shop/src/app.ts:9",
}
MINIFIED = dict.fromkeys("rau", "/srv/shop/out/app.js:1")


@pytest.fixture
def shop(tmp_path):
    return shutil.copytree(SAMPLES / "v8/mapped-profile", tmp_path / "shop")


def functions(profile):
    """The program's named functions with their places, and the notes about maps."""
    with load(profile) as run:
        named = rows(run, "SELECT name, src FROM procedures WHERE src LIKE '/srv/%' AND name != '(anonymous)'")
        return dict(named), [text for (text,) in rows(run, "FROM notes WHERE text LIKE '%source map%'")]


def test_a_snapshot_has_the_names_and_places_of_its_sources():
    with load(SNAPSHOT) as run:
        assert one(run, "SELECT objects, parse_filename(src) FROM census WHERE type = 'RequestState'") == (
            300,
            "app.ts:4",
        )
        assert one(run, "SELECT src FROM census WHERE type = 'Timeout'").startswith("node:internal/timers:")
        listing = VIEWS["source"].content(run, Selection(subjects=(Subject("type", "RequestState"),)))
        assert "class RequestState" in listing.table.columns[0].values[listing.table.selected]


def test_the_finding_names_the_class_the_listener_and_its_line():
    finding = findings_of(SNAPSHOT)[0]
    assert finding.subject == "RequestState"
    assert "featureFlags._events.change → Array → onFlagsChanged() → state → RequestState" in finding.text
    assert finding.place == "app.ts:7"


def test_without_a_map_a_class_is_placed_in_its_script(tmp_path):
    with load(shutil.copy(SNAPSHOT, tmp_path)) as run:
        assert one(run, "SELECT parse_filename(src) FROM census WHERE type = 'n'") == "app.js:1"


def test_a_profile_is_mapped_by_the_file_beside_its_script(shop):
    assert functions(shop / "app.heapprofile") == (MAPPED, [])
    with load(shop / "app.heapprofile") as run:
        assert VIEWS["source"].content(run, Selection()).subtitle == "/srv/shop/src/app.ts:3"


def test_an_inline_map_is_read(shop):
    script, map_file = shop / "out/app.js", shop / "out/app.js.map"
    inline = b"=data:application/json;charset=utf-8;base64," + base64.b64encode(map_file.read_bytes())
    script.write_bytes(script.read_bytes().replace(b"=app.js.map", inline))
    map_file.unlink()
    assert functions(shop / "app.heapprofile") == (MAPPED, [])


def test_a_saved_file_keeps_the_map_with_its_sources(shop, tmp_path, heapglass):
    assert (
        heapglass("save", shop / "app.heapprofile", "-o", saved := tmp_path / "a.heapglass", "--with-sources")[0] == 0
    )
    shutil.rmtree(shop)
    assert functions(saved) == (MAPPED, [])


def test_the_map_of_another_build_is_not_used(shop):
    script = shop / "out/app.js"
    script.write_text('"use strict";' + script.read_text())
    names, [note] = functions(shop / "app.heapprofile")
    assert names == MINIFIED
    assert "has changed" in note


@pytest.mark.parametrize("content", ["{", '{"mappings": "AA*A"}', '{"mappings": "ACAA", "sources": ["a.ts"]}'])
def test_a_damaged_map_leaves_the_recorded_names(shop, content):
    (shop / "out/app.js.map").write_text(content)
    names, [note] = functions(shop / "app.heapprofile")
    assert names == MINIFIED
    assert "is not used" in note


def test_a_script_cannot_name_any_file_as_its_map(shop):
    script = shop / "out/app.js"
    (shop / "out/app.js.map").rename(shop / "out/keys.json")
    script.write_text(script.read_text().replace("=app.js.map", "=keys.json"))
    assert functions(shop / "app.heapprofile") == (MINIFIED, [])


def test_a_bookmark_finds_its_procedure_with_and_without_the_map(shop):
    with load(shop / "app.heapprofile") as mapped:
        (shop / "out/app.js.map").unlink()
        with load(shop / "app.heapprofile") as plain:
            for first, name, second, other_name in (plain, "a", mapped, "openBasket"), (mapped, "fillShop", plain, "u"):
                subject = procedures(first).subject(list(procedures(first).name).index(name))
                restored = restore_selection(second, store_selection(first, Selection(subjects=(subject,))))
                assert restored.selection.code.name == other_name


def test_the_sections_of_an_index_map_are_moved_to_their_offsets():
    def section(line, column, source):
        own = {"sources": [source], "names": ["f"], "mappings": "AAAAA,gBAgBA;;EADA,C"}
        return {"offset": {"line": line, "column": column}, "map": own}

    decoded = decode_source_map(json.dumps({"sections": [section(0, 0, "a.ts"), section(5, 100, "b.ts")]}).encode())
    assert decoded.line.tolist() == [0, 0, 2, 2, 5, 5, 7, 7]
    assert decoded.column.tolist() == [0, 16, 2, 3, 100, 116, 2, 3]
    assert decoded.source.tolist() == [0, 0, 0, -1, 1, 1, 1, -1]
    assert decoded.source_line.tolist()[:3] == [0, 16, 15]
    assert decoded.name.tolist() == [0, -1, -1, -1, 1, -1, -1, -1]
