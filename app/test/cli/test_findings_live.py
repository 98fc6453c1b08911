# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Real programs with one fault each, and the same with the finding's advice followed."""

import os
import pathlib

import planted
import pytest

pytestmark = [pytest.mark.heavy,
              pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it needs two CPUs")]

FIRST, LAST = min(os.sched_getaffinity(0)), max(os.sched_getaffinity(0))
EAL = "--no-huge --no-pci --no-shconf --no-telemetry -m 256 --vdev net_null0"
AILING = f"-- {{test}}/dpdk-test-ailing {EAL} --lcores 0@{LAST} -- {{0}} 400"
LOADS = f"-- {{test}}/dpdk-test-loads {EAL} --lcores 0@{FIRST},1@{LAST} -- {{0}}"
STAGES = AILING.replace(f"0@{LAST}", f"0@{FIRST},1@{LAST}")
TESTPMD = (f"--duration 0.6 -- dpdk-testpmd {EAL} --vdev net_null1,no-rx=1 --lcores "
           f"(0,1)@{FIRST},2@{LAST} -- --total-num-mbufs=4096 --no-flush-rx --no-mlockall "
           "--stats-period 10 --nb-cores=2 {0}")
# A shared machine has these faults whatever runs on it. guest_findings.py has a quiet one.
AMBIENT = {"shared-cpu", "host-pauses", "unexplained-stalls", "saturated"}
TRIES = 4

# The finding, words that it must have, the command, and its ailing and its mended arguments.
CASES = [
    ("blocking-call", "clock_nanosleep", AILING, "sleeps", "healthy"),
    ("slow-function", "age_flows", AILING, "loops", "healthy"),
    ("system-calls", "getrandom", AILING, "calls", "healthy"),
    ("page-faults", "grow_table", AILING, "faults", "faults_mended"),
    ("interrupts-on-lcore", "munmap()", AILING, "shootdowns", "healthy"),
    ("small-bursts", "port0.rx0 gave 1 ", AILING, "singles", "bursts"),
    ("saturated", "--stacks", AILING, "bursts", "healthy"),
    ("tx-full", "dropped (50", AILING, "refused", "healthy"),
    ("tx-full", "of lcore 0's time", LOADS, "blocked 1500", "light 200"),
    ("mbufs-exhausted", "Mempool buffers", AILING, "leaks", "frees"),
    ("measuring-cost", "--exact", "{0} " + AILING.replace("{0}", "bursts"), "--exact", ""),
    ("hung-lcore", "forward_for_a_while", LOADS, "hangs 1500", "returns 1"),
    ("ring-full", "lcore 1 cannot keep up", STAGES, "slow_stage", "quick_stage"),
    ("unbalanced-lcores", "Move Rx queues", TESTPMD, "", "--rxq=2 --txq=2"),
]


@pytest.fixture(scope="module")
def go_first():
    """Puts the caller ahead of the machine's other work, which would hide the fault."""
    with planted.cgroups(os.geteuid()) as made:
        yield lambda: "CPU_CGROUP" in made and pathlib.Path(
            made["CPU_CGROUP"], "cgroup.procs").write_text("0")


@pytest.mark.parametrize("wanted, words, command, ailing, mended", CASES,
                         ids=[f"{case[0]} {case[3]}" for case in CASES])
def test_a_fault_comes_first_and_its_advice_mends_it(pmu, build, tmp_path, go_first, wanted, words,
                                                     command, ailing, mended):
    if os.geteuid() != 0:
        pytest.skip("only root's observer names every cause")
    if wanted == "interrupts-on-lcore" and os.uname().machine != "x86_64":
        pytest.skip("other CPUs flush TLBs with no interrupt")
    seen = []

    def attempts(arguments):
        for _ in range(TRIES):
            report = pmu.json("record", "-o", tmp_path / str(len(seen)),
                              *command.format(arguments, test=build / "app/test").split(),
                              preexec_fn=go_first)
            seen.append([one for one in report["findings"] if one["id"] not in AMBIENT - {wanted}])
            yield seen[-1]

    assert any(found and found[0]["id"] == wanted and words in " ".join(map(str, found[0].values()))
               for found in attempts(ailing)), seen
    assert any(wanted not in [one["id"] for one in found] for found in attempts(mended)), seen
