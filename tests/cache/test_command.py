"""--cache, for the commands that take it."""

import os
import unittest

from models import gltf
from rgba_png import gradient_png
from tool import ToolTest


class CacheTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.write("art/a.png", gradient_png(256, 128))
        self.write("art/b.png", gradient_png(128, 256))
        self.write("model.gltf", gltf(images=["art/a.png"]))

    def counts(self, *words, **options):
        result = self.berth_json(*words, "--backend", "null", **options)[0]
        return result["cache_hits"], result["cache_writes"]

    def test_nothing_is_kept_without_it(self):
        home = {name: str(self.folder / "home") for name in ("HOME", "XDG_CACHE_HOME", "TMPDIR")}
        (self.folder / "home").mkdir()
        self.assertEqual(self.counts("load", "model.gltf", env=home), (0, 0))
        self.assertEqual(os.listdir(self.folder / "home"), [])

    def test_load(self):
        words = "load", "model.gltf", "--cache", "new/cache"
        self.assertEqual([self.counts(*words), self.counts(*words)], [(0, 2), (2, 0)])
        self.assertEqual(self.counts("load", "art/a.png", "--cache=c", "--cache-limit=9K"), (0, 0))

    def test_prewarm(self):
        words = "prewarm", "art", "--dwell", 0, "--cache", "cache"
        self.assertEqual([self.counts(*words), self.counts(*words)], [(0, 2), (2, 0)])

    def test_a_folder_that_takes_no_writes_gets_one_warning(self):
        words = "load", "model.gltf", "art/b.png", "--backend", "null", "--cache"
        said = self.berth(*words, "model.gltf/cache").stderr
        self.assertEqual(said.count("there will be no cache"), 1)


if __name__ == "__main__":
    unittest.main()
