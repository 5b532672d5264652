from viewer.data.reading.source import Source
from viewer.data.reading.templates import scan


def read(tmp_path, text):
    (tmp_path / "log").write_bytes(text)
    return scan(Source([tmp_path / "log"]), lambda template: (template.replace(b"\0", b"#"), 0) if template else None)


def test_numbers_leave_their_line_and_padding_shrinks(tmp_path):
    lines = read(tmp_path, b"  a    12 0.25 3,5\n\n  a 7 1.5 2.000\n")
    assert lines.kinds == [b"  a # #. #."]
    assert lines.values.tolist() == [12, 0.25, 3.5, 7, 1.5, 2]
    assert (lines.line.tolist(), lines.first_value.tolist(), lines.decimals[-1]) == ([1, 3], [0, 3], 3)


def test_digits_in_words_and_endless_digits_are_text(tmp_path):
    lines = read(tmp_path, b"evct4m 0x7f01 1234567890123456789 done2.5\n")
    assert lines.kinds == [b"evct4m #x7f01 1234567890123456789 done#."]
    assert lines.values.tolist() == [0, 2.5]


def test_lines_keep_their_numbers_across_pieces(tmp_path):
    lines = read(tmp_path, b"".join(b"row %d\n" % number for number in range(1, 100_001)))
    assert (lines.values[lines.first_value] == lines.line).all()
