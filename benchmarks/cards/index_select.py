"""torch.index_select as a contender, on the tables and ids of cases.cuh.

It cannot read host memory from the GPU. So for the table on the host, the CPU selects rows into
a pinned buffer, which is then copied. An argument divides all sizes.
"""

import importlib
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

np = importlib.import_module("numpy")
torch = importlib.import_module("torch")

DIVISOR = int(sys.argv[1]) if len(sys.argv) > 1 else 1


def scaled(size: int) -> int:
    return max(size // DIVISOR, 1)


WIDTH, WARM_UPS, BURST = 100, 3, 32
CALLS, GATHERED = scaled(100), scaled(553_000)


def report(label: str, seconds: float, count: int) -> None:
    print(f"result torch {label} {1e3 * seconds:.5f} {count}", flush=True)


def draw_ids(rows: int) -> Any:
    """A row of ids for each call. The generator is std::mt19937(5)."""
    words = np.random.RandomState(5).randint(2**32, size=(CALLS + WARM_UPS, GATHERED), dtype="u4")
    return torch.from_numpy((words % rows).astype("i4")).cuda()


def make_gather(rows: int, device: str) -> Callable[[int], None]:
    table = torch.ones(rows, WIDTH, device=device)
    ids = draw_ids(rows)
    staged = torch.empty(GATHERED, WIDTH, pin_memory=True)
    out = torch.empty(GATHERED, WIDTH, device="cuda")

    def gather(index: int) -> None:
        if device == "cuda":
            torch.index_select(table, 0, ids[index], out=out)
        else:
            torch.index_select(table, 0, ids[index].cpu(), out=staged)
            out.copy_(staged, non_blocking=True)
        torch.cuda.current_stream().synchronize()

    return gather


def time_calls(label: str, gather: Callable[[int], None]) -> None:
    times = []
    for index in [*range(CALLS, CALLS + WARM_UPS), *range(CALLS)]:
        start = time.perf_counter()
        gather(index)
        times.append(time.perf_counter() - start)
    report(label, statistics.median_high(times[WARM_UPS:]), GATHERED)


def product_seconds_beside(work: Callable[[], None]) -> float:
    """The mean time of a matrix product, for as long as `work` runs in another thread."""
    with torch.cuda.stream(torch.cuda.Stream()), ThreadPoolExecutor(1) as pool:
        matrix = torch.randn(scaled(4096), scaled(4096), dtype=torch.bfloat16, device="cuda")
        out = matrix @ matrix
        torch.cuda.synchronize()
        running, products, start = pool.submit(work), 0, time.perf_counter()
        while products == 0 or not running.done():
            for _ in range(BURST):
                torch.mm(matrix, matrix, out=out)
            torch.cuda.current_stream().synchronize()
            products += BURST
        running.result()
        return (time.perf_counter() - start) / products


def main() -> None:
    time_calls("gather/device", make_gather(scaled(2_449_029), "cuda"))
    gather = make_gather(scaled(75_000_000), "cpu")
    time_calls("gather/pinned", gather)
    product_seconds_beside(lambda: time.sleep(1))  # until the clock rate settles
    report("product/alone", product_seconds_beside(lambda: time.sleep(1)), 0)
    beside = product_seconds_beside(lambda: time_calls("gather/pinned/beside", gather))
    report("product/beside", beside, 0)


if __name__ == "__main__":
    main()
