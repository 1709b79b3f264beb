"""make test-install: a program outside the checkout takes berth in each way that the docs give."""

import os
import shutil
import unittest
from unittest import mock

from hosting import BUILD, HOST, SOURCE, HostTest

MODELS = sorted((SOURCE / "../shared/corpus").resolve().glob("**/FlightHelmet.gltf"))


class FromOutside(HostTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(HOST, self.folder / "host")
        if not MODELS:
            print("no folder of real files, so only a generated picture is loaded")

    def unpack_package(self):
        """Not at the place that it was made for, so it must work where it is put."""
        self.output("dpkg-deb", "-x", max(BUILD.glob("berth_*.deb"), key=os.path.getmtime), "root")
        path = f"{self.folder}/root/usr/bin:{os.environ['PATH']}"
        self.enterContext(mock.patch.dict(os.environ, PATH=path))
        return self.folder / "root/usr"

    def check_cmake(self, *options):
        self.output("cmake", "-S", "host", "-B", "build", "-G", "Ninja", *options)
        self.output("cmake", "--build", "build")
        for program in ("build/host", "build/host_static"):
            self.check_host(program, MODELS)
        self.assertNotIn("libberth", self.output("readelf", "-d", "build/host_static"))

    def test_the_package_has_the_tool_and_its_manual(self):
        prefix = self.unpack_package()
        self.assertIn("berth 0.", self.output(prefix / "bin/berth", "--version"))
        for pattern in ("bin/berth-view", "share/man/man1/berth.1*", "share/zsh/*/_berth",
                        "share/bash-completion/completions/berth", "share/doc/berth/cli.md"):
            self.assertTrue(list(prefix.glob(pattern)), pattern)

    def test_the_package_through_pkg_config(self):
        (description,) = self.unpack_package().glob("**/berth.pc")
        flags = self.output("pkg-config", "--cflags", "--libs", "berth",
                            PKG_CONFIG_LIBDIR=str(description.parent)).split()
        self.output("cc", "-std=c99", "host/host.c", "-o", "shared", *flags, "-lm")
        self.check_host("./shared", MODELS, LD_LIBRARY_PATH=str(description.parents[1]))

    def test_the_package_through_cmake(self):
        self.check_cmake(f"-DCMAKE_PREFIX_PATH={self.unpack_package()}")
        self.assertIn("libberth.so", self.output("readelf", "-d", "build/host"))

    def test_a_git_url_through_fetch_content(self):
        commit = self.output("git", "-C", SOURCE, "rev-parse", "HEAD").strip()
        self.check_cmake(f"-DBERTH_URL={SOURCE.as_uri()}", f"-DBERTH_COMMIT={commit}")
        self.output("cmake", "--install", "build", "--prefix", "installed")
        installed = [file.name for file in self.folder.glob("installed/**/*") if file.is_file()]
        self.assertEqual(installed, ["berth-assimp"], "only what the host installs itself")


if __name__ == "__main__":
    unittest.main(verbosity=2)
