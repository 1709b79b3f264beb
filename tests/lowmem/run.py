"""make test-lowmem: berth on Vulkan, in a guest whose kernel really kills for memory."""

import json
import pathlib
import re
import unittest

from guest import Guest, output
from rgba_png import gradient_png

HERE = pathlib.Path(__file__).resolve().parent
BUILD = HERE.parent.parent / "build"
MIB = 1 << 20
UNITS = {"B": 1 / MIB, "KiB": 1 / 1024, "MiB": 1}

# The neighbour comes once the show is running warm, and leaves too little for a fixed cache. The
# kernel is told to spare it.
SHOW = """
taken=$(awk '/MemAvailable/ {{ print int($2 / 1024) - 330 }}' /proc/meminfo)
: >/tmp/log
(berth prewarm /pictures --backend vulkan --dwell 4000 --watch --json {machine} 2>&1
 echo "show ended with $?") | tee -a /tmp/log &
until grep -qE 'shown warm|show ended' /tmp/log; do sleep 1; done
(echo -1000 >/proc/self/oom_score_adj; neighbour $taken 10)
wait
"""

CGROUPS = """
mount -t cgroup2 none /sys/fs/cgroup
cd /sys/fs/cgroup
echo +memory >cgroup.subtree_control
mkdir parent parent/child
echo +memory >parent/cgroup.subtree_control
echo 1G >parent/memory.max
echo $$ >parent/child/cgroup.procs
berth memory --json

dd if=/dev/zero of=/tmp/cached bs=1M count=1100 2>/dev/null
sync
echo "in use $(cat parent/memory.current)"
berth memory --json
rm /tmp/cached

echo 64M >parent/child/memory.high
neighbour 80 1 >/dev/null &
sleep 6
echo max >parent/child/memory.high
berth memory --json
wait
"""

CGROUPS_VERSION_1 = """
mount -t cgroup -o memory none /sys/fs/cgroup
cd /sys/fs/cgroup
mkdir parent parent/child
echo 256M >parent/memory.limit_in_bytes
echo $$ >parent/child/tasks
neighbour 100 4 >/tmp/log &
until grep -q held /tmp/log; do sleep 1; done
berth memory --json
"""

CITY = """
for options in --tour '--policy full-load'; do
    berth load /city/city.* --backend vulkan --json $options
    echo "load ended with $?"
done
"""


def objects(lines):
    return [json.loads(line) for line in lines if line.startswith("{")]


def holdings(lines):
    """In MiB, from each line that has them: allowed, warm, preparing and on screen."""
    return [[float(number) * UNITS[unit] for number, unit in re.findall(r"([\d.]+) (\w*B)", line)]
            for line in lines if " allowed " in line]


class LowMemory(unittest.TestCase):
    def setUp(self):
        folder = BUILD / "lowmem"
        folder.mkdir(exist_ok=True)
        output("cc", "-D_GNU_SOURCE", "-o", folder / "neighbour", HERE / "neighbour.c")
        self.guest = Guest(folder, [BUILD / "berth", folder / "neighbour"])

    def play(self, machine):
        (self.guest.root / "pictures").mkdir()
        picture = gradient_png(3840, 2160)
        for number in range(16):
            (self.guest.root / f"pictures/{number}.png").write_bytes(picture)
        return self.guest.run(2048, SHOW.format(machine=machine))

    def test_a_show_sheds_for_a_neighbour_and_warms_again(self):
        lines = self.play("")
        self.assertIn("show ended with 0", lines)
        self.assertEqual(objects(lines)[0]["shown"], 16)
        came, settled, left = (lines.index("neighbour " + step) for step in (
            "takes", "has held it for 2 s", "gives back"))

        self.assertGreater(max(warm for _, warm, _, _ in holdings(lines[:came])), 40)
        # What a sample no longer allows is shed in the update that learns of it.
        for allowed, warm, _, _ in holdings(lines):
            self.assertLessEqual(warm, allowed)
        self.assertEqual(holdings(lines[:settled])[-1][:3], [0, 0, 0])
        for allowed, _, _, on_screen in holdings(lines[came:left]):
            self.assertGreater(on_screen, 40)
        self.assertTrue(any("shown cold" in line for line in lines[came:left]))
        self.assertTrue(any("shown warm" in line for line in lines[left:]))

    def test_the_same_show_with_a_fixed_cache_is_killed(self):
        lines = self.play("--total 16G --available 8G --process 500M")
        self.assertEqual(holdings(lines)[0][0], 256)
        self.assertIn("show ended with 137", lines)
        self.assertRegex("\n".join(lines), r"Out of memory: Killed process \d+ \(berth\)")

    def test_a_city_larger_than_memory_is_toured_but_not_loaded_whole(self):
        output(BUILD / "berth", "demo", "--files-only", "--size", "768M", "-o",
               self.guest.root / "city")
        (city,) = self.guest.root.glob("city/city.gl*")
        profile = json.loads(output(BUILD / "berth", "profile", "--json", city))
        self.assertGreater(profile["geometry_bytes"] + profile["texture_bytes"], 512 * MIB)

        lines = self.guest.run(512, CITY.replace("city.*", city.name))
        toured = lines.index("load ended with 0")
        (tour,) = objects(lines[:toured])
        self.assertLessEqual(tour["peak_gpu_bytes"], tour["budget_bytes"])
        self.assertGreater(tour["evictions"], 0)
        self.assertIn("→", "".join(lines), "text is UTF-8 on a system without locales")
        self.assertIn("load ended with 1", lines[toured:])
        self.assertRegex(objects(lines[toured:])[0]["error"], "budget")

    def test_cgroups_of_version_2(self):
        lines = self.guest.run(2048, CGROUPS)
        limited, cached, throttled = objects(lines)
        self.assertEqual(limited["total_bytes"], 1024 * MIB)
        self.assertGreater(int(re.search(r"in use (\d+)", "\n".join(lines))[1]), 1000 * MIB)
        self.assertGreater(cached["available_bytes"], 950 * MIB)
        self.assertGreater(cached["resident_bytes"], 0)
        self.assertEqual((throttled["pressure"], throttled["resident_bytes"]), (True, 0))

    def test_cgroups_of_version_1(self):
        (sample,) = objects(self.guest.run(1024, CGROUPS_VERSION_1))
        self.assertEqual(sample["total_bytes"], 256 * MIB)
        self.assertAlmostEqual(sample["available_bytes"] / MIB, 256 - 100, delta=10)


if __name__ == "__main__":
    unittest.main(verbosity=2)
