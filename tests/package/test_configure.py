"""Configuring against libraries as other distributions package them."""

import json
import shlex
import shutil
import subprocess
import unittest

from hosting import SOURCE, HostTest

OPTIONS = ("PNG JPEG WEBP ZSTD ZIP GLTF MESHOPT DRACO USD OBJ PLY STL ASSIMP VULKAN GL TOOLS "
           "3MF COLOR AVIF HEIC COOKED INSTALL")


class Configure(HostTest):
    def write(self, name, text=""):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def package(self, module, flags, libraries=""):
        self.write(f"{module}/lib/pkgconfig/{module}.pc",
                   f"Name: {module}\nDescription: d\nVersion: 4.0.9\n"
                   f"Cflags: {flags}\nLibs: {libraries}\n")

    def configure(self, wanted, *more):
        """Only pkg-config is told where the packages are."""
        folders = ":".join(map(str, self.folder.glob("*/lib/pkgconfig")))
        options = [f"-DBERTH_{name}={name in wanted.split()}" for name in OPTIONS.split()]
        return subprocess.run(
            ["env", f"PKG_CONFIG_PATH={folders}", "cmake", "-S", SOURCE, "-B", "build", "-GNinja",
             *options, *more], cwd=self.folder, text=True, capture_output=True)

    def include_folders(self, file):
        commands = json.loads((self.folder / "build/compile_commands.json").read_text())
        words, = (shlex.split(each["command"]) for each in commands if each["file"].endswith(file))
        return [folder for flag, folder in zip(words, words[1:]) if flag == "-isystem"]

    def test_paths_that_are_relative_or_a_folder_too_deep(self):
        self.package("draco", "-Iinclude", "-Llib -ldraco")
        self.package("yajl", f"-I{self.folder}/yajl/include/yajl",
                     f"-L{self.folder}/yajl/lib -lyajl")
        for name in ("draco/include/draco/compression/decode.h", "draco/lib/libdraco.a",
                     "yajl/include/yajl/yajl_parse.h", "yajl/lib/libyajl.a"):
            self.write(name)
        result = self.configure("GLTF DRACO")
        self.assertEqual(result.returncode, 0, result.stderr)
        rules = (self.folder / "build/build.ninja").read_text()
        for module, file in (("draco", "draco_shim.cc"), ("yajl", "json_walk.c")):
            self.assertIn(f"{self.folder}/{module}/include", self.include_folders(file))
            self.assertIn(f"{self.folder}/{module}/lib/lib{module}.a", rules)

    def test_a_minizip_without_offsets_is_named_and_can_be_replaced(self):
        self.package("minizip", f"-I{self.folder}/minizip/include")
        self.write("minizip/include/unzip.h", "int unzClose(void *file);\n")
        result = self.configure("ZIP")
        self.assertNotEqual(result.returncode, 0)
        self.assertRegex(" ".join(result.stderr.split()),
                         "minizip 4.0.9 lacks unzGetCurrentFileZStreamPos64.*BERTH_ZIP=OFF")
        shutil.rmtree(self.folder / "minizip")
        result = self.configure("ZIP")
        self.assertEqual(result.returncode, 0, result.stderr)


if __name__ == "__main__":
    unittest.main()
