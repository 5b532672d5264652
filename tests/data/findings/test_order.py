"""One table orders the findings."""

import ast
from pathlib import Path

from viewer.data import findings
from viewer.data.findings.finding import Finding, showing
from viewer.data.findings.next_step import Advice
from viewer.data.findings.order import in_order, severity


def finding(kind, **more):
    return Finding(kind=kind, subject="", title="", text="", next_step=Advice(""), evidence=showing(), **more)


def test_kind_goes_before_share_and_share_before_size():
    wanted = [
        finding("leak", share=0.2),
        finding("leak", share=0.1, size=9),
        finding("leak", share=0.1, size=8),
        finding("out_of_memory"),
        finding("explicit_gc"),
        finding("gc_time", share=0.9),
        finding("explicit_gc", is_mild=True),
        finding("allocator", share=0.99),
    ]
    assert in_order(reversed(wanted)) == wanted
    assert [severity(each) for each in wanted[3:]] == ["serious", "warning", "warning", "warning", "remark"]


def test_every_kind_that_a_rule_names_has_a_rank():
    trees = [ast.parse(path.read_text(encoding="utf-8")) for path in Path(findings.__file__).parent.rglob("*.py")]
    calls = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Call)]
    arguments = [keyword for call in calls if getattr(call.func, "id", "") == "Finding" for keyword in call.keywords]
    kinds = {each.value.value for each in arguments if each.arg == "kind" and isinstance(each.value, ast.Constant)}
    assert len(in_order(map(finding, kinds))) > 30
