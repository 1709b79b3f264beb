"""`berth cook --fit`: the result costs just what `berth check --fit` promised."""

import json
import os
import shutil
import struct
import unittest

from fitting import FitTest
from models import busy_png, chain_bytes, gltf, hills, png, squares
from tool import CORPUS, RELEASE_TOOL, needs_corpus


def shared_vertices():
    """Two meshes that index one array of vertices, and the first again in another material."""
    lines = [line.split() for line in hills(12, 2).splitlines()]
    vertices = [float(word) for line in lines if line[0] == "v" for word in line[1:]]
    corners = [int(line[at]) - 1 for line in lines if line[0] == "f" for at in (1, 2, 3, 1, 3, 4)]
    data = struct.pack(f"<{len(vertices)}f{len(corners)}H", *vertices, *corners)
    half = len(corners) // 6 * 3
    return json.dumps({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "buffers": [{"uri": "shared.bin", "byteLength": len(data)}], "materials": [{}, {}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": len(vertices) // 3, "type": "VEC3",
             "min": [0, -4, 0], "max": [11, 4, 11]},
            *({"bufferView": 0, "byteOffset": 4 * len(vertices) + 2 * first, "count": half,
               "componentType": 5123, "type": "SCALAR"} for first in (0, half))],
        "meshes": [{"primitives": [
            {"attributes": {"POSITION": 0}, "indices": indices, "material": material}
            for indices, material in ((1, 0), (2, 0), (1, 1))]}]}), data


class CookTest(FitTest):
    def assert_promise_is_kept(self, source, device, *words, output="out", **options):
        """`device` is the options that the result is checked with too."""
        fit = self.fit(source, *device, *words, **options)
        cooked = self.berth_json("cook", source, "--fit", "-o", output, *device, *words, **options)
        self.assertEqual(cooked[-1]["fit"], fit)
        result = self.berth_json("check", output, *device, **options)[-1]
        self.assertEqual(result["total_bytes"], fit["total_bytes"])
        self.assertEqual(sorted(each["total_bytes"] for each in result["assets"]),
                         sorted(each["total_bytes"] for each in fit["assets"]))
        return fit


class Generated(CookTest):
    def setUp(self):
        super().setUp()
        for number, name in enumerate(("a", "b", "poster")):
            self.write(f"set/art/{name}.png", busy_png(256, 250 - number, number))
        self.write("set/art/copy.png", busy_png(256, 250, 0))
        self.write("set/one.gltf", squares((1, "art/a.png", 1)))
        self.write("set/two.gltf", squares((1, "art/copy.png", 1), (3, "art/b.png", 9)))
        self.write("set/hills.obj", hills(24))
        for name, content in zip(("shared.gltf", "shared.bin"), shared_vertices()):
            self.write(f"set/{name}", content)
        self.write("set/notes.txt", "x")

    def files(self, folder):
        return {str(path.relative_to(self.folder / folder)):
                (path.read_bytes(), path.stat().st_mtime)
                for path in (self.folder / folder).rglob("*") if path.is_file()}

    def test_the_total_is_kept_at_any_budget_and_the_sources_stay(self):
        before = self.files("set")
        floor = self.fit("set", "--budget=1", status=1)["floor_bytes"]
        kinds = set()
        for budget in (floor, 6000, 50000, 600000, 2000000):
            fit = self.assert_promise_is_kept("set", ["--budget", budget])
            kinds |= {(each["kind"], each["users"]) for each in fit["changes"]}
            run, = self.berth_json("load", *(f"out/{asset['path'][4:]}" for asset in fit["assets"]),
                                   "--backend=null")
            self.assertEqual(run["uploaded_bytes"], fit["total_bytes"])
        self.assertLessEqual({("compress", 2), ("resize", 2), ("simplify", 1), ("simplify", 3)},
                             kinds)
        self.assertEqual(self.files("set"), before)

    def test_with_every_option(self):
        for number, device in enumerate((
                {"formats": ["astc"]}, {"formats": []}, {"single_level": True},
                {"max_texture_side": 128}, {"partial_blocks": False})):
            self.write("k.json", json.dumps({"gpu_budget": "100K", **device}))
            self.assert_promise_is_kept("set", ["--device=k.json"], output=f"{number}.zip")
        for words in (["--compress=always"], ["--compress=never"], ["--protect=poster.png"],
                      ["--root=set"]):
            self.assert_promise_is_kept("set", ["--budget=400K"], *words)
        self.assert_promise_is_kept("set", ["--budget=50K", "--each"])

    def test_images_that_become_equal_still_count_apart(self):
        for number, image in enumerate((png(64, 64), png(64, 64) + b"x", png(128, 128))):
            self.write(f"flat/{number}.png", image)
            self.write(f"flat/own{number}.png", image + b"own")
            self.write(f"flat/{number}.gltf", squares((1, f"own{number}.png", 1)))
        self.write("flat/own0-alone.png", png(64, 64) + b"own")
        floor = self.fit("flat", "--budget=1", status=1)["floor_bytes"]
        self.assert_promise_is_kept("flat", ["--budget", floor])

    def test_with_a_variant(self):
        model = json.loads(squares((1, "art/a.png", 1), (1, "art/poster.png", 1)))
        del model["scenes"][0]["nodes"][1], model["nodes"][1], model["meshes"][1]
        model["extensions"] = {"KHR_materials_variants": {"variants": [{"name": "other"}]}}
        model["meshes"][0]["primitives"][0]["extensions"] = {
            "KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}}
        self.write("set/one.gltf", json.dumps(model))
        for words in ([], ["--variant=other"]):
            self.assert_promise_is_kept("set", ["--budget=20K", *words])

    def test_a_cooked_pack_can_be_fitted_again(self):
        for first in "first", "first.zip":
            self.assert_promise_is_kept("set", ["--budget=300K"], output=first)
            self.assert_promise_is_kept(first, ["--budget=9K"])

    def test_a_zip_of_the_set_is_fitted_as_its_folder_is(self):
        shutil.make_archive(self.folder / "set", "zip", self.folder / "set")
        words = ["--budget=400K"], "--protect=poster.png"
        self.assertEqual(self.assert_promise_is_kept("set.zip", *words)["total_bytes"],
                         self.assert_promise_is_kept("set", *words)["total_bytes"])

    def test_what_is_excluded_is_not_in_the_pack(self):
        words = ["--exclude=two.*", "--exclude=*.txt", "--exclude=a.png", "--exclude=shared.gltf"]
        self.assert_promise_is_kept("set", ["--budget=100K"], *words)
        self.assertEqual(sorted(self.files("out")),
                         [".berth-pack", "art/poster.png", "hills.obj", "one.gltf"])
        said = self.berth("cook", "set", "--fit", "-o", "out", *words, "--exclude=none").stderr
        self.assertEqual(said, "berth: warning: --exclude 'none' matches nothing\n")

    def test_nothing_is_written_if_no_plan_fits(self):
        result = self.berth("cook", "set", "--fit", "--budget=1K", "-o", "out", status=1)
        self.assertRegex(result.stdout, r"floor of [\d.]+ KiB, which is [\d.]+ \w+ over")
        self.assertFalse(os.path.exists(self.folder / "out"))

    def test_a_broken_file_is_named_and_the_rest_fits(self):
        self.write("set/broken.gltf", gltf()[:40])
        problem, result = self.berth_json("cook", "set", "--fit", "--budget=100K", "-o", "out",
                                          status=3)
        self.assertEqual(problem["path"], "set/broken.gltf")
        self.assertEqual(self.berth_json("check", "out")[-1]["total_bytes"],
                         result["fit"]["total_bytes"])

    def test_one_picture_and_wrong_usage(self):
        self.write("a.png", png(64, 64))
        self.assert_promise_is_kept("a.png", ["--budget", chain_bytes(32)], output="out.zip")
        for words in (["a.png", "--fit", "-o", "a.ktx2"], ["set", "--protect=a", "-o", "out"],
                      ["set", "--each", "-o", "out"]):
            self.berth("cook", *words, status=2)


@needs_corpus
class Real(CookTest):
    def test_scenes_at_a_half_a_quarter_and_a_sixteenth(self):
        """Among them Draco, upper bounds and Assimp. bench/fit.py has more."""
        for scene in ("gltf/FlightHelmet", "gltf/KenneyCity", "obj/spider", "fbx/kaykit",
                      "gltf/2CylinderEngine/draco", "usd/RoughnessTest", "usd/Teapot/DrawModes.usd",
                      "gltf/SunglassesKhronos"):
            whole = self.berth_json("check", CORPUS / scene, tool=RELEASE_TOOL)[-1]["total_bytes"]
            for divisor in (2, 4, 16):
                with self.subTest(scene=scene, divisor=divisor):
                    fit = self.assert_promise_is_kept(
                        CORPUS / scene, ["--budget", whole // divisor],
                        output="out.zip", tool=RELEASE_TOOL)
                    self.assert_nothing_could_be_undone(fit, whole // divisor)


if __name__ == "__main__":
    unittest.main()
