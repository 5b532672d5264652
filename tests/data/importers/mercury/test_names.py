import pytest

from viewer.data.importers.mercury.names import demangle


@pytest.mark.parametrize(
    ("label", "short", "module"),
    [
        ("mercury__main_2_0", "main/2", None),
        ("main_2_p_0", "main/2", None),
        ("mercury__list__map_3_0", "list.map/3", "list"),
        ("mercury__list__append_3_p_4_1", "list.append/3", "list"),
        ("mercury__fn__cord__snoc_2_0", "cord.snoc/2", "cord"),
        ("mercury__logscan__parse__parse_line_2_0", "logscan.parse.parse_line/2", "logscan.parse"),
        ("_entry_mercury__copy_2_1_i5", "copy/2", None),
        ("mercury__fn__f_115_116_114_105_110_103_95_95_43_43_2_0", "string.++/2", "string"),
        ("mercury__string__f_43_43_2_f_0", "string.++/2", "string"),
        ("foo__f_cut_0_p_0", "foo.!/0", "foo"),
        ("foo__f__bar_1_p_0", "foo.f_bar/1", "foo"),
        ("mercury__f_33_95_95_117_97_49_48_48_48_48_2_0", "!/2", None),
        ("test__c__ho3__ua1_3_f_0", "test.c/3", "test"),
        ("mercury____Unify___builtin__term_0_0", "builtin.term/0", "builtin"),
        ("mercury__list____Compare____list_1_0", "list.list/1", "list"),
        ("mercury__lp__IntroducedFrom__func__collect_vars__153__4_3_0", "lp.collect_vars", "lp"),
        ("m__AccFrom__pred__sum__61__0_4_p_0", "m.sum", "m"),
        ("mercury__list__LCMC__pred__merge__1_3_0", "list.merge/3", "list"),
        ("a__x_1_p_0 or b__y_2_f_0", "a.x/1 or b.y/2", "a"),
        ("mercury__do_call_closure_1", "mercury__do_call_closure_1", None),
        ("m__f_9999999_1_p_0", "m.f_9999999/1", "m"),
        ("<predicate `list.append/3' mode 1>", "list.append/3", "list"),
        ("<predicate `list:append/3' mode 1>", "list.append/3", "list"),
        ("<predicate list:'append'/3 mode 1>", "list.append/3", "list"),
        ("<predicate 'list.append'/3 mode 1>", "list.append/3", "list"),
        ("<function `int.//2' mode 0 (specialized [#7])>", "int.//2", "int"),
        ("<pred goal (#9) from `lp.simplex' line 262>", "lp.simplex", "lp"),
        ("<accumulator procedure from 'sum' in module 'm' line 61>", "m.sum", "m"),
        ("<compare/3 predicate for type `list.list/1'>", "list.list/1", "list"),
    ],
)
def test_short_name_and_module(label, short, module):
    assert demangle(label) == (short, module)
