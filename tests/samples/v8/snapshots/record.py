"""Record the snapshots of this folder and of the bundled example again, with the `node` on the PATH.

A snapshot of Node has 4 MB of Node's own objects. To keep the repository small, only what `global.app` leads to is
kept, without prototypes, shapes and scripts. The rest is as V8 wrote it.
"""

import json
import lzma
import shutil
import subprocess
import tarfile
import tempfile
from itertools import accumulate
from pathlib import Path

HERE = Path(__file__).parent
EXAMPLE = HERE.parents[3] / "resources/examples/node"
PROGRAMS = ["listeners", "closures", "two", "list", "users", "bounded", "filling"]
CUT_EDGES = {"__proto__", "map", "script", "script_or_debug_info", "code", "feedback_cell", "initial_map", "prototype"}
CUT_NODES = ("system / NativeContext", "system / Map", "global", "Module", "require", "process")


def trimmed(path):
    whole = json.loads(path.read_bytes())
    meta, strings = whole["snapshot"]["meta"], whole["strings"]
    width, edge_types = len(meta["node_fields"]), meta["edge_types"][0]
    nodes = [whole["nodes"][at : at + width] for at in range(0, len(whole["nodes"]), width)]
    first_edge = [0, *accumulate(node[4] for node in nodes)]

    def kept_edges(node):
        for at in range(first_edge[node], first_edge[node + 1]):
            kind, name, target = whole["edges"][3 * at : 3 * at + 3]
            name, target = name if edge_types[kind] in ("element", "hidden") else strings[name], target // width
            if node == 0:
                is_kept = edge_types[kind] == "shortcut"
            elif strings[nodes[node][1]] == "global":
                is_kept = name == "app"
            else:
                is_kept = name not in CUT_EDGES and strings[nodes[target][1]] not in CUT_NODES
            if is_kept:
                yield kind, name, target

    order, place, texts, new_nodes, new_edges = [0], {0: 0}, {}, [], []
    for node in order:
        edges = list(kept_edges(node))
        for kind, name, target in edges:
            if target not in place:
                place[target] = len(order)
                order.append(target)
            name = texts.setdefault(name, len(texts)) if isinstance(name, str) else name
            new_edges.append([kind, name, place[target] * width])
        kind, name, id_, size, _, *rest = nodes[node]
        new_nodes.append([kind, texts.setdefault(strings[name], len(texts)), id_, size, len(edges), *rest])
    header = whole["snapshot"] | {"node_count": len(new_nodes), "edge_count": len(new_edges)}
    node_text, edge_text = ("\n,".join(",".join(map(str, row)) for row in rows) for rows in (new_nodes, new_edges))
    parts = json.dumps(header, separators=(",", ":")), node_text, edge_text, json.dumps(list(texts), indent=0)
    return '{{"snapshot":{},\n"nodes":[{}\n],\n"edges":[{}\n],\n"strings":{}}}\n'.format(*parts).encode()


def record(script, *words, flags=()):
    """Return the output of a program, and its trimmed snapshots by name."""
    with tempfile.TemporaryDirectory() as folder:
        command = [shutil.which("node"), *flags, shutil.copy(script, folder), *words]
        output = subprocess.run(command, cwd=folder, env={}, check=True, capture_output=True).stdout
        return output, {path.name: trimmed(path) for path in sorted(Path(folder).glob("*.heapsnapshot"))}


def pack(name, snapshots):
    with tarfile.open(HERE / f"{name}.tar.xz", "w:xz") as archive, tempfile.TemporaryDirectory() as folder:
        for member, data in snapshots.items():
            Path(folder, member).write_bytes(data)
            archive.add(Path(folder, member), member)


if __name__ == "__main__":
    for program in PROGRAMS:
        pack(program, record(HERE / "programs.js", program)[1])
    pack("fixed", record(EXAMPLE / "server.js", "fixed")[1])
    (HERE / "owners.heapsnapshot").write_bytes(record(HERE / "owners.js")[1]["owners.heapsnapshot"])
    trace, snapshots = record(EXAMPLE / "server.js", flags=["--trace-gc"])
    (EXAMPLE / "trace-gc.log").write_bytes(trace)
    for number, data in enumerate(snapshots.values(), 1):
        (EXAMPLE / f"server-{number}.heapsnapshot.xz").write_bytes(lzma.compress(data))
