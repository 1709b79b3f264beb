"""Profiling USD against OpenUSD, in process, and OBJ, FBX, STL and PLY against `assimp info`."""

import os
import pathlib
import shutil
import statistics
import subprocess
import tempfile

from made_models import write_scan, write_terrain, write_town
from rows import note, row

DATA = pathlib.Path(os.environ["BERTH_BENCH_DATA"])
CORPUS = pathlib.Path(os.environ["BERTH_CORPUS"])
BERTH = pathlib.Path(os.environ["BERTH_BENCH_PROGRAMS"]) / "bench_models"
OPENUSD = "bench/models/openusd.py"
Words = list[str | pathlib.Path]


def output(words: Words) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def cpu_seconds(words: Words, passing: tuple[int, ...] = (0,)) -> float:
    process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in passing:
        raise subprocess.CalledProcessError(process.returncode, words)
    return float(used.ru_utime + used.ru_stime)


def usd() -> None:
    try:
        python = output(["scripts/openusd.sh"])
    except subprocess.CalledProcessError:
        note("no OpenUSD, so USD is not timed")
        return
    write_town(DATA / "town.usda")
    output([python, OPENUSD, DATA / "town.usda", DATA / "town.usdc"])
    for work, path in [("OpenChessSet", CORPUS / "usd/OpenChessSet/chess_set.usda"),
                       ("a small USDZ", CORPUS / "usd/CesiumMan/CesiumMan.usdz"),
                       ("20,000 referencing prims as text", DATA / "town.usda"),
                       ("20,000 referencing prims as a crate", DATA / "town.usdc")]:
        if not path.exists():
            note(f"{path} is not there")
            continue
        ours, theirs = float(output([BERTH, path])), float(output([python, OPENUSD, path]))
        note(f"{work}: berth {ours:.2f} ms, OpenUSD {theirs:.2f} ms")
        row(f"Profile of {work}, against OpenUSD opening it and counting points", theirs / ours, 2)


def obj() -> None:
    path = DATA / "terrain.obj"
    if not path.exists():
        write_terrain(path)
    ours = min(cpu_seconds([os.environ["BERTH_TOOL"], "profile", path]) for _ in range(3))
    theirs = cpu_seconds(["assimp", "info", path])
    megabytes = round(path.stat().st_size / 1e6)
    note(f"OBJ: berth {ours:.2f} s, assimp {theirs:.2f} s")
    row(f"Profile of a {megabytes} MB OBJ, against `assimp info`", theirs / ours, 10)


def small_files(kind: str) -> None:
    """For FBX both sides spend most of their time in Assimp; berth also starts a second process."""
    ratios = []
    for path in sorted(CORPUS.rglob("*")):
        if path.suffix.upper() == f".{kind}" and not subprocess.run(
                ["assimp", "info", path], capture_output=True).returncode:  # it refuses points
            ours, theirs = (min(cpu_seconds([*words, path]) for _ in range(5)) for words in
                            ([os.environ["BERTH_TOOL"], "profile"], ["assimp", "info"]))
            note(f"{path.name}: berth {ours * 1e3:.1f} ms, assimp {theirs * 1e3:.1f} ms")
            ratios.append(theirs / ours)
    if ratios:
        row(f"Profile of real {kind} files, against `assimp info`",
            statistics.geometric_mean(ratios), 2)


def many_fbx(count: int = 300) -> None:
    """Processor time, so that `check` gains nothing by its threads. Some copies lack textures."""
    small = [path for path in sorted(CORPUS.rglob("*.fbx")) if path.stat().st_size < 100_000]
    if not small:
        return
    with tempfile.TemporaryDirectory(dir=DATA) as folder:
        paths = [shutil.copyfile(small[i % len(small)], f"{folder}/{i}.fbx") for i in range(count)]
        rounds = [(cpu_seconds([os.environ["BERTH_TOOL"], "check", folder], passing=(0, 3)),
                   sum(cpu_seconds(["assimp", "info", path]) for path in paths)) for _ in range(3)]
    ours, theirs = min(one[0] for one in rounds), min(one[1] for one in rounds)
    note(f"{count} FBX files: berth {ours * 1e3:.0f} ms, assimp {theirs * 1e3:.0f} ms")
    row(f"Check of {count} small FBX files, against `assimp info` on each", theirs / ours, 2)


def scans() -> None:
    """berth loads the whole mesh, since its profile may read only the header."""
    write_scan(DATA / "scan.ply")
    output(["assimp", "export", DATA / "scan.ply", DATA / "scan.stl", "-fstlb"])
    for path in (DATA / "scan.ply", DATA / "scan.stl"):
        load: Words = [os.environ["BERTH_TOOL"], "load", "--backend=null", "--policy=full-load"]
        ours = min(cpu_seconds([*load, path]) for _ in range(3))
        theirs = min(cpu_seconds(["assimp", "info", path]) for _ in range(3))
        note(f"{path.name}: berth {ours * 1e3:.0f} ms, assimp {theirs * 1e3:.0f} ms")
        row(f"Load of half a million triangles as {path.suffix[1:].upper()}, against `assimp info`",
            theirs / ours, 2)


usd()
obj()
for kind in ("PLY", "STL", "FBX"):
    small_files(kind)
many_fbx()
scans()
