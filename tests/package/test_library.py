"""The built libraries and their headers, as a host's compiler and linker see them."""

import re
import unittest

from hosting import BUILD, HOST, SOURCE, HostTest

HEADERS = sorted((SOURCE / "include/berth").glob("*.h"))


class Library(HostTest):
    def test_each_header_stands_alone_in_c99_and_cpp(self):
        for language, standard in (("c", "c99"), ("c++", "c++11")):
            self.output("cc", "-x", language, f"-std={standard}", "-fsyntax-only", "-Wall",
                        "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror", *HEADERS)

    def test_just_the_declared_functions_are_exported(self):
        text = "".join(header.read_text() for header in HEADERS)
        declared = set(re.findall(r"^BERTH_API\b[^;(]*?(\w+)\(", text, re.M))
        self.assertIn("berth_create", declared)
        for library, table in (("libberth.a", "-g"), ("libberth.so", "-D")):
            symbols = self.output("nm", table, "--defined-only", "-P", BUILD / library)
            self.assertEqual(set(re.findall(r"^(\S+) \w ", symbols, re.M)), declared, library)
        self.assertRegex(self.output("readelf", "-d", BUILD / "libberth.so"),
                         r"SONAME.*\[libberth\.so\.\d")

    def test_a_host_with_the_same_names_links_statically(self):
        flags = self.output("pkg-config", "--static", "--libs-only-l", BUILD / "berth.pc").split()
        self.output("cc", HOST / "host.c", "-I", SOURCE / "include", "-o", "host",
                    BUILD / "libberth.a", *flags[1:])
        self.check_host("./host", PATH=str(BUILD))


if __name__ == "__main__":
    unittest.main()
