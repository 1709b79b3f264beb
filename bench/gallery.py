"""Scrolling and skipping through 12-megapixel JPEGs, with and without a camera's thumbnail."""

import json
import os
import pathlib
import struct
import subprocess

from rows import note, row

HERE = pathlib.Path(__file__).parent
DATA = pathlib.Path(os.environ["BERTH_BENCH_DATA"])
PROGRAM = pathlib.Path(os.environ["BERTH_BENCH_PROGRAMS"]) / "bench_gallery"


def jpeg_of(width: int, height: int) -> bytes:
    source = next((DATA / "pictures" / "report" / "baseline-jpeg").glob("SafeLanding*"))
    path = DATA / "gallery.jpg"
    subprocess.run(["vips", "thumbnail", source, f"{path}[Q=90,strip,subsample-mode=on]",
                    str(width), "--height", str(height), "--crop", "centre"], check=True)
    made = path.read_bytes()
    path.unlink()
    return made


def with_thumbnail(jpeg: bytes, thumbnail: bytes) -> bytes:
    """Adds EXIF with an empty first directory, and a second that leads to the thumbnail."""
    exif = b"Exif\0\0II*\0" + struct.pack("<IHI H HHII HHII I", 8, 0, 14, 2, 0x201, 4, 1, 44,
                                          0x202, 4, 1, len(thumbnail), 0) + thumbnail
    return jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + jpeg[2:]


def play(work: str, path: pathlib.Path, columns: int, preview: bool = True,
         hints: bool = True) -> dict[str, float]:
    shares: dict[str, float] = json.loads(subprocess.run(
        [PROGRAM, work, path, str(columns), str(int(preview)), str(int(hints))],
        check=True, stdout=subprocess.PIPE).stdout)
    note(f"{work} of {path.name}, {columns} across, preview {preview}, hints {hints}: "
         f"{shares['drawn']:.0f}% drawn, {shares['exact']:.0f}% exact, "
         f"on {shares['cores']:.1f} cores")
    return shares


def main() -> None:
    subprocess.run(["sh", HERE / "support" / "pictures.sh"], check=True)
    photo = jpeg_of(4000, 3000)
    note(f"the photo has {len(photo) / 1e6:.1f} MB")
    for name, kind, jpeg in [("camera", "with", with_thumbnail(photo, jpeg_of(160, 120))),
                             ("bare", "without", photo)]:
        path = DATA / f"{name}.jpg"
        path.write_bytes(jpeg)
        for columns, cells in [(6, 24), (9, 54)]:
            row(f"Grid of {cells} photos {kind} thumbnails, a screen a second: cells drawn",
                play("grid", path, columns)["drawn"], 90, "%")
        row(f"Ten slides a second {kind} thumbnails: slides seen",
            play("slides", path, 1)["seen"], 100, "%")
    play("grid", path, 6, hints=False)
    play("grid", path, 6, preview=False)
    play("slides", path, 1, hints=False)
    play("slides", path, 1, preview=False)


main()
