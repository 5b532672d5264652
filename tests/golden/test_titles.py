"""Rewording the window changes nothing that a program, a finding or a stored setting relies on."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys

from tests.golden.snapshot import ROOT

#: Prints what must not change, for the samples that between them have every kind of column.
PROBE = """
import json, sys
from viewer.data import load
from viewer.data.analysis.selection import Range, Selection
from viewer.export.headers import column_name, header
from viewer.export.comparison import difference_json
from viewer.export.summary import summary_json
from viewer.export.tables import records
from viewer.views.registry import VIEWS
from tests.golden.snapshot import CASES

def keys(value):
    if isinstance(value, dict):
        return {key: keys(inner) for key, inner in value.items()}
    return [keys(inner) for inner in value] if isinstance(value, list) else None

stable, titles = [], []
for case in CASES.values():
    with load(*case.files.split()) as run, load(case.twin) as twin:
        summary = summary_json(run)
        stable += [keys(summary), summary["figures"], summary["findings"], keys(difference_json(run, twin))]
        for view in VIEWS.values():
            for selection in (Selection(), Selection(Range(0, 0.5, 3))):
                content = view.content(run, selection)
                titles.append(content.title)
                if (table := content.exported()) is not None:
                    stored_as = [f"{content.view}/{column_name(column)}" for column in table.columns]
                    stable += [stored_as, [header(column) for column in table.columns], table.sort]
                    stable.append(records(table, table.rows()) if content.view == "statistics" else None)
json.dump([stable, titles], sys.stdout)
"""


class Reword(ast.NodeTransformer):
    """Changes every string with a capital or a blank in it. Keys have neither."""

    def visit_Constant(self, node):
        is_wording = isinstance(node.value, str) and re.search(r"[A-Z]|[a-z] | [a-z]", node.value)
        return ast.Constant(f"{node.value}¡") if is_wording else node


def probe(*first_on_path):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (*first_on_path, ROOT)))}
    done = subprocess.run(
        [sys.executable, "-P", "-c", PROBE], cwd=ROOT, env=environment, stdout=subprocess.PIPE, check=True
    )
    return json.loads(done.stdout)


def test_no_key_header_finding_or_setting_follows_from_a_title(tmp_path):
    shutil.copytree(ROOT / "viewer", tmp_path / "viewer")
    shutil.copytree(ROOT / "resources", tmp_path / "viewer/resources", ignore=shutil.ignore_patterns("examples"))
    for path in (tmp_path / "viewer/views").rglob("*.py"):
        path.write_text(ast.unparse(Reword().visit(ast.parse(path.read_text(encoding="utf-8")))), encoding="utf-8")
    (stable, titles), (stable_reworded, titles_reworded) = probe(), probe(tmp_path)
    assert {"Live heap¡", "GC pauses¡", "Source¡"} <= set(titles_reworded) - set(titles)
    assert stable_reworded == stable
