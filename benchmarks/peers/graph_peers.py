"""The peers' side of the cases that build, check, load and count graphs, and of the utilities."""

from collections.abc import Callable
from typing import Any

from peer_case import TORCH, Case, Peers, dgl, np, optional, torch


def builders(case: Case) -> Peers:
    if not dgl:
        return
    src, dst, nodes = case.load("src"), case.load("dst"), case.num_nodes

    def build(a: Any, b: Any) -> Any:
        create = dgl.heterograph_index.create_unitgraph_from_coo
        return create(1, nodes, nodes, a, b, ["coo", "csc"]).create_formats_()

    def simple(_: int) -> Any:
        both = dgl.graph((torch.cat([src, dst]), torch.cat([dst, src])), num_nodes=nodes)
        return dgl.transforms.functional._CAPI_DGLToSimpleHetero(both._graph)

    if case.operation == "simple":
        yield "DGL", simple
    elif case.operation == "typed-build":
        yield "DGL", lambda _: (build(src, dst), build(dst, src))
    else:
        yield "DGL", lambda _: build(src, dst)


def transposers(case: Case) -> Peers:
    if dgl:
        graph = case.dgl_graph
        yield "DGL", lambda _: graph._graph.formats(["csr"]).create_formats_()


def counters(case: Case) -> Peers:
    yield TORCH, lambda _: torch.bincount(case.csc[1], minlength=case.num_nodes)


def checkers(case: Case) -> Peers:
    colptr, row = case.csc
    yield TORCH, lambda _: (row.min(), row.max(), colptr.diff().min())


def files(case: Case) -> Peers:
    row, path = case.csc[1].numpy(), case.folder / "graph/row.npy"
    if case.dtype == np.int32:
        saves = case.operation == "save"
        yield "numpy", lambda _: case.save("saved", row) if saves else np.load(path)


def elementwise(case: Case) -> Peers:
    row, copy = case.csc[1], case.csc[1].clone()
    if case.dtype == np.int32:
        yield TORCH, lambda _: row.long() if case.operation == "cast" else torch.equal(row, copy)


def position_tables(case: Case) -> Peers:
    ids, places = case.all_seeds.long(), torch.arange(case.num_nodes, dtype=torch.int32)
    yield TORCH, lambda _: torch.full_like(places, -1).scatter_(0, ids, places)


def id_maps(case: Case) -> Peers:
    if case.dtype == np.int64 and (pandas := optional("pandas")):
        book, wanted = case.load("book").numpy(), case.load("wanted").numpy()
        yield "pandas", lambda _: pandas.Index(book).get_indexer(wanted)


MAKERS: dict[str, Callable[[Case], Peers]] = {
    **dict.fromkeys(("build", "simple", "typed-build"), builders),
    **dict.fromkeys(("load", "save"), files),
    **dict.fromkeys(("cast", "equal"), elementwise),
    "lookup": transposers,
    "degrees": counters,
    "borrow": checkers,
    "positions": position_tables,
    "id-map": id_maps,
}
