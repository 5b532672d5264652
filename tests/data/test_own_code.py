"""Own code is found for each run, the user can correct it, and the commands name it first."""

import json
import shutil

import numpy as np
import pytest

from tests.flight_recording import POOLS, allocation, chunk, string
from tests.support import EXAMPLES, FAULTS, SAMPLES, findings_of, records
from viewer.data import load
from viewer.data.analysis.stacks.code import procedures
from viewer.data.analysis.stacks.folding import fold_tree, has_library_frames
from viewer.data.analysis.stacks.library import allocating_routine
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.analysis.stacks.places import short_place
from viewer.data.importers.ghc import own_code as ghc
from viewer.data.importers.go import own_code as go
from viewer.data.importers.jvm import own_code as jvm
from viewer.data.importers.massif import own_code as massif
from viewer.data.importers.v8 import own_code as v8
from viewer.data.model.own_code import Clues, Code
from viewer.data.model.tree import tree_of_stacks

OWN = SAMPLES / "own-code"
SERVICE = FAULTS / "made-by.jfr.xz"
CPP = OWN / "cppO2.tar.xz"


def own_among(runtime, codes, program="", sources=None):
    clues = Clues(procedures=codes, types=[], specific_types=(), program=program, source_text=(sources or {}).get)
    guess = runtime.RULES.guess(clues)
    return [code.name for code in codes if guess.is_own(code)]


def methods(*names):
    return [Code(name, name.rsplit(".", 2)[0] if name.count(".") > 1 else None) for name in names]


def test_the_jvm_takes_the_root_package_of_the_main_class_and_so_leaves_out_an_unknown_library():
    own = ["com.acme.shop.App.main", "com.acme.util.Cache.put"]
    others = ["com.obscure.Pool.take", "org.springframework.boot.loader.JarLauncher.main", "java.util.HashMap.put"]
    assert own_among(jvm, methods(*own, *others)) == own


def test_under_a_server_the_jvm_takes_what_is_in_no_well_known_library():
    codes = methods("org.apache.catalina.startup.Bootstrap.main", "com.acme.Servlet.get", "io.netty.Buffer.read")
    assert own_among(jvm, codes, program="org.apache.catalina.startup.Bootstrap") == ["com.acme.Servlet.get"]


def test_go_leaves_out_the_module_cache_and_vendor():
    codes = [
        Code("main.main", "main", "/src/shop/main.go:9"),
        Code("store.Put", "example.com/shop/store", "/src/shop/store/put.go:3"),
        Code("lru.Add", "example.com/lru", "/go/pkg/mod/example.com/lru@v1.2.0/lru.go:7"),
        Code("log.Info", "example.com/log", "/src/shop/vendor/example.com/log/log.go:7"),
        Code("json.Marshal", "encoding/json", "/usr/local/go/src/encoding/json/encode.go:1"),
    ]
    assert own_among(go, codes) == ["main.main", "store.Put"]


def test_node_leaves_out_its_own_modules_and_packages():
    package = Code("parse", "file:///app/node_modules/a/node_modules/@scope/b/index.js")
    codes = [Code("handle", "file:///app/server.js"), Code("emit", "node:events"), Code("set"), package]
    assert own_among(v8, codes) == ["handle"]
    assert v8.RULES.library_name(package) == "@scope/b"


def test_a_node_tool_is_own_unless_it_runs_a_script_of_the_users():
    codes = [
        Code("start", "/app/node_modules/typescript/bin/tsc"),
        Code("check", "/app/node_modules/typescript/lib/checker.js"),
        Code("parse", "/app/node_modules/yargs/index.js"),
        Code("takeProfile", "/venv/site-packages/viewer/recording/probes/node.cjs"),
    ]
    assert own_among(v8, codes, program="tsc") == own_among(v8, codes, program="typescript") == ["start", "check"]
    assert own_among(v8, codes, program="other") == []
    assert own_among(v8, [*codes, Code("plugin", "/app/plugin.js")], program="tsc") == ["plugin"]


def test_an_inlined_frame_goes_with_the_other_functions_of_its_header():
    codes = [
        Code("main", "app.cpp"),
        Code("add", "cache.h"),
        Code("std::hash<Key>::operator()(Key const&)", "cache.h"),
        Code("grow", "flat_tree.hpp"),
        Code("boost::container::flat_tree<int>::insert(int)", "flat_tree.hpp"),
    ]
    assert own_among(massif, codes) == ["main", "add"]


def test_haskell_takes_the_modules_whose_source_declares_them():
    codes = [Code("main", "Main", "app/Main.hs:3:1"), Code("parse", "Odd.Parser", "src/Odd/Parser.hs:9:1")]
    assert own_among(ghc, codes) == ["main", "parse"]
    sources = {"app/Main.hs": b"main = pure ()", "src/Odd/Parser.hs": b"module Parser where"}
    assert own_among(ghc, codes, sources=sources) == ["main"]


def test_a_heap_dump_finds_its_main_class_on_a_threads_stack():
    with load(SAMPLES / "jvm" / "hprof" / "shapes-8.hprof.xz") as run:
        own = own_code(run)
        assert own.words == "package shop"
        assert own.is_own_type("shop.Shapes$Payload")
        assert not own.is_own_type("java.util.ArrayList")


def test_optimised_cpp_is_named_by_its_own_line():
    [leak] = [finding for finding in findings_of(CPP) if finding.kind == "leak"]
    assert "open_session" in leak.title
    assert "leak.cpp:7" in leak.text


def test_a_stripped_program_folds_nothing_and_is_named_by_a_symbol(heapglass):
    with load(OWN / "sqm.tar.xz") as run:
        assert not has_library_frames(run)
    summary = json.loads(heapglass("summary", "--json", OWN / "sqm.tar.xz")[1])
    assert summary["findings"][0]["subject"] == "sqlite3BtreeInsert"
    assert "???" not in summary["findings"][0]["text"]
    assert any("Debug symbols are missing for libsqlite3.so.0.8.6" in note for note in summary["notes"])
    assert "Debug symbols" not in heapglass("summary", CPP)[1]


def test_ghcs_filter_takes_in_the_callees_that_were_charged():
    steps = [finding.next_step.flags or "" for finding in findings_of(OWN / "keep_.hp.xz", OWN / "keep_.prof.xz")]
    assert any(flags.endswith("-hCload") for flags in steps)
    assert not any("-hcload" in flags for flags in steps)


def test_a_jvm_place_names_the_file_that_declares_the_class(tmp_path):
    assert findings_of(EXAMPLES / "jvm")[0].place.startswith("Shop.java:")
    with load(shutil.copy(EXAMPLES / "jvm" / "shop.log", tmp_path)) as run:
        assert short_place(run, "shop/Sessions.java:40") == "Sessions.java:40"


def test_text_is_on_own_code_and_json_and_exports_keep_all_frames(heapglass, tmp_path):
    text = heapglass("summary", CPP)[1]
    assert "Own code: sources outside system folders" in text
    assert "new_allocator.h" not in text
    assert "open_session" in text.partition("Functions")[2]
    assert "open_session:7 ← main:9, by way of resize:1011" in text
    assert json.loads(heapglass("summary", "--json", CPP)[1])["procedures"][0]["Name"] == "new_allocator.h.allocate"

    def exported(*flags):
        assert heapglass("export", CPP, "--view", "tree", "-o", tmp_path / "tree.csv", *flags)[0] == 0
        return {row["Name"] for row in records(tmp_path / "tree.csv")}

    every, own = exported(), exported("--own-code")
    assert {"resize", "open_session(int)"} <= every
    assert {"main", "open_session(int)"} <= own < every - {"resize"}


@pytest.mark.parametrize(
    ("library_class", "routine"),
    [("java/util/Arrays", "java.util.Arrays.make"), ("java/lang/invoke/Invokers$Holder", None)],
)
def test_the_glue_of_invokedynamic_is_not_named_as_a_routine(write, library_class, routine):
    symbols = POOLS["jdk.types.Symbol"] | {1: string(library_class), 3: string("app/Pages")}
    with load(write("a.jfr", chunk(allocation(10**9), pools=POOLS | {"jdk.types.Symbol": symbols}))) as run:
        assert allocating_routine(run, "app.Pages.run") == routine


def test_a_budget_names_own_code_and_the_library_by_way_of(heapglass):
    status, output, _ = heapglass("check", SERVICE, "--max-alloc", "1MB")
    assert status == 1
    assert "Largest: Service." in output
    assert "(by way of " in output


@pytest.mark.parametrize(
    ("prefixes", "subject"),
    [(["main"], "main"), (["-open_session"], "main"), (["+stl_vector.h"], "_M_allocate")],
)
def test_findings_follow_a_correction(heapglass, prefixes, subject):
    output = heapglass("summary", "--json", CPP, *(f"--own={prefix}" for prefix in prefixes))[1]
    assert json.loads(output)["findings"][0]["subject"] == subject


def test_a_saved_file_keeps_the_correction(heapglass, tmp_path):
    saved = tmp_path / "leak.heapglass"
    assert heapglass("save", CPP, "--own", "main", "-o", saved)[0] == 0
    with load(saved) as run:
        assert list(procedures(run).name[own_code(run).procedures]) == ["main"]
    assert "Own code: open_session" in heapglass("summary", saved, "--own", "open_session")[1]


@pytest.mark.parametrize("recursion", [False, True])
def test_each_node_goes_to_the_node_of_its_folded_stack(recursion):
    random = np.random.default_rng(1)
    tree, _ = tree_of_stacks(random.integers(0, 6, random.integers(1, 9)).tolist() for _ in range(300))
    folded, moved, origin = fold_tree(tree, tree.procedure < 2, recursion=recursion)
    for node in range(len(tree)):
        root, *frames = tree.procedure[tree.path(node)].tolist()
        expected = [root]
        for frame in (frame for frame in frames if frame >= 2):
            expected = expected[: expected.index(frame) + 1] if recursion and frame in expected else [*expected, frame]
        assert folded.procedure[folded.path(moved[node])].tolist() == expected
    assert len({tuple(folded.procedure[folded.path(node)]) for node in range(len(folded))}) == len(folded)
    assert moved[origin].tolist() == list(range(len(folded)))
