"""How long berth_destroy takes while a large file of each format is being opened or decoded."""

import os
import pathlib
import random
import struct
import subprocess
import zipfile
from collections.abc import Callable

from made_models import (BOUNDS, accessor, many_meshes, placed, write_glb, write_scan,
                         write_terrain, write_town)
from rows import note, row

DATA = pathlib.Path(os.environ["BERTH_BENCH_DATA"])
PROGRAM = pathlib.Path(os.environ["BERTH_BENCH_PROGRAMS"]) / "bench_closing"
SIDE = 1000


def points() -> list[tuple[int, int, int]]:
    return [(x, x * y % 7, y) for y in range(SIDE) for x in range(SIDE)]


def triangles() -> list[tuple[int, int, int]]:
    return [triangle for a in range(SIDE * (SIDE - 1)) if (a + 1) % SIDE
            for triangle in ((a, a + SIDE, a + 1), (a + 1, a + SIDE, a + SIDE + 1))]


def write_zipped(path: pathlib.Path, size: int = 400_000_000) -> None:
    """A GLB whose image comes after all of its geometry, in a deflated zip."""
    image = struct.pack("<2xB9xHHBB", 2, 4, 4, 32, 8) + bytes(66)
    digits = bytes(random.Random(1).choices(b"0123", k=100_000))
    model = write_glb(path.with_suffix(".glb"), {
        "bufferViews": [{"buffer": 0, "byteLength": size},
                        {"buffer": 0, "byteOffset": size, "byteLength": len(image)}],
        "accessors": [{**accessor(0, 0, size // 12, "VEC3"), **BOUNDS}],
        "images": [{"bufferView": 1}], "textures": [{"source": 0}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        **placed([{"attributes": {"POSITION": 0}, "mode": 0, "material": 0}])},
        digits * (size // len(digits)) + image)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as pack:
        pack.write(model, "model.glb")
    model.unlink()


def write_stl(path: pathlib.Path) -> None:
    corners = [struct.pack("<3f", *point) for point in points()]
    facets = [bytes(12) + corners[a] + corners[b] + corners[c] + bytes(2)
              for a, b, c in triangles()]
    path.write_bytes(bytes(80) + struct.pack("<I", len(facets)) + b"".join(facets))


def write_3mf(path: pathlib.Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        package.writestr("3D/3dmodel.model", "".join([
            '<model><resources><object id="1"><mesh><vertices>',
            *(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in points()),
            "</vertices><triangles>",
            *(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in triangles()),
            '</triangles></mesh></object></resources><build><item objectid="1"/></build></model>']))


def write_usd_mesh(path: pathlib.Path) -> None:
    corners = [corner for triangle in triangles() for corner in triangle]
    path.write_text(f'#usda 1.0\ndef Mesh "Scan" {{\npoint3f[] points = {points()}\n'
                    f"int[] faceVertexCounts = {[3] * (len(corners) // 3)}\n"
                    f"int[] faceVertexIndices = {corners}\n}}\n")


def write_off(path: pathlib.Path) -> None:
    faces = [f"3 {a} {b} {c}" for a, b, c in triangles()]
    path.write_text("\n".join([f"OFF\n{SIDE * SIDE} {len(faces)} 0",
                               *(f"{x} {y} {z}" for x, y, z in points()), *faces, ""]))


# Those with one mesh are followed until it is loaded, since some formats are parsed again for that.
FILES: list[tuple[str, str, str, Callable[[pathlib.Path], object]]] = [
    ("a GLB of 100,000 meshes", "many.glb", "opened", lambda path: many_meshes(path, 100_000)),
    ("a deflated GLB of 400 MB", "large.zip", "opened", write_zipped),
    ("a USD scene of 100,000 prims", "city.usda", "opened", lambda path: write_town(path, 1000)),
    ("a USD mesh of 2 million triangles", "large.usda", "loaded", write_usd_mesh),
    ("a 224 MB OBJ", "terrain.obj", "loaded", write_terrain),
    ("a PLY of 2 million triangles", "large.ply", "loaded", lambda path: write_scan(path, SIDE)),
    ("an STL of as many", "large.stl", "loaded", write_stl),
    ("a 3MF of as many", "large.3mf", "loaded", write_3mf),
    ("an OFF of as many, in Assimp", "large.off", "loaded", write_off),
]

for work, name, until, write in FILES:
    if not (DATA / name).exists():
        write(DATA / name)
    printed = subprocess.check_output([PROGRAM, until, DATA / name])
    whole, longest, used = map(float, printed.split())
    note(f"{name} is {until} in {whole:.0f} ms, and destroying takes up to {used:.0f} ms of CPU")
    row(f"Longest `berth_destroy` while {work} is {until}", longest, 50, " ms", at_most=True)
