"""The peers' side of the temporal cases. TGLite enters as its C++ module, without its Python."""

import importlib
import importlib.util
import sys
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

from peer_case import TORCH, Case, Peers, dgl, np, pyg_lib, torch

STORED_BATCHES = 512


@cache
def tglite_core() -> Any:
    """The package itself would import torch-scatter, which the module does not need."""
    package = importlib.util.find_spec("tglite")
    if not package:
        return None
    sys.modules["tglite"] = importlib.util.module_from_spec(package)
    return importlib.import_module("tglite._c")


class Events(Case):
    def __init__(self, words: list[str]) -> None:
        super().__init__(words, 32)
        self.src, self.dst = self.load("src").numpy(), self.load("dst").numpy()
        self.edges = np.stack([self.src, self.dst], axis=1)
        self.times = np.arange(len(self.src), dtype=np.float32)

    def events(self, index: int) -> Any:
        half = len(self.src) // 2
        first = half + index * self.batch % (half - self.batch)
        return slice(first, first + self.batch)

    @cached_property
    def heads(self) -> list[tuple[Any, Any]]:
        def head(at: Any) -> tuple[Any, Any]:
            negatives = self.all_seeds.numpy()[np.arange(at.start, at.stop) % self.num_nodes]
            nodes = np.concatenate([self.src[at], self.dst[at], negatives])
            return nodes, np.tile(self.times[at], 3)

        return [head(self.events(i)) for i in range(STORED_BATCHES)]


def with_tglite(case: Events) -> Peers:
    core = tglite_core()
    if not core:
        return
    if case.operation in ("temporal-build", "temporal-drop"):
        kept = slice(len(case.times) // 2 if case.operation == "temporal-drop" else 0, None)
        yield (
            "TGLite",
            lambda _: core.create_tcsr(case.edges[kept], case.times[kept], case.num_nodes),
        )
        return
    graph = core.create_tcsr(case.edges, case.times, case.num_nodes)
    recent = case.operation != "temporal-uniform"
    first, second = (core.TemporalSampler(case.threads, k, recent) for k in case.fanouts)

    def behind(nodes: Any, when: Any) -> tuple[Any, Any]:
        hop = first.sample(graph, nodes, when)
        return np.concatenate([nodes, hop.copy_srcnodes()]), np.concatenate([when, hop.copy_ets()])

    if case.operation in ("temporal-recent", "temporal-uniform"):
        yield "TGLite", lambda i: second.sample(graph, *behind(*case.heads[i % STORED_BATCHES]))
        return
    rows = [behind(*each) for each in case.heads]
    table = core.EmbedTable(case.width, 100_000)

    def through_cache(index: int) -> Any:
        keys = core.compute_cache_keys(*rows[index % STORED_BATCHES])
        hits, found = table.lookup(keys, torch.device("cpu"))
        missing = keys[~hits.numpy()]
        output = torch.empty(len(missing), case.width)
        table.store(missing, output)
        found[~hits] = output

    if case.operation == "temporal-dedup":
        yield "TGLite", lambda i: core.dedup_targets(*rows[i % STORED_BATCHES])
    else:
        yield "TGLite", through_cache


def tree_samplers(case: Events) -> Peers:
    if not pyg_lib:
        return
    near, far = case.edges.ravel(), case.edges[:, ::-1].ravel()
    order = np.argsort(near, kind="stable")
    colptr = np.searchsorted(near[order], np.arange(case.num_nodes + 1))
    graph = [torch.from_numpy(part).long() for part in (colptr, far[order])]
    heads = [[torch.from_numpy(part).long() for part in head] for head in case.heads]
    times = torch.from_numpy(order // 2)

    def sample(index: int) -> Any:
        nodes, when = heads[index % STORED_BATCHES]
        return torch.ops.pyg.neighbor_sample(
            *graph, nodes, case.fanouts, None, times, when, disjoint=True, return_edge_id=False
        )

    yield "pyg-lib", sample


def rememberers(case: Events) -> Peers:
    """TGLite's steps, which leave it to chance which of repeated ids wins."""
    slots = 4 if case.operation == "temporal-mailbox" else 1
    rows, times = torch.ones(case.num_nodes * slots, case.width), torch.ones(case.num_nodes * slots)
    received, values = torch.zeros(case.num_nodes).long(), torch.ones(3 * case.batch, case.width)
    heads = [(torch.from_numpy(ids).long(), torch.from_numpy(when)) for ids, when in case.heads]

    def store(index: int) -> None:
        ids, when = heads[index % STORED_BATCHES]
        if slots > 1:
            slot = received.index_select(0, ids)
            received.index_copy_(0, ids, (slot + 1) % slots)
            ids = ids * slots + slot
        rows.index_copy_(0, ids, values)
        times.index_copy_(0, ids, when)

    yield TORCH, store


def streams(case: Events) -> Peers:
    core, random = tglite_core(), np.random.default_rng()

    def head(index: int) -> Any:
        at = case.events(index)
        negatives = random.integers(case.num_nodes, size=case.batch, dtype=np.int32)
        return np.concatenate([case.src[at], case.dst[at], negatives]), np.tile(case.times[at], 3)

    def coalesce(index: int) -> Any:
        at = case.events(index)
        src, dst, times = case.src[at], case.dst[at], np.tile(case.times[at], 2)
        near, far = np.concatenate([src, dst]), np.concatenate([dst, src])
        nodes, firsts = np.unique(near, return_index=True)
        kept = core.find_latest_uniq(nodes, near, times)
        return far[kept], np.tile(np.arange(at.start, at.stop), 2)[kept], times[kept], times[firsts]

    if case.operation == "temporal-events":
        yield "numpy", head
    elif core:
        yield "TGLite", coalesce


def edge_operators(case: Events) -> Peers:
    index, sources, rows = case.load("dstindex").long(), case.load("srcnodes"), 3 * case.batch
    values, scores = torch.ones(len(index), case.width), torch.rand(len(index), 4)
    starts = torch.searchsorted(index, torch.arange(rows + 1))

    def sums(groups: Any, count: int) -> Any:
        return torch.zeros(count, case.width).index_add_(0, groups, values)

    if case.operation == "temporal-view":
        table = torch.ones(rows, case.width)
        yield TORCH, lambda _: table.index_select(0, index)
    elif case.operation == "temporal-scatter":
        distinct, inverse = sources.unique(return_inverse=True)
        yield TORCH, lambda _: sums(inverse, len(distinct))
    elif case.operation == "temporal-reduce":
        yield TORCH, lambda _: sums(index, rows)
        if dgl:
            yield "DGL", lambda _: dgl._sparse_ops._segment_reduce("sum", values, starts)
    elif pyg_lib:
        yield "pyg-lib", lambda _: torch.ops.pyg.softmax_csr(scores, starts, 0)


MAKERS: dict[str, Callable[[Events], Peers]] = {
    f"temporal-{job}": maker
    for maker, jobs in (
        (with_tglite, ("build", "drop", "recent", "uniform", "dedup", "cache")),
        (tree_samplers, ("trees",)),
        (rememberers, ("memory", "mailbox")),
        (streams, ("events", "coalesce")),
        (edge_operators, ("view", "scatter", "reduce", "softmax")),
    )
    for job in jobs
}
