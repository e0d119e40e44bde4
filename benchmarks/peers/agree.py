"""Checks that khop and an installed peer agree wherever a sampler's answer is fixed.

Run it with a peer's Python: agree.py CORA_EDGES. It builds agree.cpp, which writes the inputs and
khop's answers. With all neighbors taken, each hop's edges must equal DGL's blocks and pyg-lib's
subgraph, on Cora and on a typed graph; reindex must equal Paddle's.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from peer_case import dgl, np, optional, pyg_lib, torch

HERE = Path(__file__).resolve().parent
HOPS = 3
GRAPHS = {
    "cora": [("n", "nn", "n")],
    "typed": [("a", "ab", "b"), ("b", "ba", "a"), ("a", "aa", "a")],
}
Edges = set[tuple[int, int, int]]


def triples(src: Any, dst: Any, ids: Any) -> Edges:
    return set(zip(src.tolist(), dst.tolist(), ids.tolist(), strict=True))


def by_dgl(edges: Any, sizes: Any, seeds: Any) -> Iterator[tuple[str, int, Edges]]:
    graph = dgl.heterograph(edges, sizes)
    blocks = dgl.dataloading.NeighborSampler([-1] * HOPS).sample_blocks(graph, seeds)[2]
    for hop, block in enumerate(reversed(blocks)):
        for relation in edges:
            src, dst = block.edges(etype=relation[1])
            src = block.srcnodes[relation[0]].data[dgl.NID][src]
            dst = block.dstnodes[relation[2]].data[dgl.NID][dst]
            yield relation[1], hop, triples(src, dst, block.edges[relation[1]].data[dgl.EID])


def by_pyg(edges: Any, sizes: Any, seeds: Any) -> Iterator[tuple[str, int, Edges]]:
    order = {r: dst.argsort(stable=True) for r, (_, dst) in edges.items()}
    row = {r: src[order[r]] for r, (src, _) in edges.items()}
    colptr = {
        r: torch.searchsorted(dst[order[r]], torch.arange(sizes[r[2]] + 1))
        for r, (_, dst) in edges.items()
    }
    fanouts = {r: [-1] * HOPS for r in edges}
    src, dst, nodes, ids, _, counts = pyg_lib.sampler.hetero_neighbor_sample(
        colptr, row, seeds, fanouts, csc=True
    )
    for r in edges:
        found = (nodes[r[0]][src[r]], nodes[r[2]][dst[r]], order[r][ids[r]])
        for hop, part in enumerate(
            zip(*(values.split(counts[r]) for values in found), strict=True)
        ):
            yield r[1], hop, triples(*part)


def checks(folder: Path) -> Iterator[tuple[str, bool]]:
    def load(name: str) -> Any:
        return np.load(folder / f"{name}.npy")

    for graph, relations in GRAPHS.items() if torch else ():
        edges = {
            r: tuple(torch.from_numpy(load(f"{r[1]}_{end}")) for end in ("src", "dst"))
            for r in relations
        }
        sizes = {r[2]: int(load(f"{r[2]}_size")[0]) for r in relations}
        seeds = {kind: torch.from_numpy(load(f"{kind}_seeds")) for kind in sizes}
        for peer, name, call, sample in (
            (dgl, "DGL", "blocks", by_dgl),
            (pyg_lib, "pyg-lib", "subgraph", by_pyg),
        ):
            for relation, hop, theirs in sample(edges, sizes, seeds) if peer else ():
                ours = triples(*load(f"{relation}_{call}{hop}").reshape(-1, 3).T)
                yield f"{name} {graph} {relation} hop {hop}, {len(ours)} edges", ours == theirs
    if paddle := optional("paddle"):
        given = (
            paddle.to_tensor(load(f"reindex_{name}")) for name in ("seeds", "neighbors", "counts")
        )
        for name, values in zip(
            ("src", "dst", "nodes"), paddle.geometric.reindex_graph(*given), strict=True
        ):
            yield f"Paddle reindex {name}", np.array_equal(values.numpy(), load(f"reindex_{name}"))


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        program = f"{scratch}/agree"
        flags = ["-std=c++23", f"-I{HERE.parent.parent / 'include'}", "-o", program]
        subprocess.run([os.environ.get("CXX", "c++"), *flags, HERE / "agree.cpp"], check=True)
        subprocess.run([program, sys.argv[1], scratch], check=True)
        results = list(checks(Path(scratch)))
    for name, same in results:
        print(f"{name}: {'equal' if same else 'DIFFERENT'}")
    sys.exit(
        0
        if results and all(same for _, same in results)
        else "a peer differs, or none is installed"
    )


if __name__ == "__main__":
    main()
