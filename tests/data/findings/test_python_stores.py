"""The lines of a Python source that add to a collection."""

import ast

import pytest

from viewer.data.findings.python import stores


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("def f(x):\n  seen.append(x)", [2]),
        ("seen[key] = value", [1]),
        ("seen[user].append(page)", [1]),
        ("seen.setdefault(user, []).append(page)", [1]),
        ("heapq.heappush(seen, page)", [1]),
        ("def f():\n  global seen\n  seen += [1]", [3]),
        ("def f():\n  seen = []\n  seen.append(1)", []),
        ("def f(seen):\n  seen.append(1)", []),
        ("other.seen.append(1)", []),
        ("'seen.append(1)'\nprint(seen[0])\ndel seen[0]", []),
    ],
)
def test_lines_that_add_to_a_variable(source, lines):
    assert stores.stores_in_variable(ast.parse(source), "seen") == lines


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        ("from .state import seen\nseen.add(1)", [2]),
        ("from .state import seen as known\nknown.add(1)", [2]),
        ("import shop.state\nshop.state.seen.add(1)", [2]),
        ("from .state import *\nseen = set()\nseen.add(1)", []),
        ("seen = set()\nseen.add(1)\nother.seen.add(1)", []),
    ],
)
def test_lines_that_add_to_another_modules_variable(source, lines):
    assert stores.stores_in_imported(ast.parse(source), "seen", "state") == lines


def test_an_attribute_is_not_filled_by_its_namesake_in_another_class():
    source = "class A:\n  def f(self): self.seen.add(1)\nclass B:\n  def f(self): self.seen.add(1)\na.seen.add(1)"
    assert stores.stores_in_attribute(ast.parse(source), "A", "seen") == [2, 5]
