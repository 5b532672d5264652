"""The manual's commands, queries and lists are run or checked as they stand."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.support import EXAMPLES, rows
from viewer.bundled import EXAMPLE_RUNS, copy_examples, examples_by_name
from viewer.cli import COMMANDS
from viewer.views.glossary import GLOSSARY
from viewer.views.registry import VIEWS

ROOT = Path(__file__).parent.parent
WALK_THROUGHS = ("finding-a-leak.md", "out-of-memory.md", "too-much-allocation.md", "long-pauses.md", "budget-in-ci.md")
#: Pages on recording, whose walk-through is one section. Their other commands need the runtime.
TRIED_EXAMPLES = ("recording-mercury.md", "recording-xsb.md", "recording-spidermonkey.md")
PAGES = {path: path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}


def blocks(language, page):
    text = PAGES[ROOT / "docs" / page]
    if page in TRIED_EXAMPLES:
        text = text.partition("## Try the example")[2]
    found = re.findall(rf"(?s)```{language}\n(.*?)```", text)
    assert found
    return found


@pytest.fixture
def examples(tmp_path, monkeypatch):
    copy_examples(tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", [line for block in blocks("sh", "commands.md") for line in block.splitlines()])
def test_commands(examples, heapglass, command):
    status, _, errors = heapglass(*shlex.split(command)[1:])
    assert (status, errors) == (0, "")


@pytest.mark.parametrize("page", WALK_THROUGHS + TRIED_EXAMPLES)
def test_a_walk_through_runs_and_prints_what_it_quotes(tmp_path, monkeypatch, heapglass, page):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("viewer.cli.window.why_no_window", lambda: "No display.")
    printed = ""
    for line in "".join(blocks("sh", page)).splitlines():
        command, _, expected = line.partition("  # exits with ")
        program, *words = shlex.split(command)
        if program == "cd":
            monkeypatch.chdir(*words)
            continue
        status, output, _ = heapglass(*(word for word in words if word != "--window"))
        assert status == int(expected or 0), line
        printed += output
    assert [quote for quote in blocks("text", page) if quote.strip() not in printed] == []


def test_the_job_for_ci_passes_on_a_run_without_a_leak(tmp_path, monkeypatch, heapglass):
    shutil.copytree(EXAMPLES / "jvm-fixed", tmp_path / "profile")
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r"run: heapglass (?!record)([^>\n]*)", *blocks("yaml", "budget-in-ci.md"))
    assert [heapglass(*command.split())[0] for command in commands] == [0, 0, 0]


def test_the_glossary_is_that_of_the_tooltips():
    assert dict(re.findall(r"(?m)^\| (.+?) \| ([A-Z9].*) \|$", PAGES[ROOT / "docs/glossary.md"])) == GLOSSARY


def test_every_view_is_described_with_its_key():
    page = PAGES[ROOT / "docs/views.md"]
    keys = {key for cell in re.findall(r"(?m)^\| [^|]+ \| ([^|]+) \|", page) for key in cell.split(", ")}
    assert [view.label for view in VIEWS.values() if view.pane and view.shortcut not in keys] == []


@pytest.mark.parametrize("query", blocks("sql", "python-and-sql.md"))
def test_queries(demo, query):
    assert rows(demo, query)


@pytest.mark.parametrize("program", blocks("python", "python-and-sql.md"))
def test_programs(examples, capsys, program):
    exec(program)
    assert capsys.readouterr().out.startswith("[(")


def test_the_public_surface_is_listed_whole(demo):
    listed = dict(re.findall(r"(?m)^\| `(\w+)` \| [^|]+ \| (.*) \|$", PAGES[ROOT / "docs/python-and-sql.md"]))
    assert listed == {
        view: ", ".join(f"`{name}`" for name in demo.sql(f"FROM {view}").columns)
        for (view,) in rows(demo, "SHOW TABLES")
    }
    commands = PAGES[ROOT / "docs/commands.md"]
    assert [name for name in COMMANDS if not re.search(rf"(?m)^## .*{name}", commands)] == []
    assert [name for name in (*VIEWS, *examples_by_name()) if f"`{name}`" not in commands] == []


def test_links_lead_somewhere():
    def leads_somewhere(page, link):
        name, _, heading = link.partition("#")
        target = (page.parent / name).resolve() if name else page
        headings = re.findall(r"(?m)^#+ (.*)", PAGES.get(target, ""))
        return target.exists() and heading in [
            "",
            *(re.sub(r"[^\w -]", "", h).replace(" ", "-").lower() for h in headings),
        ]

    links = [(page, link) for page, text in PAGES.items() for link in re.findall(r"\]\(([^):]+)\)", text)]
    assert [link for page, link in links if not leads_somewhere(page, link)] == []


@pytest.mark.parametrize("example", EXAMPLE_RUNS, ids=lambda example: example.runtime)
def test_the_start_screen_has_the_recipes_of_the_manual(example):
    lines = [line.split("  #")[0].strip() for line in PAGES[ROOT / "docs" / example.manual].splitlines()]
    assert [command for command in example.recipe if command not in lines] == []


def test_every_page_has_a_title():
    assert [path.name for path, text in PAGES.items() if not text.startswith("# ")] == []
