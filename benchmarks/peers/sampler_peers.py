"""The peers' side of the sampling cases."""

from collections.abc import Callable
from typing import Any

from peer_case import (
    TORCH,
    Call,
    Case,
    Peers,
    block_samplers,
    compact,
    dgl,
    fused_hop,
    pyg_lib,
    torch,
)

STORED_HOPS = 64
STORED_LINKS = 64
WALKS_PER_START = 20
RELATIONS = [(src, src + dst, dst) for src in "ab" for dst in "ab"]


def hop_samplers(case: Case) -> Peers:
    yield from block_samplers(case)
    if dgl:
        yield "GraphBolt-hop", lambda i: case.graphbolt_hop(case.seeds(i), case.fanouts[0])


def reindexers(case: Case) -> Peers:
    if dgl:
        hops = [(case.load(f"neighbors{i}"), case.seeds(i)) for i in range(STORED_HOPS)]
        yield "GraphBolt", lambda i: compact(*hops[i % STORED_HOPS])


def edge_indexers(case: Case) -> Peers:
    colptr, row = case.load("colptr0"), case.load("row0")
    expand = torch.ops.graphbolt.expand_indptr if dgl else None
    if expand:
        yield "GraphBolt", lambda _: (row.long(), expand(colptr, torch.int64, None, len(row)))
    if case.all_seeds.dtype == torch.int32:
        yield TORCH, lambda _: (row.long(), torch.repeat_interleave(colptr.long().diff()))


def labor_samplers(case: Case) -> Peers:
    if not dgl:
        return
    to_dgl, none = dgl.backend.to_dgl_nd, dgl.ndarray.array([], ctx=dgl.ndarray.cpu())

    def dgl_hop(seeds: Any, k: int) -> Any:
        arguments: Any = ([to_dgl(seeds)], to_dgl(torch.tensor([k])), "in", [none], [], 0)
        seed = to_dgl(torch.randint(1 << 60, (1,)))
        made = dgl.sampling.labor._CAPI_DGLSampleLabors(
            case.dgl_graph._graph, *arguments, seed, 0.0, [none]
        )
        return made[0].graph.edges(0)[0]

    def hops(hop: Callable[[Any, int], Any]) -> Call:
        def sample(index: int) -> Any:
            nodes = case.seeds(index)
            for k in case.fanouts:
                nodes = compact(hop(nodes, k), nodes)
            return nodes

        return sample

    yield "DGL", hops(dgl_hop)
    yield "GraphBolt", hops(lambda seeds, k: case.graphbolt_hop(seeds, k).indices)


def by_source(case: Case) -> Any:
    """The graph turned around, for calls that follow outgoing edges."""
    return dgl.graph(("csr", (*case.csc, case.all_seeds[:0])), num_nodes=case.num_nodes)


def walkers(case: Case) -> Peers:
    length = case.fanouts[0]
    if dgl:
        graph, by = by_source(case), None if case.weights is None else "w"
        if by:
            graph.edata[by] = case.weights
        if case.operation != "node2vec":
            yield (
                "DGL",
                lambda i: dgl.sampling.random_walk(graph, case.seeds(i), length=length, prob=by),
            )
        else:
            yield (
                "DGL",
                lambda i: dgl.sampling.node2vec_random_walk(graph, case.seeds(i), 0.5, 2, length),
            )
    if pyg_lib and case.operation == "walks":
        yield "pyg-lib", lambda i: torch.ops.pyg.random_walk(*case.csc, case.seeds(i), length, 1, 1)


def metapath_walkers(case: Case) -> Peers:
    if dgl:
        parts = {r: (case.load(f"{r[1]}_colptr"), case.load(f"{r[1]}_row")) for r in RELATIONS}
        rows = {r[::-1]: ("csr", (*part, case.all_seeds[:0])) for r, part in parts.items()}
        graph = dgl.heterograph(rows, dict.fromkeys("ab", case.num_nodes // 2 + 1))
        path = (["ba", "ab"] * case.fanouts[0])[: case.fanouts[0]]
        yield "DGL", lambda i: dgl.sampling.random_walk(graph, case.seeds(i) // 2, metapath=path)


def visit_counters(case: Case) -> Peers:
    if dgl:
        visits, each = case.load("walks")[:, 1:].flatten(), WALKS_PER_START * case.fanouts[0]
        starts = case.seeds(0).repeat_interleave(each)
        yield (
            "DGL",
            lambda _: dgl.sampling.pinsage._select_pinsage_neighbors(visits, starts, each, 10),
        )


def renumberers(case: Case) -> Peers:
    """GraphLearn-torch's steps: the distinct nodes, and each edge's ends among them."""
    names, count = ("nodes", "src", "dst"), 2 if case.operation == "merge" else 1
    samples = [[case.load(f"{name}{i}") for name in names] for i in range(count)]

    def renumber(_: int) -> Any:
        places = torch.cat([nodes for nodes, _, _ in samples]).unique(return_inverse=True)[1]
        parts = zip(places.split([len(sample[0]) for sample in samples]), samples, strict=True)
        return [part.index_select(0, ends) for part, sample in parts for ends in sample[1:]]

    yield TORCH, renumber


def typed_samplers(case: Case) -> Peers:
    """pyg-lib enters with its smaller subgraph."""
    parts = {r: (case.load(f"{r[1]}_colptr"), case.load(f"{r[1]}_row")) for r in RELATIONS}
    sizes = {dst: len(parts[dst, dst + dst, dst][0]) - 1 for dst in "ab"}
    if dgl:
        columns = {r: ("csc", (*part, case.all_seeds[:0])) for r, part in parts.items()}
        hop = fused_hop(dgl.heterograph(columns, sizes).formats("csc"), case, None)

        def with_dgl(index: int) -> Any:
            nodes = [case.seeds(index) // 2, case.all_seeds[:0]]
            for k in case.fanouts:
                nodes = hop(nodes, k)
            return nodes

        yield "DGL", with_dgl
    if pyg_lib and case.all_seeds.dtype == torch.int64:
        colptr, row = ({"__".join(r): part[i] for r, part in parts.items()} for i in (0, 1))
        fanouts = dict.fromkeys(row, case.fanouts)
        yield (
            "pyg-lib",
            lambda i: torch.ops.pyg.hetero_neighbor_sample(
                ["a", "b"],
                RELATIONS,
                colptr,
                row,
                {"a": case.seeds(i) // 2},
                fanouts,
                csc=True,
                return_edge_id=False,
            ),
        )


def link_samplers(case: Case) -> Peers:
    """Less than the job: the negatives are not checked, and no edge is left out."""
    pairs = [case.load(f"pairs{i}") for i in range(STORED_LINKS)]

    def endpoints(index: int) -> Any:
        negatives = torch.randint(case.num_nodes, (case.batch,), dtype=case.all_seeds.dtype)
        return torch.cat([pairs[index % STORED_LINKS], negatives]).unique()

    yield from block_samplers(case, endpoints)


def excluders(case: Case) -> Peers:
    """The ids of the pairs' edges, which DGL's samplers take as those to leave out."""
    if dgl:
        graph = case.dgl_graph._graph
        pairs = [case.load(f"pairs{i}").view(2, -1).unbind() for i in range(STORED_LINKS)]
        yield "DGL", lambda i: graph.edge_ids_all(0, *pairs[i % STORED_LINKS])


def enclosers(case: Case) -> Peers:
    """A sample and a subgraph for each pair, as SEAL's loaders do it. No edge is left out."""
    if not pyg_lib:
        return
    pairs = [case.load(f"pairs{i}").view(2, -1).T.contiguous() for i in range(STORED_LINKS)]

    def enclose(pair: Any) -> Any:
        nodes = torch.ops.pyg.neighbor_sample(
            *case.csc, pair, case.fanouts, csc=True, return_edge_id=False
        )[2]
        return torch.ops.pyg.subgraph(*case.csc, nodes, False)

    yield "pyg-lib", lambda i: [enclose(pair) for pair in pairs[i % STORED_LINKS]]


def negative_samplers(case: Case) -> Peers:
    """Both test their pairs against the graph, and do not draw the failed ones again."""
    if not dgl:
        return
    graph, each = by_source(case), case.fanouts[0]
    count, ids = case.batch * each, case.all_seeds.dtype

    def for_sources(index: int) -> Any:
        drawn = torch.randint(case.num_nodes, (count,), dtype=ids)
        return graph._graph.has_edges_between(0, case.seeds(index).repeat_interleave(each), drawn)

    yield "DGL", for_sources
    anywhere = dgl.sampling.negative._CAPI_DGLGlobalUniformNegativeSampling
    yield "DGL-global", lambda _: anywhere(graph._graph, 0, count, 1, True, True, 0.0)


def inducers(case: Case) -> Peers:
    if dgl:
        graph = by_source(case).formats("csr")
        yield "DGL", lambda i: graph._graph.node_subgraph([case.seeds(i)])
    if pyg_lib:
        yield "pyg-lib", lambda i: torch.ops.pyg.subgraph(*case.csc, case.seeds(i), False)


MAKERS: dict[str, Callable[[Case], Peers]] = {
    **dict.fromkeys(("blocks", "subgraph", "disjoint", "replace", "edge-ids"), block_samplers),
    **dict.fromkeys(("weighted", "masked"), block_samplers),
    **dict.fromkeys(("walks", "weighted-walks", "node2vec"), walkers),
    **dict.fromkeys(("merge", "format"), renumberers),
    "hop": hop_samplers,
    "reindex": reindexers,
    "edge-index": edge_indexers,
    "labor": labor_samplers,
    "metapath": metapath_walkers,
    "visits": visit_counters,
    "typed": typed_samplers,
    "link": link_samplers,
    "without-edges": excluders,
    "enclosing": enclosers,
    "negatives": negative_samplers,
    "induced": inducers,
}
