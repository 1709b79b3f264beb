"""A small Linux guest under qemu, in which memory can really run out."""

import json
import pathlib
import re
import shutil
import subprocess
import sys

LAVAPIPE = pathlib.Path("/usr/share/vulkan/icd.d/lvp_icd.x86_64.json")
LOADER = "/usr/lib/x86_64-linux-gnu/libvulkan.so.1"

INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
export PATH=/bin TERM=dumb
export VK_ICD_FILENAMES={icd} XDG_RUNTIME_DIR=/tmp MESA_SHADER_CACHE_DISABLE=true
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev 2>/dev/null
{script}
echo guest finished
poweroff -f
"""


def output(*words, **options):
    return subprocess.check_output(list(map(str, words)), text=True, **options)


def fetch_kernel(folder):
    """Debian's cloud kernel, which needs no modules. It is unpacked, not installed."""
    if not list(folder.glob("boot/vmlinuz*")):
        folder.mkdir(parents=True, exist_ok=True)
        needs = output("apt-cache", "depends", "linux-image-cloud-amd64")
        output("apt-get", "-qq", "download", re.search(r"Depends: (\S+)", needs)[1], cwd=folder)
        for package in folder.glob("*.deb"):
            with subprocess.Popen(["dpkg-deb", "--fsys-tarfile", package],
                                  stdout=subprocess.PIPE) as unpacking:
                output("tar", "-x", "./boot", stdin=unpacking.stdout, cwd=folder)
            package.unlink()
    return next(folder.glob("boot/vmlinuz*"))


class Guest:
    """Files put under `root` are on its disk."""

    def __init__(self, folder, programs):
        self.folder, self.root = folder, folder / "root"
        shutil.rmtree(self.root, ignore_errors=True)
        for name in ("bin", "dev", "proc", "sys", "tmp", "var/tmp"):
            (self.root / name).mkdir(parents=True)
        driver = json.loads(LAVAPIPE.read_text())["ICD"]["library_path"]
        for program in ["/bin/busybox", *programs]:
            shutil.copy(program, self.root / "bin")
        libraries = re.findall(r"(/\S+) \(0x", output("ldd", LOADER, driver, *programs))
        for file in {LOADER, driver, str(LAVAPIPE), *libraries}:
            copy = self.root / file.lstrip("/")
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)

    def run(self, memory_mib, script):
        """Boots, runs a shell script, and returns the lines on the console."""
        (self.root / "init").write_text(INIT.format(icd=LAVAPIPE, script=script))
        (self.root / "init").chmod(0o755)
        disk = self.folder / "disk.img"
        disk.unlink(missing_ok=True)
        output("/sbin/mke2fs", "-q", "-t", "ext4", "-d", self.root, disk, "4G")
        command = [
            "timeout", "900", "qemu-system-x86_64", "-accel", "tcg", "-cpu", "max", "-smp", "1",
            "-m", str(memory_mib), "-nodefaults", "-nic", "none", "-display", "none",
            "-serial", "stdio", "-no-reboot", "-kernel", fetch_kernel(self.folder / "kernel"),
            # A flush can wait for a busy host until the guest gives up on its disk.
            "-drive", f"file={disk},format=raw,if=none,id=d,cache=unsafe",
            "-device", "nvme,drive=d,serial=1",
            "-append", "console=ttyS0 quiet panic=-1 root=/dev/nvme0n1 rw rootwait init=/init"]
        lines = []
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              encoding="utf-8", errors="replace") as qemu:
            for line in qemu.stdout:
                print("  |", line, end="", file=sys.stderr, flush=True)
                lines.append(line.strip())
        disk.unlink()
        # qemu's exit status says nothing about the guest.
        assert "guest finished" in lines, "the guest did not finish"
        return lines
