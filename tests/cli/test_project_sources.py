"""Which sources `record` keeps, and what is then taken as own code."""

import shutil
from pathlib import Path

import pytest

from tests.support import EXAMPLES, report
from viewer.data import load
from viewer.data.analysis.stacks.own_code import own_code
from viewer.data.loading.load import Options, open_run
from viewer.recording.project_sources import project_sources

MAIN = "main = step\nstep = parse\n"


@pytest.fixture
def profile(write):
    """A report of a program with Main.hs, and of a library with Odd/Parser.hs."""
    text = report([(0, "main", 1), (1, "step", 1), (2, "parse", 1)])
    return write("work/out/prog.prof", text.replace("Main Main.hs:3", "Odd.Parser Odd/Parser.hs:2"))


def kept(profile, executable="prog"):
    top = profile.parent.parent
    with load(profile) as run:
        files = project_sources(run, top, (top / executable).resolve())
    return {name.removeprefix("kept-sources/"): Path(state.path) for name, state in files.items()}


def test_each_haskell_package_is_found_under_the_working_folder(profile, write):
    main, parser = write("work/tool/Main.hs", MAIN), write("work/libs/odd/Odd/Parser.hs", "\nparse = 1\n")
    write("work/libs/Even/Parser.hs", "\nparse = 2\n")
    assert kept(profile) == {"Main.hs": main, "Odd/Parser.hs": parser}


def test_the_main_of_another_program_is_not_taken(profile, write):
    write("work/other/Main.hs", "import Other\nmain = other\n")
    assert kept(profile) == {}


def test_the_version_whose_lines_fit_is_taken_and_of_two_that_fit_neither(profile, write):
    write("work/Main.hs", f"import Other\n{MAIN}")
    main = write("work/tool/Main.hs", MAIN)
    assert kept(profile) == {"Main.hs": main}
    (profile.parent.parent / "Main.hs").unlink()
    write("work/fork/Main.hs", f"{MAIN}more = 1\n")
    assert kept(profile) == {}


def test_the_project_of_a_cabal_executable_is_searched(profile, write):
    main = write("project/tool/Main.hs", MAIN)
    assert kept(profile, "../project/dist-newstyle/build/prog") == {"Main.hs": main}


@pytest.mark.parametrize(
    ("source", "own"), [("Odd/Parser.hs", {"main", "step", "parse"}), ("Main.hs", {"main", "step"})]
)
def test_sources_decide_what_is_own_only_with_main(profile, write, source, own):
    write(f"work/{source}", MAIN if source == "Main.hs" else "module Odd.Parser where\n")
    with load(profile) as run:
        found = own_code(run)
        assert {found.procedure_code(each).name for each in found.procedures.nonzero()[0]} == own


def test_of_what_lies_about_only_own_classes_are_kept(write, tmp_path):
    (out := tmp_path / "work/out").mkdir(parents=True)
    profile = Path(shutil.copy(EXAMPLES / "jvm/shop.jfr", out))
    shop = write("work/a/b/Shop.java", "package shop;\nclass Shop {}\n")
    assert kept(profile) == {"shop/Shop.java": shop}
    with open_run([str(profile)], Options(own=["elsewhere"])) as run:
        assert project_sources(run, out.parent, out / "java") == {}
