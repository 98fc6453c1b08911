# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""The measurements of sources.sh. Its arguments are dpdk-pmu and source_turns."""

import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from app.test.cli.switch import CPUS, EAL, Switch, await_true, switch_in

TURNS = 40
PAIRS = 3
WINDOW_SECONDS = 2
TARGET_ERROR = 0.1


def by_turns(source: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        text = subprocess.run(
            [sys.argv[1], "record", "-o", "run", "--", sys.argv[2], *EAL.split(), "-m", "128",
             f"--lcores=0@{CPUS[-1]}", "--", source, "1", "32", "0", str(TURNS)],
            cwd=folder, capture_output=True, text=True, check=True).stdout
    pairs = [(float(bare), float(new)) for bare, new in re.findall(r"turns ([\d.]+) (\S+)", text)]
    print(f"{source}, by turns: {32e3 / statistics.median(bare for bare, _ in pairs):.1f} M/s, "
          f"of which {statistics.median(bare / new for bare, new in pairs):.1%} is kept",
          flush=True)


def saturate(switch: Switch, through_guest: bool) -> None:
    switch.add_nic("in", "net_null0")
    switch.add_nic("out", "net_null1,no-rx=1")
    if through_guest:
        switch.add("vm", "dpdkvhostuser")
        switch.forward("vm", "out")
        switch.guest(["path=vm"], "--port-topology=loop")
    switch.forward("in", "vm" if through_guest else "out")
    await_true(lambda: switch.counts("out")[1] > 100000, "traffic")


def pmd_seconds(switch: Switch) -> float:
    """The time for which the kernel has run the PMD."""
    pid = (switch.folder / "switch.pid").read_text().strip()
    [pmd] = [task for task in Path(f"/proc/{pid}/task").iterdir()
             if (task / "comm").read_text().startswith("pmd-c")]
    return int((pmd / "schedstat").read_text().split()[0]) / 1e9


def window(through_guest: bool, is_recorded: bool) -> tuple[float, float]:
    """The cycles for a packet by pmd-stats-show, and by the report."""
    with tempfile.TemporaryDirectory() as name, switch_in(Path(name)) as switch:
        run = f"{name}/run"
        switch.start([sys.argv[1], "record", "--interval=100ms", "-o", run, "--"] * is_recorded)
        saturate(switch, through_guest)
        switch.appctl("dpif-netdev/pmd-stats-clear")
        start, ran = time.time(), pmd_seconds(switch)
        time.sleep(WINDOW_SECONDS)
        text, end = switch.appctl("dpif-netdev/pmd-stats-show"), time.time()
        ran = pmd_seconds(switch) - ran
        switch.exit()
        own = float(re.findall(r"avg processing cycles per packet: (\S+)", text)[0])
        # The switch takes its PMD to be alone on its CPU, and counts any other task's time too.
        own *= ran / (end - start)
        if not is_recorded:
            return own, 0

        def report(*options: str) -> str:
            return switch.run(sys.argv[1], "report", "--format=json", *options, run)

        began = json.loads(report())["start_ns"] / 1e9
        rows = [row for row in json.loads(report(f"--from={start - began:.3f}s",
                                                 f"--to={end - began:.3f}s"))["regions"]
                if row["items"]]
    cycles = sum(row["ns_per_item"] * row["items"] * row["tsc_hz"] / 1e9 for row in rows)
    return own, cycles / sum(row["items"] for row in rows)


def open_vswitch(name: str, through_guest: bool) -> bool:
    runs = [(window(through_guest, False)[0], *window(through_guest, True)) for _ in range(PAIRS)]
    bare, own, ours = map(statistics.median, zip(*runs))
    error = statistics.median(ours / own - 1 for _, own, ours in runs)
    print(f"Open vSwitch, {name}: {bare:.1f} cycles a packet by its own account, and {own:.1f} "
          f"when recorded; the report has {ours:.1f}, {error:+.1%}\n"
          f"  target {TARGET_ERROR:.0%}: {'met' if abs(error) <= TARGET_ERROR else 'MISSED'}",
          flush=True)
    return abs(error) <= TARGET_ERROR


def main() -> int:
    for source in "ethdev", "vhost", "event", "crypto":
        by_turns(source)
    return int(not all([open_vswitch("NIC to NIC", False),
                        open_vswitch("NIC to vhost to NIC", True)]))


if __name__ == "__main__":
    sys.exit(main())
