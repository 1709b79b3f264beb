"""make test-cross: arm64 Linux under qemu, Windows under Wine, and macOS compiled and linked."""

import os
import re
import shutil
import struct
import unittest

from libraries import ForAndroid, ForMacos
from rig import (CROSS, HERE, SOURCE, build, build_everything, find_zig, portable_output, run,
                 write_inputs)
from windows import Windows  # noqa: F401

ARM64_PACKAGES = """
    libcmocka-dev libcmocka0 libisal-dev libisal2 libjpeg62-turbo-dev libjpeg62-turbo libminizip-dev
    libminizip1 libpng-dev libpng16-16 libwebp-dev libwebp7 libwebpmux3 libwebpdemux2
    libzstd-dev libzstd1 zlib1g-dev zlib1g""".split()


def arm64_sysroot():
    """Fetched with an apt state of its own, so that this machine gains no architecture."""
    root, state = CROSS / "sysroot", CROSS / "apt"
    if not root.exists():
        (state / "lists/partial").mkdir(parents=True, exist_ok=True)
        (state / "status").touch()
        apt = ["apt-get", "-qq", "-oAPT::Architecture=arm64", "-oAPT::Architectures=arm64",
               f"-oDir::State={state}", f"-oDir::State::status={state}/status",
               f"-oDir::Cache={state}"]
        run(*apt, "update")
        run(*apt, "download", *ARM64_PACKAGES, cwd=state)
        for package in state.glob("*.deb"):
            run("dpkg-deb", "-x", package, state / "root")
        for link in (state / "root").glob("**/*.so"):
            if link.is_symlink() and (target := link.readlink()).is_absolute():
                link.unlink()
                link.symlink_to(f"{root}{target}")
        (state / "root").rename(root)
        shutil.rmtree(state)
    return root


class Cross(unittest.TestCase):
    maxDiff = None

    def test_arm64_passes_the_tests_and_agrees_with_this_machine(self):
        root = arm64_sysroot()
        folder = build("linux-arm64", SOURCE, "TESTS SHARED PNG JPEG WEBP ZSTD ZIP OBJ",
                       ["all"], f"-DBERTH_SYSROOT={root}", "-DBERTH_TEST_AREAS=image;memory;source")
        print(run("ctest", "--test-dir", folder, "-j", os.cpu_count(), "-LE", "script",
                  "--output-on-failure", "--no-tests=error"))

        libraries = f"{folder}:{root}/usr/lib/aarch64-linux-gnu:{root}/lib/aarch64-linux-gnu"
        run("aarch64-linux-gnu-gcc", HERE / "portable.c", "-Iinclude", folder / "libberth.so",
            f"-Wl,-rpath-link,{libraries}", "-o", folder / "portable")
        inputs = write_inputs()
        self.assertEqual(run("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-E",
                             f"LD_LIBRARY_PATH={libraries}", folder / "portable", cwd=inputs),
                         portable_output(inputs))

    def test_the_headers_compile_in_the_dialect_of_msvc(self):
        headers = CROSS / "msvc-headers"
        for name in ("vulkan", "vk_video"):
            shutil.copytree(f"/usr/include/{name}", headers / name, dirs_exist_ok=True)
        public = [path for path in SOURCE.glob("include/berth/*.h") if path.name != "sdl.h"]
        for language in ("/TC", "/TP"):
            run("clang", "--driver-mode=cl", "--target=x86_64-pc-windows-msvc", language, "/Zs",
                "/W4", "/WX", "/clang:-ffreestanding", "/clang:-pedantic", f"/imsvc{headers}",
                "--", *public)

    def test_macos_compiles_and_links(self):
        find_zig()
        # zig cannot prelink a static library, does not tell CMake of its C++ library, and has UBSan
        # check what it does not optimise.
        folder = build_everything(ForMacos(), ["portable_shared", "berth_tool"],
                                  "-DBUILD_SHARED_LIBS=ON",
                                  *[f"-DCMAKE_{kind}_LINKER_FLAGS=-fsanitize=undefined -lc++"
                                    for kind in ("EXE", "SHARED")])
        for name in ("libberth.dylib", "berth", "berth-assimp"):
            program = (folder / "berth" / name).read_bytes()
            self.assertEqual(struct.unpack_from("<II", program), (0xfeedfacf, 0x0100000c))
        library = (folder / "berth/libberth.dylib").read_bytes()
        self.assertIn(b"_host_statistics64", library)
        self.assertIn(b"_proc_pid_rusage", library)

    def test_the_code_for_android_runs_on_another_c_library(self):
        find_zig()
        folder = build("android-like", HERE, "SHARED PNG OBJ PLY STL 3MF VULKAN GL",
                       ["portable_static"], f"-DBERTH_SYSROOT={ForAndroid().install()}")
        inputs = write_inputs()
        self.assertEqual(run("qemu-aarch64", "-strace", "-D", folder / "calls",
                             folder / "portable_static", cwd=inputs), portable_output(inputs))
        calls = (folder / "calls").read_text(errors="replace")
        self.assertIn("/proc/meminfo", calls)
        self.assertEqual(re.findall(r"Unknown syscall.*|openat2|close_range", calls), [])


if __name__ == "__main__":
    unittest.main(verbosity=2)
