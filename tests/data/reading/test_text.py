import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import heap_profile, rows
from viewer.data import load
from viewer.data.reading.text import decode


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
@pytest.mark.parametrize("label", ["Größe", "aquí", "À", "ÿþa", "café au lait..."])
def test_a_label_is_utf_8_or_latin_1(label, encoding):
    assert decode(label.encode(encoding)) == label


@pytest.mark.parametrize("character", ["ö", "合", "🎉"])
def test_a_character_that_ghc_cut_before_an_ellipsis_is_dropped(write, character):
    whole = character.encode()
    for kept in range(len(whole)):
        profile = heap_profile([{"LABEL": 8}]).encode().replace(b"LABEL", whole + whole[:kept] + b"...")
        with load(write("cut.hp", profile)) as run:
            assert rows(run, "SELECT name FROM private.bands") == [(f"{character}...",)]


@pytest.mark.parametrize("shift", range(4))
def test_a_long_text_keeps_every_character(shift):
    text = "x" * shift + "🎉" * 5000
    assert decode(text.encode()) == text


def test_a_class_name_in_javas_modified_utf_8_keeps_its_characters_and_its_size(write):
    row = b"   1:  2  48  app.Party\xed\xa0\xbc\xed\xbe\x89\n"
    with load(write("histogram.txt", b" num  #instances  #bytes  class name\n" + row + b"Total  2  48\n")) as run:
        assert rows(run, "SELECT name, size FROM private.bands, private.sizes") == [("app.Party🎉", 48)]


def test_labels_that_differ_in_one_stray_byte_stay_apart():
    assert len({decode(bytes([ord("a"), byte])) for byte in range(256)}) == 256


@given(st.lists(st.sampled_from(b"a\r\x80\xa0\xb0\xc0\xc3\xed\xfe\xff"), min_size=1).map(bytes))
def test_any_bytes_give_text_that_can_be_stored(label):
    assert decode(label).encode()
