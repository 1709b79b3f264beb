"""The demo's city from a deflated zip, and from slow storage."""

import json
import os
import pathlib
import subprocess
import time
import zipfile

from rows import note, row

DATA = pathlib.Path(os.environ["BERTH_BENCH_DATA"])
PROGRAM = pathlib.Path(os.environ["BERTH_BENCH_PROGRAMS"]) / "bench_storage"
TOOL = os.environ["BERTH_TOOL"]
CITY = DATA / "demo"


def figures(mode: str) -> list[float]:
    return [float(word) for word in subprocess.check_output([PROGRAM, mode, CITY]).split()]


def pass_with_zlib(path: pathlib.Path) -> float:
    start = time.monotonic()
    with zipfile.ZipFile(path) as pack:
        for name in pack.namelist():
            with pack.open(name) as entry:
                while entry.read(1 << 20):
                    pass
    return time.monotonic() - start


def load_whole(path: str) -> float:
    start = time.monotonic()
    run = json.loads(subprocess.check_output([TOOL, "load", "--json", "--budget=2GiB",
                                              "--policy=full-load", "--backend=null", path],
                                             stderr=subprocess.DEVNULL))
    if run["shortfall_bytes"]:
        raise SystemExit("the city did not load whole")
    return time.monotonic() - start


def deflated() -> None:
    path = DATA / "city.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as pack:
        for file in sorted(CITY.iterdir()):
            pack.write(file, file.name)
    rounds = [(pass_with_zlib(path), load_whole(f"{path}[city.gltf]"),
               load_whole(f"{CITY}/city.gltf")) for _ in range(3)]
    peer, ours, plain = (min(times[i] for times in rounds) for i in range(3))
    note(f"from the zip {ours:.2f} s, from a folder {plain:.2f} s; zlib takes {peer:.2f} s")
    row("Loading the city from a deflated zip, time over one zlib pass", ours / peer, 1.5,
        at_most=True)


def slow() -> None:
    read, held = figures("bytes")
    row("Bytes read for interleaved meshes, over the bytes that they hold", read / held, 1.05,
        at_most=True)
    for mode, work in (
            ("street", "The city's street view at 5 ms a read, two threads: 20 textures resident"),
            ("share", "The same at 5 ms for each opening too")):
        seconds, reads, openings = figures(mode)
        note(f"{reads:.0f} reads, {openings:.0f} openings")
        row(work, seconds, 5, " s", at_most=True)


subprocess.run([TOOL, "demo", "--files-only", "-o", CITY], check=True, stdout=subprocess.DEVNULL)
slow()
deflated()
