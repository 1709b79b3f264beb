"""`berth check` counts identical images as loading does."""

import base64
import json
import pathlib
import random
import re
import unittest

from models import chain_bytes, dds, gltf, png
from tool import ToolTest

ATLAS = png(256, 256, 7, speck=True)


def embedded(image):
    return "data:image/png;base64," + base64.b64encode(image).decode()


def bytes_read():
    """By this process and the children that it has waited for."""
    return int(pathlib.Path("/proc/self/io").read_text().split()[1])


class Copies(ToolTest):
    def check(self, *words, **options):
        return self.berth_json("check", *words, **options)[-1]

    def write_kit(self, props):
        for i in range(props):
            self.write(f"kit/{i:03}.gltf", gltf(3 + i, [embedded(ATLAS)], lines=True))

    def test_a_kit_of_props_that_each_embed_one_atlas(self):
        self.write_kit(203)
        self.write("kit/loose.png", ATLAS)
        self.write("small.json", '{"gpu_budget": "1M", "max_texture_side": 128}')
        result = self.check("kit", "--device=small.json", "--device=ios-low",
                            "--html=page.html")
        self.assertEqual([each["texture_bytes"] for each in result["devices"][:2]],
                         [chain_bytes(128), chain_bytes(256)])
        self.assertEqual((result["image_count"], result["least_bytes"]),
                         (1, 205 * 12 + chain_bytes(64)))
        self.assertEqual({each["texture_bytes"] for each in result["assets"]}, {chain_bytes(256)})
        self.assertEqual([(each["saves_bytes"], each["saves_from"]) for each in result["advice"]
                          if each["kind"] == "duplicate"], [(len(ATLAS), "file")] * 203)

        page = (self.folder / "page.html").read_text()
        data = json.loads(re.search(r'id="data">(.*?)</script>', page, re.S)[1])
        self.assertEqual([(each["users"], each["bytes"]) for each in data["images"]],
                         [(204, chain_bytes(256))])
        self.assertEqual([[use["image"] for use in each["images"]] for each in data["assets"]],
                         [[0]] * 204)

    def test_loading_uploads_what_was_counted(self):
        self.write_kit(20)
        self.write("kit/loose.png", ATLAS)
        self.write("kit/two.gltf", gltf(3, [embedded(ATLAS), "loose.png"]))
        run, = self.berth_json("load", "--backend=null", *sorted(self.folder.glob("kit/*.gltf")))
        self.assertEqual((run["resident_textures"], self.check("kit")["texture_bytes"]),
                         (2, 2 * chain_bytes(256)))

    def test_two_within_one_asset_stay_two(self):
        self.write_kit(3)
        self.write("kit/a.png", ATLAS)
        self.write("kit/b.png", ATLAS)
        self.write("kit/both.gltf", gltf(3, ["a.png", "b.png"]))
        result = self.check("kit")
        self.assertEqual(result["texture_bytes"], 2 * chain_bytes(256))
        self.assertEqual([(each["subject"], each["saves_bytes"]) for each in result["advice"]
                          if each["kind"] == "duplicate" and each["saves_from"] == "gpu"],
                         [("b.png", chain_bytes(256))])

    def test_each_content_and_usage_costs_what_the_asset_with_most_of_it_has(self):
        slots = ("emissiveTexture", "normalTexture")
        for seed in range(8):
            dice, most = random.Random(seed), {}
            shades = [dice.randrange(3) for _ in range(8)]
            for number, shade in enumerate(shades):
                self.write(f"art/{number}.png", png(16 << shade // 2, 16 << shade // 2, shade))
            for asset in range(6):
                uses = [(number, dice.choice(slots))
                        for number in dice.sample(range(len(shades)), dice.randint(1, 4))]
                model = json.loads(gltf(3, [f"../art/{number}.png" for number, _ in uses]))
                model["materials"] = [{slot: {"index": i}} for i, (_, slot) in enumerate(uses)]
                self.write(f"set/{asset}.gltf", json.dumps(model))
                kinds = [(shades[number], slot) for number, slot in uses]
                most.update({kind: max(most.get(kind, 0), kinds.count(kind)) for kind in kinds})
            self.assertEqual(self.check("set")["texture_bytes"],
                             sum(count * chain_bytes(16 << shade // 2)
                                 for (shade, _), count in most.items()), seed)

    @unittest.skipUnless(pathlib.Path("/proc/self/io").exists(), "reads are not counted here")
    def test_different_files_of_one_size_are_not_read_whole(self):
        count, blank = 200, dds(1024)
        for i in range(count):
            with self.write(f"set/{i}.dds", blank[:128]).open("r+b") as file:
                file.seek(len(blank) - 2)
                file.write(bytes([i, 1]))
        before = bytes_read()
        self.assertEqual(self.check("set")["texture_bytes"], count * (len(blank) - 128))
        self.assertLess(bytes_read() - before, count * len(blank) // 8)


if __name__ == "__main__":
    unittest.main()
