# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""RTE_PMU_SAMPLE, on the example forwarder."""

import json
import os
import subprocess

import pytest
from ports import EAL
from test_forward import forward


def sampled(build, folder, setting):
    done = forward(build, "--", "100000", RTE_PMU_SAMPLE=setting, RTE_PMU_RECORD=str(folder))
    assert done.returncode == 0, done.stderr
    [recording] = folder.iterdir()
    return [json.loads(line) for line in recording.read_text().splitlines()], done.stderr


@pytest.mark.parametrize("setting", [
    "cpu-clock/100000", " CPU-Clock / 100000\r\n", "cpu-clock:u/0x186a0",
    "software/config=0/100000", "software/config=0//100000",
])
def test_each_lcore_is_sampled_inside_the_modules_that_are_listed(build, tmp_path, setting):
    lines, log = sampled(build, tmp_path, setting)
    modules = [line for line in lines if line.get("type") == "module"]
    samples = [line for line in lines if line.get("type") == "samples"]
    assert {(line["lcore"], line["period"]) for line in samples} == {(0, 100000), (1, 100000)}, log
    hit = {module["path"] for line in samples for address in line.get("addresses", {})
           for module in modules if module["start"] <= int(address, 16) < module["end"]}
    assert any("librte_net_null" in path for path in hit)


def test_the_read_that_applies_the_setting_succeeds(build):
    env = {**os.environ, "RTE_PMU_EVENTS": "page-faults", "RTE_PMU_SAMPLE": "cpu-clock/1000000"}
    done = subprocess.run([build / "app/test/dpdk-test-trace", *EAL, "-m", "64", "--", "results"],
                          env=env, capture_output=True, text=True, timeout=60)
    assert "read 0" in done.stdout.splitlines(), done.stdout + done.stderr


@pytest.mark.parametrize("setting, cause", [
    ("cpu-clock", "EVENT/PERIOD"), ("cpu-clock/1ms", "EVENT/PERIOD"),
    ("cpu-clock/-1", "EVENT/PERIOD"), ("cpu-clock/0", "period must be"),
    ("cpu-clock/1000", "nanoseconds"), ("tsc/100000", "cannot interrupt"),
])
def test_a_bad_setting_is_explained_and_the_program_runs_on(build, tmp_path, setting, cause):
    lines, log = sampled(build, tmp_path, setting)
    assert "RTE_PMU_SAMPLE" in log and cause in log
    assert not [line for line in lines if line.get("type") == "samples"]
