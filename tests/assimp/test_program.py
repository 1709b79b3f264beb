"""The tool, when berth-assimp is missing or misbehaves, and when there is nowhere to spool."""

import pathlib
import resource
import shutil
import socket
import struct
import subprocess
import sys
import unittest

from tool import RELEASE_TOOL, TOOL, ToolTest

PROGRAM = pathlib.Path(TOOL).with_name("berth-assimp")
FAILED, DONE, ASKS, PIECE = range(4)


def off(facets):
    lines = ["OFF", f"{facets * 3} {facets} 0"]
    lines += [f"{x} {x % 3} 0" for x in range(facets * 3)]
    lines += [f"3 {x} {x + 1} {x + 2}" for x in range(0, facets * 3, 3)]
    return "\n".join(lines) + "\n"


def message(kind, body=b""):
    return struct.pack("=II", kind, len(body)) + body


class Program(ToolTest):
    def error_with(self, script):
        """Beside a copy of the tool, a stand-in runs `script`, with `link` as its channel."""
        shutil.copy(TOOL, self.folder)
        self.write("berth-assimp", f"#!{sys.executable}\nimport os, socket\n"
                   f"link = socket.socket(fileno=0)\nlink.recv(4096)\n{script}\n").chmod(0o755)
        self.write("a.off", off(1))
        (line,) = self.berth_json("profile", "a.off", tool=self.folder / "berth", status=3)
        self.assertTrue(line["error"].startswith("a.off: "), line)
        return line["error"]

    def test_its_memory_counts_towards_the_peak(self):
        shutil.copy(RELEASE_TOOL, self.folder)
        self.write("berth-assimp", f"#!{sys.executable}\nimport os\nheld = b'x' * (100 << 20)\n"
                   f"os.execv({RELEASE_TOOL + '-assimp'!r}, ['berth-assimp'])\n").chmod(0o755)
        self.write("a.off", off(1))
        run, = self.berth_json("load", "a.off", "--backend=null", tool=self.folder / "berth")
        self.assertGreater(run["peak_rss_bytes"] - run["start_rss_bytes"], 100 << 20)
        self.assertGreater(run["assimp_rss_bytes"], 100 << 20)

    def test_so_does_that_of_a_launched_process(self):
        self.write("a.off", off(1))
        self.write("b.off", off(200000))
        alone, second = (
            self.berth_json("load", *files, "--backend=null", "--threads=1", tool=RELEASE_TOOL)[0]
            for files in (["b.off"], ["a.off", "b.off"]))
        self.assertGreater(second["assimp_rss_bytes"], alone["assimp_rss_bytes"] * 0.8)

    def test_the_children_of_a_shell_that_started_the_tool_do_not_count(self):
        self.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        output = self.berth("-c", 'ls >/dev/null; exec "$0" load a.obj --backend=null --json', TOOL,
                            tool="sh").stdout
        self.assertIn('"assimp_rss_bytes":0,', output)

    def test_each_way_of_ending_is_named(self):
        for script, cause in (("os.abort()", "Assimp crashed on it"),
                              ("", "Assimp crashed on it"),
                              ("os._exit(127)", "needs Assimp's library"),
                              ("os.kill(os.getpid(), 9)", "was killed")):
            self.assertIn(cause, self.error_with(script))

    def test_it_is_stopped_if_it_outgrows_a_limit_that_the_os_does_not_keep(self):
        self.assertIn("having taken over 256 MiB",
                      self.error_with("held = b'x' * (280 << 20)\nlink.recv(1)"))

    def test_nothing_that_it_says_is_trusted(self):
        for said, cause in ((struct.pack("=II", PIECE, 2**32 - 1), "crashed"),
                            (message(9), "crashed"),
                            (message(FAILED, b"\0fine"), "crashed"),
                            (message(FAILED, b"\6a\x1b[2Jb"), "a?[2Jb"),
                            (message(PIECE, b"\xff" * 64) + message(DONE), "nonsense"),
                            (message(DONE), "no meshes")):
            self.assertIn(cause, self.error_with(f"link.sendall({said})"))

    def test_it_cannot_ask_for_ever(self):
        asking = f"while link.send({message(ASKS, b'b.off')}) and link.recv(8): pass"
        self.assertIn("names more than 10000 files", self.error_with(asking))

    def test_it_is_not_served_a_file_by_an_absolute_path(self):
        report = message(FAILED, b"\6size: " + bytes(16))[:-16]
        self.assertIn("size: ffffffffffffffff", self.error_with(
            f"link.send({message(ASKS, __file__.encode())})\n"
            f"link.send({report} + link.recv(8).hex().encode())"))

    def test_it_refuses_another_version(self):
        ours, theirs = socket.socketpair()
        with ours, theirs:
            ours.sendall(b"0.0.1".ljust(16, b"\0"))
            self.assertEqual(subprocess.run(PROGRAM, stdin=theirs).returncode, 1)
            self.assertIn(b"it needs berth-assimp 0.0.1, but the one found is", ours.recv(4096))

    def test_it_is_found_on_the_path_or_else_named(self):
        if (pathlib.Path("/usr/local/bin") / PROGRAM.name).exists() or shutil.which(PROGRAM.name):
            self.skipTest("berth is installed")
        if RELEASE_TOOL == TOOL:
            self.skipTest("a build with tests looks in its own folder")
        tool = shutil.copy(RELEASE_TOOL, self.folder)
        self.write("a.off", off(1))
        self.assertIn("it needs the program berth-assimp",
                      self.berth("profile", "a.off", tool=tool, status=3).stderr)
        self.berth("profile", "a.off", tool=tool, env={"PATH": str(PROGRAM.parent)})

    def test_a_large_scene_needs_room_for_a_file_and_leaves_none(self):
        self.write("a.off", off(5000))
        load = ("load", "a.off", "--backend", "null")
        (self.folder / "spool").mkdir()
        (run,) = self.berth_json(*load, env={"TMPDIR": "spool"})
        self.assertEqual(run["resident_meshes"], 1)
        self.assertIn("a.off: cannot write a temporary file in absent (TMPDIR)",
                      self.berth(*load, env={"TMPDIR": "absent"}, status=3).stderr)
        full = self.berth(*load, env={"TMPDIR": "spool"}, status=3, preexec_fn=lambda:
                          resource.setrlimit(resource.RLIMIT_FSIZE, (150000, 150000)))
        self.assertIn("cannot write a temporary file", full.stderr)
        self.assertEqual(list((self.folder / "spool").iterdir()), [])
        self.berth("profile", "a.off", env={"TMPDIR": "absent"})


if __name__ == "__main__":
    unittest.main()
