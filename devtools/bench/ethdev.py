# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""The measurements of ethdev.sh. Its arguments are dpdk-pmu and ethdev_turns."""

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
TURNS = 200
LOAD_SECONDS = 5
TARGET_LOAD = 0.02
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


def judge(name: str, pairs: list[tuple[float, float]], target: float) -> bool:
    """Each pair is the nanoseconds for a burst, bare and recorded."""
    low, middle, high = statistics.quantiles((bare / recorded for bare, recorded in pairs), n=4)
    print(f"{name}: {middle:.1%} of the rate is kept (quartiles {low:.1%} and {high:.1%}); "
          f"{statistics.median(bare for bare, _ in pairs):.0f} ns a burst, and "
          f"{statistics.median(new - bare for bare, new in pairs):.0f} ns more\n"
          f"  target {target:.1%}: {'met' if middle >= target else 'MISSED'}", flush=True)
    return middle >= target


def side_by_side(prefix: list[str]) -> list[tuple[float, float]]:
    """The two of a pair share one CPU, so the scheduler interleaves them every few milliseconds."""
    pairs = [run(1, Testpmd([]), Testpmd(prefix)) for _ in range(PAIRS)]
    return [(32 * bare, 32 * recorded) for bare, recorded in pairs]


def by_turns(prefix: list[str], queues: int) -> list[tuple[float, float]]:
    text = subprocess.run(
        [*prefix, sys.argv[2], "--no-huge", "-m", "64", "--no-pci", "--no-shconf", "--no-telemetry",
         f"--lcores=0@{max(os.sched_getaffinity(0))}", "--vdev", "net_null0", "--", str(queues),
         str(TURNS)], capture_output=True, text=True, check=True).stdout
    return [(float(bare), float(new)) for bare, new in re.findall(r"\nturns (\S+) (\S+)", text)]


def own_threads_ns(pid: int) -> int:
    return sum(int((task / "schedstat").read_text().split()[0])
               for task in Path(f"/proc/{pid}/task").iterdir()
               if (task / "comm").read_text().startswith("dpdk-pmu"))


def control_load(prefix: list[str]) -> float:
    """The share of a core that all of the product's threads take, at 512 busy queues."""
    program = Testpmd(prefix, "--rxq=512", "--txq=512")
    program.start()
    time.sleep(2.5)
    before = own_threads_ns(program.pid)
    time.sleep(LOAD_SECONDS)
    load = (own_threads_ns(program.pid) - before) / 1e9 / LOAD_SECONDS
    program.stop()
    return load


def hour_mib(record: list[str], folder: Path) -> float:
    run(SIZE_SECONDS, Testpmd([*record, "-o", str(folder), "--"], "--rxq=4", "--txq=4"))
    report = json.loads(subprocess.check_output([record[0], "report", "--format=json", folder]))
    assert len(report["regions"]) == 4
    return sum(file.stat().st_size for file in folder.iterdir()) * 3600 / SIZE_SECONDS / 2**20


def main() -> int:
    record = [sys.argv[1], "record"]
    with tempfile.TemporaryDirectory() as folder:
        def prefix(name: str, *options: str) -> list[str]:
            return [*record, *options, "-o", f"{folder}/{name}", "--"]

        met = [
            judge("testpmd io", side_by_side(prefix("io")), 0.975),
            judge("testpmd io, --exact", side_by_side(prefix("exact", "--exact")), 0.85),
            judge("By turns", by_turns(prefix("turns"), 1), 0.975),
            judge("By turns, --exact", by_turns(prefix("exact-turns", "--exact"), 1), 0.85),
            judge("By turns, one busy queue among 64", by_turns(prefix("among"), 64), 0.7),
        ]
        load = control_load(prefix("load"))
        print(f"The control threads, at 512 busy queues: {load:.1%} of a core\n"
              f"  target {TARGET_LOAD:.0%}: {'met' if load < TARGET_LOAD else 'MISSED'}")
        size = hour_mib(record, Path(folder, "size"))
    print(f"An hour of four queues: {size:.0f} MiB, extrapolated from {SIZE_SECONDS} s\n"
          f"  target {TARGET_MIB} MiB: {'met' if size < TARGET_MIB else 'MISSED'}")
    return int(not all(met) or load >= TARGET_LOAD or size >= TARGET_MIB)


if __name__ == "__main__":
    sys.exit(main())
