"""Large generated models that several benchmarks use."""

import json
import math
import pathlib
import struct
from typing import Any

Json = dict[str, Any]


def write_glb(path: pathlib.Path, document: Json, data: bytes, size: int = 0) -> pathlib.Path:
    """The buffer is `data`, then a hole up to `size`."""
    size = max(size, len(data))
    document = {"asset": {"version": "2.0"}, "buffers": [{"byteLength": size}], **document}
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    with path.open("wb") as file:
        file.write(struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + size, len(text), b"JSON"))
        file.write(text + struct.pack("<I4s", size, b"BIN") + data)
        file.truncate(28 + len(text) + size)
    return path


def placed(meshes: list[Json], spread: bool = False) -> Json:
    nodes: list[Json] = [{"mesh": i} for i in range(len(meshes))]
    for i, node in enumerate(nodes if spread else []):
        node["translation"] = [i % 317 * 2.5, 0, i // 317 * 2.5]
    return {"meshes": [{"primitives": [mesh]} for mesh in meshes], "nodes": nodes,
            "scenes": [{"nodes": list(range(len(meshes)))}]}


def accessor(view: int, offset: int, count: int, kind: str, component: int = 5126) -> Json:
    return {"bufferView": view, "byteOffset": offset, "componentType": component, "count": count,
            "type": kind}


BOUNDS = {"min": [-0.5, 0, -0.5], "max": [0.5, 1.25, 0.5]}


def many_meshes(path: pathlib.Path, count: int) -> pathlib.Path:
    """Each mesh is a placed triangle with an accessor of its own, and all share their indices."""
    accessors = [{**accessor(0, 8 + i * 36, 3, "VEC3"), **BOUNDS} for i in range(count)]
    meshes = [{"attributes": {"POSITION": i}, "indices": count} for i in range(count)]
    return write_glb(path, {"bufferViews": [{"buffer": 0, "byteLength": 8 + count * 36}],
                            "accessors": [*accessors, accessor(0, 0, 3, "SCALAR", 5123)],
                            **placed(meshes, spread=True)},
                     struct.pack("<4H", 0, 1, 2, 0), 8 + count * 36)


def write_terrain(path: pathlib.Path, side: int = 1100) -> None:
    """About 200 MB of triangles with texture coordinates and normals."""
    with open(path.with_suffix(".part"), "w") as file:
        for y in range(side):
            for x in range(side):
                height = math.sin(x / 40) * math.cos(y / 55)
                file.write(f"v {x / 9:.4f} {height:.4f} {y / 9:.4f}\n"
                           f"vt {x / side:.3f} {y / side:.3f}\nvn 0 1 {height / 9:.3f}\n")
        for a in range(1, side * (side - 1)):
            if a % side:
                p, q, r, s = (f"{n}/{n}/{n}" for n in (a, a + 1, a + side, a + side + 1))
                file.write(f"f {p} {r} {q}\nf {q} {r} {s}\n")
    path.with_suffix(".part").rename(path)


def write_town(path: pathlib.Path, blocks: int = 200, houses: int = 100) -> None:
    """Prims that each reference a model with variants; every other one is an instance."""
    lines = ['#usda 1.0\nclass "House" (variantSets = "roof") {\nvariantSet "roof" = {']
    for height in range(4):
        lines.append(f'"v{height}" {{\ndef Mesh "Roof" {{\nint[] faceVertexCounts = [3]\n'
                     f"int[] faceVertexIndices = [0, 1, 2]\n"
                     f"point3f[] points = [(0, 0, 0), (2, 0, 0), (1, {height + 1}, 0)]\n}}\n}}")
    lines.append("}\n}")
    for block in range(blocks):
        lines.append(f'def Xform "Block{block}" {{')
        lines += [f'def Xform "House{house}" (references = </House>; instanceable = {house % 2}; '
                  f'variants = {{ string roof = "v{house // 2 % 4}" }}) {{\n'
                  f"double3 xformOp:translate = ({block}, 0, {house}.5)\n"
                  'uniform token[] xformOpOrder = ["xformOp:translate"]\n}'
                  for house in range(houses)]
        lines.append("}")
    path.write_text("\n".join(lines))


def write_scan(path: pathlib.Path, side: int = 500) -> None:
    """Half a million triangles, as binary PLY."""
    corners = [a for a in range(side * (side - 1)) if (a + 1) % side]
    path.write_bytes(
        f"ply\nformat binary_little_endian 1.0\nelement vertex {side * side}\nproperty float x\n"
        f"property float y\nproperty float z\nelement face {len(corners) * 2}\n"
        "property list uchar int vertex_indices\nend_header\n".encode() +
        b"".join(struct.pack("<3f", x, math.sin(x / 40) * math.cos(y / 55), y)
                 for y in range(side) for x in range(side)) +
        b"".join(struct.pack("<B3iB3i", 3, a, a + side, a + 1, 3, a + 1, a + side, a + side + 1)
                 for a in corners))
