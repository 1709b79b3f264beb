"""Small assets for tests of the tool."""

import json
import math
import struct
import zlib


def png(width, height, shade=0, speck=False):
    """A grey PNG that is flat, but for its last pixel if `speck`."""
    def chunk(kind, data):
        body = kind + data
        return struct.pack(">I", len(data)) + body + struct.pack(">I", zlib.crc32(body))

    rows = bytearray((b"\0" + bytes([shade]) * width) * height)
    rows[-1] ^= 0x80 if speck else 0
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIB4x", width, height, 8))
            + chunk(b"IDAT", zlib.compress(rows, 1)) + chunk(b"IEND", b""))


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
