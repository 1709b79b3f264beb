#!/usr/bin/env python3
"""Usage: tidy.py BUILD_FOLDER [PATH...]

Checks each source of a build with its own compiler's warnings, then with clang's and clang-tidy's.
Nothing is compiled to code. A file that has passed is skipped until it, a header or a setting
changes.
"""

import concurrent.futures
import hashlib
import json
import os
import pathlib
import shlex
import subprocess
import sys

ROOT = pathlib.Path(__file__).resolve().parent.parent

# The analyser takes most of the time, nearly all of it in the few functions whose paths never run
# out. This is its budget for each.
TIDY = ["clang-tidy", "--quiet", "--checks=clang-diagnostic-*"] + [
    f"--extra-arg={word}" for word in ("-Xclang", "-analyzer-config", "-Xclang", "max-nodes=20000")
]


def run(words: list[str], folder: str) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(words, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def check(build: pathlib.Path, entry: dict[str, str]) -> bytes:
    """Returns the complaints, if there are any."""
    words, folder = shlex.split(entry["command"]), entry["directory"]
    output = words.index("-o")
    compiler = words[:output] + words[output + 2:]
    rule = run(compiler + ["-fsyntax-only", "-MMD", "-MF", "-"], folder)
    if rule.returncode:
        return rule.stdout

    inputs = shlex.split(rule.stdout.decode().replace("\\\n", ""))[1:]
    digest = hashlib.sha256(entry["command"].encode())
    for name in [*inputs, str(ROOT / ".clang-tidy"), __file__]:
        digest.update(pathlib.Path(folder, name).read_bytes())
    passed = build / "passed" / digest.hexdigest()
    if not passed.exists():
        tidied = run(TIDY + [entry["file"], "--"] + compiler[1:-1], folder)
        if tidied.returncode:
            return tidied.stdout
        passed.touch()
    return b""


def main() -> int:
    build = pathlib.Path(sys.argv[1]).resolve()
    (build / "passed").mkdir(exist_ok=True)
    wanted = [pathlib.Path(path).resolve() for path in sys.argv[2:]] or [ROOT]
    entries = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        file = pathlib.Path(entry["file"]).resolve()
        if any(map(file.is_relative_to, wanted)) and not file.is_relative_to(build):
            entries[file] = entry

    status = 0
    largest_first = sorted(entries, key=os.path.getsize, reverse=True)
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        for complaints in pool.map(lambda file: check(build, entries[file]), largest_first):
            sys.stdout.buffer.write(complaints)
            status |= bool(complaints)
    return status


if __name__ == "__main__":
    sys.exit(main())
