"""The program's code as a run records it: procedures, modules, and the tree of their stacks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from viewer.data.analysis.database import cached, cached_recent, columns, rows
from viewer.data.analysis.metadata import metadata
from viewer.data.analysis.names import SearchIndex, parse_source, tell_apart, with_module
from viewer.data.analysis.selection import Subject
from viewer.data.analysis.stacks.folded_run import FoldedRun
from viewer.data.array_types import Mask, Names, NodeIds, Rows
from viewer.data.arrays import Interner
from viewer.data.model.tree import Tree
from viewer.data.run import Run

#: The name of the last row of a list, which has the costs that belong to no other row.
UNLISTED = "(unlisted rest)"
LONGEST_PATH = 100  # frames in the text of a stack, so that the export of a deep tree grows only with its rows


@dataclass
class Procedures:
    """Columns indexed by a procedure's id. An unused id has None in each."""

    name: Names
    label: Names
    module: Names
    src: Names

    def __len__(self) -> int:
        return len(self.name)

    @cached_property
    def unique_name(self) -> list[str]:
        """The name, with as much of module, source and label as it takes to tell it from its namesakes."""
        names = tell_apart([name or "" for name in self.name], self.module, with_module)
        for details in (self.src, self.label):
            names = tell_apart(names, details, "{} ({})".format)
        return names

    @cached_property
    def searchable(self) -> SearchIndex:
        texts = zip(self.name, self.module, self.label, self.src, strict=True)
        return SearchIndex(
            f"{module}.{name}\n{label}\n{src or ''}" if module else name or "" for name, module, label, src in texts
        )

    def subject(self, procedure: int) -> Subject:
        return Subject("procedure", self.unique_name[procedure], int(procedure))

    def of_subject(self, subject: Subject) -> Mask:
        """Return which procedures a procedure or a module stands for."""
        if subject.dimension == "module":
            return np.asarray(self.module == subject.name)
        return np.asarray(np.arange(len(self)) == subject.id)


@dataclass
class FlatList:
    """The rows of a list of procedures or of modules. The last is `UNLISTED`."""

    names: list[str]
    row_of_procedure: Rows
    in_use: Mask  # false for the row of an unused id, and for the last


@cached
def procedures(run: Run) -> Procedures:
    table = columns(run, "FROM procedures")
    ids = table.pop("procedure")
    by_id = {name: np.full(ids.max(initial=-1) + 1, None, object) for name in table}
    for name, values in table.items():
        by_id[name][ids] = values
    return Procedures(**by_id)


@cached_recent
def matching_procedures(run: Run, search: str) -> Mask:
    return procedures(run).searchable.matches(search)


@cached_recent
def matching_nodes(run: Run, search: str) -> Mask:
    return np.asarray(matching_procedures(run, search).take(call_tree(run).procedure))


@cached
def flat_list(run: Run, by: str) -> FlatList:
    """Return the list by `procedure` or by `module`."""
    known = procedures(run)
    if by == "procedure":
        names, rows = known.unique_name, np.arange(len(known))
    else:
        modules = Interner[str]()
        rows = np.array([modules[module or "(no module)"] for module in known.module], int)
        names = list(modules)
    used = np.array([name is not None for name in known.name], bool)
    return FlatList([*names, UNLISTED], rows, np.bincount(rows, used, len(names) + 1) > 0)


@cached
def call_tree(run: Run) -> Tree:
    """Return the run's stacks. A run without any has a tree of no nodes, which is false."""
    if isinstance(run, FoldedRun):
        return run.tree
    if "nodes" not in metadata(run).filled:
        return Tree(np.zeros(0, int), np.zeros(0, int))
    nodes = columns(run, "SELECT id, coalesce(parent, -1) AS parent, last, procedure FROM private.nodes", order_by="id")
    # Small integers sort by radix.
    tree = Tree(nodes["parent"].astype(int), nodes["procedure"].astype(np.min_scalar_type(nodes["procedure"].max())))
    tree.last = nodes["last"].astype(int)
    return tree


def from_recorded(run: Run, nodes: NodeIds) -> NodeIds:
    """Return the nodes of the run's tree that have the costs of these recorded ones. -1 stays -1."""
    return np.where(nodes >= 0, run.moved[nodes], -1) if isinstance(run, FoldedRun) else nodes


def node_of(run: Run, subject: Subject) -> int:
    """Return a subject's node in the run's tree. Its id is that of the recorded tree, so it outlasts any folding."""
    return int(from_recorded(run, np.array(subject.id)))


@cached_recent
def nodes_of(run: Run, subject: Subject) -> Mask:
    """Return which nodes a node, procedure or module stands for, without their callees."""
    if subject.dimension == "node":
        is_node = np.zeros(len(call_tree(run)), bool)
        is_node[node_of(run, subject)] = True
        return is_node
    return np.asarray(procedures(run).of_subject(subject).take(call_tree(run).procedure))


@cached_recent
def nodes_under(run: Run, subject: Subject) -> Mask:
    """Return the same with their callees."""
    return call_tree(run).under(nodes_of(run, subject))


def node_subject(run: Run, node: int) -> Subject:
    recorded = run.origin[node] if isinstance(run, FoldedRun) else node
    return Subject("node", procedures(run).name[call_tree(run).procedure[node]], int(recorded))


def node_path(run: Run, node: int, tree: Tree | None = None) -> str:
    """Return the stack of a node, of the call tree or another, as text, such as `MAIN > main > record`.

    Frames beyond `LONGEST_PATH` become `…`.
    """
    tree, frames = tree or call_tree(run), list[int]()
    while node >= 0 and len(frames) < LONGEST_PATH:
        frames.append(node)
        node = int(tree.parent[node])
    return " > ".join(["…"] * (node >= 0) + list(procedures(run).name[tree.procedure[frames[::-1]]]))


def node_paths(run: Run, nodes: NodeIds, tree: Tree) -> list[str]:
    """Return the `node_path` of many nodes. It is quickest if parents come before their children."""
    names = procedures(run).name[tree.procedure[nodes]].tolist()
    is_whole = (tree.depth[nodes] < LONGEST_PATH).tolist()
    paths: dict[int, str] = {}
    for node, parent, name, fits in zip(nodes.tolist(), tree.parent[nodes].tolist(), names, is_whole, strict=True):
        paths[node] = f"{paths[parent]} > {name}" if fits and parent in paths else node_path(run, node, tree)
    return list(map(paths.__getitem__, nodes.tolist()))


def procedure_of(run: Run, subject: Subject | None) -> int | None:
    if subject is None or subject.id is None:
        return None
    return int(call_tree(run).procedure[node_of(run, subject)]) if subject.dimension == "node" else subject.id


def procedures_of(run: Run, subject: Subject) -> Mask:
    """Return which procedures a node, procedure or module stands for."""
    procedure = procedure_of(run, subject)
    return procedures(run).of_subject(subject if procedure is None else procedures(run).subject(procedure))


@dataclass
class Subtree:
    """The part of the tree that a drill leaves."""

    tops: NodeIds  # where it is rooted
    inside: Mask  # for each node, whether it is at or under a top

    def parents(self, tree: Tree) -> NodeIds:
        """Return each node's parent, and -1 for the tops, so that a walk up the tree ends there."""
        parents = tree.parent.copy()
        parents[self.tops] = -1
        return parents


@cached_recent
def drilled_subtree(run: Run, drill: tuple[Subject, ...]) -> Subtree:
    tree = call_tree(run)
    subtree = Subtree(tree.roots, np.ones(len(tree), bool))
    for subject in drill:
        if (marked := nodes_of(run, subject) & subtree.inside).any():
            subtree = Subtree(tree.outermost(marked), tree.under(marked))
    return subtree


@cached_recent
def rows_of_nodes(run: Run, by: str, drill: tuple[Subject, ...]) -> Rows:
    """Return each node's row in the flat list, and -1 for a node outside the drill."""
    rows = flat_list(run, by).row_of_procedure
    small_rows = rows.astype(np.min_scalar_type(-len(rows) - 1))  # Small integers sort by radix.
    return np.where(drilled_subtree(run, drill).inside, small_rows[call_tree(run).procedure], -1)


@cached_recent
def outermost_of_rows(run: Run, by: str, drill: tuple[Subject, ...]) -> NodeIds:
    """Return the nodes whose totals add up to the totals of the flat list's rows."""
    rows = rows_of_nodes(run, by, drill)
    return call_tree(run).outermost_of_groups(rows, np.flatnonzero(rows >= 0))


def source_names(run: Run) -> list[str]:
    """Return the source files that a run's procedures, bands and lines name, and the source maps that were read."""
    places = rows(run, "SELECT src FROM private.procedures UNION SELECT src FROM private.bands")
    files = rows(run, "SELECT file FROM private.lines WHERE number > 0 UNION SELECT file FROM private.named_files")
    return sorted({span.file for (src,) in places if (span := parse_source(src))} | {file for (file,) in files})
