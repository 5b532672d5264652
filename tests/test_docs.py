"""The manual's commands, queries and lists are run or checked as they stand."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.support import FIXED, LEAK, SWEEP, rows
from viewer.bundled import EXAMPLE_RUNS
from viewer.cli import COMMANDS
from viewer.views.registry import VIEWS

ROOT = Path(__file__).parent.parent
PAGES = {path: path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}


def blocks(language, page):
    found = re.findall(rf"(?s)```{language}\n(.*?)```", PAGES[ROOT / "docs" / page])
    assert found
    return found


@pytest.fixture
def twins(tmp_path, monkeypatch):
    for name, folder in {"leak": LEAK, "fixed": FIXED, "before": LEAK, "after": FIXED, "runs": SWEEP}.items():
        shutil.copytree(folder, tmp_path / name)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "command",
    [line for block in blocks("sh", "commands.md") for line in block.splitlines()]
    + re.findall(r"(?m)^    (heapglass (?:report|check) .*)", PAGES[ROOT / "docs/finding-a-leak.md"]),
)
def test_commands(twins, heapglass, command):
    status, _, errors = heapglass(*shlex.split(command)[1:])
    assert (status, errors) == (0, "")


@pytest.mark.parametrize("query", blocks("sql", "python-and-sql.md"))
def test_queries(demo, query):
    assert rows(demo, query)


@pytest.mark.parametrize("program", blocks("python", "python-and-sql.md"))
def test_programs(twins, capsys, program):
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
    assert [view for view in VIEWS if f"`{view}`" not in commands] == []


def test_links_lead_somewhere():
    links = [(page, link) for page, text in PAGES.items() for link in re.findall(r"\]\(([^)#:]+)[)#]", text)]
    assert [link for page, link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("example", EXAMPLE_RUNS, ids=lambda example: example.runtime)
def test_the_start_screen_has_the_recipes_of_the_manual(example):
    lines = [line.split("  #")[0].strip() for line in PAGES[ROOT / "docs" / example.manual].splitlines()]
    assert [command for command in example.recipe if command not in lines] == []
