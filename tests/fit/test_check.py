"""`berth check --fit`: what is given up, and what is said when nothing is enough."""

import json
import random
import unittest

from fitting import FitTest
from models import busy_png, chain_bytes, dds, gltf, hills, png, squares

WHOLE = chain_bytes(256)
SQUARE = 80


class Choices(FitTest):
    def setUp(self):
        super().setUp()
        for number, name in enumerate("abc"):
            self.write(f"set/art/{name}.png", busy_png(256, 256, number))

    def changed(self, *words, **options):
        return {each["subject"] or each["path"]: (each["after"]["width"], each["after"]["format"])
                for each in self.fit(*words, **options)["changes"]}

    def test_a_set_that_fits_is_not_changed(self):
        fit = self.fit("set", "--budget", 3 * WHOLE)
        self.assertEqual((fit["total_bytes"], fit["changes"]), (3 * WHOLE, []))
        self.assertEqual(len(self.changed("set", "--budget", 3 * WHOLE - 1)), 1)

    def test_the_densest_texture_goes_first(self):
        for dense, listed in (
                ("a", [(1, "a", 1), (20, "b", 1)]), ("b", [(20, "a", 1), (1, "b", 1)]),
                ("a", [(1, "a", 16), (1, "b", 1)]), ("b", [(1, "a", 1), (1, "b", 16)])):
            self.write("set/m.gltf", squares(*((side, f"art/{name}.png", repeats)
                                               for side, name, repeats in listed)))
            self.assertEqual(self.changed("set/m.gltf", "--compress=never", "--budget", 2 * WHOLE),
                             {f"art/{dense}.png": (128, "rgba8")})

    def test_so_does_a_small_model_beside_a_large_one(self):
        for small, large in ("ab", "ba"):
            self.write("set/small.gltf", squares((0.1, f"art/{small}.png", 1)))
            self.write("set/large.gltf", squares((10, f"art/{large}.png", 1)))
            self.assertEqual(list(self.changed("set", "--exclude=c.png", "--budget", 2 * WHOLE)),
                             [f"art/{small}.png"])

    def test_a_flat_texture_gives_way_to_a_busy_one(self):
        self.write("set/m.gltf", squares((1, "art/a.png", 1), (1, "art/b.png", 1)))
        for flat, busy in ("ab", "ba"):
            self.write(f"set/art/{flat}.png", png(256, 256))
            self.write(f"set/art/{busy}.png", busy_png(256, 256))
            self.assertEqual(self.changed("set/m.gltf", "--compress=never",
                                          "--budget", WHOLE + chain_bytes(16) + 2 * SQUARE),
                             {f"art/{flat}.png": (16, "rgba8")})

    def test_only_the_part_of_an_atlas_that_is_used_counts(self):
        self.write("set/m.gltf", squares((1, "art/a.png", 0.25), (1, "art/b.png", 0.25)))
        for flat, busy in ("ab", "ba"):
            self.write(f"set/art/{flat}.png", busy_png(256, 256, 0, lambda x, y: max(x, y) > 100))
            self.write(f"set/art/{busy}.png", busy_png(256, 256, 0, lambda x, y: max(x, y) < 64))
            self.assertEqual(list(self.changed("set/m.gltf", "--compress=never",
                                               "--budget", WHOLE * 3 // 2)), [f"art/{flat}.png"])

    def test_a_texture_that_cannot_be_decoded_is_still_planned(self):
        whole = png(256, 256)
        self.write("bad.png", whole[:60] + bytes(20) + whole[80:])
        self.assertEqual(self.changed("bad.png", "--budget", WHOLE // 2), {"bad.png": (256, "bc7")})

    def test_blocks_are_the_device_s_own_and_come_before_a_visible_halving(self):
        for formats, words, after in ((["bc"], [], (256, "bc7")), (["astc"], [], (256, "astc-4x4")),
                                      ([], [], (128, "rgba8")),
                                      (["bc"], ["--compress=never"], (128, "rgba8"))):
            self.write("k.json", json.dumps({"gpu_budget": WHOLE // 2, "formats": formats}))
            self.assertEqual(self.changed("set/art/a.png", "--device=k.json", *words),
                             {"set/art/a.png": after})

    def test_shared_and_identical_images_are_one_change(self):
        self.write("set/art/copy.png", busy_png(256, 256, 0))
        for name, image in (("x", "a"), ("y", "a"), ("z", "copy")):
            self.write(f"set/{name}.gltf", squares((1, f"art/{image}.png", 1)))
        fit = self.fit("set", "--exclude=[bc].png", "--budget", WHOLE)
        self.assertEqual(fit["before_bytes"], WHOLE + 3 * SQUARE)
        self.assertEqual([each["users"] for each in fit["changes"]], [3])

    def test_protected_assets_and_textures_stay(self):
        self.write("set/heroes/fox.gltf", squares((1, "../art/a.png", 1)))
        self.write("set/wall.gltf", squares((1, "art/a.png", 1), (1, "art/b.png", 1)))
        for pattern, changed in (("heroes", "bc"), ("fox.*", "bc"), ("a.png", "bc"),
                                 ("wall.gltf", "c"), ("art/[bc].png", "a"),
                                 ("wall.gltf/**/b.png", "ac")):
            budget = (3 - len(changed)) * WHOLE + 9000
            self.assertEqual(sorted(name[-5] for name in self.changed(
                "set", "--protect", pattern, "--budget", budget)), list(changed), pattern)
        said = self.berth("check", "set", "--fit", "--protect=wolf", "--protect=a.png").stderr
        self.assertEqual(said, "berth: warning: --protect 'wolf' matches nothing\n")

    def test_each_asset_has_the_whole_budget(self):
        self.write("set/two.gltf", squares((1, "art/a.png", 1), (1, "art/b.png", 1)))
        self.write("set/one.gltf", squares((1, "art/a.png", 1)))
        fit = self.fit("set", "--each", "--budget", WHOLE + SQUARE)
        self.assertEqual({each["path"] for each in fit["changes"]}, {"set/two.gltf"})
        for asset in fit["assets"]:
            self.assertLessEqual(asset["total_bytes"], WHOLE + SQUARE)

    def test_meshes_get_coarser_when_that_shows_less(self):
        self.write("hills.obj", hills(40))
        whole = self.fit("hills.obj")["total_bytes"]
        fit = self.fit("hills.obj", "--budget", whole // 3)
        self.assertEqual({each["kind"] for each in fit["changes"]}, {"simplify"})
        self.assertGreater(fit["total_bytes"], whole // 4)
        self.assert_nothing_could_be_undone(fit, whole // 3)
        self.fit("hills.obj", "--budget", whole // 3, "--protect=*.obj", status=1)

    def test_any_set_fits_with_nothing_to_undo_on_any_number_of_threads(self):
        chance = random.Random(2)
        self.write("set/hills.obj", hills(20))
        for number in range(12):
            self.write(f"set/{number}.png", png(chance.randint(1, 300), chance.randint(1, 300)))
            self.write(f"set/{number}.gltf", squares(*(
                (chance.uniform(0.1, 9), f"{chance.randrange(12)}.png", chance.uniform(0.1, 9))
                for _ in range(2))))
        whole = self.fit("set")["total_bytes"]
        for budget in (whole // 2, whole // 4, whole // 16, whole // 100):
            fit = self.fit("set", "--budget", budget)
            self.assert_nothing_could_be_undone(fit, budget)
            self.assertEqual(self.fit("set", "--budget", budget, "--threads=1"), fit)


class Failures(FitTest):
    def test_the_floor_is_told_and_is_the_least_budget(self):
        self.write("set/a.png", png(256, 256))
        self.write("set/fixed.dds", dds(64))
        self.write("set/hills.obj", hills(20))
        for words in ([], ["--each"]):
            fit = self.fit("set", "--budget=1000", *words, status=1)
            floor = fit["floor_bytes"]
            self.assertEqual((fit["fits"], fit["over_bytes"]), (False, floor - 1000))
            self.assertTrue(self.fit("set", "--budget", floor, *words)["fits"])
            self.assertRegex(self.berth("check", "set", "--fit", "--budget", floor - 1, *words,
                                        status=1).stdout, r"FAIL .*floor of [\d.]+ KiB.* 1 B over")

    def test_a_damaged_mesh_is_named_and_the_rest_is_fitted(self):
        self.write("set/a.png", png(256, 256))
        model = json.loads(squares((1, "b.png", 1)))
        model["accessors"].append({"bufferView": 0, "componentType": 5125, "count": 6,
                                   "type": "SCALAR", "byteOffset": 20})
        del model["bufferViews"][0]["byteStride"]
        model["meshes"][0]["primitives"][0]["indices"] = 2
        self.write("set/b.png", png(4, 4))
        self.write("set/bad.gltf", json.dumps(model))
        self.berth("check", "set")
        problem, result = self.berth_json("check", "set", "--fit", "--budget=100K", status=3)
        self.assertRegex(problem["error"], "bad.gltf: .*index")
        self.assertEqual([each["path"] for each in result["fit"]["changes"]], ["set/a.png"])

    def test_wrong_usage(self):
        self.write("a.gltf", gltf())
        for words in (["--protect=a"], ["--fit", "--allow-streaming"],
                      ["--fit", "--device=desktop", "--device=ios-low"]):
            self.berth("check", "a.gltf", *words, status=2)


if __name__ == "__main__":
    unittest.main()
