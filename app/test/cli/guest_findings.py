# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Faults of the set-up, in an arm64 guest of two NUMA nodes. run_tests.py has this as a job."""

import json

import pytest
from guest_causes import in_guest

# Each mended run follows the advice, by its own command where it has one.
JOB = r"""
run() {
    name=$1 lcores=$2
    dpdk-pmu record --format json -o /tmp/$name -- dpdk-test-ailing --lcores $lcores --no-pci \
        --no-telemetry --vdev net_null0 -- $3 ${4:-150} >/out/$name.json 2>/out/$name.txt ||
        { cat /out/$name.txt; exit 1; }
}
follow() {
    sed -n 's/^ *"command": "\(.*\)",$/\1/p' /out/$1.json | sed 's/\\\\/\\/g;q' | sh -e ||
        exit 1
}
run healthy 0@1 frees
run far-pool 0@1 far_pool
run far-port 0@0,1@1 worker
run near-port 0@1,1@1 worker

mkfifo /tmp/silent
taskset 2 sh -c 'while :; do
    read -t 0.02 <>/tmp/silent; i=0; while [ $((i += 1)) -lt 500 ]; do :; done; done' &
run rival 0@1 healthy 300
follow rival
run rival-moved 0@1 healthy
kill $!

mount -t cgroup2 none /sys/fs/cgroup
echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
mkdir "/sys/fs/cgroup/it's mine"
echo 25000 50000 >"/sys/fs/cgroup/it's mine/cpu.max"
echo $$ >"/sys/fs/cgroup/it's mine/cgroup.procs"
run quota 0@1 healthy 300
follow quota
run quota-lifted 0@1 healthy
"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    out = in_guest(tmp_path_factory.mktemp("guest"), JOB, "--numa", "--hugepages", "128",
                   "--kernel-args", "isolcpus=1 nohz_full=1")
    return lambda name: json.loads((out / f"{name}.json").read_text())


def faults(report):
    """QEMU's CPUs take turns on one clock, so the other one's work is a stall with no cause."""
    return [one for one in report["findings"] if one["id"] != "unexplained-stalls"]


def test_a_healthy_run_on_an_isolated_cpu_has_no_fault(report):
    healthy = report("healthy")
    lcore, = healthy["lcores"]
    assert faults(healthy) == [] and lcore["headroom"] > 0.5
    assert healthy["noise"], "the observer had not started"
    assert "high" not in [one["severity"] for one in healthy["findings"]]
    assert {"isolated": True, "nohz_full": True, "node": 1}.items() <= lcore["tuning"].items()
    assert {entry["node"] for entry in healthy["ports"] + healthy["mempools"]} == {1}


@pytest.mark.parametrize("ailing, mended, wanted, words", [
    ("far-pool", "healthy", "remote-numa", "the socket 1"),
    ("far-port", "near-port", "remote-numa", "on node 0, whose CPUs are 0"),
    ("rival", "rival-moved", "shared-cpu", "taskset -a -p -c 0 "),
    ("quota", "quota-lifted", "cpu-quota", "cpu.max"),
])
def test_a_fault_comes_first_and_its_advice_mends_it(report, ailing, mended, wanted, words):
    first, = faults(report(ailing))
    assert first["id"] == wanted and words in first["advice"]
    assert faults(report(mended)) == []
