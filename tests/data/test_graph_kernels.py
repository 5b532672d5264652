"""The kernels of the heap graph, compiled and interpreted, against naive definitions on seeded random graphs."""

import json
import random
import runpy

import numpy as np
import pytest

from tests.damage import damaged
from viewer.data.kernels import dominators, forests, graph_walks, json_integers

MODULES = (dominators, forests, graph_walks, json_integers)
FOLDER = dominators.__file__.rpartition("dominators")[0]
BUILDS = {
    "as imported": {name: value for module in MODULES for name, value in vars(module).items()},
    "interpreted": {
        name: value
        for module in MODULES
        for name, value in runpy.run_path(f"{FOLDER}{module.__name__.rpartition('.')[2]}.py").items()
    },
}
both_builds = pytest.mark.parametrize("kernel", BUILDS.values(), ids=BUILDS)


def random_graph(seed):
    """Edges as (source, target), by source. Most are short, so that trees of dominators get deep."""
    chance = random.Random(seed)
    count, reach = chance.randint(1, 40), chance.choice((2, 4, 40))
    sources = sorted(chance.randrange(count) for _ in range(chance.randint(0, 4 * count)))
    return count, [(source, (source + chance.randint(-reach // 2, reach)) % count) for source in sources], chance


def as_arrays(count, edges):
    sources, targets = np.array(edges, np.int32).reshape(-1, 2).T
    return np.searchsorted(sources, np.arange(count + 1)).astype(np.int32), targets.copy()


def distances(edges, start=0, without=None):
    distance, queue = {start: 0}, [start]
    for node in queue:
        for target in (target for source, target in edges if source == node and target != without):
            if target not in distance:
                distance[target] = distance[node] + 1
                queue.append(target)
    return distance


def naive_dominators(count, edges):
    """A node dominates those that cannot be reached without it. The nearest dominator dominates fewest."""
    reached = set(distances(edges))
    dominated = {node: reached - set(distances(edges, without=node)) - {node} for node in reached - {0}}
    dominated[0] = reached - {0}
    above = [[other for other in dominated if node in dominated[other]] for node in range(count)]
    return [min(others, key=lambda other: len(dominated[other]), default=-1) for others in above]


@both_builds
def test_dominators_agree_with_their_definition(kernel):
    for seed in range(200):
        count, edges, chance = random_graph(seed)
        is_followed = np.array([chance.random() < 0.9 for _ in edges], bool)
        expected = naive_dominators(count, [edge for edge, on in zip(edges, is_followed, strict=True) if on])
        assert kernel["immediate_dominators"](*as_arrays(count, edges), is_followed).tolist() == expected, seed


@both_builds
def test_a_deep_list_whose_items_are_held_twice_needs_no_recursion(kernel):
    length = 10_000
    edges = [(0, 1), *((0, length + item) for item in range(1, length + 1))]
    edges += [(link, link + 1) for link in range(1, length)]
    edges += [(length, length + item) for item in range(1, length + 1)]
    result = kernel["immediate_dominators"](*as_arrays(2 * length + 1, edges), np.ones(len(edges), bool))
    assert result.tolist() == [-1, *range(length), *[0] * length]


@both_builds
def test_paths_are_shortest_and_take_worse_edges_only_where_they_must(kernel):
    for seed in range(100):
        count, edges, chance = random_graph(seed)
        rank = np.array([chance.choice((0, 0, 0, 1, 2)) for _ in edges], np.uint8)
        search = kernel["shortest_paths"](*as_arrays(count, edges), rank, 1, 1)
        assert search.place[search.node].tolist() == list(range(count))
        order = search.node[: search.reached].tolist()
        parent = dict(zip(order[1:], search.node[search.parent[1 : search.reached]], strict=True))
        edge = dict(zip(order[1:], search.edge_into, strict=True))
        best, allowed = (distances([e for e, r in zip(edges, rank, strict=True) if r <= most]) for most in (0, 1))
        assert sorted(order) == sorted(allowed)
        assert [edges[edge[node]] for node in order[1:]] == [(parent[node], node) for node in order[1:]]
        assert all(best[parent[node]] + 1 == best[node] and rank[edge[node]] == 0 for node in best if node)
        others = [
            (at, source, target)
            for at, (source, target) in enumerate(edges)
            if rank[at] <= 1 and source in parent and parent.get(target) != source
        ]
        found = search.other_edge, search.node[search.other_source], search.node[search.other_target]
        assert sorted(zip(*found, strict=True)) == others


@both_builds
def test_a_part_belongs_to_the_only_node_that_reaches_it(kernel):
    for seed in range(100):
        count, edges, chance = random_graph(seed)
        is_part = np.array([chance.random() < 0.6 for _ in range(count)])
        into_parts = [edge for edge in edges if is_part[edge[1]]]
        reaches = {whole: distances(into_parts, whole) for whole in range(count) if not is_part[whole]}
        owners = [[whole for whole in reaches if node in reaches[whole]] for node in range(count)]
        result = kernel["sole_owners"](*as_arrays(count, edges), np.ones(len(edges), bool), is_part)
        assert result.clip(-1).tolist() == [wholes[0] if len(wholes) == 1 else -1 for wholes in owners], seed


@both_builds
def test_sums_and_searches_in_a_forest(kernel):
    for seed in range(50):
        chance = random.Random(seed)
        parent = np.array([chance.randint(max(node - 4, -1), node - 1) for node in range(30)], np.int32)
        group, upwards = np.array([chance.randint(-1, 3) for _ in parent], np.int32), []
        for node, above in enumerate(parent):
            upwards.append([node, *(upwards[above] if above >= 0 else [])])
        below = [[other for other in range(30) if node in upwards[other]] for node in range(30)]
        assert kernel["subtree_sums"](parent, group).tolist() == [group[nodes].sum() for nodes in below]
        nearest = [next((node for node in path if group[node] == 0), -1) for path in upwards]
        assert kernel["nearest_marked"](parent, group == 0).tolist() == nearest
        outermost = [group[node] >= 0 and group[node] not in group[above] for node, *above in upwards]
        assert kernel["outermost_of_groups"](parent, group).tolist() == outermost
        place, _ = kernel["preorder"](parent)
        assert [sorted(place[nodes]) for nodes in below] == [
            list(range(place[node], place[node] + len(nodes))) for node, nodes in enumerate(below)
        ]


def integers(kernel, text):
    numbers = np.zeros(len(text) + 1, np.int64)
    count = kernel["read_integers"](text + b",", numbers.data)
    return numbers[:count].tolist() if count >= 0 else None


@both_builds
def test_a_list_of_integers_is_read_as_json_reads_it(kernel):
    text = b"0,12\n,-3, 4 ,\t999999999999999"
    assert integers(kernel, text) == json.loads(b"[%s]" % text)
    for wrong in (b"1,,2", b"1 2", b"1.5", b"1e3", b"null", b"9" * 16, b"3-"):
        assert integers(kernel, wrong) is None


def test_both_builds_agree_on_damaged_numbers():
    for seed in range(200):
        text = damaged(b"9,1,1,0,6\n,3,22,75,4096,0\n" * 3, random.Random(seed))
        assert integers(BUILDS["as imported"], text) == integers(BUILDS["interpreted"], text)
