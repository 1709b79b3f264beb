"""`berth check` does not pass what will not work, and says what it has not looked at."""

import json
import random
import shutil
import struct
import unittest

from models import chain_bytes, dds, gltf, png
from tool import CORPUS, ToolTest

RELEASED = CORPUS.with_name("released")


def bc1_ktx2(key, value):
    """One block, with one entry of metadata."""
    text = f"{key}\0{value}\0".encode()
    entry = struct.pack("<I", len(text)) + text + bytes(-len(text) % 4)
    descriptor = struct.pack("<2I2H8BQH2B3I", 44, 0, 2, 40, 128, 1, 2, 0, 3, 3, 0, 0, 8,
                             0, 63, 0, 0, 0, 0xffffffff)
    return (b"\xabKTX 20\xbb\r\n\x1a\n"
            + struct.pack("<13I5Q", 132, 1, 4, 4, 0, 0, 1, 1, 0, 104, 44, 148, len(entry), 0, 0,
                          176, 8, 8)
            + descriptor + entry).ljust(184, b"\0")


class GateTest(ToolTest):
    def check(self, *words, **options):
        return self.berth_json("check", *words, **options)[-1]

    def make_baseline(self, *words):
        self.write("base.json", self.berth("check", *words, "--json").stdout)

    def changes(self, *words, **options):
        result = self.check(*words, "--baseline", self.folder / "base.json", **options)
        return {each["path"]: each["after_bytes"] - each["before_bytes"]
                for each in result["baseline"]["changes"]}


class Baselines(GateTest):
    GATE = ("--baseline=base.json", "--max-growth=0")

    def test_each_device_is_compared_with_its_own_total(self):
        self.write("set/wide.png", png(8192, 8))
        self.make_baseline("set", "--device=ios-low")
        self.check("set", "--device=arm-board", "--device=ios-low", *self.GATE)
        self.write("set/new.gltf", gltf(10))
        for devices in (["ios-low", "arm-board"], ["arm-board", "ios-low"], ["arm-board"]):
            words = ["set", *(f"--device={name}" for name in devices)]
            result = self.check(*words, *self.GATE, status=1)
            self.assertEqual([(each["name"], each["after_bytes"] - each["before_bytes"])
                              for each in result["baseline"]["devices"]],
                             [(name, 120) for name in devices])
            self.assertEqual(self.changes(*words), {"set/new.gltf": 120})

    def test_growth_that_only_the_first_device_sees(self):
        self.write("set/wide.png", png(4096, 8))
        words = ("set", "--device=ios-low", "--device=arm-board")
        self.make_baseline(*words)
        self.write("set/wide.png", png(8192, 16))
        self.assertIn("on ios-low", self.check(*words, *self.GATE, status=1)["conclusion"])

    def test_a_device_is_known_by_its_limits_and_not_its_name(self):
        def kiosk(**keys):
            self.write("k.json", json.dumps({"name": "kiosk", "gpu_budget": "1G", **keys}))

        self.write("set/a.png", png(256, 256))
        kiosk(max_texture_side=128)
        self.make_baseline("set", "--device=k.json")
        kiosk(max_texture_side=128, name="renamed", gpu_budget="2G")
        self.check("set", "--device=k.json", *self.GATE)
        self.assertEqual(self.changes("set", "--device=desktop"), {})
        for keys in ({"max_texture_side": 64}, {"max_texture_side": 128, "single_level": True}):
            kiosk(**keys)
            said = self.berth("check", "set", "--device=k.json", *self.GATE, status=2).stderr
            self.assertRegex(said, "base.json: .*'kiosk'")

    def test_assets_are_matched_by_their_path_within_the_set(self):
        self.write("copy/a.gltf", gltf(1))
        self.write("copy/sub/a.gltf", gltf(2))
        shutil.copytree(self.folder / "copy", self.folder / "far/moved")
        spellings = ("copy", "./copy/", "copy//.", self.folder / "copy", "far/moved", "far/../copy")
        for before in spellings[:4]:
            self.make_baseline(before)
            for after in spellings:
                self.assertEqual(self.changes(after), {}, (before, after))
            self.assertEqual(self.changes(".", cwd=self.folder / "copy"), {})
        self.write("copy/sub/a.gltf", gltf(5))
        self.assertEqual(self.changes("./copy"), {"./copy/sub/a.gltf": 36})

    def test_a_set_that_gains_a_folder_or_moves_a_file(self):
        self.write("set/x/a.gltf", gltf(1))
        self.make_baseline("set")
        self.write("more/x/a.gltf", gltf(2))
        self.assertEqual(self.changes("./set", "./more"), {"./more/x/a.gltf": 24})
        shutil.move(self.folder / "set/x", self.folder / "set/y")
        self.assertEqual(self.changes("set"), {"set/x/a.gltf": -12, "set/y/a.gltf": 12})


class SharedImages(GateTest):
    GROWTH = chain_bytes(64) - chain_bytes(32)

    def setUp(self):
        super().setUp()
        self.write("set/atlas.png", png(32, 32))
        self.write("set/own.png", png(32, 32, 1))
        self.write("set/a.gltf", gltf(1, ["atlas.png", "own.png"]))
        self.write("set/b.gltf", gltf(2, ["atlas.png"]))
        self.make_baseline("set")

    def test_a_shared_image_changes_once_and_another_with_its_model(self):
        self.write("set/atlas.png", png(64, 64))
        self.write("set/own.png", png(64, 64, 1))
        self.assertEqual(self.changes("set"),
                         {"set/atlas.png": self.GROWTH, "set/a.gltf": self.GROWTH})

    def test_the_changes_add_up_to_the_total(self):
        chance = random.Random(1)
        for _ in range(8):
            shutil.rmtree(self.folder / "set")
            names = [f"{number}.png" for number in range(4)]
            for name in names:
                self.write(f"set/{name}", png(chance.choice([8, 16]), 8, chance.randrange(2)))
            for name in chance.sample("abcde", 3):
                self.write(f"set/{name}.gltf",
                           gltf(chance.randint(1, 2), chance.sample(names, chance.randrange(3))))
            result = self.check("set", "--baseline=base.json")
            self.assertEqual(sum(each["after_bytes"] - each["before_bytes"]
                                 for each in result["baseline"]["changes"]),
                             result["total_bytes"] - result["baseline"]["total_bytes"])
            self.make_baseline("set")

    def test_gaining_or_losing_a_user_changes_no_image(self):
        self.write("set/b.gltf", gltf(2, ["own.png"]))
        self.assertEqual(self.changes("set"), {})

    def test_a_baseline_without_images_says_that_changes_overlap(self):
        old = json.loads((self.folder / "base.json").read_text())
        for holder in (old, *old["assets"]):
            del holder["images"]
        self.write("base.json", json.dumps(old))
        self.write("set/atlas.png", png(64, 64))
        self.assertEqual(self.changes("set"),
                         {"set/a.gltf": self.GROWTH, "set/b.gltf": self.GROWTH})
        self.assertIn("counts in each", self.berth("check", "set", "--baseline=base.json").stdout)

    def test_what_cannot_be_read_is_no_saving(self):
        self.write("set/atlas.png", png(32, 32)[:10])
        result = self.check("set", "--baseline=base.json", status=3)["baseline"]
        self.assertEqual(([each["path"] for each in result["unreadable"]], result["changes"],
                          result["comparable"]), (["set/a.gltf", "set/b.gltf"], [], False))
        self.assertRegex(self.berth("check", "set", "--baseline=base.json", status=3).stdout,
                         r"unknown  in all.*\n *unreadable  set/a.gltf")


class Refusals(GateTest):
    def test_an_image_that_a_chosen_device_refuses_fails_by_name(self):
        self.write("set/lone.dds", dds(4))
        self.write("set/art/skin.dds", dds(8))
        self.write("set/model.gltf", gltf(3, ["art/skin.dds"]))
        self.check("set")
        for words in (["--device=ios-low"], ["--device=ios-low", "--device=desktop"],
                      ["--device=ios-low", "--each", "--allow-streaming", "--top=0"]):
            result = self.check("set", *words, status=1)
            refused = result["devices"][0]["refused"]
            self.assertEqual([(each["path"], each["image"]) for each in refused],
                             [("set/lone.dds", ""), ("set/model.gltf", "art/skin.dds")])
            self.assertRegex(self.berth("check", "set", *words, status=1).stdout,
                             r"set/lone.dds is bc1.*ios-low.*\n.*set/model.gltf: art/skin.dds is")

    def test_each_device_takes_what_its_kind_of_gpu_does(self):
        self.write("a.png", png(8, 8))
        formats = ("astc4x4", "bc1", "bc5", "bc7")
        for name in formats:
            self.berth("cook", "a.png", "-o", self.folder / f"{name}.ktx2", "--format", name)
        self.write("wide.png", png(32768, 1))
        self.write("dxt.json", '{"gpu_budget": "1G", "formats": ["s3tc", "rgtc"]}')
        self.write("bptc.json", '{"gpu_budget": "1G", "formats": ["bptc", "astc"]}')
        self.write("any.json", '{"gpu_budget": "1G"}')
        for device, lacks, side in (
                ("desktop", formats[:1], 16384), ("macos", formats[:1], 16384),
                ("ios-low", formats[1:], 16384), ("android-high", formats[1:], 8192),
                ("android-low", formats[1:], 4096), ("any.json", (), 32768),
                ("dxt.json", ("astc4x4", "bc7"), 32768), ("bptc.json", ("bc1", "bc5"), 32768)):
            result = self.check("wide.png", *(f"{name}.ktx2" for name in formats),
                                "--device", device, status=1 if lacks else 0)
            self.assertEqual([each["path"] for each in result["devices"][0]["refused"]],
                             [f"{name}.ktx2" for name in lacks])
            self.assertEqual(result["assets"][0]["texture_bytes"], (2 * side - 1) * 4)

    def test_so_does_one_that_is_too_large(self):
        self.write("a.dds", dds(16))
        self.write("k.json", '{"gpu_budget": "1G", "max_texture_side": 8}')
        self.assertRegex(self.check("a.dds", "--device=k.json", status=1)["conclusion"],
                         "a.dds stores no level within the 8 pixels")

    def test_so_does_one_that_no_device_could_load(self):
        self.write("set/fine.ktx2", bc1_ktx2("KTXorientation", "rd"))
        self.check("set")
        self.write("set/up.ktx2", bc1_ktx2("KTXorientation", "ru"))
        self.write("set/mixed.ktx2", bc1_ktx2("KTXswizzle", "bgra"))
        self.write("set/model.gltf", gltf(3, ["mixed.ktx2"]))
        for words in ([], ["--device=macos"], ["--budget=1G"]):
            swizzled, flipped = self.check("set", *words, status=1)["devices"][0]["refused"]
            self.assertEqual((swizzled["path"], swizzled["image"], flipped["path"]),
                             ("set/model.gltf", "mixed.ktx2", "set/up.ktx2"))
            self.assertIn("KTXswizzle", swizzled["cause"])
            self.assertIn("cannot be flipped", flipped["cause"])
        self.berth("load", "set/up.ktx2", "--backend=null", status=3)


class Unread(GateTest):
    def test_pictures_and_models_that_are_passed_over_are_named(self):
        others = ["set/a.jxl", "set/b.TIF", "set/c.exr", "set/d.psd", "set/e.max", "set/f.blend"]
        for name in (*others, "set/notes.txt", "set/.hidden.tif"):
            self.write(name, "x")
        self.assertIn("a.jxl: passed over", self.berth("check", "set", status=3).stderr)
        self.write("set/z.png", png(4, 4))
        result = self.check("set")
        self.assertEqual([each["path"] for each in result["passed_over"]], others)
        self.assertIn("passed over", result["conclusion"])
        for words, named in ((["check"], others), (["profile"], others),
                             (["prewarm", "--backend=null"], others[:4])):
            lines = self.berth(*words, "set").stderr.splitlines()
            self.assertEqual([line.split(": ")[2] for line in lines], named)

    def test_a_file_that_a_model_uses_is_not_passed_over(self):
        self.write("set/really-png.tif", png(4, 4))
        self.write("set/a.gltf", gltf(3, ["really-png.tif"]))
        result = self.check("set")
        self.assertEqual((result["passed_over"], result["texture_bytes"]), ([], chain_bytes(4)))

    def test_there_is_no_verdict_when_nothing_was_read(self):
        self.write("set/a.glb", "glTF")
        for words in (["set"], ["set", "--each"], ["absent.png"]):
            result = self.check(*words, status=3)
            self.assertEqual({each["verdict"] for each in (result, *result["devices"])},
                             {"unknown"})
            self.assertNotIn("fits", self.berth("check", *words, status=3).stdout)
        self.write("set/b.png", png(4, 4))
        self.assertNotIn("fits whole\n", self.berth("check", "set", status=3).stdout)

    def test_the_page_does_not_change_the_verdict(self):
        self.write("torn.png", png(32, 32)[:-16] + bytes(4) + png(32, 32)[-12:])
        for words, status in (([], 0), (["--budget=1"], 1), (["--pixels"], 3)):
            plain = self.berth("check", "torn.png", *words, status=status)
            paged = self.berth("check", "torn.png", *words, "--html=page.html", status=status)
            self.assertEqual(paged.stdout, plain.stdout)
            self.assertEqual(paged.stderr.count("torn.png"), 1, paged.stderr)


@unittest.skipUnless(RELEASED.is_dir(), "no files from a released version")
class Released(GateTest):
    def test_the_cooked_file_loads_whole(self):
        run, = self.berth_json("load", "sky.ktx2", "--backend=null", cwd=RELEASED)
        baseline = json.loads((RELEASED / "baseline.json").read_text())
        self.assertEqual((run["resident_textures"], run["uploaded_bytes"]),
                         (1, baseline["texture_bytes"]))

    def test_the_device_file_and_the_baseline_still_gate(self):
        words = ["--device", RELEASED / "kiosk.json", "--allow-streaming",
                 "--baseline", RELEASED / "baseline.json", "--max-growth=0"]
        shutil.copytree(RELEASED / "assets", self.folder / "assets", copy_function=shutil.copyfile)
        (self.folder / "assets").chmod(0o755)
        result = self.check("assets", *words)
        self.assertEqual((result["device"], result["baseline"]["changes"]), ("kiosk", []))
        built_in = [[f"--device={name}", *words[2:]] for name in ("desktop", "ios-low", "headset")]
        for other in (*built_in, words[2:], ["--budget=1G", *words[2:]]):
            self.check("assets", *other)
        self.write("assets/more.png", png(1, 1))
        for other in (words, *built_in):
            self.check("assets", *other, status=1)


if __name__ == "__main__":
    unittest.main()
