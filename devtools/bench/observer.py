# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""The native measurements of observer.sh. Its argument is the build folder."""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from ethdev import Testpmd

LOAD_SECONDS = 3
PAIRS = 5
TARGET_LOAD = 0.03
TARGET_RATE = 0.9


def record(folder: str, *options: str) -> list[str]:
    return [f"{sys.argv[1]}/app/pmu/dpdk-pmu", "record", "-o", tempfile.mkdtemp(dir=folder),
            *options, "--"]


def load(prefix: list[str]) -> float:
    """The share of a core that all of dpdk-pmu's threads take, beside a saturated testpmd."""
    testpmd = Testpmd(prefix)

    def used_ns() -> int:
        return sum(int((task / "schedstat").read_text().split()[0])
                   for task in Path(f"/proc/{testpmd.process.pid}/task").iterdir())

    testpmd.start()
    time.sleep(1)
    before = used_ns()
    time.sleep(LOAD_SECONDS)
    share = (used_ns() - before) / 1e9 / LOAD_SECONDS
    testpmd.stop()
    return share


def storm_rate(prefix: list[str], kind: str) -> float:
    """After its first tenth of a second."""
    cpus = os.sched_getaffinity(0)
    text = subprocess.run(
        [*prefix, f"{sys.argv[1]}/app/test/dpdk-test-stalls", "--no-huge", "-m", "64", "--no-pci",
         "--no-shconf", "--no-telemetry", f"--lcores=0@{min(cpus)},1@{max(cpus)}", "--", "regions",
         "storm", kind], capture_output=True, text=True, check=True).stdout
    return statistics.mean(map(float, re.findall(r'"per_second": (\d+)', text)[1:]))


def main(folder: str) -> bool:
    share = load(record(folder))
    met = [share < TARGET_LOAD]
    print(f"The observer takes {share:.1%} of a core\n"
          f"  target {TARGET_LOAD:.0%}: {'met' if met[0] else 'MISSED'}")
    print(f"With --look 100us it takes {load(record(folder, '--look', '100us')):.1%}")
    for kind in ("calls", "faults"):
        pairs = [(storm_rate(record(folder, "--no-causes"), kind), storm_rate(record(folder), kind))
                 for _ in range(PAIRS)]
        kept = statistics.median(observed / alone for alone, observed in pairs)
        met.append(kept > TARGET_RATE)
        print(f"A storm of {statistics.median(alone for alone, _ in pairs) / 1e6:.1f} million "
              f"{kind} a second keeps {kept:.1%} of its rate after 100 ms\n"
              f"  target {TARGET_RATE:.0%}: {'met' if met[-1] else 'MISSED'}", flush=True)
    return all(met)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as runs:
        sys.exit(not main(runs))
