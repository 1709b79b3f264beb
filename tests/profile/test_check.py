"""`berth check`: totals, verdicts, advice, baselines and what goes on the page."""

import json
import os
import re
import shutil
import subprocess
import unittest

from models import chain_bytes, dds, gltf, png
from tool import SOURCE, TOOL, ToolTest

COARSE = chain_bytes(64)


class CheckTest(ToolTest):
    def check(self, *words, status=0):
        return self.berth_json("check", *words, status=status)[-1]


class Verdicts(CheckTest):
    def setUp(self):
        super().setUp()
        self.write("set/art/wall.png", png(256, 256))
        self.write("set/a.gltf", gltf(1000, ["art/wall.png"]))
        self.write("set/b.gltf", gltf(2000, ["./art/wall.png", "art/../art/wall.png"], lines=True))
        self.write("set/c.gltf", gltf(3000, ["art%2Fwall.png"], lines=True))
        self.whole = 6000 * 12 + chain_bytes(256)
        # The larger of the meshes of lines, and the other as 12 triangles with 27 vertices.
        self.least = 3000 * 12 + 12 * 6 + 27 * 12 + COARSE

    def test_a_shared_image_counts_once(self):
        result = self.check("set")
        self.assertEqual([result[key] for key in ("asset_count", "total_bytes", "least_bytes")],
                         [3, self.whole, self.least])
        self.assertEqual([(each["path"], each["largest_part"]) for each in result["offenders"]],
                         [("set/c.gltf", "art/wall.png"), ("set/b.gltf", "./art/wall.png"),
                          ("set/a.gltf", "art/wall.png")])

    def test_the_exit_status_turns_at_the_exact_byte(self):
        one = 3000 * 12 + chain_bytes(256)
        for budget, flags, verdict, status in (
                (self.whole, [], "fits_whole", 0),
                (self.whole - 1, [], "fits_by_streaming", 1),
                (self.least, ["--allow-streaming"], "fits_by_streaming", 0),
                (self.least - 1, ["--allow-streaming"], "cannot_fit", 1),
                (one, ["--each"], "fits_whole", 0),
                (one - 1, ["--each"], "fits_by_streaming", 1),
                (3000 * 12 + COARSE - 1, ["--each", "--allow-streaming"], "cannot_fit", 1)):
            result = self.check("set", "--budget", budget, *flags, status=status)
            self.assertEqual((result["verdict"], result["passed"]), (verdict, status == 0))
            text = self.berth("check", "set", "--budget", budget, *flags, status=status).stdout
            self.assertIn("FAIL" if status else "PASS", text)

    def test_each_device_is_costed_for_its_own_target(self):
        self.write("small.json", '{"name": "small", "gpu_budget": "200K", "max_texture_side": 128}')
        self.write("tight.json", '{"name": "tight", "gpu_budget": "200K"}')
        for order in (("small", "tight"), ("tight", "small")):
            words = [word for name in order for word in ("--device", f"{name}.json")]
            devices = {d["name"]: d for d in self.check("set", *words, status=1)["devices"]}
            self.assertEqual(devices["small"]["texture_bytes"], chain_bytes(128))
            self.assertEqual(devices["small"]["verdict"], "fits_whole")
            self.assertEqual(devices["tight"]["verdict"], "fits_by_streaming")
            self.assertEqual(devices["desktop"]["total_bytes"], self.whole)

    def test_what_a_device_does_not_take_is_said(self):
        self.write("set/d.dds", dds(4))
        refused = {d["name"]: d["refused_images"] for d in self.check("set")["devices"]}
        self.assertEqual((refused["desktop"], refused["ios-low"]), (0, 1))

        self.write("set/e.gltf", gltf(70000, indices=3))
        self.write("narrow.json", '{"gpu_budget": "1G", "index16_only": true}')
        result = self.berth("check", "set", "--device", "narrow.json", "--device", "macos",
                            status=3)
        self.assertIn("16-bit indices", result.stderr)

    def test_unreadable_input_comes_ahead_of_any_verdict(self):
        self.write("set/broken.glb", "glTF")
        problem, result = self.berth_json("check", "set", "--budget", "1", status=3)
        self.assertEqual(problem["path"], "set/broken.glb")
        self.assertEqual((result["total_bytes"], result["complete"]), (self.whole, False))
        self.write("set/broken.glb", gltf(3, ["lost.png"]))
        self.assertFalse(self.check("set", status=3)["passed"])

    def test_a_baseline_shows_and_limits_growth(self):
        self.write("base.json", self.berth("check", "set", "--json").stdout)
        os.remove(self.folder / "set/a.gltf")
        self.write("set/b.gltf", gltf(4000, ["art/wall.png"]))
        self.write("set/new.gltf", gltf(1))
        changes = self.check("set", "--baseline", "base.json")["baseline"]["changes"]
        self.assertEqual([(c["path"], c["after_bytes"] - c["before_bytes"]) for c in changes],
                         [("set/b.gltf", 24000), ("set/a.gltf", -12000), ("set/new.gltf", 12)])
        for growth, status in ((12012, 0), (12011, 1), (0, 1), ("2.9%", 0), ("2.8%", 1), ("x%", 2)):
            self.berth("check", "set", "--baseline", "base.json", "--max-growth", growth,
                       status=status)
        self.berth("check", "set", "--max-growth", "1", status=2)
        self.berth("check", "set", "--baseline", "absent.json", status=3)
        self.berth("check", "set", "--baseline", "set/new.gltf", status=3)

    def test_the_recipe_in_the_manual_gates_a_change(self):
        page = (SOURCE / "docs/checking.md").read_text()
        update, recipe = re.findall(r"```sh\n(.*?)```", page.split("## A gate in CI")[1], re.S)[:2]
        shutil.move(self.folder / "set", self.folder / "assets")
        path = f"{os.path.dirname(TOOL)}:{os.environ['PATH']}"

        def run(script):
            return subprocess.run(["sh", "-e", "-c", script], cwd=self.folder, capture_output=True,
                                  env={**os.environ, "PATH": path}, check=False).returncode

        self.assertEqual((run(update), run(recipe)), (0, 0))
        self.write("assets/poster.png", png(512, 512))
        self.assertEqual(run(recipe), 1)
        self.assertIn("poster.png", (self.folder / "report.html").read_text())
        self.assertEqual((run(update), run(recipe)), (0, 0))


class Advice(CheckTest):
    def advice(self, *words, **options):
        return {(each["kind"], each["path"], each["saves_bytes"])
                for each in self.check(*words, **options)["advice"]}

    def test_large_textures(self):
        self.write("a.png", png(2048, 2048))
        blocks = sum(max(2048 >> level, 4) ** 2 for level in range(12))
        halve = ("halve", "a.png", 2048 * 2048 * 4)
        self.assertEqual(self.advice("a.png"),
                         {halve, ("compress", "a.png", chain_bytes(2048) - blocks)})
        self.write("plain.json", '{"gpu_budget": "1G", "formats": []}')
        self.assertEqual(self.advice("a.png", "--device", "plain.json"), {halve})

    def test_each_kind_has_a_total_and_the_device_is_named(self):
        for number in range(3):
            self.write(f"set/{number}.png", png(2048, 8, number))
        result = self.check("set", "--device=ios-low")
        self.assertEqual({(each["kind"], each["count"], each["saves_bytes"])
                          for each in result["advice_totals"]},
                         {(kind, 3, sum(each["saves_bytes"] for each in result["advice"]
                                        if each["kind"] == kind))
                          for kind in ("halve", "compress")})
        self.assertRegex(self.berth("check", "set", "--device=ios-low", "--top=1").stdout,
                         r"Advice for ios-low.*\n.*192.0 KiB.*halving.*\(3\)\n.*0.png.*\n"
                         r".*and 2 more\n.*compressing.*\(3\)\n")

    def test_copies_are_told_from_files_that_only_look_alike(self):
        image = png(16, 16) + bytes(50000)
        self.write("set/a.png", image)
        self.write("set/b.png", image)
        self.write("set/c.png", image[:9000] + b"\1" + image[9001:])
        self.write("set/d.png", image[:-1] + b"\1")
        self.assertEqual(self.advice("set"), {("duplicate", "set/b.png", len(image))})

    def test_flat_images_are_found_only_on_request(self):
        self.write("set/flat.png", png(64, 64, 9))
        self.write("set/speck.png", png(64, 64, 9, speck=True))
        self.write("set/torn.png", png(32, 32)[:-16] + bytes(4) + png(32, 32)[-12:])
        self.assertEqual(self.advice("set"), set())
        self.assertEqual(self.advice("set", "--pixels", status=3),
                         {("flat", "set/flat.png", COARSE - 4)})

    def test_meshes(self):
        self.write("a.gltf", gltf(1000, indices=300))
        self.assertEqual(self.advice("a.gltf"), {("indices", "a.gltf", 600)})
        self.assertEqual(self.advice("a.gltf", "--budget", 20000), {("indices", "a.gltf", 600)})
        self.write("a.gltf", gltf(1000, indices=300, lines=True))
        self.assertIn(("split", "a.gltf", 12600 - 5000), self.advice("a.gltf", "--budget", 20000))


class Page(CheckTest):
    def data(self, *words):
        self.berth("check", *words, "--html", "page.html")
        page = (self.folder / "page.html").read_text()
        self.assertEqual(page.count("</script>"), 2)
        return json.loads(re.search(r'id="data">(.*?)</script>', page, re.S)[1])

    def test_thumbnails_come_only_from_under_what_was_named(self):
        self.write("private/secret.png", png(2, 2, 2))
        self.write("private/linked.png", png(2, 2, 1))
        self.write("private/packed.bin", png(2, 2))
        self.write("set/open.png", png(200, 100))
        os.symlink("../private/linked.png", self.folder / "set/link.png")
        self.write("set/a.gltf", gltf(3, ["open.png", "../private/secret.png"], name="</script>"))
        size = len(png(2, 2))
        self.write("set/b.gltf", json.dumps({
            **json.loads(gltf(3, [""])), "images": [{"bufferView": 0, "name": "set/a.gltf"}],
            "bufferViews": [{"buffer": 0, "byteLength": size}],
            "buffers": [{"uri": "../private/packed.bin", "byteLength": size}]}))

        def shown(*words):
            return {image["name"]: image["thumbnail_width"]
                    for image in self.data(*words)["images"] if "thumbnail" in image}

        self.assertEqual(shown("set"), {"open.png": 50})
        self.assertEqual(shown("set/a.gltf"), {})
        self.assertCountEqual(shown("set", "private"),
                              ["open.png", "../private/secret.png", "set/link.png", "set/a.gltf"])

    def test_a_page_that_cannot_be_written_is_an_error(self):
        self.write("a.gltf", gltf())
        self.berth("check", "a.gltf", "--html", "absent/page.html", status=3)
        self.berth("check", "a.gltf", "--html", "/dev/full", status=3)


if __name__ == "__main__":
    unittest.main()
