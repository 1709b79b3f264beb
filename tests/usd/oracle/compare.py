"""Compares berth with OpenUSD on random scenes, each written as text, as crates and as a package.

usage: compare.py DESCRIBE [SCENES [FIRST_SEED]]
"""

import contextlib
import json
import math
import multiprocessing
import pathlib
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import zlib

from pxr import Sdf, Tf, UsdUtils, Work

import openusd
import scenes

COUNTS = ["meshes", "instances", "vertices", "triangles", "materials"]
PATIENCE_SECONDS = 3


def one_pixel_png():
    def chunk(kind, body):
        checksum = struct.pack(">I", zlib.crc32(kind + body))
        return struct.pack(">I", len(body)) + kind + body + checksum
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 0, 0, 0, 0))
            + chunk(b"IDAT", zlib.compress(b"\0\0")) + chunk(b"IEND", b""))


def write_scene(scene, folder):
    """Returns the entry file of each form."""
    images = scenes.IMAGES + scenes.TILES
    for form in ("usda", "usdc"):
        (folder / form / "maps").mkdir(parents=True)
        for name in images:
            (folder / form / name).write_bytes(one_pixel_png())
        for name, text in scene.layers.items():
            layer = Sdf.Layer.CreateAnonymous(".usda")
            layer.ImportFromString(text)
            layer.Export(str(folder / form / name), args={"format": form})
    with Sdf.ZipFileWriter.CreateNew(str(folder / "scene.usdz")) as package:
        for number, name in enumerate(scene.names + images):
            package.AddFile(str(folder / ("usda" if number % 2 else "usdc") / name), name)
    root = scene.names[0]
    return {"usda": folder / "usda" / root, "usdc": folder / "usdc" / root,
            "usdz": folder / "scene.usdz"}


def unmatched(ours, theirs):
    """The placements of each side that the other lacks."""
    extra, missing = [], sorted(theirs)
    for material, triangles, bounds in sorted(ours):
        slack = 1e-4 * max(map(abs, bounds))
        match = next((other for other in missing if other[:2] == [material, triangles] and all(
            math.isclose(a, b, abs_tol=slack) for a, b in zip(bounds, other[2]))), None)
        if match:
            missing.remove(match)
        else:
            extra.append([material, triangles, bounds])
    return extra, missing


def differences(form, ours, theirs):
    if ours["error"]:
        return [ours["error"]]
    found = [f"{name}: {ours[name]}, but OpenUSD has {getattr(theirs, name)}"
             for name in COUNTS if ours[name] != getattr(theirs, name)]
    if ours["format"] != form:
        found.append(f"format: {ours['format']}")
    if sorted(ours["textures"]) != sorted(theirs.textures):
        found.append(f"textures: {sorted(ours['textures'])}, not {sorted(theirs.textures)}")
    extra, missing = unmatched(ours["placements"], theirs.placements)
    if extra or missing:
        found.append(f"{len(extra)} extra placements {extra[:1]}, "
                     f"{len(missing)} missing {missing[:1]}")
    return found


def consult_openusd(seed, folder, answer):
    signal.alarm(PATIENCE_SECONDS)
    Work.SetConcurrencyLimit(1)
    quiet = UsdUtils.CoalescingDiagnosticDelegate()
    entries = write_scene(scenes.Scene(seed), folder)
    with contextlib.suppress(Tf.ErrorException):
        stage = openusd.open_stage(str(entries["usda"]))
        if not stage.GetCompositionErrors() and not openusd.is_ambiguous(stage):
            description = openusd.Description(stage, scenes.TILES)
            description.stage = description.distinct = description.bound = None
            answer.send((entries, description))
    quiet.TakeUncoalescedDiagnostics()


def check(describe, seed, folder):
    """How many placements were compared, and what differed. None if OpenUSD has no answer.

    OpenUSD runs in a process of its own, since some tangles of arcs make it loop or fail.
    """
    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=consult_openusd,
                                                          args=(seed, folder, sender))
    process.start()
    sender.close()
    try:
        entries, theirs = receiver.recv()
    except EOFError:
        return None
    finally:
        process.join()
    printed = subprocess.run([describe, *entries.values()], stdout=subprocess.PIPE, check=True)
    described = map(json.loads, printed.stdout.splitlines())
    return len(theirs.placements), [
        f"{form}: {difference}" for form, ours in zip(entries, described, strict=True)
        for difference in differences(form, ours, theirs)]


def main(describe, count=300, first=0):
    compared = placements = failures = 0
    for seed in range(int(first), int(first) + int(count)):
        folder = pathlib.Path(tempfile.mkdtemp(prefix=f"berth-usd-{seed}-"))
        result = check(describe, seed, folder)
        compared += bool(result)
        placements += result[0] if result else 0
        if result and result[1]:
            failures += 1
            print(f"seed {seed}, kept in {folder}:", *result[1], sep="\n  ")
        else:
            shutil.rmtree(folder)
    print(f"OpenUSD has a sure answer for {compared} of {count} scenes, with {placements} "
          f"placements. Differences: {failures}.")
    return 1 if failures or compared < int(count) / 2 else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
