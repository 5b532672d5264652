import random
import runpy

import numpy as np
import pytest

from viewer.data.kernels import stack_merging
from viewer.data.model.tree import tree_of_locations, tree_of_stacks

INTERPRETED = runpy.run_path(stack_merging.__file__.partition("stack_merging")[0] + "stack_merging.py")["merge_stacks"]


@pytest.mark.parametrize("kernel", [stack_merging.merge_stacks, INTERPRETED], ids=["as built", "interpreted"])
@pytest.mark.parametrize("seed", range(5))
def test_each_distinct_path_is_one_node(kernel, seed, monkeypatch):
    monkeypatch.setattr(stack_merging, "merge_stacks", kernel)
    chance = random.Random(seed)
    inlined = [chance.choices(range(4), k=chance.randint(1, 3)) for _ in range(6)]
    stacks = [chance.choices(range(6), k=chance.randint(1, 5)) for _ in range(300)]
    paths = [[procedure for location in stack for procedure in inlined[location]] for stack in stacks]

    tree, nodes = tree_of_locations(np.concatenate(stacks), np.array([len(stack) for stack in stacks]), inlined)

    assert [tree.procedure[tree.path(node)].tolist() for node in nodes] == paths
    assert len(tree) == len(tree_of_stacks(paths)[0])
    assert tree.totals(np.ones(len(tree), int)).sum() == sum(len(tree.path(node)) for node in range(len(tree)))
