"""berth prewarm."""

import json
import resource
import unittest
import zipfile
from unittest import mock

from rgba_png import gradient_png
from tool import RELEASE_TOOL, ToolTest

MIB = 1 << 20
KIOSK = ("--backend", "null", "--total", "2G", "--available", "1G", "--process", "200M")
SMALL = gradient_png(20, 10)


class Prewarm(ToolTest):
    def played(self, *words, status=0):
        """The names of the pictures that were shown, and the objects printed."""
        result = self.berth("prewarm", *words, *KIOSK, "--dwell=0", "--watch", "--json",
                            status=status)
        names = [line.split(" ms: ")[1] for line in result.stderr.split("\n") if " shown " in line]
        return names, [json.loads(line) for line in result.stdout.splitlines()]

    def test_a_4k_show_is_warm_on_a_2_gib_machine(self):
        picture = gradient_png(3840, 2160)
        names = [self.write(f"{number}.png", picture) for number in range(4)]
        # The dwell is some twenty times what one picture takes.
        (run,) = self.berth_json("prewarm", *names, *KIOSK, "--dwell=1000", tool=RELEASE_TOOL)
        self.assertEqual((run["shown"], run["warm_hits"], run["loads"]), (4, 3, 4))
        self.assertEqual(run["peak_resident_bytes"], 44236220)
        self.assertTrue(44236220 <= run["peak_preparation_bytes"] <= 52 * MIB, run)

    def test_a_machine_with_nothing_to_spare_still_shows_everything(self):
        names = [self.write(f"{number}.png", SMALL) for number in range(3)]
        (run,) = self.berth_json("prewarm", *names, *KIOSK, "--available=100M", "--dwell=20")
        self.assertEqual((run["shown"], run["warm_hits"], run["peak_preparation_bytes"]), (3, 0, 0))

    def test_folders_and_packs_give_their_pictures_in_order(self):
        for name in ("10.png", "9.PNG", "._9.png", "notes.txt"):
            self.write(f"slides/{name}", SMALL)
        with zipfile.ZipFile(self.folder / "story.dat", "w", zipfile.ZIP_DEFLATED) as pack:
            pack.mkdir("bg")
            for name in ("bg/z.png", "script.json", "__MACOSX/._z.png", "bg/é"):
                pack.writestr(name, SMALL)
            pack.writestr("README", "not a picture")
            with pack.open("zip64.png", "w", force_zip64=True) as entry:
                entry.write(SMALL)
        names, _ = self.played("slides", "story.dat", "story.dat[bg/z.png]", "--threads=0")
        self.assertEqual(names, ["slides/9.PNG", "slides/10.png", "story.dat/bg/z.png",
                                 "story.dat/bg/é", "story.dat/zip64.png", "story.dat[bg/z.png]"])

    def test_sizes_and_offsets_may_lie_in_zip64_fields(self):
        # As in a pack of over 4 GiB. The first entry has only its sizes there, the empty one only
        # its offset.
        with mock.patch("zipfile.ZIP64_LIMIT", 0):
            with zipfile.ZipFile(self.folder / "large.zip", "w") as pack:
                pack.writestr("1.png", SMALL)
                pack.writestr("empty", "")
                pack.writestr("2.png", SMALL)
                pack.writestr("3.png", SMALL, zipfile.ZIP_DEFLATED)
        names, _ = self.played("large.zip", "--threads=0")
        self.assertEqual(names, [f"large.zip/{number}.png" for number in (1, 2, 3)])

    def test_bad_inputs_fail_alone_and_once(self):
        self.write("good.png", SMALL)
        self.write("cut.png", SMALL[:-30])
        self.write("cut.zip", b"PK\3\4")
        self.write("empty/notes.txt", "")
        names, (*errors, run) = self.played("cut.png", "good.png", "gone.png", "cut.zip", "empty",
                                            "good.png", status=3)
        self.assertEqual((names, run["shown"]), (["good.png"] * 2, 2))
        self.assertEqual([error["path"] for error in errors],
                         ["cut.zip", "empty", "cut.png", "gone.png"])
        for error, cause in zip(errors, ("zip directory", "no pictures", "truncated", "no such")):
            self.assertRegex(error["error"], f"^{error['path']}: .*{cause}")

    def test_a_trace_and_a_timeline_are_written_whole_or_not_at_all(self):
        self.write("a.png", SMALL)
        words = ("prewarm", "a.png", *KIOSK, "--trace=trace.json", "--html=page.html")
        self.berth(*words)
        written = {path.name: path.read_bytes() for path in self.folder.iterdir()}
        self.assertIn("a.png", str(json.loads(written["trace.json"])))
        self.assertIn(b"a.png", written["page.html"])

        def fill_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))

        self.assertIn("cannot write", self.berth(*words, preexec_fn=fill_disk, status=3).stderr)
        with self.start(*words, "a.png", "--dwell=60000", "--watch") as interrupted:
            interrupted.stderr.readline()
            interrupted.terminate()
        self.assertEqual({path.name: path.read_bytes() for path in self.folder.iterdir()}, written)

    def test_root_confines_the_show(self):
        self.write("root/in.png", SMALL)
        (self.folder / "root/link.png").symlink_to(self.write("out.png", SMALL))
        names, (*errors, _) = self.played("--root=root", "root/in.png", "in.png", "out.png",
                                          "link.png", "root/link.png", status=3)
        self.assertEqual(names, ["in.png"] * 2)
        self.assertEqual(["outside" in error["error"] for error in errors], [True] * 3)


if __name__ == "__main__":
    unittest.main()
