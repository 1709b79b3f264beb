"""berth's dependencies for Windows and macOS: conda-forge's where it has them, else built from
Debian's sources. They are built only once, and without optimisation, which halves the wait."""

import os
import pathlib
import shutil

from rig import CROSS, SOURCE, conda_packages, run

# For Windows they are built by MSVC, but are plain C.
READY_MADE = ["libjpeg-turbo", "libwebp-base", "zstd", "lz4-c", "lcms2"]


class Libraries:
    """Each of `sources` is one of Debian's source packages, and a method that builds it."""

    sources = ["yajl", "zlib", "meshoptimizer", "draco", "assimp", "libavif", "libheif"]

    def fetch(self):
        return conda_packages(CROSS / self.platform, self.platform, self.ready_made)

    def install(self):
        """Returns their prefix."""
        root = self.fetch()
        for name in self.sources:
            built = root / f"{name}.built"
            if not built.exists():
                self.source = pathlib.Path(run(SOURCE / "scripts/source.sh", name).strip())
                self.made = self.source / f"made-{self.platform}"
                self.made.mkdir(exist_ok=True)
                getattr(self, name)()
                built.touch()
        return self.prefix

    def with_cmake(self, *definitions):
        run("cmake", "-S", self.source, "-B", self.made, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=None",
            "--toolchain", SOURCE / f"cmake/toolchains/{self.toolchain}.cmake",
            f"-DBERTH_SYSROOT={self.prefix}", f"-DCMAKE_INSTALL_PREFIX={self.prefix}",
            *[f"-D{definition}" for definition in (*self.definitions, *definitions)])
        run("cmake", "--build", self.made, "-j", os.cpu_count(), "--target", "install")

    def by_hand(self, name, sources, headers, needs=""):
        """For a library whose own build does not cross-compile."""
        include = self.prefix / "include" / name
        include.mkdir(exist_ok=True)
        for header in headers:
            shutil.copy(header, include)
        run(*self.compiler, "-O2", "-c", f"-I{include.parent}", *sources, cwd=self.made)
        run(*self.archiver, "rcs", self.prefix / f"lib/lib{name}.a", *self.made.glob("*.o"))
        self.describe(name, f"-I{include}", f"-l{name}", needs)

    def describe(self, name, include, link, needs):
        (self.prefix / f"lib/pkgconfig/{name}.pc").write_text(
            f"Name: {name}\nDescription:\nVersion: 0\nRequires: {needs}\n"
            f"Cflags: {include}\nLibs: -L{self.prefix}/lib {link}\n")

    def yajl(self):
        (self.source / "src/api/yajl_version.h").write_text("#define YAJL_VERSION 0\n")
        self.by_hand("yajl", self.source.glob("src/*.c"), self.source.glob("src/api/*.h"))

    def zlib(self):
        """For the minizip in it."""
        folder = self.source / "contrib/minizip"
        self.by_hand("minizip", [folder / "ioapi.c", folder / "unzip.c"], folder.glob("*.h"),
                     "zlib")

    def meshoptimizer(self):
        self.with_cmake()

    def draco(self):
        self.with_cmake("DRACO_JS_GLUE=OFF")

    def assimp(self):
        """With only the importers that the tests use."""
        include = self.prefix / "include"
        for headers in ("stb", "utf8cpp"):
            shutil.copytree(f"/usr/include/{headers}", include / headers, dirs_exist_ok=True)
        off = "ALL_IMPORTERS_BY_DEFAULT ASSIMP_TOOLS TESTS ZLIB"
        self.with_cmake("BUILD_SHARED_LIBS=OFF", "ASSIMP_NO_EXPORT=ON", "ASSIMP_IGNORE_GIT_HASH=ON",
                        "ASSIMP_WARNINGS_AS_ERRORS=OFF", "ASSIMP_BUILD_FBX_IMPORTER=ON",
                        f"CMAKE_CXX_FLAGS=-I{include} -I{include}/utf8cpp",
                        *[f"ASSIMP_BUILD_{name}=OFF" for name in off.split()])
        self.describe("assimp", f"-I{include}", f"-lassimp {self.cxx_runtime}", "minizip")

    def libavif(self):
        self.with_cmake(f"AVIF_CODEC_DAV1D={int('dav1d' in self.sources)}",
                        "AVIF_ENABLE_WERROR=OFF")

    def libheif(self):
        self.with_cmake("WITH_EXAMPLES=OFF", "ENABLE_PLUGIN_LOADING=OFF", "WITH_DAV1D=OFF",
                        "CMAKE_CXX_FLAGS=-DLIBDE265_STATIC_BUILD -Wno-error")


class ForWindows(Libraries):
    platform, toolchain, ready_made = "win-64", "windows-x64", READY_MADE
    prefix = CROSS / "win-64/Library"
    compiler, archiver = ["x86_64-w64-mingw32-gcc-posix"], ["x86_64-w64-mingw32-ar"]
    cxx_runtime, definitions = "-lstdc++", ["CMAKE_SHARED_LINKER_FLAGS=-static"]
    sources = ["dav1d", "libde265", *Libraries.sources]

    def dav1d(self):
        (self.source / "cross").write_text(
            f"[binaries]\nc = {self.compiler}\nar = {self.archiver}\n"
            "windres = 'x86_64-w64-mingw32-windres'\n[host_machine]\nsystem = 'windows'\n"
            "cpu_family = 'x86_64'\ncpu = 'x86_64'\nendian = 'little'\n")
        run("meson", "setup", self.made, "--cross-file=cross", f"--prefix={self.prefix}",
            "--buildtype=plain", "--default-library=static", "-Denable_asm=false",
            "-Denable_tools=false", "-Denable_tests=false", cwd=self.source)
        run("ninja", "-C", self.made, "install")

    def libde265(self):
        self.with_cmake("BUILD_SHARED_LIBS=OFF", "DISABLE_SSE=ON", "ENABLE_SDL=OFF",
                        "ENABLE_DECODER=OFF", "ENABLE_ENCODER=OFF")


class ForMacos(Libraries):
    """Nothing runs, so libavif and libheif get no codecs."""

    platform, toolchain, ready_made = "osx-arm64", "macos-arm64", [*READY_MADE, "zlib", "libzlib"]
    prefix = CROSS / "osx-arm64"
    compiler, archiver = ["zig", "cc", "-target", "aarch64-macos"], ["zig", "ar"]
    cxx_runtime, definitions = "-lc++", []


class ForAndroid(Libraries):
    """Only what portable.c needs."""

    platform, sources, prefix = "android-like", ["zlib"], CROSS / "android-libraries"
    compiler, archiver = ["zig", "cc", "-target", "aarch64-linux-musl"], ["zig", "ar"]

    def fetch(self):
        for folder in ("include", "lib/pkgconfig"):
            (self.prefix / folder).mkdir(parents=True, exist_ok=True)
        return self.prefix

    def zlib(self):
        self.by_hand("zlib", self.source.glob("[!g]*.c"), self.source.glob("z*.h"))
