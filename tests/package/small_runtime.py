"""make test-small: the game example plays from a pack on the small runtime as from its sources."""

import os
import pathlib
import re
import subprocess
import sys
import unittest

from display import start_display
from hosting import BUILD, SOURCE, HostTest
from models import gltf, png

sys.path.append(str(SOURCE / "tests/examples"))
from game_models import write_models  # noqa: E402

SMALL = BUILD / "small"


class SmallRuntime(HostTest):
    @classmethod
    def setUpClass(cls):
        cls.display = start_display(cls)

    def link(self, source, build, *libraries):
        program = self.folder / f"{pathlib.Path(source).stem}-{build.name}"
        self.output("cc", SOURCE / source, f"-I{SOURCE}/include", build / "libberth.so",
                    f"-Wl,-rpath,{build}", *libraries, "-lm", "-o", program)
        return program

    def test_it_needs_only_the_c_library(self):
        section = self.output("readelf", "-d", SMALL / "libberth.so")
        needed = re.findall(r"NEEDED.*\[(.*?)[.-]", section)
        self.assertLessEqual(set(needed), {"libc", "libm", "libpthread", "ld"})
        self.output("strip", SMALL / "libberth.so", "-o", "stripped")
        print(f"\nstripped, it has {os.path.getsize(self.folder / 'stripped') >> 10} KiB")

    def test_it_loads_what_is_cooked_and_no_source(self):
        (self.folder / "art").mkdir()
        (self.folder / "art/a.png").write_bytes(png(64, 64))
        (self.folder / "art/a.gltf").write_text(gltf(images=["a.png"]))
        self.output(BUILD / "berth", "cook", "art", "-o", "pack", "--compress", "never")
        host = self.link("tests/package/host/host.c", SMALL)
        for name, size in ("a.png", 21844), ("a.gltf", 21844 + 36):
            self.assertEqual(self.output(host, "pack", name), f"{size} {size}\n")
            source = subprocess.run([host, "art", name], cwd=self.folder, capture_output=True)
            self.assertNotEqual(source.stdout, f"{size} {size}\n".encode())

    def test_the_game_plays_the_same(self):
        (self.folder / "art").mkdir()
        write_models(self.folder / "art")
        self.output(BUILD / "berth", "cook", "art", "-o", "pack")
        played = []
        for build, folder in (BUILD, "art"), (SMALL, "pack"):
            game = self.link("examples/game.c", build, "-lglfw", "-lGL")
            said = self.output(game, folder, "level.gltf", "prop.gltf", "hero.gltf", 44, "last.ppm",
                               **self.display)
            played.append((said, (self.folder / "last.ppm").read_bytes()))
        self.assertIn("with the door at 1.5 and GL error 0", played[1][0])
        self.assertEqual(played[0][0], played[1][0])
        self.assertTrue(played[0][1] == played[1][1], "the last frames differ")


if __name__ == "__main__":
    unittest.main(verbosity=2)
