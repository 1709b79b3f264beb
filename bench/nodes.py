"""Moving nodes, and reading the nodes and clips of real models."""

import json
import os
import pathlib
import statistics
import subprocess

from rows import note, row

SOURCE = pathlib.Path(__file__).resolve().parents[1]
TOOL = pathlib.Path(os.environ["BERTH_TOOL"])
PROGRAMS = pathlib.Path(os.environ["BERTH_BENCH_PROGRAMS"])
DATA = pathlib.Path(os.environ["BERTH_BENCH_DATA"])
CORPUS = pathlib.Path(os.environ["BERTH_CORPUS"])


def figures(*words: object) -> list[float]:
    return [float(word) for word in subprocess.check_output(list(map(str, words))).split()]


def wall_ms(*words: object) -> float:
    return min(figures(PROGRAMS / "bench_gltf", "run", *words)[0] for _ in range(9))


def build_race() -> pathlib.Path:
    """Debian 12 has no package of cgltf, but its source of meshoptimizer holds a copy."""
    peer = subprocess.check_output([SOURCE / "scripts/source.sh", "meshoptimizer"], text=True)
    program = DATA / "against_cgltf"
    subprocess.run(["cc", "-O2", "-D_GNU_SOURCE", "-Iinclude", "-Ibench", "-isystem",
                    f"{peer.strip()}/extern", "bench/context/against_cgltf.c",
                    "bench/support/bench.c", TOOL.parent / "libberth.so", "-lm",
                    f"-Wl,-rpath,{TOOL.parent}", "-o", program], cwd=SOURCE, check=True)
    return program


def animated_models() -> list[pathlib.Path]:
    """Those that every peer reads, which leaves out compressed ones."""
    truths = json.loads((CORPUS / "truth.json").read_text())["assets"]
    paths = [CORPUS / name for name, truth in truths.items() if truth["format"] in ("gltf", "glb")
             and not any("compression" in used or "pointer" in used
                         for used in truth["extensions"])]
    lines = subprocess.run([TOOL, "profile", "--nodes", "--json", *paths], capture_output=True)
    return [pathlib.Path(profile["path"]) for profile in map(json.loads, lines.stdout.splitlines())
            if profile.get("clips")]


def read_real() -> None:
    race, cgltf, assimp = build_race(), [], []
    for path in animated_models():
        ours, theirs = figures(race, path)
        cgltf.append(theirs / ours)
        assimp.append(wall_ms("assimp", "info", path) / wall_ms(TOOL, "profile", "--nodes", path))
        note(f"{path.name}: {ours:.3f} ms; cgltf {cgltf[-1]:.2f}x, assimp {assimp[-1]:.2f}x")
    # Not the mean: cgltf reads all of a buffer, so one model with few keys would decide it.
    median = statistics.median
    row(f"Nodes, skins and all keys of {len(cgltf)} real models, median speed against cgltf",
        median(cgltf), 2)
    row("`profile --nodes` of the same, against `assimp info`", median(assimp), 2)


if __name__ == "__main__":
    subprocess.run([PROGRAMS / "bench_nodes"], check=True)
    if CORPUS.is_dir():
        read_real()
    else:
        note("no folder of real files, so no rows for real models")
