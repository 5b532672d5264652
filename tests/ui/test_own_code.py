"""The window opens on own code, opens a library's frames, and takes a correction."""

from PySide6.QtWidgets import QLabel

from tests.support import EXAMPLES, SAMPLES
from viewer.data.analysis.selection import setting

CPP = str(SAMPLES / "own-code" / "cppO2.tar.xz")


def says(user, text):
    return any(text in label.text() + label.toolTip() for label in user.page.findChildren(QLabel))


def test_a_row_stands_for_the_librarys_frames_and_opens_them(app):
    user = app(CPP)
    tree = user.code.table
    assert user.chips == []
    assert says(user, "Own code: sources outside system folders")
    assert "allocate" not in user.names(tree)
    user.click_row(tree, "std · 5 frames", double=True)
    assert "allocate" in user.names(tree)
    assert "resize opened" in user.chips


def test_a_search_for_a_library_frame_shows_all_frames(app):
    user = app(CPP)
    user.session.state.propose(setting(search="_M_allocate"))
    user.settle()
    assert "_M_allocate" in user.names(user.code.table)


def test_the_context_menu_corrects_the_guess_for_this_program_only(app):
    user = app(CPP)
    user.pick_from_context_menu(user.code.table, "std · 5 frames", "Treat stl_vector.h as Own Code")
    assert says(user, "headers, stl_vector.h")
    assert "_M_allocate" in user.session.answer.findings[0].subject
    user.session.open([str(EXAMPLES / "massif")])
    user.settle()
    assert not says(user, "stl_vector.h")
