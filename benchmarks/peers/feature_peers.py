"""The peers' side of the cases that read, reduce and update rows, and of the loader's."""

import multiprocessing
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from peer_case import TORCH, Call, Case, Peers, block_samplers, dgl, np, torch

STORED_BLOCKS = 8
EPOCH_BATCHES = 32
APPENDS = 40
IN_PROCESS: list[Call] = []
COLD_FILES: set[Path] = set()


@cache
def ones(rows: int, width: int, _use: str) -> Any:
    return torch.ones(rows, width)


def gatherers(case: Case) -> Peers:
    alone = case.operation in ("gather", "cached")
    table = ones(case.num_nodes, case.width, "table")
    out = ones(case.batch if alone else case.num_nodes, case.width, "out")

    def after(sample: Call) -> Call:
        def read(index: int) -> None:
            ids = sample(index)
            torch.index_select(table, 0, ids, out=out[: len(ids)])

        return read

    if alone:
        yield TORCH, after(case.seeds)
    else:
        for name, sample in block_samplers(case):
            yield f"{name}+torch", after(sample)


def start_process(call: Call) -> None:
    torch.set_num_threads(1)
    if dgl:
        dgl.utils.set_num_threads(1)
    IN_PROCESS.append(call)


def call_in_process(index: int) -> None:
    IN_PROCESS[0](index)


def loaders(case: Case) -> Peers:
    """What any peer's loader must at least do, on threads and in worker processes.

    The processes do not even hand their batches over.
    """

    def epoch(each: Callable[[Any, range], Any], call: Call) -> Call:
        return lambda _: list(each(call, range(EPOCH_BATCHES)))

    for name, call in gatherers(case):
        yield name, epoch(map, call)
        if case.threads > 1 and name.startswith("DGL" if dgl else "pyg"):
            pool = multiprocessing.get_context("fork").Pool(case.threads, start_process, (call,))
            yield f"{name}+processes", epoch(pool.imap, call_in_process)


def updaters(case: Case) -> Peers:
    table, values = ones(case.num_nodes, case.width, "table"), ones(case.batch, case.width, "out")
    if case.dtype == np.int64:
        yield TORCH, lambda i: table.index_copy_(0, case.seeds(i), values)


def reducers(case: Case) -> Peers:
    """embedding_bag is torch's own fused form; the other is a gather followed by a mean."""
    table = ones(case.num_nodes, case.width, "table")
    out = ones(case.num_nodes, case.width, "out")
    parts = ("nodes", "colptr", "row")
    blocks = [[case.load(f"{part}{i}") for part in parts] for i in range(STORED_BLOCKS)]

    def mean(ids: Any, rows: Any, colptr: Any) -> Any:
        return torch.nn.functional.embedding_bag(ids, rows, colptr, include_last_offset=True)

    def fused(index: int) -> Any:
        nodes, colptr, row = blocks[index % STORED_BLOCKS]
        return mean(nodes.index_select(0, row), table, colptr)

    def in_two_steps(index: int) -> Any:
        nodes, colptr, row = blocks[index % STORED_BLOCKS]
        return mean(row, torch.index_select(table, 0, nodes, out=out[: len(nodes)]), colptr)

    yield ("embedding_bag", fused) if case.operation == "fused" else ("gather+mean", in_two_steps)


def cold_readers(case: Case) -> Peers:
    path = case.folder / "features.npy"
    COLD_FILES.add(path)
    if case.dtype == np.int64:
        yield "numpy", lambda i: np.load(path, mmap_mode="r")[case.seeds(i).numpy()]


def half_readers(case: Case) -> Peers:
    table = ones(case.num_nodes, case.width, "table").half()
    yield TORCH, lambda i: table.index_select(0, case.seeds(i)).float()


def slicers(case: Case) -> Peers:
    table, starts = ones(case.num_nodes, case.width, "table"), case.num_nodes - case.batch + 1
    yield TORCH, lambda i: table.narrow(0, i * case.batch % starts, case.batch).clone()


def cache_fillers(case: Case) -> Peers:
    """The hottest tenth of the rows, and a table of where each is."""
    table, count = ones(case.num_nodes, case.width, "table"), case.num_nodes // 10
    degrees = torch.bincount(case.csc[1], minlength=case.num_nodes).to(case.all_seeds.dtype)

    def fill(_: int) -> Any:
        hottest = degrees.topk(count, sorted=False)[1]
        places = torch.full_like(degrees, -1)
        places[hottest] = torch.arange(count, dtype=places.dtype)
        return table.index_select(0, hottest)

    yield TORCH, fill


def appenders(case: Case) -> Peers:
    """A table whose room doubles; torch.cat at each step would take quadratic time."""
    values = ones(case.batch, case.width, "out")

    def append(_: int) -> None:
        table = torch.empty(case.batch, case.width)
        for size in range(0, APPENDS * case.batch, case.batch):
            if size == len(table):
                table.resize_(2 * size, case.width)
            table[size : size + case.batch] = values

    if case.dtype == np.int32:
        yield TORCH, append


def stores(case: Case) -> Peers:
    tables = {"x": ones(case.batch, case.width, "out"), "y": ones(case.batch, 1, "out")}

    def save(_: int) -> None:
        for name, table in tables.items():
            case.save(f"saved-{name}", table.numpy())

    def load(_: int) -> Any:
        return [np.load(case.folder / f"store/{name}.npy") for name in tables]

    if case.dtype == np.int32:
        yield "numpy", save if case.operation == "store-save" else load


MAKERS: dict[str, Callable[[Case], Peers]] = {
    **dict.fromkeys(("gather", "cached", "blocks+gather"), gatherers),
    **dict.fromkeys(("reduce", "fused"), reducers),
    "loader": loaders,
    "update": updaters,
    "cold": cold_readers,
    "half": half_readers,
    "slice": slicers,
    "cache-fill": cache_fillers,
    "append": appenders,
    **dict.fromkeys(("store-save", "store-load"), stores),
}
