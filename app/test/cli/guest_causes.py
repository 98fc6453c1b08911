# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Planted stalls in the arm64 guest, on a CPU with no tick. run_tests.py has this as a job."""

import pathlib
import subprocess

import planted
import pytest

TOP = pathlib.Path(__file__).resolve().parents[3]
# The first two bring the whole process, and then the rival, into the cgroup. There is no long
# interrupt, since the kernel moves the timer that makes it off a CPU with no tick.
PLANTINGS = {
    "root": "freezer quota rival sleep mutex pipe stop debugger long_call loop spinlock faults",
    "user": "rival mutex stop long_call loop faults",
}
JOB = """
mount -t cgroup2 none /sys/fs/cgroup
echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
cgroup=/sys/fs/cgroup/dpdk-pmu-test
mkdir $cgroup
program="dpdk-test-stalls $EAL_ARGS --no-telemetry --vdev net_null0 --"
CPU_CGROUP=$cgroup FREEZER_CGROUP=$cgroup \\
    dpdk-pmu record -o /out/root -- $program port 40000 {root} >/out/root.txt &&
su user -c "dpdk-pmu record -o /out/user -- $program regions 40000 {user} >/out/user.txt"
"""


def in_guest(folder, job, *options):
    """Returns the folder, which has what the job left in /out."""
    done = subprocess.run(
        [TOP / "devtools/guest/run.sh", "arm64", *options, "--timeout", "900", "--out", folder,
         "--command", job], capture_output=True, text=True)
    if done.returncode == 77:
        pytest.skip(done.stderr.strip().splitlines()[-1])
    assert done.returncode == 0, done.stdout + done.stderr
    return folder


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    """The other CPU's turn may stretch a planting, and then they are all planted again."""
    for _ in range(4):
        folder = in_guest(tmp_path_factory.mktemp("guest"), JOB.format(**PLANTINGS),
                          "--kernel-args", "nohz_full=1")
        if all(len(planted.mark((folder / f"{level}.txt").read_text(), folder / level))
               == len(names.split()) for level, names in PLANTINGS.items()):
            break
    return folder


@pytest.mark.parametrize("level", PLANTINGS)
def test_every_planted_cause_is_named_without_a_tick(out, level):
    marks = planted.mark((out / f"{level}.txt").read_text(), out / level)
    assert [mark.name for mark in marks] == PLANTINGS[level].split()
    assert not planted.wrong(marks)
    assert not planted.shortfall([mark for mark in marks if mark.name != "long_call"], level)


def test_a_long_call_is_named_by_its_tracepoints_and_a_look_finds_its_stack(out):
    """QEMU may give one CPU 100 ms on end, so only the call that finds the rate is sure of it."""
    marks = planted.mark((out / "root.txt").read_text(), out / "root")
    assert [(mark.line["cause"], mark.line["culprit"]) for mark in marks
            if mark.name == "long_call"] == [("kernel", "getrandom")]
    longest = max((line for line in planted.lines_of(out / "root", "stall")
                   if line.get("culprit") == "getrandom"), key=lambda line: line["duration_ns"])
    assert longest["duration_ns"] > 2e8 and planted.grade("long_call", longest) == "right"
