"""berth memory."""

import json
import unittest

from tool import ToolTest

MIB = 1 << 20
KIOSK = ("--total", "2G", "--available=1024mb", "--process", "200MiB")


class Memory(ToolTest):
    def test_a_described_machine(self):
        self.assertEqual(self.berth_json("memory", *KIOSK), [{
            "total_bytes": 2048 * MIB, "available_bytes": 1024 * MIB, "process_bytes": 200 * MIB,
            "pressure": False, "resident_bytes": 64 * MIB, "preparation_bytes": 64 * MIB}])
        self.assertRegex(self.berth("memory", *KIOSK).stdout, r"no +64.0 MiB +64.0 MiB\n")

    def test_pressure_and_nonsense_allow_nothing(self):
        for extra in (["--pressure"], ["--available", "3G"], ["--process", "0"]):
            (line,) = self.berth_json("memory", *KIOSK, *extra)
            self.assertEqual((line["resident_bytes"], line["preparation_bytes"]), (0, 0))

    def test_watching_this_machine(self):
        with open("/proc/meminfo") as meminfo:
            installed = int(meminfo.readline().split()[1]) * 1024
        process = self.start("memory", "--watch", "--json")
        for _ in range(2):
            line = json.loads(process.stdout.readline())
            self.assertTrue(0 < line["process_bytes"] < line["total_bytes"] <= installed, line)
            self.assertLessEqual(line["available_bytes"], line["total_bytes"])


if __name__ == "__main__":
    unittest.main()
