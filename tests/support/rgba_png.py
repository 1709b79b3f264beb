"""Writing PNG files for tests."""

import struct
import zlib


def rgba_png(width, rows, filters=(0,)):
    """Each row is 4 bytes a pixel, as stored: after its filter, which `filters` gives in turn."""
    def chunk(kind, data):
        checksum = zlib.crc32(kind + data)
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", checksum)

    header = struct.pack(">IIBBBBB", width, len(rows), 8, 6, 0, 0, 0)
    data = b"".join(bytes([filters[y % len(filters)]]) + row for y, row in enumerate(rows))
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(data, 1))
            + chunk(b"IEND", b""))


def gradient_png(width, height):
    rows = [bytes([y % 256, y // 9 % 256, 128, 255]) * width for y in range(height)]
    return rgba_png(width, rows)
