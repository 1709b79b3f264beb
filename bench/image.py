"""The image path beside other decoders.

BERTH_PICTURES=tune picks the pictures to tune on, and BERTH_KINDS a pattern for the rows to run.
"""

import json
import os
import pathlib
import re
import resource
import shutil
import subprocess
from statistics import geometric_mean

from rows import note, row

HERE = pathlib.Path(__file__).parent
DATA = pathlib.Path(os.environ["BERTH_BENCH_DATA"])
PROGRAM = pathlib.Path(os.environ["BERTH_BENCH_PROGRAMS"]) / "bench_image"
PICTURES = DATA / "pictures" / os.environ.get("BERTH_PICTURES", "report")
MIB = 1 << 20

Times = dict[str, float]


def output(*words: object, **environment: str) -> str:
    return subprocess.run([str(word) for word in words], env={**os.environ, **environment},
                          check=True, stdout=subprocess.PIPE, text=True).stdout


def measure(*words: object) -> Times:
    times: Times = json.loads(output(PROGRAM, *words))
    return times


def rust_png_ms(path: pathlib.Path) -> float:
    modules = DATA / "rust-png" / "node_modules"
    if not modules.exists():
        output("npm", "install", "--silent", "--prefix", modules.parent, "@napi-rs/image@1.15.0")
    return float(output("node", "--expose-gc", HERE / "image" / "rust_png.js", path,
                        NODE_PATH=str(modules)))


def decode_all(kind: str) -> list[Times]:
    results = []
    for path in sorted((PICTURES / kind).iterdir()):
        times = measure("decode", 0, path)
        if path.suffix == ".png":
            times["rust-png"] = rust_png_ms(path)
        note(f"{kind}/{path.name}: " + ", ".join(f"{name} {times[name]:.3g}"
                                                 for name in ["berth", *peers_in(times)]) + " ms")
        results.append(times)
    return results


def peers_in(times: Times) -> list[str]:
    return [name for name in times if not name.startswith(("berth", "scratch"))]


def speedup(results: list[Times], peer: str = "") -> float:
    """How many times as fast as `peer` the chain is; by default, as the fastest for each file."""
    return geometric_mean(min(times[name] for name in ([peer] if peer else peers_in(times)))
                          / times["berth"] for times in results)


def dense_png() -> None:
    results = decode_all("dense-png")
    row("Dense PNG chain, against stb_image's decode alone", speedup(results, "stb_image"), 3.2)
    row("Dense PNG chain, against the fastest peer's decode alone", speedup(results), 1.6)
    row("Dense PNG chain, most scratch", max(times["scratch_bytes"] for times in results) / MIB, 1,
        " MiB", at_most=True)


def light_png() -> None:
    row("Light PNG chain, against stb_image's decode alone",
        speedup(decode_all("light-png"), "stb_image"), 2.2)


def unusual_png() -> None:
    for kind, name in [("deep", "16-bit"), ("interlaced", "Interlaced"), ("odd", "Odd-sized"),
                       ("icon", "32x32")]:
        row(f"{name} PNG chain, against the fastest peer's decode alone",
            speedup(decode_all(kind + "-png")), 1)


def jpeg() -> None:
    for kind, target in [("baseline", 1.15), ("progressive", 1.1)]:
        row(f"{kind.capitalize()} JPEG chain, time over libjpeg-turbo's decode alone",
            1 / speedup(decode_all(kind + "-jpeg")), target, at_most=True)


def avx2() -> None:
    def times(kind: str) -> list[Times]:
        return [json.loads(output(PROGRAM.with_name("image_avx2"), "decode", 0, path))
                for path in sorted((PICTURES / kind).iterdir())]

    for kind, target in [("dense", 3.2), ("light", 2.2)]:
        row(f"{kind.capitalize()} PNG chain with AVX2 alone, against stb_image's decode alone",
            speedup(times(kind + "-png"), "stb_image"), target)
    row("Baseline JPEG chain with AVX2 alone, time over libjpeg-turbo's decode alone",
        1 / speedup(times("baseline-jpeg")), 1.15, at_most=True)


def color() -> None:
    path = DATA / "wide.jpg"
    output("vips", "icc_transform", PICTURES / "4k" / "photo.jpg", f"{path}[Q=90]", "p3",
           "--input-profile", "srgb")
    times = measure("decode", 0, path)
    row("Display P3 JPEG chain, time over the same unconverted",
        times["berth"] / times["berth_unconverted"], 1.25, at_most=True)
    path.unlink()


def webp() -> None:
    row("WebP chain, time over libwebp's decode alone", 1 / speedup(decode_all("webp")), 1.1,
        at_most=True)


def two_threads() -> None:
    many = measure("show", *(path for kind in ("dense-png", "light-png", "baseline-jpeg")
                             for path in (PICTURES / kind).iterdir()))
    row("Many images on two threads, against one", many["one"] / many["two"], 1.85)


def vips_thumbnail_ms(path: pathlib.Path, side: int = 512, linear: bool = True) -> float:
    def once() -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        output("vips", "thumbnail", path, DATA / "thumbnail.v", side, "--size", "down",
               *["--linear"] * linear, VIPS_CONCURRENCY="1", VIPS_WARNING="0")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return 1000 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)

    return min(once() for _ in range(3))


def thumbnails() -> None:
    starting = vips_thumbnail_ms(PICTURES / "icon-png" / "photo.png")
    for name, path in [("PNG", PICTURES / "huge" / "photo.png"),
                       ("JPEG", PICTURES / "huge" / "photo.jpg")]:
        times = measure("decode", 512, path)
        work = f"512-pixel level of a 4096-pixel {name}"
        row(f"{work}, against libvips's linear thumbnail",
            (vips_thumbnail_ms(path) - starting) / times["berth"], 3)
        row(f"{work}, scratch", times["scratch_bytes"] / MIB, 2, " MiB", at_most=True)


def thumbnail_formats() -> None:
    starting = vips_thumbnail_ms(PICTURES / "icon-png" / "photo.png")
    for name, file, options in [("Progressive JPEG", "jpg", "Q=90,interlace"),
                                ("WebP", "webp", "Q=85,effort=1"),
                                ("AVIF", "avif", "Q=60,effort=0,bitdepth=8"),
                                ("HEIC", "heic", "Q=50,bitdepth=8"), ("GIF", "gif", "effort=1")]:
        path = PICTURES / "4k" / f"converted.{file}"
        if not path.exists():
            output("vips", "copy", PICTURES / "4k" / "photo.png", f"{path}[{options},strip]")
        berth = measure("decode", 480, path)["berth"]
        linear = vips_thumbnail_ms(path, 480) - starting
        plain = vips_thumbnail_ms(path, 480, linear=False) - starting
        note(f"{path.name}: berth {berth:.0f}, libvips {linear:.0f}, not linear {plain:.0f} ms")
        row(f"480-pixel level of a 4K {name}, against libvips's linear thumbnail",
            linear / berth, 2)


def cooked() -> None:
    path, cooked_path = PICTURES / "4k" / "photo.png", DATA / "cooked.ktx2"
    output(os.environ["BERTH_TOOL"], "cook", path, "-o", cooked_path)
    row("Cooked KTX2 to the null backend, against the same PNG",
        measure("show", path)["null"] / measure("show", cooked_path)["null"], 10)
    cooked_path.unlink()


def main() -> None:
    if not shutil.which("npm"):
        raise SystemExit("  this benchmark needs npm, for Rust's png")
    output("sh", HERE / "support" / "pictures.sh")
    for part in [dense_png, light_png, unusual_png, jpeg, avx2, color, webp, two_threads,
                 thumbnails, thumbnail_formats, cooked]:
        if re.search(os.environ.get("BERTH_KINDS", ""), part.__name__):
            part()


main()
