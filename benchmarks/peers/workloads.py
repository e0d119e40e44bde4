"""The graphs and the cases of `compare`."""

from dataclasses import dataclass, replace

# nodes, edges, sigma of the log-normal degrees, edges into one hub
GRAPHS = {
    "arxiv": (169_343, 2_315_598, 1.1, 0),
    "products": (2_449_029, 123_718_280, 1.1, 0),
    "100m": (100_000_000, 400_000_000, 0, 0),
    "20m": (20_000_000, 60_000_000, 1.1, 0),
    "dense": (200_000, 100_000_000, 1.1, 0),
    "pubmed": (19_717, 88_648, 1.1, 0),
    "yelp": (716_847, 13_954_819, 1.1, 0),
    "hub": (2_000_000, 50_000_000, 1.1, 10_000_000),
}
# nodes, events
EVENTS = {
    "lastfm": (1_980, 1_293_103),
    "talk": (1_140_149, 7_833_140),
    "wiki": (9_227, 157_474),
    "superuser": (194_085, 1_443_339),
}
# What khop_worker calls the classes of operations, and the operations of each.
KINDS = {
    "sampler": "blocks subgraph hop reindex replace edge-ids disjoint weighted masked labor typed"
    " link negatives induced enclosing without-edges edge-index merge format"
    " walks weighted-walks node2vec metapath visits",
    "feature": "gather blocks+gather loader update fused reduce half slice cached cache-fill cold"
    " append store-save store-load",
    "graph": "build simple typed-build lookup borrow degrees load save cast equal positions id-map",
    "temporal": "temporal-build temporal-recent temporal-uniform temporal-trees temporal-dedup"
    " temporal-cache temporal-coalesce temporal-events temporal-memory temporal-mailbox"
    " temporal-view temporal-softmax temporal-reduce temporal-scatter temporal-drop",
}
KIND_OF = {operation: kind for kind, listed in KINDS.items() for operation in listed.split()}


@dataclass(frozen=True)
class Case:
    name: str
    operation: str
    graph: str = "products"
    batch: int = 1024
    fanouts: tuple[int, ...] = (15, 10, 5)
    width: int = 100
    bits: int = 32

    def kind(self) -> str:
        return "wide" if self.bits == 64 else KIND_OF[self.operation]


def sweep(size: str, static: Case, timed: Case) -> list[Case]:
    """Every operation at one size. Those on plain ids get 40 for each seed of a batch."""
    on_ids = ("gather", "update", "half", "slice", "cached", "cold", "induced", "negatives")
    on_rows = ("store-save", "store-load")
    batches = dict.fromkeys(on_ids + on_rows, 40 * static.batch) | {"enclosing": static.batch // 16}
    return [
        replace(timed, name=f"{size}-{operation}", operation=operation)
        if kind == "temporal"
        else replace(
            static,
            name=f"{size}-{operation}",
            operation=operation,
            batch=batches.get(operation, static.batch),
        )
        for operation, kind in KIND_OF.items()
    ]


CASES = [
    Case("products-blocks", "blocks"),
    Case("products-subgraph", "subgraph"),
    Case("arxiv-blocks", "blocks", "arxiv"),
    Case("arxiv-subgraph", "subgraph", "arxiv"),
    Case("1-seed", "blocks", batch=1),
    Case("32-seeds", "blocks", batch=32),
    Case("100m-nodes", "blocks", "100m"),
    Case("one-hop", "hop", batch=16_384, fanouts=(10,)),
    Case("reindex", "reindex", batch=16_384, fanouts=(10,)),
    Case("gather", "gather", batch=553_000),
    Case("blocks-and-gather", "blocks+gather"),
    Case("edges-to-csc", "build"),
    Case("loader", "loader"),
    Case("gather-reduce", "reduce"),
    Case("gather-reduce-fused", "fused"),
    Case("cold-file", "cold", batch=20_000),
    Case("update", "update", batch=553_000),
    *(
        Case(f"temporal-{job}-{graph}", f"temporal-{job}", graph, batch=600, fanouts=(10, 10))
        for job in ("recent", "uniform", "build", "dedup")
        for graph in EVENTS
    ),
    Case("weighted", "weighted"),
    Case("walks", "walks", batch=16_384, fanouts=(40,)),
    Case("typed", "typed", fanouts=(8, 5, 3)),
    Case("disjoint", "disjoint"),
    Case("link", "link", batch=512),
    Case("labor", "labor"),
    Case("negatives", "negatives", batch=16_384, fanouts=(5,)),
    Case("induced", "induced", batch=100_000),
    Case("shape-update-few", "update", batch=1000),
    Case("shape-update-narrow", "update", batch=553_000, width=1),
    Case("shape-20m-nodes", "blocks", "20m"),
    Case("shape-degree-500", "blocks", "dense"),
    Case("shape-hub", "blocks", "hub"),
    Case("shape-fanout-1", "blocks", fanouts=(1, 1, 1)),
    Case("shape-fanout-25", "blocks", fanouts=(25, 25)),
    Case("shape-fanout-200", "blocks", "dense", batch=4096, fanouts=(200,)),
    Case("shape-fanout-1000", "blocks", "dense", fanouts=(1000,)),
    Case("shape-fanout-all", "blocks", batch=256, fanouts=(-1, -1)),
    Case("shape-64-bit", "blocks", bits=64),
    Case("shape-rows-4", "gather", batch=553_000, width=1),
    Case("shape-rows-2408", "gather", "dense", batch=100_000, width=602),
    Case("shape-rows-few", "gather", batch=1000),
    Case("shape-small-build", "build", "arxiv"),
    *sweep(
        "small", Case("", "", "pubmed", 64, (10, 5), 500), Case("", "", "wiki", 200, (10, 5), 172)
    ),
    *sweep(
        "large",
        Case("", "", "yelp", 4096, (20, 10), 300),
        Case("", "", "superuser", 2000, (20, 5), 172),
    ),
]
