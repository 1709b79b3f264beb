"""Running, fetching and building, for the tests of other platforms."""

import os
import pathlib
import random
import re
import shutil
import struct
import subprocess

from rgba_png import rgba_png

HERE = pathlib.Path(__file__).resolve().parent
SOURCE = HERE.parents[1]
BUILD = SOURCE / "build"
CROSS = BUILD / "cross"
CORPUS = (SOURCE.parent / "shared/corpus").resolve()
OPTIONS = re.findall(r"^option\((\w+)", (SOURCE / "CMakeLists.txt").read_text(), re.M)


def run(*words, cwd=SOURCE, given=None, **environment):
    result = subprocess.run(list(map(str, words)), cwd=cwd, env={**os.environ, **environment},
                            input=given, capture_output=True, encoding="utf-8", errors="replace")
    assert result.returncode == 0, f"{words}\n{result.stdout}\n{result.stderr}"
    return result.stdout


def conda_packages(folder, platform, names):
    """Without what they depend on. Returns the folder."""
    listing = folder / "packages.txt"
    if not listing.exists() or listing.read_text().split() != names:
        assert shutil.which("micromamba"), "this needs micromamba on the PATH"
        shutil.rmtree(folder, ignore_errors=True)
        run("micromamba", "create", "-y", "-p", folder, "--platform", platform, "--no-deps",
            "--override-channels", "-c", "conda-forge", *names, CONDA_OVERRIDE_OSX="13")
        listing.write_text(" ".join(names))
    return folder


def find_zig():
    """Puts it on the PATH."""
    if not shutil.which("zig"):
        if not (CROSS / "zig/bin/zig").exists():
            assert shutil.which("micromamba"), "this needs zig, or micromamba, on the PATH"
            run("micromamba", "create", "-y", "-p", CROSS / "zig", "-c", "conda-forge", "zig=0.15")
        os.environ["PATH"] += f":{CROSS}/zig/bin"
    os.environ["ZIG_GLOBAL_CACHE_DIR"] = str(CROSS / "zig-cache")


def toolchain_file(platform):
    own = HERE / f"{platform}.cmake"
    return own if own.exists() else SOURCE / f"cmake/toolchains/{platform}.cmake"


def build(platform, source, options_on, targets, *definitions):
    """With every other option off. Returns the folder."""
    folder = CROSS / platform
    on = [f"BERTH_{name}" for name in f"WERROR {options_on}".split()]
    run("cmake", "-S", source, "-B", folder, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=RelWithDebInfo",
        "--toolchain", toolchain_file(platform), *definitions,
        *[f"-D{name}={'ON' if name in on else 'OFF'}" for name in OPTIONS])
    run("cmake", "--build", folder, "-j", os.cpu_count(), "--target", *targets, "--", "-k0")
    return folder


def build_everything(libraries, targets, *definitions):
    """The library with every option, and the tool. Returns the folder."""
    sdl = conda_packages(CROSS / "sdl3", "linux-64", ["sdl3"])  # for its headers
    options = [name.removeprefix("BERTH_") for name in OPTIONS
               if name not in ("BERTH_TESTS", "BERTH_BENCH", "BERTH_FUZZ", "BERTH_INSTALL")]
    return build(libraries.toolchain, HERE, " ".join(options), targets, *definitions,
                 f"-DBERTH_SYSROOT={libraries.install()}", f"-DMORE_HEADERS={sdl}/include")


def write_inputs():
    """The files that portable.c reads. Returns the folder to run it in."""
    noise = random.Random(1)
    large, small = (rgba_png(width, [noise.randbytes(width * 4) for _ in range(height)], range(5))
                    for width, height in ((1001, 333), (67, 70)))
    entry = "é.png".encode()
    entries = struct.pack("<I", len(entry)) + entry + struct.pack("<I", len(large)) + large
    files = {
        "../outside.png": small,
        "Ёлка.png": small,
        f"folder/{'0' * 150}/{'0' * 150}.png": small,
        "пакет.qpk": struct.pack("<4sIIIQQ", b"QPK", 1, 0, 32, 32 + len(entries), 0) + entries,
        "模型.obj": b"mtllib M.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n",
        "m.mtl": "newmtl m\r\nmap_Kd C:\\Users\\ёлка.png\r\n".encode(),
    }
    for name, content in files.items():
        path = CROSS / "inputs/Größe 絵" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return CROSS / "inputs"


def portable_output(inputs):
    """What portable.c prints on this machine."""
    run("cc", HERE / "portable.c", "-Iinclude", BUILD / "libberth.so", "-o", CROSS / "portable")
    printed = run(CROSS / "portable", cwd=inputs, LD_LIBRARY_PATH=str(BUILD))
    assert "scene: 1 meshes, 1 textures" in printed, printed
    return printed
