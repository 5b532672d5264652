"""A name is accepted as heapglass prints it."""

import pytest

from tests.support import EXAMPLES
from viewer.data import load
from viewer.data.analysis.lookup import procedure_named, type_named
from viewer.data.errors import UsageError


def test_the_short_names_of_the_jvm_are_accepted():
    with load(EXAMPLES / "jvm") as run:
        assert procedure_named(run, "Shop.serve").name == "shop.Shop.serve"
        assert procedure_named(run, "Shop.serve, by way of HashMap.put").name == "shop.Shop.serve"
        assert type_named(run, "String").name == "java.lang.String"
        with pytest.raises(UsageError, match="has no method named serve"):
            procedure_named(run, "serve")


def test_a_short_name_with_two_meanings_is_refused_with_both(write):
    text = "heap profile: 0: 0 [0: 0] @ heap/2\n"
    for number, function in enumerate(["main.Map[int]", "main.Map[string]", "main.Fold[int]"], 1):
        text += f"1: 8 [1: 8] @ 0x{number}\n#\t0x{number}\t{function}+0x1\tmain.go:9\n\n"
    with load(write("heap.txt", text)) as run:
        assert procedure_named(run, "main.Fold[…]").name == "main.Fold[int]"
        with pytest.raises(UsageError, match=r"main.Map\[int\], main.Map\[string\]"):
            procedure_named(run, "main.Map[…]")
