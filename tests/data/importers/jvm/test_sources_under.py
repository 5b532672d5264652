"""`record` finds a class's source in any folder under the working one, and takes no guess."""

from pathlib import Path

from viewer.data.analysis.sources import Search, sources_under
from viewer.data.importers.jvm.sources import locate_source

CART = "package shop;\nclass Cart {}\n"


def found_under(top):
    files = sources_under(top, ["shop/Cart.java", "java/util/List.java"], Search([], locate_source))
    return {name: Path(state.path) for name, state in files.items()}


def test_a_source_in_an_unusual_folder_is_found_by_its_package(write, tmp_path):
    wanted = write("backend/code/shop/Cart.java", CART)
    write("other/Cart.java", "package other;\nclass Cart {}\n")
    write("before/kept-sources/shop/Cart.java", CART)
    write(".history/shop/Cart.java", CART)
    assert found_under(tmp_path) == {"kept-sources/shop/Cart.java": wanted}


def test_of_two_versions_neither_is_taken(write, tmp_path):
    write("v1/shop/Cart.java", CART)
    write("v2/shop/Cart.java", f"// fixed\n{CART}")
    assert found_under(tmp_path) == {}


def test_two_copies_are_one_version(write, tmp_path):
    first = write("v1/shop/Cart.java", CART)
    write("v2/shop/Cart.java", CART)
    assert found_under(tmp_path) == {"kept-sources/shop/Cart.java": first}


def test_the_jdks_sources_are_never_taken(write, tmp_path):
    write("java/util/List.java", "package java.util;\ninterface List {}\n")
    assert found_under(tmp_path) == {}
