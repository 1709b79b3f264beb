"""A virtual X display, and the GPU drivers that a test may need."""

import functools
import os
import shutil
import subprocess
import unittest

from tool import RELEASE_TOOL


@functools.cache
def has_backend(name):
    """A backend that cannot be opened is wrong usage, which comes before a missing file."""
    words = [RELEASE_TOOL, "load", "--backend", name, "missing.glb"]
    return subprocess.run(words, capture_output=True, check=False).returncode == 3


def need_backend(name):
    if not has_backend(name):
        raise unittest.SkipTest(f"no {name} driver")


def start_display(test_class, *options):
    """Starts Xvfb until the class's tests are over. Returns the variables that lead to it."""
    if not shutil.which("Xvfb"):
        raise unittest.SkipTest("no Xvfb")
    need_backend("gl")
    reader, writer = os.pipe()
    server = subprocess.Popen(["Xvfb", "-displayfd", str(writer), "-nolisten", "tcp", "-noreset",
                               "-screen", "0", "960x540x24", *options],
                              pass_fds=[writer], stderr=subprocess.DEVNULL)
    test_class.addClassCleanup(server.wait)
    test_class.addClassCleanup(server.terminate)
    os.close(writer)
    with open(reader) as number:
        return {"DISPLAY": ":" + str(int(number.readline())), "SDL_VIDEODRIVER": "x11"}
