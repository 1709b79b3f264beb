"""Small assets for tests of the tool."""

import base64
import json
import math
import struct
import zlib


def grey_png(width, height, rows):
    """Each row starts with its filter."""
    def chunk(kind, data):
        body = kind + data
        return struct.pack(">I", len(data)) + body + struct.pack(">I", zlib.crc32(body))

    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIB4x", width, height, 8))
            + chunk(b"IDAT", zlib.compress(rows, 1)) + chunk(b"IEND", b""))


def png(width, height, shade=0, speck=False):
    """A grey PNG that is flat, but for its last pixel if `speck`."""
    rows = bytearray((b"\0" + bytes([shade]) * width) * height)
    rows[-1] ^= 0x80 if speck else 0
    return grey_png(width, height, rows)


def busy_png(width, height, shade=0, busy=lambda x, y: True):
    """As `png`, but with detail at every scale wherever `busy` says."""
    return grey_png(width, height, b"".join(
        b"\0" + bytes(shade + 16 * bin(x ^ y).count("1") * busy(x, y) for x in range(width))
        for y in range(height)))


def dds(side):
    """A square of BC1 blocks, without mips."""
    return struct.pack("<4s7I44x2I4s20xI16x", b"DDS ", 124, 0x1007, side, side, 0, 0, 1, 32, 4,
                       b"DXT1", 0x1000) + bytes(side * side // 2)


def chain_bytes(side):
    """The cost of a square RGBA8 texture whose side is a power of two."""
    return (4 * side * side - 1) // 3 * 4


def gltf(vertices=3, images=(), name="mesh", indices=0, lines=False):
    """One mesh of zeros, which costs 12 bytes a vertex, and a colour texture for each URI."""
    primitive = {"attributes": {"POSITION": 0}, **({"indices": 1} if indices else {})}
    primitive["mode"] = 1 if lines else 4
    return json.dumps({
        "asset": {"version": "2.0"},
        "accessors": [{"componentType": 5126, "count": vertices, "type": "VEC3"},
                      {"componentType": 5125, "count": indices, "type": "SCALAR"}],
        "meshes": [{"name": name, "primitives": [primitive]}],
        "images": [{"uri": uri} for uri in images],
        "textures": [{"source": i} for i in range(len(images))],
        "materials": [{"emissiveTexture": {"index": i}} for i in range(len(images))],
    })


def hills(side, parts=3):
    """An OBJ of `parts` strips of rolling ground, with `side` vertices along each edge of it."""
    lines = [f"v {x} {4 * math.sin(x / 3) * math.cos(z / 4):.3f} {z}"
             for z in range(side) for x in range(side)]
    for z in range(side - 1):
        if z % math.ceil(side / parts) == 0:
            lines.append(f"o strip{z}")
        lines += [f"f {at} {at + side} {at + side + 1} {at + 1}"
                  for at in range(z * side + 1, (z + 1) * side)]
    return "\n".join(lines) + "\n"


def squares(*listed):
    """Upright squares in a row, each given by its side, its image, and how often that repeats."""
    data, left = b"", 0
    scene = {"asset": {"version": "2.0"}, "scenes": [{"nodes": list(range(len(listed)))}],
             **{key: [] for key in ("nodes", "meshes", "accessors", "bufferViews", "materials")},
             "images": [{"uri": image} for _, image, _ in listed],
             "textures": [{"source": number} for number in range(len(listed))]}
    for number, (side, _, repeats) in enumerate(listed):
        scene["bufferViews"].append(
            {"buffer": 0, "byteOffset": len(data), "byteLength": 80, "byteStride": 20})
        data += b"".join(struct.pack("<5f", x, y, 0, x * repeats, y * repeats)
                         for y in (0, 1) for x in (0, 1))
        floats = {"bufferView": number, "componentType": 5126, "count": 4}
        scene["accessors"] += [{**floats, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
                               {**floats, "type": "VEC2", "byteOffset": 12}]
        scene["materials"].append({"pbrMetallicRoughness": {"baseColorTexture": {"index": number}}})
        scene["meshes"].append({"primitives": [{
            "attributes": {"POSITION": 2 * number, "TEXCOORD_0": 2 * number + 1}, "mode": 5,
            "material": number}]})
        scene["nodes"].append({"mesh": number, "translation": [left, 0, 0], "scale": [side] * 3})
        left += side
    scene["buffers"] = [{"byteLength": len(data),
                         "uri": "data:application/octet-stream;base64,"
                                + base64.b64encode(data).decode()}]
    return json.dumps(scene)
