"""Times read_edge_list and pandas in turns, on files in the page cache.

Both get one core. Each cell is the median in ms, as wall time / CPU time, and the ratios are of
CPU time. A form that ends in .gz is the same file, gzipped.

The column read_csv is that call alone, with its C parser and the types given. The column "same
result" adds what pandas needs to match khop: factorize for mapped ids, to_datetime for dates.
"""

import argparse
import importlib
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

np = importlib.import_module("numpy")
pd = importlib.import_module("pandas")

HERE = Path(__file__).resolve().parent
FORMS = ("pairs", "events", "dates", "sparse", "names", "pairs.gz", "names.gz")


def write(path: Path, form: str, rows: int) -> None:
    """A random graph with ten edges a node."""
    random = np.random.default_rng(1)
    nodes = rows // 10
    ids = np.arange(nodes)
    if form == "sparse":
        ids = random.integers(10**12, size=nodes)
    if form == "names":
        ids = np.array([f"user_{i:x}" for i in random.integers(2**40, size=nodes)], dtype=object)
    columns = {end: ids[random.integers(nodes, size=rows)] for end in ("src", "dst")}
    times = np.sort(random.integers(10**9, 17 * 10**8, size=rows))
    if form == "events":
        columns |= {"weight": random.integers(10**5, size=rows) / 1000, "time": times}
    if form == "dates":
        columns["time"] = np.datetime_as_string(times.astype("datetime64[s]"))
    packing = {"method": "gzip", "compresslevel": 6} if path.suffix == ".gz" else None
    pd.DataFrame(columns).to_csv(path, index=False, compression=packing)


def since(wall: float, cpu: float) -> tuple[float, float]:
    return time.perf_counter() - wall, time.process_time() - cpu


def time_pandas(path: Path, form: str) -> tuple[float, ...]:
    end = {"sparse": "int64", "names": "object"}.get(form, "int32")
    types = {"src": end, "dst": end, "weight": "float64"}
    types["time"] = "object" if form == "dates" else "int64"
    start = since(0, 0)
    table = pd.read_csv(path, dtype=types, engine="c", na_filter=False)
    read = since(*start)
    if form == "dates":
        pd.to_datetime(table["time"], format="ISO8601")
    if form in ("sparse", "names"):
        pd.factorize(table.to_numpy().ravel())
    return *read, *since(*start)


def compare(worker: Path, path: Path, form: str, rows: int, rounds: int) -> str:
    turns = []
    plain = form.removesuffix(".gz")
    for _ in range(rounds):
        count, *figures = subprocess.check_output([worker, plain, path]).split()
        assert int(count) == rows
        turns.append((*map(float, figures), *time_pandas(path, plain)))
    kib, *times = map(statistics.median, zip(*turns, strict=True))
    ours, read, same = (f"{times[i] * 1e3:.0f} / {times[i + 1] * 1e3:.0f}" for i in (0, 2, 4))
    return (
        f"| {form} | {rows:,} | {path.stat().st_size / 1e6:.0f} | {ours} | {kib / 1024:.0f} "
        f"| {read} ({times[3] / times[1]:.1f}x) | {same} ({times[5] / times[1]:.1f}x) |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=FORMS)
    parser.add_argument("--rows", nargs="+", type=int, default=[1_000_000, 10_000_000])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the inputs between runs")
    args = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as scratch:
        worker = Path(scratch, "read_once")
        flags = ["-std=c++23", "-O2", f"-I{HERE.parent.parent / 'include'}", f"-o{worker}"]
        subprocess.check_call([os.environ.get("CXX", "g++"), *flags, HERE / "read_once.cpp"])
        print("| form | rows | MB | khop, ms | khop's peak, MiB | read_csv, ms | same result, ms |")
        print("|---|---|---|---|---|---|---|")
        for form in args.forms:
            for rows in args.rows:
                plain, dot, packing = form.partition(".")
                path = Path(args.keep or scratch, f"{plain}-{rows}.csv{dot}{packing}")
                if not path.exists():
                    write(path, plain, rows)
                print(compare(worker, path, form, rows, args.rounds), flush=True)


if __name__ == "__main__":
    main()
