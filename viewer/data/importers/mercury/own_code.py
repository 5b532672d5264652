"""Own code in Mercury is the modules outside the standard library."""

from viewer.data.model.own_code import Code, Guess, OwnCodeRules

_STANDARD_LIBRARY = frozenset(
    [
        "array",
        "array2d",
        "assoc_list",
        "bag",
        "bimap",
        "bit_buffer",
        "bitmap",
        "bool",
        "bt_array",
        "builtin",
        "char",
        "cord",
        "digraph",
        "dir",
        "eqvclass",
        "exception",
        "float",
        "getopt",
        "hash_table",
        "int",
        "integer",
        "io",
        "lazy",
        "lexer",
        "list",
        "map",
        "math",
        "maybe",
        "multi_map",
        "one_or_more",
        "ops",
        "pair",
        "parser",
        "pprint",
        "pqueue",
        "pretty_printer",
        "private_builtin",
        "psqueue",
        "queue",
        "random",
        "ranges",
        "rbtree",
        "require",
        "rtree",
        "set",
        "set_bbbtree",
        "set_ctree234",
        "set_ordlist",
        "set_tree234",
        "set_unordlist",
        "solutions",
        "sparse_bitset",
        "stack",
        "store",
        "stream",
        "string",
        "table_builtin",
        "term",
        "term_io",
        "tree234",
        "tree_bitset",
        "type_desc",
        "uint",
        "univ",
        "varset",
        "version_array",
        "version_hash_table",
    ]
)


def _top_module(code: Code) -> str:
    return (code.module or code.name).partition(".")[0]


def _is_standard(code: Code) -> bool:
    return _top_module(code) in _STANDARD_LIBRARY


RULES = OwnCodeRules(
    guess=lambda clues: Guess(lambda code: not _is_standard(code), "modules outside the standard library"),
    is_standard=_is_standard,
    library_name=_top_module,
)
