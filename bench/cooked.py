"""What a warm cache and a cooked pack save, and what cooking costs.

With arguments, it runs only the parts of those names."""

import json
import os
import pathlib
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence

from peers import DATA, gltf_transform
from rows import note, row

PROGRAMS = pathlib.Path(os.environ["BERTH_BENCH_PROGRAMS"])
CORPUS = pathlib.Path(os.environ["BERTH_CORPUS"])
TOOL = os.environ["BERTH_TOOL"]
WORK = DATA / "cooked"
ROUNDS = 5
os.environ["PATH"] += os.pathsep + os.path.dirname(TOOL)  # for berth-assimp


def output(*words: object) -> str:
    return subprocess.check_output([*map(str, words)], text=True, stderr=subprocess.DEVNULL)


def figures(*words: object) -> list[float]:
    return [float(word) for word in output(PROGRAMS / "bench_cooked", *words).split()]


def cook(name: str, sources: Sequence[pathlib.Path], *options: str) -> list[pathlib.Path]:
    """Each into a folder of its own, since names repeat."""
    for number, source in enumerate(sources):
        output(TOOL, "cook", source, "-o", f"{WORK}/{name}/{number}/", *options)
    return [WORK / name / str(number) / source.name for number, source in enumerate(sources)]


def corpus_models() -> list[dict[str, object]]:
    lines = output(TOOL, "profile", "--json", *(CORPUS / kind for kind in (
        "gltf", "usd", "obj", "fbx", "other"))).splitlines()
    return [profile for profile in map(json.loads, lines) if profile["meshes"]]


def textured_models() -> list[pathlib.Path]:
    """The glTF models whose textures take 4 MiB or more on a GPU."""
    return [pathlib.Path(str(profile["path"])) for profile in corpus_models()
            if profile["format"] in ("gltf", "glb") and int(str(profile["texture_bytes"])) >> 22]


def savings(work: str, kind: str, form: str, side: int, sources: list[pathlib.Path],
            has_target: bool = True) -> None:
    """All three loads put the same bytes on the GPU."""
    cooked = cook(kind, sources, "--compress", "always" if form == "blocks" else "never")
    time.sleep(0.2)  # the cache reads a file that was only just written
    figures(kind, form, WORK / "cache", side, *sources)
    ways = ("", sources), (str(WORK / "cache"), sources), ("", cooked)
    runs = [[figures(kind, form, cache, side, *paths)[0] for cache, paths in ways]
            for _ in range(ROUNDS)]
    first, warm, packed = (min(run[way] for run in runs) for way in range(len(ways)))
    note(f"{work}: first {first:.1f} ms, warm {warm:.1f} ms ({first / warm:.1f}x), "
         f"cooked {packed:.1f} ms ({first / packed:.1f}x)")
    if has_target:
        row(f"{work}, from a warm cache against the first load", first / warm, 10)
        row(f"{work}, cooked against the first load", first / packed, 10)
    shutil.rmtree(WORK / "cache")
    shutil.rmtree(WORK / kind)


def loads() -> None:
    if CORPUS.is_dir():
        models = textured_models()
        savings(f"{len(models)} real textured scenes in blocks", "scenes", "blocks", 0, models)
        savings("The same as exact texels", "scenes", "exact", 0, models, False)
        savings("The real FBX files", "scenes", "blocks", 0, sorted(CORPUS.rglob("*.fbx")))
    subprocess.run(["sh", "bench/support/pictures.sh"], check=True)
    photos = sorted(DATA.glob("pictures/*/*-jpeg/*"))
    savings(f"A gallery of {len(photos)} JPEGs in blocks", "pictures", "blocks", 0, photos)
    savings("The same, fitted into 800 pixels as exact texels", "pictures", "exact", 800, photos)
    savings("The same at full size as exact texels", "pictures", "exact", 0, photos, False)


def first_drawn(folder: pathlib.Path, name: str, camera: str, delay_ms: int = 0,
                mb_per_second: int = 0) -> float:
    """The median of some runs, in seconds."""
    runs = sorted(figures("draw", folder, name, camera, delay_ms, mb_per_second)
                  for _ in range(3 if delay_ms else 9))
    ms, meshes, reads, size = runs[len(runs) // 2]
    note(f"{name} from {camera}: {meshes:.0f} meshes in {ms:.0f} ms" +
         (f", {reads:.0f} reads of {size / 1e6:.1f} MB" if reads else ""))
    return ms / 1000


def city() -> None:
    output(TOOL, "demo", "--size", "2GiB", "--files-only", "-o", WORK / "city")
    start = time.monotonic()
    output(TOOL, "cook", WORK / "city", "-o", WORK / "city-cooked")
    note(f"cooking the city takes {time.monotonic() - start:.1f} s")
    for view, camera in ("the usual view", "0,320,640,0,80,0"), ("all", "0,1500,3000,0,0,0"):
        work = f"The cooked 2 GiB city, {view} drawn at some detail"
        row(f"{work}, from the page cache", first_drawn(WORK / "city-cooked", "city.gltf", camera),
            0.25, " s", at_most=True)
        row(f"{work}, at 30 MB/s and 5 ms a read",
            first_drawn(WORK / "city-cooked", "city.gltf", camera, 5, 30), 2, " s", at_most=True)


def scan() -> None:
    output(PROGRAMS / "bench_detail", "scan", 50_000_000, 1, WORK / "scan.glb")
    start = time.monotonic()
    cooked, = cook("scan", [WORK / "scan.glb"])
    note(f"cooking the scan takes {time.monotonic() - start:.1f} s, and makes "
         f"{cooked.stat().st_size / 1e9:.2f} GB of {(WORK / 'scan.glb').stat().st_size / 1e9:.2f}")
    row("A cooked scan of 50 million triangles, first drawn",
        1000 * first_drawn(cooked.parent, cooked.name, "0,0.6,3,0,0,0"), 100, " ms", at_most=True)


def cpu_seconds(*words: object) -> float:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    output(*words)
    return used() - before


def cooking() -> None:
    """The peer's defaults: meshopt geometry, simplifying, and textures in their own formats."""
    ratios = []
    for number, path in enumerate(textured_models() if CORPUS.is_dir() else []):
        ours = min(cpu_seconds(TOOL, "cook", path, "-o", f"{WORK}/race/{number}-{attempt}")
                   for attempt in range(3))
        theirs = cpu_seconds(gltf_transform(), "optimize", path, WORK / "race/peer.glb")
        note(f"{path.name}: berth {ours:.2f} s, gltf-transform {theirs:.2f} s")
        ratios.append(theirs / ours)
    if ratios:
        row("Cooking real textured models, against `gltf-transform optimize`",
            statistics.geometric_mean(ratios), 5)


def score(source: pathlib.Path, cooked: pathlib.Path) -> float:
    shots = [WORK / "source.png", WORK / "cooked.png"]
    for model, shot in zip((source, cooked), shots):
        output(TOOL, "view", model, "--no-overlay", "--no-shadows", "--screenshot", shot)
    return float(output(PROGRAMS / "bench_detail", "score", *shots))


def quality() -> None:
    if not os.environ.get("DISPLAY"):
        subprocess.run(["xvfb-run", "-a", sys.executable, __file__, "quality"], check=True)
        return
    scores = []
    for profile in corpus_models() if CORPUS.is_dir() else []:
        source = pathlib.Path(str(profile["path"]))
        scores.append((score(source, cook("quality", [source])[0]), source.name))
    if scores:
        scores.sort()
        note(", ".join(f"{name} {value:.1f} dB" for value, name in scores[:5]) +
             f"; {sum(value > 999 for value, _ in scores)} of {len(scores)} are identical")
        row("The worst real model cooked for `desktop`, PSNR", scores[0][0], 42, " dB")


for part in loads, city, scan, cooking, quality:
    if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
        WORK.mkdir(exist_ok=True)
        try:
            part()
        finally:
            shutil.rmtree(WORK, ignore_errors=True)
