"""Times read_edge_list and pandas in turns, on files in the page cache.

Both use the cores that they may: `taskset -c 0` gives them one.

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
FORMS = ("pairs", "events", "dates", "sparse", "names")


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
    pd.DataFrame(columns).to_csv(path, index=False)


def time_pandas(path: Path, form: str) -> tuple[float, float]:
    end = {"sparse": "int64", "names": "object"}.get(form, "int32")
    types = {"src": end, "dst": end, "weight": "float64"}
    types["time"] = "object" if form == "dates" else "int64"
    start = time.perf_counter()
    table = pd.read_csv(path, dtype=types, engine="c", na_filter=False)
    read = time.perf_counter()
    if form == "dates":
        pd.to_datetime(table["time"], format="ISO8601")
    if form in ("sparse", "names"):
        pd.factorize(table.to_numpy().ravel())
    return read - start, time.perf_counter() - start


def compare(worker: Path, path: Path, form: str, rows: int, rounds: int) -> str:
    turns = []
    for _ in range(rounds):
        count, seconds, kib = subprocess.check_output([worker, form, path]).split()
        assert int(count) == rows
        turns.append((float(seconds), int(kib) / 1024, *time_pandas(path, form)))
    ours, peak, read, same = map(statistics.median, zip(*turns, strict=True))
    return (
        f"| {form} | {rows:,} | {path.stat().st_size / 1e6:.0f} | {ours * 1e3:.0f} | {peak:.0f} "
        f"| {read * 1e3:.0f} ({read / ours:.1f}x) | {same * 1e3:.0f} ({same / ours:.1f}x) |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=FORMS)
    parser.add_argument("--rows", nargs="+", type=int, default=[1_000_000, 10_000_000])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the inputs between runs")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        worker = Path(scratch, "read_once")
        flags = ["-std=c++23", "-O2", f"-I{HERE.parent.parent / 'include'}", f"-o{worker}"]
        subprocess.check_call([os.environ.get("CXX", "g++"), *flags, HERE / "read_once.cpp"])
        print("| form | rows | MB | khop, ms | khop's peak, MiB | read_csv, ms | same result, ms |")
        print("|---|---|---|---|---|---|---|")
        for form in args.forms:
            for rows in args.rows:
                path = Path(args.keep or scratch, f"{form}-{rows}.csv")
                if not path.exists():
                    write(path, form, rows)
                print(compare(worker, path, form, rows, args.rounds), flush=True)


if __name__ == "__main__":
    main()
