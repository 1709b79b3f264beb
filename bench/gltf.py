"""Profiling glTF, checking folders, and moving geometry to staging."""

import json
import os
import pathlib
import random
import shutil
import statistics
import struct
import subprocess
import tempfile

from made_models import BOUNDS, Json, accessor, many_meshes, placed, write_glb
from peers import gltf_transform
from rows import note, row

TOOL = os.environ["BERTH_TOOL"]
PROGRAM = pathlib.Path(os.environ["BERTH_BENCH_PROGRAMS"]) / "bench_gltf"
DATA = pathlib.Path(os.environ["BERTH_BENCH_DATA"])
CORPUS = pathlib.Path(os.environ["BERTH_CORPUS"])


def measure(*words: object) -> tuple[float, float]:
    first, second = subprocess.check_output([PROGRAM, *map(str, words)]).split()
    return float(first), float(second)


def best_run(*words: object, rounds: int = 5) -> tuple[float, float]:
    """The wall milliseconds and peak MiB of a command."""
    return min(measure("run", *words) for _ in range(rounds))


def point_cloud(path: pathlib.Path, count: int) -> pathlib.Path:
    return write_glb(path, {"bufferViews": [{"buffer": 0, "byteLength": count * 12}],
                            "accessors": [{**accessor(0, 0, count, "VEC3"), **BOUNDS}],
                            **placed([{"attributes": {"POSITION": 0}, "mode": 0}])},
                     b"", count * 12)


def dense_meshes(path: pathlib.Path, vertices: int, interleaved: bool) -> pathlib.Path:
    """About 200 MB of positions, normals, UVs and six indices a vertex."""
    chance = random.Random(1)
    wide = vertices > 65535
    one = struct.pack(f"<{vertices * 8}f", *(chance.random() for _ in range(vertices * 8)))
    one += struct.pack(f"<{vertices * 6}{'I' if wide else 'H'}",
                       *chance.choices(range(vertices), k=vertices * 6))
    count = 200_000_000 // len(one)
    views: list[Json] = []
    accessors: list[Json] = []
    meshes: list[Json] = []
    for i in range(count):
        stride = {"byteStride": 32} if interleaved else {}
        views += [{"buffer": 0, "byteOffset": i * len(one), "byteLength": vertices * 32, **stride},
                  {"buffer": 0, "byteOffset": i * len(one) + vertices * 32,
                   "byteLength": len(one) - vertices * 32}]
        step = 12 if interleaved else 12 * vertices
        accessors += [{**accessor(2 * i, 0, vertices, "VEC3"), **BOUNDS},
                      accessor(2 * i, step, vertices, "VEC3"),
                      accessor(2 * i, 2 * step, vertices, "VEC2"),
                      accessor(2 * i + 1, 0, vertices * 6, "SCALAR", 5125 if wide else 5123)]
        meshes.append({"attributes": {"POSITION": 4 * i, "NORMAL": 4 * i + 1,
                                      "TEXCOORD_0": 4 * i + 2}, "indices": 4 * i + 3})
    return write_glb(path, {"bufferViews": views, "accessors": accessors, **placed(meshes)},
                     one * count)


def profile_generated(folder: pathlib.Path) -> None:
    tiny, huge = point_cloud(folder / "tiny.glb", 3), point_cloud(folder / "huge.glb", 2**31 // 12)
    row("Profile of a 2 GiB GLB, time against a tiny one",
        measure("profile", huge)[0] / measure("profile", tiny)[0], 2, at_most=True)
    row("Profile of a 2 GiB GLB, the tool's peak", best_run(TOOL, "profile", huge)[1], 16, " MiB",
        at_most=True)

    many = many_meshes(folder / "many.glb", 100_000)
    ours, bare = measure("profile", many)
    note(f"{many.stat().st_size / 1e6:.1f} MB: berth {ours:.1f} ms, yajl {bare:.1f} ms")
    row("Profile of 100,000 meshes, time against a bare yajl pass", ours / bare, 1.5, at_most=True)
    row("Profile of 100,000 meshes, the tool's peak", best_run(TOOL, "profile", many)[1], 48,
        " MiB", at_most=True)
    row("Profile of 1,000,000 meshes, time against 100,000",
        measure("profile", many_meshes(folder / "more.glb", 1_000_000))[0] / ours, 12, at_most=True)


def real_models() -> list[pathlib.Path]:
    """Those over 1 MB that every peer reads, which leaves out compressed ones."""
    truths = json.loads((CORPUS / "truth.json").read_text())["assets"]
    paths = [CORPUS / name for name, truth in truths.items() if truth["format"] in ("gltf", "glb")
             and not any("compression" in used or "webp" in used for used in truth["extensions"])]
    lines = subprocess.check_output([TOOL, "profile", "--json", *paths], stderr=subprocess.DEVNULL)
    return [pathlib.Path(profile["path"]) for profile in map(json.loads, lines.splitlines())
            if profile["file_bytes"] > 1e6]


def profile_real() -> None:
    assimp, tinygltf, transform = [], [], []
    for path in real_models():
        ours = best_run(TOOL, "profile", path, rounds=15)[0]
        assimp.append(best_run("assimp", "info", path)[0] / ours)
        transform.append(best_run(gltf_transform(), "inspect", path, rounds=1)[0] / ours)
        inside, peer = measure("peer", path)
        tinygltf.append(peer / inside)
        note(f"{path.name}: tool {ours:.1f} ms, API {inside:.2f} ms; assimp {assimp[-1]:.1f}x, "
             f"tinygltf {tinygltf[-1]:.1f}x")
    mean = statistics.geometric_mean
    row("Profile of real glTF over 1 MB, the tool against `assimp info`", mean(assimp), 10)
    row("The same, against `gltf-transform inspect`", mean(transform), 2)
    row("The same through the API, against tinygltf without images", mean(tinygltf), 2)


def stage_geometry(folder: pathlib.Path) -> None:
    for name, vertices, interleaved in (("meshes of 28 MB", 500_000, False),
                                        ("meshes of 2 MB", 50_000, False),
                                        ("meshes of 88 KB", 2_000, False),
                                        ("interleaved meshes of 2 MB", 50_000, True)):
        ours, copy = measure("stage", dense_meshes(folder / "dense.glb", vertices, interleaved))
        note(f"{name}: berth {ours:.1f} ms, memcpy {copy:.1f} ms")
        row(f"Uncompressed geometry from a cached file to staging, {name}, speed against memcpy",
            copy / ours, 0.5)


def check_folders(folder: pathlib.Path) -> None:
    """Small models in folders of a hundred, each folder with a texture that they share."""
    texture = struct.pack("<2xB9xHHBB", 2, 16, 16, 32, 8) + bytes(16 * 16 * 4)
    model = write_glb(folder / "model.glb", {
        "bufferViews": [{"buffer": 0, "byteLength": 288}],
        "accessors": [{**accessor(0, 0, 24, "VEC3"), **BOUNDS}],
        "images": [{"uri": "skin.tga"}], "textures": [{"source": 0}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        **placed([{"attributes": {"POSITION": 0}, "material": 0}])}, bytes(288))
    for group in range(1000):
        place = folder / "set" / str(group // 100) / str(group)
        place.mkdir(parents=True)
        (place / "skin.tga").write_bytes(texture[:-2] + struct.pack("<H", group))
        for number in range(100):
            shutil.copyfile(model, place / f"{number}.glb")
    some, some_peak = best_run(TOOL, "check", folder / "set/0", rounds=3)
    every, peak = best_run(TOOL, "check", folder / "set", rounds=3)
    note(f"check: {some:.0f} ms in {some_peak:.0f} MiB, then {every:.0f} ms in {peak:.0f} MiB")
    row("Check of 10,000 small assets", some / 1000, 3, " s", at_most=True)
    row("Check of 100,000, time against 10,000", every / some, 12, at_most=True)


def main() -> None:
    for generated in (profile_generated, stage_geometry, check_folders):
        with tempfile.TemporaryDirectory(dir=DATA) as folder:
            generated(pathlib.Path(folder))
    if CORPUS.is_dir():
        profile_real()
    else:
        note("no folder of real files, so no rows for real models")


if __name__ == "__main__":
    main()
