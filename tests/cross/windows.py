"""The library and berth.exe under Wine, beside this machine's."""

import contextlib
import json
import os
import pathlib
import pty
import random
import re
import shutil
import subprocess
import unittest
import zipfile

from folder import FolderTest
from libraries import ForWindows
from models import hills
from rgba_png import rgba_png
from rig import BUILD, CORPUS, CROSS, HERE, build_everything, portable_output, run, write_inputs

needs_corpus = unittest.skipUnless(CORPUS.is_dir(), "no folder of real files")

PICTURES = ".png .jpg .webp .ktx2 .dds .tga .hdr".split()
MODELS = ".gltf .glb .fbx .obj .ply .stl .usd .usda .usdc .usdz".split()
# What two runs on one machine differ in too. Windows has another inflater, with other scratch.
MEASURED = re.compile(r"_ms$|rss_bytes$|^frames$|^peak_(staging|scratch|preparation)_bytes$")
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


def corpus_files(kinds):
    return sorted(str(path.relative_to(CORPUS)) for path in CORPUS.rglob("*")
                  if path.suffix.lower() in kinds)


def steady(line):
    if not line.startswith("{"):
        return line
    return {key: value for key, value in json.loads(line).items() if not MEASURED.search(key)}


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*")
            if path.is_file()}


def survey(folder, paths):
    """What survey.c prints on this machine."""
    run("cc", "-O2", HERE / "survey.c", "-Iinclude", BUILD / "libberth.so", "-o", CROSS / "survey")
    return run(CROSS / "survey", cwd=folder, given="\n".join(paths), LD_LIBRARY_PATH=str(BUILD),
               PATH=str(BUILD))


def uploads(folder):
    """A cooked file names the libraries that made it, so it is judged by what it loads to."""
    for pack in folder.glob("*.zip"):
        shutil.unpack_archive(pack, folder / "pack")
    names = sorted(name for name in contents(folder / "pack") if name != ".berth-pack")
    lines = survey(folder / "pack", names).splitlines()
    assert len(lines) > 10 and all("loaded" in line for line in lines), lines
    return dict(line.split(": ", 1) for line in lines)


class Windows(FolderTest):
    prefix = "berth-é-"
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.made = build_everything(ForWindows(), ["all", "berth_tool"])
        cls.tool = ["wine", cls.made / "berth/berth.exe"]
        runtime = run(*ForWindows.compiler, "-print-file-name=libstdc++-6.dll").strip()
        folders = [cls.made / "berth", pathlib.Path(runtime).parent, ForWindows.prefix / "bin",
                   "/usr/x86_64-w64-mingw32/lib"]
        cls.wine = {"WINEPREFIX": str(CROSS / "wine"), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8",
                    "WINEPATH": ";".join(map(str, folders))}
        for late in ("libavif.dll", "libheif.dll"):  # which are not looked for on the PATH
            shutil.copy(ForWindows.prefix / "bin" / late, cls.made / "berth")
        run(*cls.tool, "--version", **cls.wine)  # the first start makes the prefix, and says so

    def result(self, tool, words, cwd):
        """The exit status, the lines of standard output, and those of standard error."""
        done = subprocess.run([*tool, *map(str, words)], cwd=cwd, capture_output=True,
                              timeout=120, env={**os.environ, **self.wine})
        return (done.returncode, [steady(line) for line in done.stdout.decode().split("\n")],
                sorted(done.stderr.decode().split("\n")))

    def both(self, *words, cwd=None, status=0, typed=None):
        """Runs both tools, and requires the same of them. `typed` is how Windows gets the words."""
        native = self.result([BUILD / "berth"], words, cwd or self.folder)
        self.assertEqual(native[0], status, native)
        windows = self.result(self.tool, typed or words, cwd or self.folder)
        for ours, theirs in zip(windows[::-1], native[::-1]):
            self.assertEqual(ours, theirs, words[:6])
        return native[1]

    def both_write(self, *words, cwd=None, status=0, read=contents):
        """The same, with what they write to the folder `out`, which it returns."""
        cwd, out, results = cwd or self.folder, self.folder / "out", []
        words = [str(word).replace("OUT", os.path.relpath(out, cwd)) for word in words]
        for tool in ([BUILD / "berth"], self.tool):
            shutil.rmtree(out, ignore_errors=True)
            out.mkdir()
            results.append((self.result(tool, words, cwd), read(out)))
        (native, ours), (windows, theirs) = results
        self.assertEqual(native[0], status, native)
        self.assertEqual(windows, native)
        self.assertEqual([name for name in {*ours, *theirs} if ours.get(name) != theirs.get(name)],
                         [], words)
        return ours

    def test_the_library_agrees_with_this_machine(self):
        inputs = write_inputs()
        for kind in ("shared", "static"):
            program = self.made / f"portable_{kind}.exe"
            self.assertEqual(run("wine", program, cwd=inputs, **self.wine), portable_output(inputs))
        symbols = run("x86_64-w64-mingw32-nm", "-gP", "--defined-only",
                      self.made / "berth/libberth.a")
        self.assertEqual(re.findall(r"^(?!berth_|_Z|\.refptr\._Z)(\S+) \w ", symbols, re.M), [])

    def test_a_crash_of_assimp_is_an_error(self):
        models = {"points.off": b"P" * 100000, "crash.off": b"C", "after.off": b"PPP"}
        for name, content in models.items():
            self.write(name, content)
        self.assertEqual(run("wine", self.made / "crashing/load_models.exe", *models,
                             cwd=self.folder, **self.wine),
                         "1600000 bytes\ncrash.off: Assimp crashed on it; it may be damaged\n"
                         "42 bytes\n")

    @needs_corpus
    def test_real_files_load_to_the_same_bytes(self):
        paths = corpus_files(PICTURES + MODELS)
        native = survey(CORPUS, paths)
        self.assertGreater(native.count("loaded"), len(paths) * 0.9)
        self.assertEqual(run("wine", self.made / "survey.exe", cwd=CORPUS, given="\n".join(paths),
                             **self.wine), native)

    @needs_corpus
    def test_profile_and_check_of_real_files(self):
        self.assertGreater(len(self.both("profile", "--json", "--nodes", *corpus_files(MODELS),
                                         cwd=CORPUS)), 150)
        self.both("profile", ".", cwd=CORPUS)
        self.both("check", ".", "--json", "--device=android-low", cwd=CORPUS, status=1)
        self.assertIn("report.html", self.both_write("check", ".", "--budget=8M", "--html",
                                                     "OUT/report.html", cwd=CORPUS, status=1))

    @needs_corpus
    def test_load_of_real_files(self):
        models = corpus_files(MODELS)
        words = ("load", "--json", "--backend=null", "--threads=0", "--compress=never")
        lines = self.both(*words, "--budget=4G", *models, cwd=CORPUS)
        self.assertGreater(lines[0]["loads"], 1000)

    @needs_corpus
    def test_cook_of_real_files(self):
        formats = ["rgba8", "bc7", "bc5", "bc4", "bc1", "astc4x4"]
        for number, path in enumerate(corpus_files([".png", ".jpg", ".webp", ".tga"])[::8]):
            self.both_write("cook", path, "-o", "OUT/a.ktx2", "--json", "--format",
                            formats[number % len(formats)], cwd=CORPUS)

    @needs_corpus
    def test_packs_of_real_files(self):
        for output in ("OUT/pack.zip", "OUT/pack/"):
            self.both_write("cook", "fbx", "obj", "gltf/Fox", "other", "-o", output, "--json",
                            "--device=desktop", cwd=CORPUS, read=uploads)
        words = ("cook", CORPUS / "gltf/Fox", "-o", "out/again/", "--json")
        first, second = (self.result(self.tool, words, self.folder)[1][0] for _ in range(2))
        self.assertEqual((second["cooked"], second["unchanged"]), (0, first["cooked"]))
        self.both("load", "--json", "--backend=null", "--threads=0", "out/again/Fox.glb")

    @needs_corpus
    def test_fitting_real_files(self):
        words = ("obj", "gltf/Fox", "--fit", "--budget=1M", "--json")
        self.assertIn("changes", str(self.both("check", *words, cwd=CORPUS)))
        self.both_write("cook", *words, "-o", "OUT/pack/", cwd=CORPUS, read=uploads)

    def test_a_cache_serves_the_next_run(self):
        self.write("hills.obj", hills(120))
        self.write("絵.png", rgba_png(512, [random.Random(y).randbytes(2048) for y in range(512)]))
        words = ["load", "hills.obj", "絵.png", "--budget=600K", "--compress=always", "--json",
                 "--backend=null", "--threads=0", "--cache"]
        for run_number in range(2):
            windows = self.result(self.tool, [*words, "кэш\\a"], self.folder)
            self.assertEqual(windows, self.result([BUILD / "berth"], [*words, "b"], self.folder))
            self.assertGreater(windows[1][0]["cache_hits" if run_number else "cache_writes"], 0)

    def test_avif_and_heic(self):
        self.write("a.png", rgba_png(64, [bytes(range(256))] * 48))
        run("avifenc", "--speed", 10, "a.png", "a.avif", cwd=self.folder)
        run("heif-enc", "-o", "a.heic", "a.png", cwd=self.folder)
        for name in ("a.avif", "a.heic"):
            self.assertIn("a.ktx2", self.both_write("cook", name, "-o", "OUT/a.ktx2"))

    def test_names_in_any_script_with_backslashes_and_wildcards(self):
        names = ["Größe 絵/Ёлка.obj", "Größe 絵/模型 🙂.obj"]
        for name in names:
            self.write(name, TRIANGLE)
        with zipfile.ZipFile(self.folder / "пакет.zip", "w", zipfile.ZIP_DEFLATED) as pack:
            pack.writestr("é.obj", TRIANGLE)
        self.assertIn("🙂", self.both("profile", "--json", "Größe 絵")[1]["path"])
        self.both("profile", *names, typed=["profile", "Größe 絵\\*.obj"])
        self.both("profile", "--root", "Größe 絵", names[0], "--json")
        self.both("check", "пакет.zip")
        self.both("check", "нет.obj", status=3)
        outside = ["profile", "--root", "Größe 絵", "пакет.zip[é.obj]"]
        self.assertEqual(self.result(self.tool, outside, self.folder)[0], 3)

    def test_outputs_replace_only_their_own_kind(self):
        self.write("絵.png", rgba_png(4, [bytes(16)] * 4))
        os.link(self.folder / "絵.png", self.folder / "link.ktx2")
        self.both("cook", "絵.png", "-o", "link.ktx2", status=2)
        self.both("cook", "絵.png", "-o", "none/a.ktx2", status=3)
        self.both("cook", "絵.png", "-o", "é.ktx2")
        self.assertEqual(sorted(contents(self.folder)), ["link.ktx2", "é.ktx2", "絵.png"])

    def test_the_other_commands(self):
        for words in (["--help"], ["devices", "--json"], ["man"], ["completion", "bash"],
                      ["memory", "--total=2G", "--available=1G", "--process=200M"]):
            self.both(*words)
        for number in (9, 10, 11):
            self.write(f"show/{number}.png", rgba_png(number, [bytes(number * 4)] * 4))
        words = ["prewarm", "show", "--dwell=20", "--json", "--backend=null"]
        self.assertEqual(self.result(self.tool, words, self.folder)[1][0]["shown"], 3)

    def test_a_console_shows_any_script(self):
        self.write("Ёлка 絵.obj", TRIANGLE)
        ours, theirs = pty.openpty()
        with subprocess.Popen([*self.tool, "profile", "Ёлка 絵.obj"], cwd=self.folder, stdin=theirs,
                              stdout=theirs, stderr=theirs, env={**os.environ, **self.wine}):
            os.close(theirs)
            shown = b""
            with contextlib.suppress(OSError):
                while piece := os.read(ours, 4096):
                    shown += piece
        os.close(ours)
        self.assertIn("Ёлка絵.obj", re.sub(r"\x1b\[\??[\d;]*[a-zA-Z]|\s", "", shown.decode()))

    def test_vulkan_and_opengl(self):
        words = ["demo", "--size=16M", "--files-only", "-o", "."]
        self.assertEqual(self.result(self.tool, words, self.folder)[0], 0)
        for backend in ("vulkan", "gl"):
            words = ["load", "city.gltf", "--json", "--backend", backend]
            run("wineserver", "--wait", **self.wine)  # its desktop keeps the display that it had
            on_display = ["xvfb-run", "-a", *self.tool]
            status, (windows, _), _ = self.result(on_display, words, self.folder)
            _, (native, _), _ = self.result([BUILD / "berth"], words, self.folder)
            self.assertEqual(status, 0)
            for key in ("backend", "resident_meshes", "resident_textures", "uploaded_bytes"):
                self.assertEqual(windows[key], native[key])
        words = ["load", "city.gltf", "--backend=sdl"]
        status, _, said = self.result(self.tool, words, self.folder)
        self.assertRegex(f"{status} {said}", "2 .*SDL3.dll")
