"""The page of `report`, and the Markdown of `summary`."""

import re
from xml.etree import ElementTree

from tests.support import DEMO, EXAMPLES, FIXED, LEAK, SAMPLES, SAVED, heap_profile


def report(heapglass, tmp_path, *words):
    assert heapglass("report", *words, "-o", tmp_path / "a.html")[0] == 0
    return (tmp_path / "a.html").read_text(encoding="utf-8")


def test_a_report_stands_alone_and_opens_with_its_verdict(heapglass, tmp_path):
    page = report(heapglass, tmp_path, *DEMO)
    places = [
        page.index(part)
        for part in ("Leak suspect: record", "<strong>26.5 MB</strong>", "Command line", "<svg", "<details")
    ]
    assert places == sorted(places)
    assert not any(part in page for part in ("<script", "http:", "https:", "href=", "src=", "url("))
    heap = ElementTree.fromstring(re.search(r"<svg.*?</svg>(?=\s*<table)", page, re.S)[0])
    assert any(re.fullmatch(r"record\n[\d,]{9,} bytes\n.*", tip.text, re.S) for tip in heap.iter("title"))


def test_a_report_has_the_whole_diagnosis_and_source_lines_only_on_request(heapglass, tmp_path):
    page = report(heapglass, tmp_path, EXAMPLES / "jvm")
    parts = "Made in Sessions.open", "Shop.java:40", "Held by", "<strong>Sessions.OPEN</strong>", "Evidence", "Next"
    places = [page.index(part) for part in parts]
    assert places == sorted(places)
    assert "new long[40]" not in page
    assert "session.basket = new long[40];" in report(heapglass, tmp_path, EXAMPLES / "jvm", "--with-sources")


def test_a_report_takes_a_selection_and_a_baseline(heapglass, tmp_path):
    page = report(heapglass, tmp_path, LEAK, "--from", "1", "--to", "4.6", "--procedure", "record")
    assert "<h2>Selection: 1.0 – 4.6 s, record</h2>" in page
    page = report(heapglass, tmp_path, FIXED, "--baseline", LEAK)
    assert page.index("the leak is gone") < page.index("Gone:") < page.index("26.5 MB → 44.4 kB")
    assert page.index("26.5 MB → 44.4 kB") < page.index("Command line")


def test_a_report_has_each_bookmark_with_its_note_and_picture(heapglass, tmp_path):
    bookmarks = report(heapglass, tmp_path, SAVED).split('<article class="card bookmark">')[1:]
    assert ["Never forced &lt;b&gt;" in bookmarks[0], "the drain" in bookmarks[1]] == [True, True]
    assert all("<svg" in bookmark.partition("</article>")[0] for bookmark in bookmarks)


def test_a_profiles_text_stays_text(heapglass, tmp_path, write):
    profile = write("a.hp", heap_profile([{"<script>`x`|[a](b)": 1e6 * size} for size in range(1, 12)]))
    assert "<script" not in report(heapglass, tmp_path, profile)
    text = heapglass("summary", profile, "--markdown")[1]
    assert r"**Leak suspect: \<script\>\`x\`\|\[a\](b).**" in text
    assert "| Peak live (census) | 11.0 MB |" in text


def test_markdown_keeps_the_lines_of_a_note(heapglass, tmp_path, write):
    profile, saved = write("a.hp", heap_profile([{"a": 1}])), tmp_path / "a.heapglass"
    heapglass("save", profile, "-o", saved, "--note", "First this.\n\n- Then *that*.")
    assert "- First this.\\\n  \\- Then \\*that\\*. (" in heapglass("summary", saved, "--markdown")[1]


def test_a_report_has_the_notes_of_its_baseline(heapglass, tmp_path):
    assert "the drain" in report(heapglass, tmp_path, FIXED, "--baseline", SAVED)


def test_long_labels_get_room_in_a_report(heapglass, tmp_path):
    page = report(heapglass, tmp_path, EXAMPLES / "mercury", "--baseline", SAMPLES / "mercury/odd-labels")
    ends = re.findall(r'<text[^>]* x="([\d.]+)"[^>]*>\d00k words<', page)
    assert min(map(float, ends)) > 6 * len("100k words")
    assert 'wide"' in page


def test_a_report_draws_mercurys_periods_that_have_no_collection(heapglass, tmp_path):
    page = report(heapglass, tmp_path, SAMPLES / "mercury/fixed.stderr.txt", "--baseline", EXAMPLES / "mercury")
    assert "New: " in page
