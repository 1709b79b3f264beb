#!/usr/bin/env python3
"""Checks that the named C files include only what their folder may."""

import pathlib
import re
import sys

# A folder of src/ includes itself and those in earlier rows.
ROWS = ["base", "os", "source", "cost", "image", "asset", "derived", "import", "detail", "profile",
        "cook", "cache", "memory", "arbiter", "residency fit", "stream prewarm", "context"]
RANK = {folder: rank for rank, row in enumerate(ROWS) for folder in row.split()}

FORCING_AVX2 = ("bench/blocks/", "bench/support/without_avx512.c")
PUBLIC_API_ONLY = {"backends", "bench", "cli", "examples", "include", "viewer"}
OS_HEADER = re.compile(r"(sys|mach|linux)/|(dirent|dlfcn|fcntl|process|pthread|signal|threads"
                       r"|unistd|windows)\.h")
INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)')


def problem(file: pathlib.Path, header: str, quoted: bool) -> str | None:
    top = file.parts[0]
    if ".." in header.split("/"):
        return "name it from an include root, without '..'"
    internal = (pathlib.Path("src") / header).exists() and not (file.parent / header).exists()
    if top in ("cli", "viewer") and file.parts[1] != "system" and not quoted:
        if header != "pthread.h" and OS_HEADER.match(header):
            return "only cli/system knows the OS"
    if top in PUBLIC_API_ONLY and not file.as_posix().startswith(FORCING_AVX2):
        return f"{top}/ uses the public API only" if internal else None
    if top != "src":
        return None

    own, other = file.parts[1], header.split("/")[0]
    if own not in RANK:
        return f"src/{own} has no row in {pathlib.Path(__file__).name}"
    if internal and other != own and RANK.get(other, len(ROWS)) >= RANK[own]:
        return f"src/{own} may not include from src/{other}"
    if not quoted and own != "os" and OS_HEADER.match(header):
        return "only src/os knows the OS"
    return None


def main() -> int:
    status = 0
    for file in map(pathlib.Path, sys.argv[1:]):
        for number, line in enumerate(file.read_text(encoding="utf-8").split("\n"), 1):
            match = INCLUDE.match(line)
            if match and (text := problem(file, match[2], match[1] == '"')):
                print(f"{file}:{number}: {match[2]}: {text}")
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
