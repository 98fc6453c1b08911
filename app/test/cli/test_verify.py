# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""dpdk-pmu check on this machine's kernel, and on scripted cores that are healthy or lie."""

import json
import os
import re
import subprocess

import pytest
from test_encode import traced
from test_list_check import DEVICES, HAS_PMU, needs_perf_events

SKIP = 77
# The scripted cores have no uncore. verify_sockets_autotest scripts that.
SOCKETS = {"memory-reads", "memory-writes", "memory-bytes", "pcie-ignores-cores",
           "ddio-ignores-cores", "package-watts", "dram-watts"}
V2, V3 = "arm@0x410fd4f1", "arm@0x410fd840"
SHARES_MOVE = {"topdown-retiring-rises", "topdown-speculation-rises", "topdown-backend-rises"}
# Where one share is the rest of the slots, the sum is 1 whatever is counted.
DOUBLED = {"topdown-range", "topdown-retiring-rises", "topdown-backend-rises"}
SLOTS = {"slots-per-cycle", "slots-across-sleeps"}
LEVEL_1 = {f"topdown1-{name}-rises" for name in ("frontend", "backend", "speculation", "retiring")}
FETCH = {"fetch-latency-rises", "fetch-bandwidth-rises"}
BACKEND = {"memory-bound-rises", "core-bound-rises"}
SPECULATION = {"mispredicts-rise", "machine-clears-rise"}
RETIRING = {"heavy-operations-rise", "light-operations-rise"}
NOT_ON_ARM = SLOTS | SPECULATION | RETIRING | {"frequency"}
# Too much of a share is too much of its second part, and leaves no slots for bad speculation.
DOUBLED |= LEVEL_1 - {"topdown1-speculation-rises"} | {"fetch-bandwidth-rises",
                                                       "light-operations-rise"}
FROZEN = SHARES_MOVE | LEVEL_1
INSTRUCTIONS = {"instructions", "instructions-in-region", "instructions-across-sleeps",
                "instructions-across-moves", "instructions-across-wrap"}


@pytest.fixture(scope="module")
def liar(build, trees):
    """Runs check on a scripted core, and gives its exit status and its output."""
    program = build / "app/test/scripted/dpdk-test-liar"
    if not program.exists():
        pytest.skip("the scripted kernel is for x86-64")

    def run(lie, *args, machine="icelake", text=False):
        machine, _, cpu = machine.partition("@")
        done = subprocess.run(
            [program, lie, *args, *([] if text else ["--format", "json"])], text=True, timeout=60,
            env={**os.environ, "RTE_PMU_SYSFS": str(trees / machine), "RTE_PMU_CPUID": cpu},
            capture_output=True)
        if done.returncode == SKIP:
            pytest.skip("rdpmc does not fault here, so it cannot be scripted")
        assert done.returncode in (0, 1), done.stderr
        return done.returncode, done.stdout if text else json.loads(done.stdout)
    return run


def with_verdict(got, verdict):
    return {check["name"] for check in got["checks"] if check["verdict"] == verdict}


def verify(liar, lie, **kwargs):
    return liar(lie, "--verify", "--cpu", "0", **kwargs)


@pytest.mark.parametrize("machine, quirk, not_counted", [
    ("icelake", "none", set()), ("icelake", "short-counters", set()),
    ("icelake", "no-rdpmc", {"registers"}), ("zen4", "none", SLOTS),
    ("icelake-guest", "none", SLOTS), ("sapphire", "none", set()),
    ("arm", "none", NOT_ON_ARM | FETCH | BACKEND), (V2, "none", NOT_ON_ARM | FETCH),
    (V3, "none", NOT_ON_ARM)])
def test_healthy_core_passes(liar, machine, quirk, not_counted):
    not_counted = not_counted | SOCKETS
    status, got = verify(liar, quirk, machine=machine)
    assert (with_verdict(got, "wrong"), with_verdict(got, "not counted")) == (set(), not_counted)
    assert (status, got["wrong"], got["right"]) == (0, 0, len(got["checks"]) - len(not_counted))


@pytest.mark.parametrize("lie, machine, wrong", [
    ("no-instructions", "icelake", INSTRUCTIONS | {"registers"}),
    ("no-cycles", "icelake", {"cycles", "registers", "slots-per-cycle", "frequency"}),
    ("no-branches", "icelake", {"branches"}),
    ("no-branch-misses", "icelake", {"branch-misses", "mispredicts-rise"}),
    ("no-cache-misses", "icelake", {"cache-misses", "l1-misses"}),
    ("no-tlb-misses", "icelake", {"tlb-misses"}),
    ("few-instructions", "icelake", INSTRUCTIONS),
    ("doubled-cycles", "icelake", {"cycles"}),
    ("doubled-branch-misses", "icelake", {"branch-misses"}),
    ("reads-as-misses", "icelake", {"cache-hits", "l1-hits"}),
    ("stale-offset", "icelake", {"registers"}),
    ("lost-at-sleep", "icelake", {"instructions-across-sleeps", "registers"}),
    ("lost-at-move", "icelake", {"instructions-across-moves"}),
    ("lost-at-wrap", "icelake", {"instructions-across-wrap"}),
    ("doubled-shares", "icelake", DOUBLED | SPECULATION),
    ("doubled-shares", "zen4", DOUBLED),
    ("doubled-backend", "arm", {"topdown-sum", "topdown-range", "topdown-backend-rises",
                                "topdown1-backend-rises"}),
    ("frozen-shares", "icelake", FROZEN | {"fetch-bandwidth-rises"}),
    ("frozen-shares", "zen4", FROZEN | {"fetch-bandwidth-rises"}),
    ("frozen-shares", "arm", FROZEN),
    ("no-latency", V3, {"fetch-latency-rises"}),
    ("no-memory", "sapphire", BACKEND),
    ("no-memory", V2, BACKEND),
    ("no-clears", "zen4", {"machine-clears-rise"}),
    ("no-heavy", "icelake", {"heavy-operations-rise"}),
    ("slow-reference", "zen4", {"frequency"}),
    ("lost-slots", "icelake", {"slots-across-sleeps"}),
    ("software-stops", "icelake", {"faults-beside-hardware"}),
    ("lost-switches", "icelake", {"switches"}),
], ids=lambda value: value if isinstance(value, str) else "")
def test_lie_fails_the_checks_that_are_about_it(liar, lie, machine, wrong):
    status, got = verify(liar, lie, machine=machine)
    assert (status, with_verdict(got, "wrong")) == (1, wrong)


def test_event_at_zero_does_not_pass_where_zero_is_expected(liar):
    _, got = verify(liar, "no-cache-misses")
    assert with_verdict(got, "not counted") == {"cache-hits", "l1-hits"} | SOCKETS


def test_text_has_expected_seen_and_verdict(liar):
    _, text = verify(liar, "few-instructions", text=True)
    rows = {line.split()[0]: line.split()[1:] for line in text.split("\nEVENT")[0].splitlines()
            if line}
    assert rows["instructions"] == ["2000000", "1998000", "to", "2020000", "1980000", "WRONG"]
    assert rows["topdown-sum"] == ["1.00", "0.90", "to", "1.10", "1.00", "right"]
    assert "5 wrong, 7 not counted." in text and "--format json" in text


def test_json_has_the_encodings_and_every_reading(liar):
    _, got = verify(liar, "lost-slots")
    events = {event["name"]: event for event in got["events"]}
    checks = {check["name"]: check for check in got["checks"]}
    assert events["topdown-be-bound"]["encoding"]["config"] == "0x8300"
    assert events["int_misc.uop_dropping"]["encoding"]["config"] == "0x100d"
    assert (events["instructions"]["path"], got["pmu"]) == ("direct", "cpu")
    assert events["instructions"]["cost_ns"] > 0
    assert list(checks["branches"]["readings"].values()) == [40000] * 5
    assert checks["topdown-sum"]["readings"]["loop: retiring"] == pytest.approx(49 / 60)
    assert [checks["slots-across-sleeps"][key] for key in ("expected", "seen")] == [
        6, pytest.approx(6 / 8, rel=0.01)]


@needs_perf_events
def test_this_machine_verifies_and_says_what_it_is(pmu, tmp_path):
    cpu = max(os.sched_getaffinity(0))
    settings = {"RTE_PMU_EVENTS": "no-such-event", "RTE_PMU_RECORD": str(tmp_path / "run")}
    got = pmu.json("check", "--verify", "--cpu", cpu, env=settings)
    assert {"faults", "faults-in-region"} <= with_verdict(got, "right")
    assert (got["cpu"], got["kernel"]["release"]) == (cpu, os.uname().release)
    assert got["cpuinfo"] and "/proc/sys/kernel/perf_event_paranoid" in got["settings"]
    assert settings.items() <= got["environment"].items() and not (tmp_path / "run").exists()


@pytest.mark.skipif(HAS_PMU, reason="this machine has a PMU")
def test_no_hardware_check_passes_without_a_pmu(pmu):
    got = pmu.json("check", "--verify")
    assert with_verdict(got, "right") <= {"faults", "faults-in-region", "switches", "migrations"}
    assert all(check["seen"] is None and check["note"] for check in got["checks"]
               if check["verdict"] != "right")


@needs_perf_events
def test_migration_stays_on_the_cpus_that_it_was_given(pmu):
    cpu = min(os.sched_getaffinity(0))
    got = pmu.json("check", "--verify", preexec_fn=lambda: os.sched_setaffinity(0, {cpu}))
    assert {"migrations", "instructions-across-moves"} <= with_verdict(got, "not counted")


def test_no_bus_is_searched_for_devices(pmu, tmp_path):
    calls = traced(pmu, tmp_path, DEVICES, "check", "--verify")
    assert "librte_eal" in calls
    assert set(re.findall(r'"/sys/bus/([^/"]+)', calls)) <= {"event_source"}


@pytest.mark.parametrize("args, reason", [
    (["--verify", "-e", "cycles"], "takes no -e"), (["--verify", "--cpu", "1023"], "CPU 1023 is"),
    (["--cpu", "-1"], "--cpu"), (["--cpu", "one"], "--cpu")])
def test_bad_options_are_explained(pmu, args, reason):
    assert reason in pmu("check", *args, status=2).stderr


def test_plain_check_refuses_an_event_that_stays_at_zero(liar):
    status, got = liar("no-cache-misses", "-e", "cycles,cache-misses,page-faults")
    assert [row.get("stays_at_zero") for row in got["events"]] == [False, True, None]
    assert (status, got["ready"]) == (1, False)
    assert [text.startswith("cache-misses: it opens, but") for text in got["obstacles"]] == [True]
    assert liar("none", "-e", "cycles,cache-misses,page-faults")[0] == 0


def test_plain_check_only_doubts_a_zero_that_may_be_true(liar):
    status, got = liar("none", "-e", "r21c7, {cpu/name=branches,event=7/u,cpu/event=0xc1,name=b/}")
    assert (status, [row["stays_at_zero"] for row in got["events"]]) == (0, [True, True, False])
    assert [text.split(": it opens, but")[0] for text in got["advice"]] == ["r21c7", "branches"]


def test_plain_check_says_that_direct_reads_trap(liar):
    assert liar("none", "-e", "cycles")[1]["summary"] == "Ready."
    status, got = liar("trapped-rdpmc", "-e", "cycles,instructions")
    assert (status, [row["costly"] for row in got["events"]]) == (0, [True, True])
    assert got["summary"].startswith("Ready, but each direct read is trapped")
    assert sum("RTE_PMU_SPARSE" in text for text in got["advice"]) == 1
    assert "read is trapped" in verify(liar, "trapped-rdpmc", text=True)[1]


def test_plain_check_says_how_many_counters_can_count_loads(liar):
    _, got = liar("none", "-e", "cycles")
    assert (got["free_counters"], got["free_counters_for_loads"]) == (8, 4)
    assert "8, of which 4 can count" in liar("none", "-e", "cycles", text=True)[1]
