"""Peers and inputs that more than one benchmark uses."""

import os
import pathlib
import subprocess

DATA = pathlib.Path(os.environ["BERTH_BENCH_DATA"])


def gltf_transform() -> pathlib.Path:
    program = DATA / "gltf-transform/node_modules/.bin/gltf-transform"
    if not program.exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", program.parents[2],
                        "@gltf-transform/cli@4"], check=True, stdout=subprocess.DEVNULL)
    return program
