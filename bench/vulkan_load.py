"""A full load of a textured scene to Vulkan, against a plain loader on as many threads."""

import json
import os
import pathlib
import statistics
import struct
import subprocess

from rows import note, row

DATA = pathlib.Path(os.environ["BERTH_BENCH_DATA"])
PROGRAM = pathlib.Path(os.environ["BERTH_BENCH_PROGRAMS"]) / "bench_vulkan_load"
THREADS = 2
ROUNDS = 5
MIB = 1 << 20


def gallery(name: str, kinds: list[str]) -> pathlib.Path:
    """A scene with a triangle for each of the real pictures of these kinds."""
    pictures = [file for kind in kinds for file in sorted(DATA.glob(f"pictures/*/{kind}/*"))]
    numbers = range(len(pictures))
    (DATA / "gallery.bin").write_bytes(struct.pack("<9f", 0, 0, 0, 1, 0, 0, 0, 1, 0))
    scene = DATA / f"{name}.gltf"
    scene.write_text(json.dumps({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": i}
                                   for i in numbers]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3",
                       "min": [0, 0, 0], "max": [1, 1, 0]}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "gallery.bin", "byteLength": 36}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": i}}}
                      for i in numbers],
        "textures": [{"source": i} for i in numbers],
        "images": [{"uri": str(file.relative_to(DATA))} for file in pictures],
    }))
    return scene


def city() -> pathlib.Path:
    subprocess.run([os.environ["BERTH_TOOL"], "demo", "--size=512MiB", "--files-only", "-o",
                    DATA / "city"], check=True, stdout=subprocess.DEVNULL)
    return DATA / "city/city.gltf"


def load(loader: str, files: list[pathlib.Path]) -> list[float]:
    output = subprocess.check_output([PROGRAM, loader, str(THREADS), *files])
    return [float(word) for word in output.split()]


def compare(scene: pathlib.Path) -> tuple[float, float]:
    """The ratios of the best times, and of the middle transient memory."""
    document = json.loads(scene.read_text())
    parts = [scene.parent / part["uri"] for part in document["buffers"] + document["images"]]
    rounds = [(load("berth", [scene]), load("plain", parts)) for _ in range(ROUNDS)]
    ours, plain = ([min(run[0] for run in runs), statistics.median(run[1] for run in runs) / MIB]
                   for runs in zip(*rounds))
    note(f"{scene.stem}, {rounds[0][0][2] / MIB:.0f} MiB: berth {ours[0]:.0f} ms and "
         f"{ours[1]:.1f} MiB transient, plain {plain[0]:.0f} ms and {plain[1]:.1f} MiB")
    return plain[0] / ours[0], ours[1] / plain[1]


def main() -> None:
    subprocess.run(["sh", "bench/support/pictures.sh"], check=True)
    speeds, memories = zip(*map(compare, [gallery("png", ["dense-png", "light-png"]),
                                          gallery("jpeg", ["baseline-jpeg"]), city()]))
    work = f"Full load of a textured scene to Vulkan on {THREADS} threads"
    row(f"{work}, against a plain loader", statistics.geometric_mean(speeds), 3)
    row(f"{work}: share of its transient memory", statistics.geometric_mean(memories), 0.1,
        at_most=True)


main()
