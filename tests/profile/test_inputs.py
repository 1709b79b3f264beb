"""What `berth check` takes in: packs, and all but what --exclude names."""

import struct
import unittest
import zipfile

from models import chain_bytes, gltf, png
from tool import ToolTest

FILES = {"hero.gltf": gltf(10, ["art/skin.png"]).encode(), "art/skin.png": png(8, 8),
         "art/old/Poster.PNG": png(16, 16), "old/props/crate.gltf": gltf(20).encode(),
         "notes.txt": b"x", "art/layers.psd": b"x", "__MACOSX/._hero.gltf": b"x"}
HERO, POSTER, CRATE = "hero.gltf", "art/old/Poster.PNG", "old/props/crate.gltf"


def qpk(files):
    entries = b"".join(struct.pack("<I", len(name)) + name.encode() + struct.pack("<I", len(data))
                       + data for name, data in files.items())
    return struct.pack("<4s3I2Q", b"QPK\0", 1, 0, 32, 32 + len(entries), 2) + entries + b"{}"


class Inputs(ToolTest):
    def setUp(self):
        super().setUp()
        self.write("old/set.qpk", qpk(FILES))
        with zipfile.ZipFile(self.folder / "old/set.zip", "w", zipfile.ZIP_DEFLATED) as pack:
            for name, data in FILES.items():
                self.write(f"old/set/{name}", data)
                pack.writestr(name, data)

    def check(self, *words, **options):
        return self.berth_json("check", *words, **options)[-1]

    def paths(self, *words):
        return [asset["path"] for asset in self.check(*words)["assets"]]

    def test_a_pack_is_read_as_its_folder_is(self):
        self.write("base.json", self.berth("check", "old/set", "--json").stdout)
        for pack in ("old/set.zip", "old/set.qpk"):
            for words in ([pack], [pack, pack], [pack, "--root=old"]):
                result = self.check(*words, "--baseline=base.json")
                self.assertEqual([asset["path"] for asset in result["assets"]],
                                 [f"{pack}[{name}]" for name in (POSTER, HERO, CRATE)])
                self.assertEqual(result["total_bytes"], 360 + chain_bytes(8) + chain_bytes(16))
                self.assertEqual([each["path"] for each in result["passed_over"]],
                                 [f"{pack}[art/layers.psd]"])
                self.assertEqual(result["baseline"]["changes"], [])

    def test_a_bad_pack_is_named_and_the_rest_go_on(self):
        self.write("cut.zip", (self.folder / "old/set.zip").read_bytes()[:-30])
        self.write("empty.qpk", qpk({"notes.txt": b"x"}))
        *problems, result = self.berth_json("check", "cut.zip", "empty.qpk", "old/set", status=3)
        self.assertEqual([each["error"].split(": ")[0] for each in problems],
                         ["cut.zip", "empty.qpk"])
        self.assertEqual(result["geometry_bytes"], 360)
        said = self.berth("check", "old/set.zip", "--root=old/set", status=3)
        self.assertNotIn("hero", said.stdout + said.stderr)

    def test_an_output_does_not_replace_the_pack(self):
        self.berth("check", "old/set.zip", "--html=old/set.zip", status=2)

    def test_patterns(self):
        for pattern, left in (
                ("old", [HERO]), ("old/props/", [POSTER, HERO]), ("*.png", [HERO, CRATE]),
                ("./art/old", [HERO, CRATE]), ("art/**", [HERO, CRATE]),
                ("**/cr?te.*", [POSTER, HERO]), ("art/**/poster.png", [HERO, CRATE]),
                ("props/**/crate.gltf", [POSTER, HERO]), ("a*.png", [POSTER, HERO, CRATE]),
                ("[a-h]ERO.[!x]l*f", [POSTER, CRATE]), ("[!h]ero*", [POSTER, HERO, CRATE]),
                ("her", [POSTER, HERO, CRATE]), (HERO, [POSTER, CRATE])):
            for place, shown in (("old/set", "old/set/{}"), ("old/set.zip", "old/set.zip[{}]")):
                self.assertEqual(self.paths(place, "--exclude", pattern),
                                 [shown.format(name) for name in left], pattern)

    def test_a_model_that_stays_keeps_its_textures(self):
        result = self.check("old/set", "--exclude=art", "--exclude=props")
        self.assertEqual((result["total_bytes"], result["passed_over"]), (120 + chain_bytes(8), []))

    def test_what_is_excluded_is_no_problem(self):
        self.write("old/set/wip.glb", "glTF")
        said = self.berth("check", "old/set", "--exclude=wip.*", "--exclude=*.psd").stderr
        self.assertEqual(said, "")
        self.assertEqual(self.paths("old/set/wip.glb", "old/set/hero.gltf", "--exclude=*.glb"),
                         ["old/set/hero.gltf"])

    def test_matching_nothing_or_everything(self):
        said = self.berth("check", "old/set", "--exclude=*.psd", "--exclude=*.fbx").stderr
        self.assertEqual(said, "berth: warning: --exclude '*.fbx' matches nothing\n")
        self.assertIn("leaves no", self.berth("check", "old/set", "--exclude=*", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
