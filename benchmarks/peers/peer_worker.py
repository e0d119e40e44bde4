"""The peers' side of `compare`, run by each peer's own Python. It speaks khop_worker's protocol.

Each peer is called at its lowest level, with 32-bit and with 64-bit ids.
"""

import os
import shlex
import sys
import time
from pathlib import Path

import feature_peers
import graph_peers
import sampler_peers
import temporal_peers
from feature_peers import COLD_FILES
from peer_case import Call, Case, Peers, dgl, np, torch

MOST_EDGES_WIDENED = 250_000_000
MAKERS = graph_peers.MAKERS | sampler_peers.MAKERS | feature_peers.MAKERS


def contenders(kind: str, words: list[str]) -> Peers:
    torch.set_num_threads(int(words[2]))
    if dgl:
        dgl.utils.set_num_threads(int(words[2]))
    if kind == "temporal":
        yield from temporal_peers.MAKERS[words[0]](temporal_peers.Events(words))
        return
    edges = len(np.load(Path(words[1]) / "graph/row.npy", "r"))
    for bits in [64] if kind == "wide" else [32] if edges > MOST_EDGES_WIDENED else [32, 64]:
        for name, call in MAKERS[words[0]](Case(words, bits)):
            yield f"{name}/int{bits}", call


def milliseconds(call: Call, index: int) -> float:
    for path in COLD_FILES:
        with path.open("rb") as file:
            os.fsync(file.fileno())
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    begin = time.perf_counter()
    call(index)
    return 1e3 * (time.perf_counter() - begin)


def main() -> None:
    ready: dict[str, Call] = {}
    for line in sys.stdin:
        command, *words = shlex.split(line)
        if command == "setup":
            ready.clear()
            COLD_FILES.clear()
            feature_peers.ones.cache_clear()
            ready.update(contenders(words[0], words[1:]) if torch else ())
            print(*ready, flush=True)
        else:
            first, count = int(words[1]), int(words[2])
            times = [milliseconds(ready[words[0]], i) for i in range(first, first + count)]
            print(*times, flush=True)


if __name__ == "__main__":
    main()
