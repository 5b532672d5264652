"""The shorter forms of names and call paths."""

import pytest

from viewer.views.name_forms import program_name, shorter_forms


@pytest.mark.parametrize(
    ("name", "forms"),
    [
        ("Language.Cpphs.Tokenise.tokenise.haskell", ("…tokenise.haskell", "tokenise.haskell")),
        ("server.(*client).parse", ("…parse", "parse")),
        ("Files._uris and _all in pages.py", ("…_uris and _all in pages.py", "Files._uris and _all in pages.py")),
        ("ingest.go", ("ingest.go",)),
        ("FLEET in devices/__init__.py", ("FLEET in devices/__init__.py",)),
        (
            "server.copy ← server.(*client).take ← server.(*client).parse ← …",
            ("copy ← take ← parse ← …", "copy ← take ← parse ← …", "copy ← take ← …", "copy ← take"),
        ),
        (
            "server.(*client).take ← main.run, by way of sync.(*Map).Store",
            ("take ← main.run, by way of Store", "take ← main.run, …", "take, by way of Store"),
        ),
    ],
)
def test_a_name_keeps_what_tells_it_from_others(name, forms):
    assert shorter_forms(name) == forms


def test_only_a_main_class_loses_its_package():
    names = "com.puppycrawl.tools.checkstyle.Main", "acme.Service", "my.web.app.py"
    assert [program_name(name) for name in names] == ["checkstyle.Main", "acme.Service", "my.web.app.py"]
