# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""The example forwarder, and the trace that it leaves."""

import os
import re
import subprocess

import pytest

BURSTS = 100


def run(*command, **env):
    return subprocess.run(command, env={**os.environ, **env}, timeout=300, capture_output=True,
                          text=True)


def forward(build, *args, **env):
    cpu = min(os.sched_getaffinity(0))
    return run(build / "examples/dpdk-pmu-forward", "--no-huge", "-m", "64", "--no-pci",
               "--no-shconf", "--no-telemetry", "--lcores", f"(0-1)@{cpu}", "--vdev", "net_null0",
               "--vdev", "net_null1", *args, **env)


@pytest.mark.parametrize("option, env", [
    ("--trace=lib.pmu.read", {"RTE_PMU_EVENTS": "task-clock,page-faults"}),
    (r"--trace=.*pmu.read\|e=task-clock,page-faults", {}),
], ids=["variable", "option"])
def test_babeltrace_prints_every_burst_of_the_forwarder(build, tmp_path, option, env):
    version = run("babeltrace2", "--version").stdout.split()[1]
    if not version.startswith("2.0."):
        pytest.skip(f"babeltrace {version} aborts on DPDK's traces; 2.0 reads them")
    done = forward(build, option, f"--trace-dir={tmp_path}", "--", str(BURSTS), **env)
    assert done.returncode == 0, done.stderr
    trace = run("babeltrace2", tmp_path)
    assert trace.returncode == 0, trace.stderr
    assert 'name = "task-clock"' in trace.stdout and 'name = "page-faults"' in trace.stdout
    for lcore in 0, 1:
        clock = [int(value, 0) for value in re.findall(
            rf"lib.pmu.read: .*cpu_id = (?:0x)?{lcore},.*index = (?:0x)?0, val = (\w+)",
            trace.stdout)]
        total = re.search(rf"lcore {lcore}: event 0: (\d+) in {32 * BURSTS} packets", done.stdout)
        assert len(clock) == BURSTS + 1
        assert total and clock == sorted(set(clock)) and clock[-1] <= int(total[1])


@pytest.mark.parametrize("bursts", ["", "-1", "10k"])
def test_the_forwarder_refuses_a_bad_number_of_bursts(build, bursts):
    done = forward(build, "--", bursts)
    assert done.returncode == 1 and "is not a number of bursts" in done.stdout + done.stderr
