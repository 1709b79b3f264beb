"""Running the berth tool from a test."""

import json
import os
import pathlib
import subprocess
import unittest

from folder import FolderTest

TOOL = os.environ["BERTH_TOOL"]  # built with sanitizers
RELEASE_TOOL = os.environ["BERTH_RELEASE_TOOL"]  # for large inputs and for measuring memory
SOURCE = pathlib.Path(os.environ["BERTH_SOURCE_DIR"])
CORPUS = pathlib.Path(os.environ["BERTH_CORPUS"])

needs_corpus = unittest.skipUnless(CORPUS.is_dir(), "no folder of real files")

# A sanitizer's usual exit status is 1, which the tool uses too.
ENVIRONMENT = {
    name: "exitcode=99:" + os.environ.get(name, "") for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS")
}


class ToolTest(FolderTest):
    """The tool runs in the test's folder."""

    def start(self, *words, tool=TOOL, env=None, **options):
        """Starts the tool. What it prints must be UTF-8. `options` are those of Popen."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": self.folder,
                   "stdin": subprocess.DEVNULL, "encoding": "utf-8", **options}
        process = subprocess.Popen([tool, *map(str, words)],
                                   env={**os.environ, **ENVIRONMENT, **(env or {})}, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def berth(self, *words, status=0, timeout=120, **options):
        """Runs the tool and checks its exit status. The result has `stdout` and `stderr`."""
        process = self.start(*words, **options)
        stdout, stderr = process.communicate(timeout=timeout)
        self.assertEqual(process.returncode, status, f"berth {words}:\n{stdout}\n{stderr}")
        return subprocess.CompletedProcess(process.args, status, stdout, stderr)

    def berth_json(self, command, *words, **options):
        """Runs a command with --json, and returns the objects that it printed."""
        lines = self.berth(command, "--json", *words, **options).stdout.split("\n")
        return [json.loads(line) for line in lines if line]
