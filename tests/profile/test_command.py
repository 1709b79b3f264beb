"""`berth profile`, devices, and the real glTF files."""

import json
import os
import unittest

from models import chain_bytes, gltf, png
from tool import CORPUS, ToolTest, needs_corpus


def json_of(path):
    data = path.read_bytes()
    return json.loads(data[20:20 + int.from_bytes(data[12:16], "little")]
                      if data[:4] == b"glTF" else data)


def geometry_bytes(document):
    """The cost of uncompressed geometry, worked out from the JSON alone."""
    widths = {5120: 1, 5121: 1, 5122: 2, 5123: 2, 5125: 4, 5126: 4}
    accessors = document["accessors"]
    costs = {}
    for primitive in (p for mesh in document["meshes"] for p in mesh["primitives"]):
        for group in [primitive["attributes"], *primitive.get("targets", [])]:
            for index in group.values():
                accessor = accessors[index]
                components = 1 if accessor["type"] == "SCALAR" else int(accessor["type"][3])
                size = widths[accessor["componentType"]] * components
                costs[index] = accessor["count"] * -(-size // 4) * 4
        if "indices" in primitive:
            accessor = accessors[primitive["indices"]]
            wide = accessors[primitive["attributes"]["POSITION"]]["count"] > 65535
            costs[primitive["indices"]] = accessor["count"] * (4 if wide else 2)
    return sum(costs.values())


class Profile(ToolTest):
    def paths(self, *words, **options):
        return [line["path"] for line in self.berth_json("profile", *words, **options)]

    @needs_corpus
    def test_real_files_match_independent_tools(self):
        truths = json.loads((CORPUS / "truth.json").read_text())["assets"]
        names = [name for name, truth in truths.items() if truth["format"] in ("gltf", "glb")]
        profiles = self.berth_json("profile", *names, cwd=CORPUS)
        self.assertEqual([profile["path"] for profile in profiles], names)
        for name, profile in zip(names, profiles):
            truth = truths[name]
            with self.subTest(name):
                for key in ("format", "meshes", "instances", "vertices", "triangles", "materials"):
                    self.assertEqual(profile[key], truth.get("declared_" + key, truth[key]), key)
                self.assertCountEqual(*(
                    [(t["name"], t["width"], t["height"], t["format"], t[size]) for t in listed]
                    for listed, size in ((profile["textures"], "file_bytes"),
                                         (truth["textures"], "encoded_bytes"))))
                draco = "KHR_draco_mesh_compression" in truth["extensions"]
                self.assertEqual(profile["accuracy"], "declared" if draco else "exact")
                self.assertEqual(profile["geometry_bytes"], geometry_bytes(json_of(CORPUS / name)))

    def test_one_asset_in_detail_with_its_log(self):
        self.write("a.png", png(64, 64))
        self.write("hut.gltf", gltf(100, ["a.png"]))
        result = self.berth("profile", "hut.gltf", "--device", "ios-low")
        for text in ("1.2 KiB", "21.3 KiB", "64 x 64", "256.0 MiB (ios-low)", "geometry eager"):
            self.assertIn(text, result.stdout)
        self.assertIn("[AssetProfiler] 'hut' (0.0 MB) → monolithic", result.stderr)
        self.assertEqual(self.berth("profile", "-q", "hut.gltf").stderr, "")

        [profile] = self.berth_json("profile", "hut.gltf", "--policy", "texture-streaming")
        self.assertEqual(profile["texture_bytes"], chain_bytes(64))
        self.assertEqual([profile["policy"][key] for key in ("geometry", "texture", "source")],
                         ["eager", "streaming", "user_forced"])

    def test_a_folder_lists_each_asset_once_in_order(self):
        for name in ("set/z.PNG", "set/art/used.png", "set/b/c.png", "set/.hidden/d.png"):
            self.write(name, png(2, 2))
        self.write("set/m/hut.gltf", gltf(3, ["../art/used.png"]))
        self.write("set/notes.txt", "")
        os.symlink("..", self.folder / "set/b/loop")
        os.symlink("m", self.folder / "set/a-link")
        expected = ["set/b/c.png", "set/m/hut.gltf", "set/z.PNG"]
        for threads in (0, 7):
            self.assertEqual(self.paths("set", "--threads", threads), expected)
        self.assertEqual(self.paths("set/", "set/b"), expected)
        self.assertEqual(self.paths("set/art/used.png", "set"), ["set/art/used.png", *expected])
        self.assertEqual(self.paths("set", "--root", "set"), expected)
        self.assertEqual(len(self.berth("profile", "set").stdout.splitlines()), 4)

    def test_layers_are_not_listed_beside_their_stage(self):
        def layer(name, reference=""):
            arc = f"(references = @{reference}@</{reference[0]}>)" if reference else ""
            self.write(f"set/{name}.usda", f'#usda 1.0\ndef Xform "{name}" {arc} {{}}\n')

        layer("a")
        layer("b", "a.usda")
        layer("c", "b.usda")
        self.assertEqual(self.paths("set"), ["set/c.usda"])
        layer("a", "c.usda")
        self.assertEqual(self.paths("set", status=3), ["set/a.usda"])

    def test_a_root_confines_references_and_links(self):
        self.write("outside/secret.png", png(2, 2))
        self.write("set/hut.gltf", gltf(3, ["../outside/secret.png"]))
        os.symlink("../outside", self.folder / "set/out")
        self.assertEqual(self.paths("set"), ["set/hut.gltf"])
        hut, link = self.berth_json("profile", "set", "--root", "set", status=3)
        self.assertEqual(hut["accuracy"], "incomplete")
        self.assertEqual(link, {"path": "set/out", "error": "set/out: outside the root"})

    def test_a_bad_file_does_not_stop_the_others(self):
        self.write("set/a.glb", b"glTF\2\0\0\0\xff\xff\0\0" + bytes(8))
        self.write("set/b.gltf", gltf())
        self.write("set/c.png", "version https://git-lfs.github.com/spec/v1\n")
        os.mkfifo(self.folder / "set/d.png")
        (self.folder / "empty").mkdir()
        lines = self.berth_json("profile", "set", "empty", "absent.glb", status=3)
        causes = ["truncated", None, "Git LFS", "not a regular file", "no model", "absent.glb"]
        self.assertEqual(len(lines), len(causes))
        for line, cause in zip(lines, causes):
            self.assertEqual("error" in line, bool(cause))
            self.assertIn(cause or "", line.get("error", ""))

    def test_names_stay_text(self):
        self.write("set/\x1b[2J\n.gltf", gltf(3, ["\x1b]0;x\x07.png"]))
        self.write("set/b.gltf", gltf())
        for path in ("set", "set/\x1b[2J\n.gltf"):
            result = self.berth("profile", path, status=3)
            self.assertNotRegex(result.stdout + result.stderr, "[\x1b\x07]")
        self.assertEqual(self.paths("set", status=3)[0], "set/\x1b[2J\n.gltf")


class Devices(ToolTest):
    def test_each_listed_device_is_a_device_file(self):
        self.write("a.png", png(8192, 2))
        for device in self.berth_json("devices"):
            self.write("device.json", "\ufeff" + json.dumps(device, indent=1).replace("\n", "\r\n"))
            self.assertEqual(self.berth_json("profile", "a.png", "--device", "device.json"),
                             self.berth_json("profile", "a.png", "--device", device["name"]))

    def test_numbers_may_be_written_as_reals(self):
        self.write("a.png", png(8, 8))
        self.write("device.json", '{"gpu_budget": 1e6, "max_texture_side": 4.0}')
        [profile] = self.berth_json("profile", "a.png", "--device", "device.json")
        self.assertEqual((profile["budget_bytes"], profile["texture_bytes"]),
                         (10**6, chain_bytes(4)))

    def test_a_mistake_is_named_by_key(self):
        self.write("a.png", png(2, 2))
        for text, cause in (
                ('{"gpu_budget": "lots"}', '"gpu_budget" must be a size'),
                ('{"gpu_budget": -1}', '"gpu_budget" must be a size'),
                ('{"gpu_bugdet": 1}', 'unknown key "gpu_bugdet"; did you mean "gpu_budget"'),
                ('{"gpu_budget": 1, "gpu_budget": 2}', '"gpu_budget" is given twice'),
                ('{"gpu_budget": 1, "formats": ["pvrtc"]}', '"formats" must be'),
                ('{"gpu_budget": 1, "index16_only": "yes"}', '"index16_only" must be'),
                ('{"gpu_budget": 1, "max_texture_side": 1.5}', '"max_texture_side" must be'),
                ('{"name": "kiosk"}', '"gpu_budget" is missing'),
                ('{"name": ', "premature EOF"), ("[]", "not a JSON object"), ("", "empty"),
                ("[" * 100000, "nested too deeply")):
            self.write("device.json", text)
            result = self.berth("profile", "a.png", "--device", "device.json", status=2)
            self.assertIn("device.json: ", result.stderr)
            self.assertIn(cause, result.stderr)


if __name__ == "__main__":
    unittest.main()
