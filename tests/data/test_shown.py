"""What may be shown of command lines, keys, names and source files."""

import base64
import json
import random
import shlex
import string
import uuid

import pytest

from tests.support import SAMPLES, rows
from tests.systems import needs_symbolic_links
from viewer.data import load
from viewer.data.analysis.metadata import metadata
from viewer.data.reading.source_code import find_in
from viewer.data.shown.command_lines import shown_command, shown_variation
from viewer.data.shown.keys import KeyEvidence, is_field, vocabulary_of
from viewer.data.shown.names import LONGEST_NAME, shown_thread_name

NO_EVIDENCE = KeyEvidence(False, False, False, False, False)
VOCABULARY = vocabulary_of(["pendingRequests", "user_cache", "byId"])


@pytest.mark.parametrize(
    ("command", "launched", "shown"),
    [
        (
            "java -Xmx2g -XX:+UseZGC -Ddb.pw=X -XX:OnError=Y shop.App --api-key Y postgres://app:Z@db/x",
            "App",
            "java -Xmx2g -XX:+UseZGC -Ddb.pw=[hidden] -XX:OnError=[hidden] shop.App [hidden]",
        ),
        ("java -javaagent:a.jar=key -jar lib/my.app.jar 1234", "my-app", "java [hidden] -jar my.app.jar [hidden]"),
        (
            "node --max-old-space-size=64 --title X dist/server.js --pin=1234",
            "server",
            "node --max-old-space-size=64 [hidden] server.js --pin=[hidden]",
        ),
        ("./a -p1234 -N2 +RTS -N2 -hc -Sx.log -RTS -A8m", "", "./a [hidden] +RTS -N2 -hc -S[hidden] -RTS [hidden]"),
        ("env GOGC=50 DB_URL=X ./a QUJDREVG== --zq7xk2vbn9w=1", "", "env GOGC=50 DB_URL=[hidden] [hidden]"),
        ("npm start -- X", "", "npm start [hidden]"),
    ],
)
def test_a_command_keeps_its_program_and_tuning(command, launched, shown):
    assert " ".join(shown_command(shlex.split(command), launched)) == shown


def test_a_varied_size_is_shown_and_a_varied_text_is_not():
    assert shown_variation(["-A8m", "-Dcache=100", "KEY=hunter2"]) == ["-A8m", "-Dcache=100", "KEY=[hidden]"]


def tokens():
    chance = random.Random(0)
    for _ in range(300):
        raw = chance.randbytes(16)
        yield from (raw.hex(), str(uuid.UUID(bytes=raw)), base64.urlsafe_b64encode(raw).decode().rstrip("="))
        for letters in (string.ascii_lowercase, string.ascii_letters, string.ascii_letters + string.digits):
            yield "".join(chance.choices(letters, k=chance.randint(8, 40)))


def test_no_random_token_passes_for_a_field():
    assert [token for token in tokens() if is_field(token, NO_EVIDENCE, VOCABULARY)] == []


def test_nor_does_a_long_one_that_the_code_spells_out():
    keys = ["ann@example.com", *(token for token in tokens() if len(token) >= 24)]
    assert [key for key in keys if is_field(key, NO_EVIDENCE._replace(is_in_code=True), VOCABULARY)] == []


@pytest.mark.parametrize(
    "name", ["_events", "#cache", "e", "$el", "sha256Sum", "xmlHttpRequest", "MAX_RETRIES", "kMaxLength", "größe"]
)
def test_a_name_in_the_code_is_a_field(name):
    assert is_field(name, NO_EVIDENCE._replace(is_in_code=True, on_plain_object=True), VOCABULARY)


def test_a_name_that_no_code_mentions_needs_other_evidence():
    assert is_field("requestsByUser", NO_EVIDENCE, VOCABULARY)
    assert not is_field("requestsByUser", NO_EVIDENCE._replace(on_large_object=True), VOCABULARY)
    assert not is_field("alice", NO_EVIDENCE, VOCABULARY)
    assert is_field("price", NO_EVIDENCE._replace(is_shared=True), VOCABULARY)
    assert not is_field("alice", NO_EVIDENCE._replace(is_shared=True, on_plain_object=True), VOCABULARY)


def test_only_source_code_is_read(write, tmp_path):
    for name in (".env", "id_rsa", "keys.json", ".secrets.js", "app.js"):
        write(name, "text\n")
    found = [path.name for path in tmp_path.iterdir() if find_in(path.name, [tmp_path])]
    assert found == ["app.js"]


@needs_symbolic_links
def test_a_link_makes_no_source_code_of_a_secret(write, tmp_path):
    (tmp_path / "link.js").symlink_to(write(".env", "text\n"))
    assert find_in("link.js", [tmp_path]) is None


def heap_profile(*frames):
    nodes = [
        {"callFrame": {"functionName": name, "url": url, "lineNumber": 1}, "selfSize": 1e6} for name, url in frames
    ]
    return json.dumps({"head": {"callFrame": {"functionName": "(root)"}, "selfSize": 0, "children": nodes}})


def test_endless_names_are_shortened_and_stay_apart(heapglass, write):
    names = ["a" * 100_000 + middle + "z" * 100_000 for middle in "12"] + ["b" * LONGEST_NAME]
    path = write("a.heapprofile", heap_profile(*((name, "/srv/a.js") for name in names)))
    with load(path) as run:
        assert sorted(len(name) for (name,) in rows(run, "SELECT DISTINCT name FROM census")) == [148, 148, 4096]
    path = write("a.heapprofile", heap_profile((names[0], "/srv/a.js")))
    assert len(heapglass("summary", path)[1]) < 5000


def test_a_script_has_no_credentials_in_its_address(write):
    with load(write("a.heapprofile", heap_profile(("f", "https://ann:pw@example.com/a.js?token=X")))) as run:
        assert rows(run, "SELECT DISTINCT module FROM census") == [("https://example.com/a.js",)]


def test_a_run_is_called_by_the_script_that_was_started(write, tmp_path):
    process = json.loads((SAMPLES / "released/process-1/cache.process").read_text())
    write("server.process", json.dumps(process | {"command": ["node", "dist/server.js"], "launched": "server"}))
    write("server.heapprofile", heap_profile(("handle", "/srv/middleware.js")))
    with load(tmp_path) as run:
        assert metadata(run).values["program"] == "server.js"


def test_elements_out_of_the_page_are_detached(write):
    meta = {
        "node_fields": ["type", "name", "id", "self_size", "edge_count", "detachedness"],
        "node_types": [["synthetic", "native"]],
        "edge_fields": ["type", "name_or_index", "to_node"],
        "edge_types": [["element"]],
    }
    # The root holds an attached div and a detached one. Each has a span, whose state is not recorded.
    nodes = [0, 0, 1, 0, 2, 0, 1, 1, 3, 8, 1, 1, 1, 1, 5, 8, 1, 2, 1, 2, 7, 8, 0, 0, 1, 2, 9, 8, 0, 0]
    snapshot = {
        "snapshot": {"meta": meta, "node_count": 5, "edge_count": 4},
        "nodes": nodes,
        "edges": [0, 0, 6, 0, 1, 12, 0, 0, 18, 0, 0, 24],
        "strings": ["", '<div class="row">', "<span>"],
    }
    with load(write("page.heapsnapshot", json.dumps(snapshot))) as run:
        counts = dict(rows(run, "SELECT name, objects FROM retained_types"))
    assert counts == {"<div>": 1, "<span>": 1, "Detached <div>": 1, "Detached <span>": 1}


@pytest.mark.parametrize(
    "name",
    [
        "main",
        "http-nio-8080-exec-12",
        "qtp1234567890-17",
        "C2 CompilerThread0",
        "ForkJoinPool.commonPool-worker-3",
        "GC Thread#0",
    ],
)
def test_the_usual_names_of_threads_are_shown(name):
    assert shown_thread_name(name) == name


@pytest.mark.parametrize(
    "data", ["bob:hunter2@db", "/pay?key=abc", "user=bob", "sk_live_4eC39HqLyjWDarjtT1zdp7dc", "4111111111111111"]
)
def test_data_in_the_name_of_a_thread_is_hidden(data):
    assert shown_thread_name(f"worker-1 for {data}") == "worker-1 for [hidden]"
