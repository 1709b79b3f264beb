"""Making sets fit: how long `check --fit` takes, and what `cook --fit` leaves of real scenes."""

import json
import math
import os
import pathlib
import resource
import shutil
import statistics
import struct
import subprocess
import tempfile
import time
from typing import Any

from rows import note, row

TOOL = os.environ["BERTH_TOOL"]
DATA = pathlib.Path(os.environ["BERTH_BENCH_DATA"])
PROGRAMS = pathlib.Path(os.environ["BERTH_BENCH_PROGRAMS"])
CORPUS = pathlib.Path(os.environ["BERTH_CORPUS"])

# Scenes that are mostly textures, with one for each kit and for each model in several formats.
SCENES = """
    gltf/AttenuationTest/AttenuationTest.glb
    gltf/BoxTextured/BoxTextured-glTF-Binary/BoxTextured.glb gltf/CesiumMan/CesiumMan.gltf
    gltf/ChessBoard/chess-board.glb gltf/ClearCoatTest/ClearCoatTest.glb gltf/EgyptianCat/cat.glb
    gltf/FlightHelmet/FlightHelmet.gltf gltf/Fox/Fox.glb gltf/KayKitProps/spellbook_open.gltf
    gltf/KenneyCity/building-small-c.glb gltf/Knight/Knight.glb
    gltf/MixedLighting/MixedLightingExample.gltf gltf/MorphStressTest/MorphStressTest.gltf
    gltf/PbrNextSphere/sphere.gltf gltf/RaceCar/scene.glb gltf/SpecularTest/SpecularTest.glb
    gltf/SunglassesKhronos/SunglassesKhronos.glb obj/capsule/capsule.obj obj/spider/spider.obj
    usd/CatPlane/texture-cat-plane.usdz usd/RoughnessTest/RoughnessTest.usdz
    usd/Teapot/DrawModes.usd usd/OpenChessSet/chess_set.usda
""".split()

WINDOW, LARGE_WINDOW = "1280x720", "2560x1440"


def berth(*words: object) -> Any:
    return json.loads(subprocess.check_output([TOOL, *map(str, words), "--json"],
                                              stderr=subprocess.DEVNULL).splitlines()[-1])


def hill(side: int, scale: float) -> bytes:
    """A GLB of one textured grid, with `side` vertices along each edge."""
    vertices = b"".join(struct.pack("<5f", x, math.sin(x) * math.cos(z), z, x / side, z / side)
                        for z in range(side) for x in range(side))
    indices = b"".join(struct.pack("<6H", at, at + side, at + 1, at + 1, at + side, at + side + 1)
                       for at in range(side * (side - 1)) if (at + 1) % side)
    floats = {"bufferView": 0, "componentType": 5126, "count": side * side}
    text = json.dumps({
        "asset": {"version": "2.0"}, "buffers": [{"byteLength": len(vertices + indices)}],
        "bufferViews": [{"buffer": 0, "byteLength": len(vertices), "byteStride": 20},
                        {"buffer": 0, "byteOffset": len(vertices), "byteLength": len(indices)}],
        "accessors": [{**floats, "type": "VEC3", "min": [0, -1, 0], "max": [side, 1, side]},
                      {**floats, "type": "VEC2", "byteOffset": 12},
                      {"bufferView": 1, "componentType": 5123, "count": len(indices) // 2,
                       "type": "SCALAR"}],
        "images": [{"uri": "skin.tga"}], "textures": [{"source": 0}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2,
                                    "material": 0}]}],
        "nodes": [{"mesh": 0, "scale": [scale] * 3}], "scenes": [{"nodes": [0]}]}).encode()
    text += b" " * (-len(text) % 4)
    body = (struct.pack("<I4s", len(text), b"JSON") + text
            + struct.pack("<I4s", len(vertices + indices), b"BIN") + vertices + indices)
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def timed_fit(folder: pathlib.Path, divisor: int) -> tuple[float, float]:
    """The wall and CPU seconds of fitting a set into a share of its bytes."""
    whole = berth("check", folder, "--budget=1024G")["total_bytes"]
    words = [TOOL, "check", str(folder), "--fit", f"--budget={whole // divisor}"]
    runs = []
    for _ in range(2):
        start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(words, check=True, stdout=subprocess.DEVNULL)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        runs.append((time.perf_counter() - start, sum(after[:2]) - sum(before[:2])))
    return min(runs)


def many_assets(folder: pathlib.Path) -> None:
    """Models of 128 triangles in folders of ten, each folder with a texture of its own."""
    models = [hill(9, 1.5 ** number) for number in range(10)]
    for group in range(4000):
        place = folder / str(group // 1000) / str(group)
        place.mkdir(parents=True)
        run = b"\xff" + struct.pack("<I", group)  # of 128 texels
        (place / "skin.tga").write_bytes(struct.pack("<2xB9xHHBB", 10, 256, 256, 32, 8) + run * 512)
        for number, model in enumerate(models):
            (place / f"{number}.glb").write_bytes(model)
    for divisor, what in ((16, "a sixteenth of their bytes"),
                          (64, "a 64th, where most meshes must be built")):
        some, every = timed_fit(folder / "0", divisor), timed_fit(folder, divisor)
        note(f"CPU: {some[1]:.2f} s, then {every[1]:.2f} s")
        row(f"`check --fit` of 10,000 assets into {what}", some[0], 3, " s", at_most=True)
        row("The same of 40,000, CPU time for each over that", every[1] / some[1] / 4, 1.2,
            at_most=True)


def screenshot(model: pathlib.Path, path: pathlib.Path, window: str = WINDOW) -> pathlib.Path:
    subprocess.run(["xvfb-run", "-a", "-s", f"-screen 0 {window}x24",
                    TOOL, "view", model, "--budget=2G", "--compress=never",
                    "--no-overlay", "--no-shadows", "--window", window, "--screenshot", path],
                   check=True, stderr=subprocess.DEVNULL)
    return path


def score(truth: pathlib.Path, model: pathlib.Path, window: str = WINDOW) -> float:
    """In dB, where 99 stands for a picture that is all but the same."""
    shot = screenshot(model, truth.with_name("other.png"), window)
    text = subprocess.check_output([PROGRAMS / "bench_detail", "score", truth, shot])
    return min(float(text), 99)


def halved(scene: pathlib.Path, budget: int, path: pathlib.Path) -> pathlib.Path | None:
    """With every texture halved until it fits, if it ever does."""
    for times in range(1, 9):
        subprocess.run([PROGRAMS / "bench_fit", scene, str(times), path], check=True)
        if berth("check", path)["total_bytes"] <= budget:
            return path
    return None


def real_scenes(folder: pathlib.Path) -> None:
    broken, lower_when_large, pairs = 0, 0, []
    for scene in (CORPUS / name for name in SCENES):
        whole = berth("check", scene, "--budget=8G")["total_bytes"]
        truth = screenshot(scene, folder / "truth.png")
        for divisor in (2, 4, 16):
            budget, pack = whole // divisor, folder / "pack"
            shutil.rmtree(pack, ignore_errors=True)
            fit = berth("check", scene, "--fit", "--budget", budget)["fit"]
            berth("cook", scene, "--fit", "--budget", budget, "-o", pack)
            broken += (berth("check", pack)["total_bytes"] != fit["total_bytes"]
                       or any(fit["total_bytes"] + change["saves_bytes"] <= budget
                              for change in fit["changes"]))
            ours, peer = score(truth, pack / scene.name), halved(scene, budget, folder / "halved")
            if peer:
                pairs.append((ours, score(truth, peer)))
            note(f"{scene.name} in 1/{divisor}: {ours} dB, "
                 + (f"halved {pairs[-1][1]} dB" if peer else "and halving never fits"))
            if peer and ours < pairs[-1][1]:
                large = screenshot(scene, folder / "large.png", LARGE_WINDOW)
                both = [score(large, each, LARGE_WINDOW) for each in (pack / scene.name, peer)]
                lower_when_large += both[0] < both[1]
                note(f"  at {LARGE_WINDOW}: {both[0]} dB, halved {both[1]} dB")
    row(f"{3 * len(SCENES)} real scenes and budgets: totals not kept, or a change to undo", broken,
        0, "", at_most=True)
    row(f"Median score over halving every texture, in the {len(pairs)} where that fits",
        statistics.median(ours - peer for ours, peer in pairs), 0, " dB")
    lower = [ours for ours, peer in pairs if ours < peer]
    row("Cases that score lower than halving", len(lower), 0, "", at_most=True)
    row(f"Those that also do at {LARGE_WINDOW}", lower_when_large, 0, "", at_most=True)
    note(f"{sum(ours == peer for ours, peer in pairs)} score the same; "
         f"of the lower, the least is {min(lower, default=None)} dB")


def main() -> None:
    with tempfile.TemporaryDirectory(dir=DATA) as folder:
        many_assets(pathlib.Path(folder))
        if CORPUS.is_dir():
            real_scenes(pathlib.Path(folder))
        else:
            note("no folder of real files, so no rows for real scenes")


if __name__ == "__main__":
    main()
