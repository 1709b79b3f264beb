"""`berth cook PATH... -o DIR|OUT.zip`."""

import os
import resource
import shutil
import signal
import struct
import time
import unittest
import zipfile

from models import gltf, hills, png
from rgba_png import gradient_png
from tool import ToolTest

BARE = ("--backend", "null")


def tree(folder):
    return {str(path.relative_to(folder)): path.read_bytes()
            for path in folder.rglob("*") if path.is_file()}


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 19, 1 << 19))


class CookTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.write("art/tex/wall.png", gradient_png(128, 64))
        self.write("art/levels/a.gltf", gltf(images=["../tex/wall.png"]))
        self.write("art/levels/b.gltf", gltf(30, images=["../tex/wall.png"]))
        self.write("art/hills.obj", "mtllib hills.mtl\nusemtl m\n" + hills(30))
        self.write("art/hills.mtl", "newmtl m\nKd 1 0 0\nnorm tex/wall.png\n")
        self.write("art/title.png", png(32, 32))
        self.write("art/notes/read me.txt", "hello")
        self.write("art/empty.cfg", "")
        self.write("art/.hidden", "")

    def cook(self, *words, output="out", **options):
        return self.berth_json("cook", "art", "-o", output, *words, **options)[-1]

    def test_paths_stay_and_other_files_are_copied(self):
        result = self.cook()
        pack = tree(self.folder / "out")
        self.assertEqual(sorted(pack), [
            ".berth-pack", "empty.cfg", "hills.obj", "levels/a.gltf", "levels/b.gltf",
            "notes/read me.txt", "tex/wall.png", "tex/wall.png.2.berth", "title.png"])
        self.assertEqual(pack["notes/read me.txt"], b"hello")
        self.assertEqual([result[key] for key in ("cooked", "copied", "taken_in", "failed")],
                         [5, 2, 1, 0])
        self.assertEqual(sorted(os.listdir(self.folder)), ["art", "out"])
        for name in "title.png", "tex/wall.png", "hills.obj":
            self.assertEqual(self.berth_json("profile", f"out/{name}")[0]["format"], "cooked")

    def test_check_states_what_loading_uploads(self):
        names = ["hills.obj", "levels/a.gltf", "levels/b.gltf", "title.png"]
        for words in ([], ["--compress", "never"], ["--device", "ios-low"]):
            device = words if "--device" in words else []
            for output, form in ("out", "out/{}"), ("out.zip", "out.zip[{}]"):
                self.cook(*words, output=output)
                load = self.berth_json("load", *map(form.format, names), *BARE, *device)[0]
                check = self.berth_json("check", output, *device)[-1]
                self.assertEqual(load["uploaded_bytes"], check["total_bytes"])
                self.assertEqual((load["absent_meshes"], load["missing_textures"]), (0, 0))

    def test_a_short_budget_builds_nothing(self):
        self.cook()
        loads = [self.berth_json("load", f"{folder}/hills.obj", "--budget", "16K", *BARE)[0]
                 for folder in ("art", "out")]
        self.assertEqual([load["builds"] > 0 for load in loads], [True, False])
        self.assertEqual((loads[1]["resident_meshes"], loads[1]["derived_bytes"]), (3, 0))
        self.assertGreater(loads[1]["reduced_meshes"], 0)

    def test_the_same_input_gives_the_same_bytes(self):
        self.write("art/odd.gltf", gltf(images=["TEX\\\\wall.png"]))
        shutil.copytree(self.folder / "art", self.folder / "else/where")
        for output in "a", "a.zip":
            self.cook("--threads", 1, output=output)
            self.berth("cook", self.folder / "else/where", "-o", "b" + output, "--threads", 4)
        self.assertEqual(tree(self.folder / "a"), tree(self.folder / "ba"))
        self.assertEqual((self.folder / "a.zip").read_bytes(),
                         (self.folder / "ba.zip").read_bytes())

    def test_a_zip_is_the_folder_with_aligned_entries(self):
        self.cook()
        self.cook(output="out.zip")
        pack, data = tree(self.folder / "out"), (self.folder / "out.zip").read_bytes()
        del pack[".berth-pack"]
        with zipfile.ZipFile(self.folder / "out.zip") as archive:
            self.assertEqual({name: archive.read(name) for name in archive.namelist()}, pack)
            for entry in archive.infolist():
                lengths = struct.unpack_from("<HH", data, entry.header_offset + 26)
                self.assertEqual((entry.header_offset + 30 + sum(lengths)) % 16, 0)

    def test_a_zip_of_the_sources_gives_what_their_folder_does(self):
        self.write("art/é [old]/a[1].png", png(8, 8))
        self.write("art/é [old]/b].txt", "b" * 100000)
        self.write("art/c[.txt", "c")
        self.write("art/loud.gltf", gltf(images=["TEX\\Wall.PNG"]))
        shutil.make_archive(self.folder / "art", "zip", self.folder / "art")
        for number, words in enumerate(([], ["--exclude=levels", "--exclude=*.obj"], ["--root=."])):
            self.cook(*words, output=f"folder{number}")
            self.berth("cook", "art.zip", "-o", f"zip{number}", *words)
            zipped, loose = (tree(self.folder / f"{kind}{number}") for kind in ("zip", "folder"))
            self.assertEqual({name for name, _ in zipped.items() ^ loose.items()}, set())
        again = self.berth_json("cook", "art.zip", "-o", "zip0")[-1]
        self.assertEqual((again["cooked"], again["copied"]), (0, 0))

    def test_a_bad_zip_of_sources_is_named(self):
        for name, entry in ("climbs.zip", "../a.txt"), ("damaged.zip", "a.txt"):
            with zipfile.ZipFile(self.folder / name, "w") as archive:
                archive.writestr(entry, "first")
                archive.writestr("b.txt", "second")
            self.write(name, (self.folder / name).read_bytes().replace(b"first", b"worst"))
        said = self.berth("cook", "climbs.zip", "damaged.zip", "-o", "out", status=3).stderr
        self.assertRegex(said, r"climbs.zip: .*'\.\.'")
        self.assertRegex(said, r"damaged.zip\[a.txt\]: .*checksum")
        self.assertEqual(sorted(tree(self.folder / "out")), [".berth-pack", "b.txt"])
        self.assertEqual(sorted(os.listdir(self.folder)),
                         ["art", "climbs.zip", "damaged.zip", "out"])

    def test_only_what_changed_is_made_again(self):
        for output in "out", "out.zip":
            self.cook(output=output)
            self.assertEqual(self.cook(output=output)["cooked"], 0)
        mtl = self.folder / "art/hills.mtl"
        before = mtl.stat()
        mtl.write_text(mtl.read_text().replace("1 0 0", "0 1 0"))
        os.utime(mtl, ns=(before.st_atime_ns, before.st_mtime_ns))
        for output in "out", "out.zip":
            self.assertEqual(self.cook(output=output)["cooked"], 1)

        self.write("art/tex/wall.png", gradient_png(64, 64))
        (self.folder / "art/title.png").unlink()
        self.write("out/notes/mine.txt", "kept")
        self.assertEqual(self.cook()["cooked"], 4)
        damaged = bytearray((self.folder / "out/hills.obj").read_bytes())
        damaged[-1] ^= 1
        self.write("out/hills.obj", damaged)
        self.assertEqual(self.cook()["cooked"], 1)
        self.cook(output="fresh")
        self.assertEqual(tree(self.folder / "out"),
                         {**tree(self.folder / "fresh"), "notes/mine.txt": b"kept"})
        self.assertEqual(self.cook("--compress", "never")["cooked"], 4)

    def test_an_image_that_many_models_hold_is_stored_once(self):
        for number in range(300):
            self.write(f"many/{number % 2}/{number}.gltf", gltf(3 + number, images=["../../w.png"]))
        self.write("w.png", gradient_png(256, 256))
        result = self.berth_json("cook", "many", "-o", "out")[0]
        self.assertLess(result["file_bytes"], 300 * 8000)
        self.assertEqual(len(list((self.folder / "out").glob("*.berth"))), 1)
        load = self.berth_json("load", "out/0/0.gltf", "out/1/99.gltf", *BARE)[0]
        self.assertEqual(load["uploaded_bytes"], 87408 + 12 * (3 + 102))

    def test_broken_files_are_named_and_the_rest_is_cooked(self):
        self.write("art/cut.glb", b"glTF\2\0\0\0")
        self.write("art/bad.png", gradient_png(64, 64)[:-40])
        self.write("art/tex/cut.png", gradient_png(64, 32)[:-40])
        self.write("art/uses.gltf", gltf(images=["tex/cut.png"]))
        os.mkfifo(self.folder / "art/pipe")
        for _ in range(2):
            said = self.berth("cook", "art", "-o", "out", status=3).stderr
            for name in "cut.glb", "bad.png", "cut.png", "pipe":
                self.assertIn(name, said)
        self.berth("load", "out/hills.obj", *BARE)
        self.assertIn("cut.png", self.berth("load", "out/uses.gltf", *BARE, status=3).stderr)
        self.assertFalse((self.folder / "out/cut.glb").exists())

    def test_damage_and_mixed_packs_are_refused(self):
        self.cook()
        self.write("out/tex/wall.png", (self.folder / "out/tex/wall.png.2.berth").read_bytes())
        self.assertIn("not the picture that the model was cooked with",
                      self.berth("load", "out/levels/a.gltf", *BARE, status=3).stderr)
        self.assertIn("the target lacks bc7", self.berth(
            "load", "out/hills.obj", "--device", "ios-low", *BARE, status=3).stderr)
        whole = (self.folder / "out/hills.obj").read_bytes()
        for cause, data in ("truncated", whole[:-1]), ("checksum", whole[:-9] + b"123456789"):
            self.write("out/hills.obj", data)
            self.assertIn(cause, self.berth("load", "out/hills.obj", "--budget", "1G", *BARE,
                                            status=3).stderr)

    def test_it_never_writes_into_its_inputs_or_over_other_things(self):
        self.cook(output="out.zip")
        self.write("mine/a.txt", "mine")
        with zipfile.ZipFile(self.folder / "mine.zip", "w") as archive:
            archive.writestr("a.txt", "mine")
        self.cook()
        self.write("uses.gltf", gltf(images=["out/title.png"]))
        os.symlink("art", self.folder / "link")
        before = tree(self.folder)
        for source, output in (("art", "art"), ("art", "art/new/out"), ("art", "link/o.zip"),
                               ("art/levels", "art"), ("art", "mine"), ("art", "mine.zip"),
                               ("art", "mine/a.txt"), ("uses.gltf", "out"), ("out", "out"),
                               ("out.zip", "out.zip")):
            self.assertIn("will not", self.berth("cook", source, "-o", output, status=2).stderr)
        self.berth("cook", "art", "art/title.png", "-o", "twice", status=2)
        self.berth("cook", "art", "-o", "new", "--format", "bc7", status=2)
        self.assertEqual(tree(self.folder), before)

    def test_an_interrupt_or_a_full_disk_leaves_the_old_output(self):
        for output in "out", "out.zip":
            self.cook(output=output)
        before = tree(self.folder / "out"), (self.folder / "out.zip").read_bytes()
        self.write("art/hills.obj", hills(250))
        for output, number in ("out", signal.SIGINT), ("out.zip", signal.SIGKILL):
            process = self.start("cook", "art", "-o", output)
            room = self.folder / f".{output}.cooking"
            while not (room / "pack").exists() and process.poll() is None:
                time.sleep(0.001)
            process.send_signal(signal.SIGSTOP)
            self.assertIn("another cook", self.berth("cook", "art/levels", "-o", output,
                                                     status=3).stderr)
            process.send_signal(number)
            process.send_signal(signal.SIGCONT)
            self.assertEqual(process.wait(), -number)
            self.assertEqual(room.exists(), number == signal.SIGKILL)
        (self.folder / "art/hills.obj").unlink()
        self.write("art/big.dat", bytes(1 << 20))
        for output in "out", "out.zip":
            result = self.berth("cook", "art", "-o", output, status=3, preexec_fn=limit_file_size)
            self.assertIn("cannot write", result.stderr)
        self.assertEqual((tree(self.folder / "out"), (self.folder / "out.zip").read_bytes()),
                         before)
        self.assertEqual(sorted(os.listdir(self.folder)), ["art", "out", "out.zip"])


if __name__ == "__main__":
    unittest.main()
