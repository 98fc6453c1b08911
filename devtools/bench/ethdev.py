# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""The measurements of ethdev.sh. Its arguments are dpdk-pmu and ethdev_floor.so."""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PAIRS = 11
TARGET_SHARE = 0.95
SIZE_SECONDS = 10
TARGET_MIB = 100


class Testpmd:
    """One lcore forwarding on net_null, at testpmd's own burst of 32."""

    def __init__(self, prefix: list[str], *options: str) -> None:
        cpus = os.sched_getaffinity(0)
        self.process = subprocess.Popen(
            [*prefix, "stdbuf", "-oL", "dpdk-testpmd", "--no-huge", "-m", "256", "--no-pci",
             "--no-shconf", "--no-telemetry", f"--lcores=0@{min(cpus)},1@{max(cpus)}",
             "--vdev", "net_null0", "--", "-i", "--total-num-mbufs=4096", "--no-flush-rx",
             "--no-mlockall", *options],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.say("show config fwd", "Logical Core")
        self.pid = self.process.pid
        if prefix:
            self.pid = int(Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text())

    def say(self, command: str, until: str) -> str:
        assert self.process.stdin and self.process.stdout
        print(command, file=self.process.stdin, flush=True)
        text = ""
        for line in self.process.stdout:
            text += line
            if until in line:
                return text
        sys.exit(f"dpdk-testpmd ended:\n{text}")

    def start(self) -> None:
        self.say("start", "TX RS bit threshold")

    def stop(self) -> float:
        """Nanoseconds of the lcore's own CPU time for each packet. It sleeps when stopped."""
        packets = int(re.findall(r"RX-packets: (\d+)", self.say("stop", "Done."))[-1])
        [worker] = [task for task in Path(f"/proc/{self.pid}/task").iterdir()
                    if "worker" in (task / "comm").read_text()]
        ns = int((worker / "schedstat").read_text().split()[0])
        self.process.communicate("quit\n", timeout=60)
        return ns / packets


def run(seconds: float, *programs: Testpmd) -> list[float]:
    for program in programs:
        program.start()
    time.sleep(seconds)
    return [program.stop() for program in programs]


def speed(name: str, prefix: list[str], mode: str) -> float:
    """The two of a pair share one CPU, so the scheduler interleaves them every few milliseconds."""
    option = f"--forward-mode={mode}"
    pairs = [run(1, Testpmd([], option), Testpmd(prefix, option)) for _ in range(PAIRS)]
    shares = sorted(bare / recorded for bare, recorded in pairs)
    print(f"{name}: {statistics.median(shares):.1%} of the rate is kept "
          f"({shares[0]:.1%} to {shares[-1]:.1%}); "
          f"{statistics.median(bare for bare, _ in pairs):.2f} ns a packet, and "
          f"{statistics.median(32 * (new - bare) for bare, new in pairs):.0f} ns more a burst")
    return statistics.median(shares)


def hour_mib(record: list[str], folder: Path) -> float:
    run(SIZE_SECONDS, Testpmd([*record, "-o", str(folder), "--"], "--rxq=4", "--txq=4"))
    report = json.loads(subprocess.check_output([record[0], "report", "--format=json", folder]))
    assert len(report["regions"]) == 4
    return sum(file.stat().st_size for file in folder.iterdir()) * 3600 / SIZE_SECONDS / 2**20


def main() -> int:
    record = [sys.argv[1], "record"]
    with tempfile.TemporaryDirectory() as folder:
        share = speed("io", [*record, "-o", f"{folder}/io", "--"], "io")
        print(f"  target {TARGET_SHARE:.0%}: {'met' if share >= TARGET_SHARE else 'MISSED'}")
        speed("io, with callbacks that only read the clock",
              ["timeout", "60", "env", f"LD_PRELOAD={sys.argv[2]}"], "io")
        speed("csum", [*record, "-o", f"{folder}/csum", "--"], "csum")
        size = hour_mib(record, Path(folder, "size"))
    print(f"An hour of four queues: {size:.0f} MiB, extrapolated from {SIZE_SECONDS} s\n"
          f"  target {TARGET_MIB} MiB: {'met' if size < TARGET_MIB else 'MISSED'}")
    return int(share < TARGET_SHARE or size >= TARGET_MIB)


if __name__ == "__main__":
    sys.exit(main())
