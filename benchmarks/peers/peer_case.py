"""The installed peers, one case's inputs, and the uniform samplers that other cases build on."""

import importlib
import importlib.util
import os
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

Call = Callable[[int], Any]
Peers = Iterator[tuple[str, Call]]


def optional(name: str) -> Any:
    found = importlib.util.find_spec(name.partition(".")[0])
    return importlib.import_module(name) if found else None


np = optional("numpy")
torch = optional("torch")
dgl = optional("dgl")
graphbolt = optional("dgl.graphbolt")
pyg_lib = optional("pyg_lib")
TORCH = f"torch{torch.__version__[:3]}" if torch else ""


class Case:
    """One case's inputs, in one id type."""

    def __init__(self, words: list[str], bits: int) -> None:
        self.operation = words[0]
        self.folder = Path(words[1])
        self.threads, self.batch, self.width = map(int, words[2:5])
        self.fanouts = [int(word) for word in words[5:]]
        self.dtype = np.int32 if bits == 32 else np.int64
        self.replace = self.operation == "replace"
        self.all_seeds = self.load("seeds")
        self.num_nodes = len(self.all_seeds)

    def load(self, name: str) -> Any:
        return torch.from_numpy(np.load(self.folder / f"{name}.npy", "r").astype(self.dtype))

    def save(self, name: str, values: Any) -> None:
        """A save reaches the disk, and then takes the old file's place."""
        draft = self.folder / "draft.npy"
        with draft.open("wb") as file:
            np.save(file, values)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.folder / f"{name}.npy")

    def seeds(self, index: int) -> Any:
        first = index * self.batch % (self.num_nodes - self.batch + 1)
        return self.all_seeds[first : first + self.batch]

    @cached_property
    def csc(self) -> tuple[Any, Any]:
        return self.load("graph/colptr"), self.load("graph/row")

    @cached_property
    def dgl_graph(self) -> Any:
        parts = (*self.csc, self.all_seeds[:0])
        return dgl.graph(("csc", parts), num_nodes=self.num_nodes).formats("csc")

    @cached_property
    def weights(self) -> Any:
        if self.operation not in ("weighted", "weighted-walks", "masked"):
            return None
        weights = torch.from_numpy(np.load(self.folder / "weights.npy"))
        return (weights > 0.5).float() if self.operation == "masked" else weights

    @cached_property
    def dgl_hop(self) -> Callable[[Any, int], Any]:
        weights = self.weights.byte() if self.operation == "masked" else self.weights
        hop = fused_hop(self.dgl_graph, self, weights)
        return lambda seeds, k: hop([seeds], k)[0]

    @cached_property
    def graphbolt_hop(self) -> Callable[[Any, int], Any]:
        graph = graphbolt.fused_csc_sampling_graph(*self.csc)._c_csc_graph
        labor = self.operation == "labor"
        return lambda seeds, k: graph.sample_neighbors(
            seeds, None, [k], self.replace, labor, False, self.weights, None, 0
        )


def fused_hop(graph: Any, case: Case, weights: Any) -> Callable[[Any, int], list[Any]]:
    """The C call behind DGL's fused NeighborSampler, without its Python wrappers."""
    to_dgl, sample = dgl.backend.to_dgl_nd, dgl.sampling.neighbor._CAPI_DGLSampleNeighborsFused
    labels = [torch.full((graph.num_nodes(t),), -1, dtype=graph.idtype) for t in graph.ntypes]
    tables = [to_dgl(table) for table in labels]
    none = dgl.ndarray.array([], ctx=dgl.ndarray.cpu())
    shares = [none if weights is None else to_dgl(weights)] * len(graph.etypes)
    counts = {k: to_dgl(torch.tensor([k] * len(graph.etypes))) for k in case.fanouts}

    def hop(seeds: Any, k: int) -> list[Any]:
        ids = [to_dgl(part) for part in seeds]
        made = sample(graph._graph, ids, tables, counts[k], "in", shares, [], case.replace)
        nodes = [dgl.backend.from_dgl_nd(part) for part in made[1]]
        for table, part in zip(labels, nodes, strict=True):
            table.index_fill_(0, part.long(), -1)
        return nodes

    return hop


def compact(neighbors: Any, seeds: Any) -> Any:
    return torch.ops.graphbolt.unique_and_compact_batched([neighbors], [seeds[:0]], [seeds])[0][0]


def block_samplers(case: Case, seeds: Call | None = None) -> Peers:
    """Each gives a batch's nodes. pyg-lib has no blocks, and enters with its smaller subgraph."""
    start = seeds or case.seeds

    def with_dgl(index: int) -> Any:
        nodes = start(index)
        for k in case.fanouts:
            nodes = case.dgl_hop(nodes, k)
        return nodes

    def with_graphbolt(index: int) -> Any:
        nodes = start(index)
        for k in case.fanouts:
            nodes = compact(case.graphbolt_hop(nodes, k).indices, nodes)
        return nodes

    def with_pyg(index: int) -> Any:
        return torch.ops.pyg.neighbor_sample(
            *case.csc,
            start(index),
            case.fanouts,
            edge_weight=case.weights,
            csc=True,
            replace=case.replace,
            disjoint=case.operation == "disjoint",
            return_edge_id=case.operation == "edge-ids",
        )[2]

    if dgl and case.operation not in ("subgraph", "disjoint"):
        sizes = [len(sample(0)) for sample in (with_dgl, with_dgl, with_dgl, with_graphbolt)]
        assert max(sizes) < 1.25 * min(sizes) + 1000, f"the peers' batches differ: {sizes}"
        yield "DGL", with_dgl
        yield "GraphBolt", with_graphbolt
    if pyg_lib:
        yield "pyg-lib", with_pyg
