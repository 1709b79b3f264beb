"""make test-browser: the report page in Chromium and Firefox. Screenshots go to build/browser."""

import json
import os
import pathlib
import subprocess
import tempfile
import unittest
import zipfile

from browser import NARROW, WIDE
from chromium import Chromium
from firefox import Firefox
from models import dds, gltf, hills, png, squares
from rgba_png import rgba_png

SOURCE = pathlib.Path(__file__).resolve().parents[2]
CORPUS = SOURCE.parent / "shared/corpus"
SHOTS = SOURCE / "build/browser"

TILES = """[...document.querySelectorAll('.map button')].map(tile => {
    const {left, top, width, height} = tile.getBoundingClientRect();
    return {label: tile.title, left, top, width, height};
})"""


# The cells that are shown, but not wholly on the screen.
CUT_OFF = """[...document.querySelectorAll('th, td')].filter(cell => {
    const {left, right, width} = cell.getBoundingClientRect();
    return width && (left < 0 || right > innerWidth);
}).map(cell => cell.textContent)"""


class Page:
    """The tests, for the `driver` of a subclass."""

    @classmethod
    def setUpClass(cls):
        SHOTS.mkdir(parents=True, exist_ok=True)
        cls.browser = cls.driver()
        cls.addClassCleanup(cls.browser.close)

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)
        self.page = self.folder / "page.html"
        self.browser.complaints.clear()
        self.browser.resize(WIDE)

    def tearDown(self):
        self.assertEqual(self.browser.complaints, [])

    def show(self, *words, cwd=None):
        """Runs the tool, opens its page, and returns its last line of JSON."""
        result = subprocess.run([SOURCE / "build/berth", *words, "--json", "--html", self.page],
                                cwd=cwd or self.folder, capture_output=True, check=False)
        self.assertTrue(self.page.exists(), result.stderr)
        self.browser.open(self.page)
        self.assert_words_are_plain()
        return json.loads(result.stdout.splitlines()[-1])

    def assert_words_are_plain(self):
        self.assertNotRegex(self.browser.run("document.body.innerText"),
                            r"\b(undefined|null|NaN|fits_\w+|cannot_fit|upper_bound|\w+_bytes)\b")

    def text(self, selector):
        return "|".join(self.browser.texts(selector))

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def make_baseline(self):
        self.write("base.json", subprocess.run([SOURCE / "build/berth", "check", "set", "--json"],
                                               cwd=self.folder, capture_output=True,
                                               check=True).stdout)

    def open_asset(self, path):
        self.browser.run(f"""[...document.querySelectorAll('#assets td button')]
            .find(button => button.textContent === {path!r}).focus()""")
        self.browser.press("Enter")
        self.assert_words_are_plain()

    def filter(self, text):
        self.browser.run("document.querySelector('search input').select()")
        self.browser.focus("search input")
        self.browser.type(text)

    def photograph(self, name):
        """At both widths, in neither of which may anything be off the screen."""
        for width in (NARROW, WIDE):
            self.browser.resize(width)
            self.browser.screenshot(SHOTS / f"{self.driver.__name__.lower()}-{name}-{width}.png")
            self.assertEqual(self.browser.run(CUT_OFF), [])
            self.assertLessEqual(self.browser.run("document.documentElement.scrollWidth"), width)

    def column(self, number):
        return self.browser.texts(f"#assets td:nth-child({number})")

    def sort_by(self, number):
        self.browser.focus(f"#assets th:nth-child({number}) button")
        self.browser.press("Enter")

    def write_models(self, count):
        for number in range(count):
            (self.folder / f"{number:05}.gltf").write_text(gltf(3 + number * 7919 % count * 30))

    def assert_tiles_fill_the_map(self):
        tiles = self.browser.run(TILES)
        area = self.browser.run("(({width, height}) => width * height)"
                                "(document.querySelector('.map').getBoundingClientRect())")
        self.assertAlmostEqual(sum(t["width"] * t["height"] for t in tiles) / area, 1, delta=0.01)
        for number, a in enumerate(tiles):
            for b in tiles[:number]:
                shared = [min(a[at] + a[size], b[at] + b[size]) - max(a[at], b[at])
                          for at, size in (("left", "width"), ("top", "height"))]
                self.assertLess(min(shared), 1, (a, b))
        return {t["label"].rsplit(", ", 1)[0]: t["width"] * t["height"] / area for t in tiles}

    def test_what_is_unread_refused_or_passed_over_is_shown(self):
        (self.folder / "a.glb").write_text("glTF")
        self.show("check", ".")
        self.assertNotIn("fits", "".join(self.browser.texts("#devices li")))
        (self.folder / "b.dds").write_bytes(dds(4))
        (self.folder / "c.psd").write_text("x")
        self.show("check", ".", "--device=ios-low")
        self.assertRegex("|".join(self.browser.texts("#problems td")),
                         r"^./a.glb\|[^/]*\|./b.dds\|it is bc1.*\|./c.psd\|passed over")

    @unittest.skipUnless(CORPUS.is_dir(), "no folder of real files")
    def test_real_files(self):
        result = self.show("check", ".", "--device", "ios-low", cwd=CORPUS)
        assets = [asset for asset in result["assets"] if "error" not in asset]
        self.assertEqual(self.column(1)[:10], [each["path"] for each in result["offenders"]])
        self.sort_by(3)
        self.assertEqual(self.column(1)[0], max(assets, key=lambda a: a["geometry_bytes"])["path"])
        self.assert_tiles_fill_the_map()
        self.assertEqual(len(self.browser.texts("#images canvas")), 10)
        self.photograph("corpus")

    def test_sorting_and_filtering_from_the_keyboard(self):
        self.write_models(12)
        assets = self.show("check", ".")["assets"]
        by_size = [each["path"] for each in sorted(assets, key=lambda each: each["total_bytes"])]
        self.assertEqual(self.column(1), by_size[::-1])
        self.sort_by(2)
        self.assertEqual(self.column(1), by_size)
        self.sort_by(1)
        self.assertEqual(self.column(1), sorted(by_size))
        self.assertEqual(self.browser.texts("#assets [aria-sort=ascending]"), ["Asset"])
        self.filter("0001")
        self.assertEqual(self.column(1), ["./00001.gltf", "./00010.gltf", "./00011.gltf"])

    def test_the_treemap_is_to_scale_and_works_from_the_keyboard(self):
        self.write_models(12)
        result = self.show("check", ".")
        shares = self.assert_tiles_fill_the_map()
        for asset in result["assets"]:
            self.assertAlmostEqual(shares[asset["path"]],
                                   asset["total_bytes"] / result["total_bytes"], delta=0.002)
        for key in ("Tab", "ArrowRight", "Enter"):
            self.browser.press(key)
        self.assertEqual(self.browser.texts("dialog[open] h2"), [result["offenders"][1]["path"]])
        self.browser.press("Escape")
        self.assertEqual(self.browser.texts("dialog[open]"), [])

    def test_hostile_names_stay_text(self):
        attack = "<!--<script>\"'&amp;\u2028<img src=x onerror=alert(1)>"
        inner = "</script><script>alert(2)</script>"
        (self.folder / f"{attack}.png").write_bytes(png(300, 300))
        (self.folder / f"{attack}.gltf").write_text(gltf(3000, [f"{attack}.png", inner], inner))
        (self.folder / f"{attack}.glb").write_text("glTF")
        (self.folder / os.fsdecode(b"\xff__proto__.png")).write_bytes(png(1, 1))
        (self.folder / "device.json").write_text(
            json.dumps({"name": inner, "basis": attack, "gpu_budget": 9000}))
        self.show("check", ".", "--device", "device.json")
        self.browser.focus("#assets td button")
        self.browser.press("Enter")
        self.assertEqual(self.browser.texts("dialog[open] h2"), [f"./{attack}.gltf"])
        self.assertEqual(self.column(1), [f"./{attack}.gltf", "./\ufffd__proto__.png"])
        self.assertEqual(self.browser.texts(".chosen b"), [inner])
        self.assertIn(inner, "".join(self.browser.texts("dialog p")))
        self.assertEqual(len(self.browser.texts("script, img")), 2)

    def test_ten_thousand_assets_make_a_small_document(self):
        self.write_models(10000)
        result = self.show("check", ".")
        loading = self.browser.run("performance.getEntriesByType('navigation')[0].duration")
        sorting = self.browser.run("""{
            const start = performance.now();
            document.querySelector('#assets th button').click();
            document.body.offsetHeight;
            performance.now() - start;
        }""")
        print(f"10,000 assets: loaded in {loading:.0f} ms, sorted in {sorting:.0f} ms")
        self.assertEqual(self.column(1)[0], result["assets"][0]["path"])
        self.assertLess(len(self.browser.texts("*")), 3000)
        self.assertIn("9,800 smaller assets", self.assert_tiles_fill_the_map())
        self.browser.focus(".map button")
        self.browser.press("Enter")
        self.assertIn("9,600 smaller assets", self.assert_tiles_fill_the_map())

    def test_the_headline_has_both_a_shortage_and_an_unreadable_file(self):
        self.write("large.png", png(512, 512))
        self.write("empty.png", b"")
        self.show("check", ".", "--budget=1M")
        self.assertRegex(self.text("#conclusion"), "needs 1.3 MiB.*has 1.0 MiB.*1 input is unread")

    def test_refused_images_are_listed_and_marked(self):
        self.write("skin.dds", dds(8))
        self.write("model.gltf", gltf(3000, ["skin.dds"]))
        self.write("plain.png", png(4, 4))
        for device in ("ios-low", "desktop"):
            result = self.show("check", ".", "--device", device)
            names = [each["name"] for each in result["devices"]]
            self.assertEqual(self.column(8 + names.index("ios-low")), ["⊘", "✓"])
            self.assertEqual(self.column(8 + names.index("desktop")), ["✓", "✓"])
            self.assertRegex(self.text("#images td.text .refused"), "^⊘ refused by [^|]*ios-low")
            self.assertRegex(self.text("#devices li"), r"ios-low⊘ refuses 1 image")
            self.assertEqual("skin.dds: it is bc1" in self.text("#problems"), device == "ios-low")
            self.assertEqual(self.browser.texts("#assets .legend b"), list("✓≈✕⊘"))
            self.photograph(f"refused-{device}")

    def test_a_dialog_names_the_largest_part(self):
        self.write("skin.png", png(64, 64))
        self.write("heavy.gltf", gltf(9000, ["skin.png"], name="Hull"))
        self.write("light.gltf", gltf(3, ["skin.png"]))
        self.write("bound.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n")
        self.show("check", ".")
        for path, words in (("./heavy.gltf", "is the mesh Hull (105.5 KiB)"),
                            ("./light.gltf", "is the image skin.png (21.3 KiB)"),
                            ("./bound.obj", "is the mesh")):
            self.open_asset(path)
            self.assertIn(words, self.text("dialog p"))
            self.assertEqual("Its tile has 36 B" in self.text("dialog p"), path == "./light.gltf")
            self.browser.press("Escape")

    def test_an_image_that_is_costed_twice_says_why(self):
        self.write("both.png", png(64, 64))
        model = json.loads(gltf(3, ["both.png"]))
        model["materials"][0]["normalTexture"] = {"index": 0}
        self.write("a.gltf", json.dumps(model))
        self.show("check", ".")
        self.assertRegex(self.text("#images td"),
                         r"2 textures: used as [\w ]*(normal map|colour) and [\w ]*\|42.7 KiB")

    def test_the_filter_finds_textures_and_their_models(self):
        self.write("art/fur.png", png(8, 8))
        self.write("Fox.gltf", gltf(30, ["art/fur.png"]))
        self.write("wolf.gltf", gltf(3, ["art/fur.png"]))
        self.write("sky.png", png(4, 4))
        self.show("check", ".")
        for text, assets, images in (("fur.png", ["./Fox.gltf", "./wolf.gltf"], ["art/fur.png"]),
                                     ("fox ", ["./Fox.gltf"], ["art/fur.png"]),
                                     ("wolf", ["./wolf.gltf"], ["art/fur.png"]),
                                     ("sky", ["./sky.png"], ["sky.png"]), ("badger", [], [])):
            self.filter(text)
            self.assertEqual(self.column(1), assets)
            self.assertEqual(self.browser.texts("#images td:nth-child(2)"), images)
            self.assertEqual(self.browser.texts("#assets [role=status], #images [role=status]"),
                             ["" if assets else "No match."] * 2)

    def test_a_shared_texture_that_grows_is_one_change(self):
        self.write("set/atlas.png", png(1024, 1024))
        for number in range(15):
            self.write(f"set/{number}.gltf", gltf(3, ["atlas.png"]))
        self.make_baseline()
        self.write("set/atlas.png", png(2048, 2048))
        self.show("check", "set", "--baseline=base.json")
        self.assertIn("+16.0 MiB in all", self.text("#changes p"))
        self.assertEqual(self.text("#changes td"),
                         "set/atlas.pngan image that assets share|+16.0 MiB|5.3 MiB|21.3 MiB")
        self.photograph("baseline")

    def test_a_model_that_is_cut_short_is_no_saving(self):
        self.write("set/a.gltf", gltf(90000))
        self.write("set/b.gltf", gltf(3))
        self.make_baseline()
        self.write("set/a.gltf", gltf(90000)[:50])
        self.show("check", "set", "--baseline=base.json")
        self.assertEqual(self.text("#changes td"), "set/a.gltf|unreadable|1.0 MiB|")
        self.assertNotIn("−", self.text("#changes"))

    def test_advice_is_grouped_for_a_device(self):
        for number in range(2):
            self.write(f"{number}.png", png(2048, 2048, number))
        self.show("check", ".", "--device=ios-low")
        self.assertEqual(self.text("#advice h2"), "Advice for ios-low")
        self.assertEqual(self.browser.texts("#advice summary"),
                         ["32.0 MiB of GPU memory, by halving large textures (2)",
                          "32.0 MiB of GPU memory, by compressing textures (2)"])

    def test_the_plan_has_a_before_and_after(self):
        # Black and white columns, but only in one corner.
        plain, striped = bytes([90, 90, 90, 255]) * 256, b"\0\0\0\xff\xff\xff\xff\xff" * 64
        self.write("wall.png", rgba_png(256, [plain] * 128 + [plain[:512] + striped] * 128))
        self.write("wall.gltf", squares((1, "wall.png", 1)))
        fit = self.show("check", ".", "--fit", "--budget=30K")["fit"]
        self.assertRegex(self.text("#conclusion"), "^Pass With 1 change")
        self.assertIn(f"{fit['total_bytes'] / 1024:.1f} KiB", self.browser.texts("#fit dd"))
        self.assertIn("wall.png goes from 256x256 to 128x128, compressed", self.text("#fit td"))
        self.assertEqual(self.browser.run("""[...document.querySelectorAll('figure canvas')].map(
            canvas => [canvas.width, ...canvas.getContext('2d').getImageData(0, 0, 2, 1).data
                .filter((_, at) => at % 4 === 0)])"""), [[128, 0, 255], [64, 188, 188]])
        self.open_asset("./wall.gltf")
        self.assertIn("goes from 256x256", self.text("dialog td"))
        self.show("check", ".", "--fit", "--budget=1")
        self.assertEqual(self.text("#fit h2"), "The floor for custom")

    @unittest.skipUnless(CORPUS.is_dir(), "no folder of real files")
    def test_a_plan_for_real_files(self):
        self.show("check", "gltf", "--fit", "--budget=24M", cwd=CORPUS)
        self.assertEqual(len(self.browser.texts("#fit figure")), 6)
        self.photograph("plan")

    def write_pictures(self):
        names = [f"slides/{number}.png" for number in range(4)]
        for number, name in enumerate(names):
            self.write(name, png(512, 512, number))
        return names

    def prewarm(self, path, available):
        return self.show("prewarm", path, "--dwell=150", "--backend=null", "--total=1G",
                         f"--available={available}", "--process=200M")

    def test_a_show_without_an_allowance_is_short(self):
        self.write_pictures()
        self.assertEqual(self.prewarm("slides", "100M")["warm_hits"], 0)
        self.assertRegex(self.text(".story"), r"^Memory was short.* 4.0 MiB of the .* wanted .*"
                                              r"0 of 4 pictures were warm. The wait was \d")
        self.assertTrue(self.browser.texts(".chart rect.short"))
        self.photograph("prewarm")
        warm = self.prewarm("slides", "900M")["warm_hits"]
        self.assertRegex(self.text(".story"), f"^All that was wanted had room. {warm} of 4 pict")
        self.assertEqual(self.browser.texts(".chart rect.short"), [])

    def test_a_show_lists_the_pictures_that_were_played(self):
        names = self.write_pictures()
        self.write("slides/model.gltf", gltf(3, ["0.png"]))
        with zipfile.ZipFile(self.folder / "pictures.zip", "w") as pack:
            for name in (*names, "slides/model.gltf"):
                pack.write(self.folder / name, name)
        for path, shown in (("slides", "{}"), ("./pictures.zip", "./pictures.zip[{}]")):
            self.prewarm(path, "900M")
            self.assertCountEqual(self.column(1), map(shown.format, names))
            self.assertEqual(len(self.browser.texts("#images canvas")), 4)
            self.assertEqual(self.browser.texts("#problems td"), [])

    def test_a_tour_shows_and_tells_where_it_fell_short(self):
        self.write("hills.obj", hills(150))
        self.show("load", "hills.obj", "--tour", "--budget=400K", "--backend=null")
        self.assertRegex(self.text(".story"), r"short in \d+ stretch.*% of the time. At worst, .* "
                                              r"meshes with less detail.* an error of .* pixels")
        self.assertTrue(self.browser.texts(".chart rect.short"))
        self.photograph("tour")
        self.browser.focus(".chart")
        self.browser.press("Home")
        self.browser.press("PageDown")
        self.assertNotIn("short 0 B", self.text("#timeline .legend"))
        self.browser.press("End")
        at_end = self.text("#timeline .legend")
        self.browser.press("Home")
        self.assertNotEqual(self.text("#timeline .legend"), at_end)
        self.assertGreater(self.browser.run("report.timeline.length"), 300)
        for _ in range(100):
            self.browser.press("ArrowRight")
        self.assertEqual(self.text("#timeline .legend"), at_end)

    def test_a_narrow_page_has_legible_axes_and_names_beside_sizes(self):
        self.write("a_long_name_" * 8 + ".png", png(512, 512))
        self.browser.resize(NARROW)
        self.prewarm(".", "900M")
        labels = self.browser.run("""[...document.querySelectorAll('.chart text')]
            .map(label => label.getBoundingClientRect().toJSON())""")
        self.assertGreater(len(labels), 4)
        for number, a in enumerate(labels):
            self.assertGreaterEqual(a["height"], 12)
            self.assertTrue(0 <= a["left"] < a["right"] <= NARROW, a)
            for b in labels[:number]:
                self.assertTrue(a["left"] >= b["right"] or a["bottom"] <= b["top"] + 2
                                or a["top"] >= b["bottom"] - 2, (a, b))
        for table, shown in (("assets", ["Asset", "Total", "desktop"]),
                             ("images", ["Preview", "Image", "On the GPU"])):
            self.assertEqual(self.browser.run(f"""[...document.querySelectorAll('#{table} th')]
                .filter(cell => cell.offsetWidth).map(cell => cell.textContent)"""), shown)
        self.assertEqual(self.browser.run(CUT_OFF), [])

    def test_the_focus_is_kept(self):
        def focused():
            return self.browser.run("document.activeElement.textContent")

        self.write_models(30)
        self.show("check", ".")
        self.browser.focus("#assets .more")
        self.browser.press("Enter")
        self.assertEqual(focused(), self.browser.texts("#assets tbody tr")[25])
        self.browser.focus(".map button")
        self.browser.press("ArrowRight")
        name = focused()
        self.browser.resize(NARROW)
        self.assertEqual(focused(), name)
        self.browser.press("Enter")
        self.browser.resize(WIDE)
        self.browser.press("Escape")
        self.assertEqual(focused(), name)

    def test_a_long_dialog_keeps_close_in_reach(self):
        names = [f"{number}.png" for number in range(30)]
        for number, name in enumerate(names):
            self.write(name, png(256, 256, number * 8))
        self.write("a.gltf", gltf(3, names))
        self.show("check", ".")
        self.open_asset("./a.gltf")
        for width in (NARROW, WIDE):
            self.browser.resize(width)
            self.assertGreater(self.browser.run("byId('details').scrollTop = 900, "
                                                "byId('details').scrollTop"), 800)
            self.assertEqual(self.browser.run("""{
                const {x, y} = document.querySelector('dialog form button').getBoundingClientRect();
                document.elementFromPoint(x + 9, y + 9)?.textContent;
            }"""), "Close")
            self.assertEqual(self.browser.run(CUT_OFF), [])
            self.browser.screenshot(SHOTS / f"{self.driver.__name__.lower()}-dialog-{width}.png",
                                    whole=False)


class InChromium(Page, unittest.TestCase):
    driver = Chromium

    def test_there_is_a_dark_scheme(self):
        self.write_models(12)
        self.show("check", ".")
        backgrounds = set()
        for scheme in ("dark", "light"):
            self.browser.prefer(scheme)
            self.browser.screenshot(SHOTS / f"{scheme}.png")
            backgrounds.add(self.browser.run("getComputedStyle(document.body).backgroundColor"))
        self.assertEqual(len(backgrounds), 2)


class InFirefox(Page, unittest.TestCase):
    driver = Firefox


if __name__ == "__main__":
    unittest.main()
