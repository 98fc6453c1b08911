# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""dpdk-pmu encode, on other machines' sysfs trees and against perf on this one."""

import os
import re
import shutil
import signal
import subprocess

import machines
import pytest
import regions
import runs
import test_telemetry


@pytest.fixture
def encode(pmu, trees):
    """Encode on "MACHINE" or "MACHINE@CPU". With a status, gives the message of the refusal."""
    def run(where, event, status=0):
        machine, _, cpu = where.partition("@")
        args = ["--cpu", cpu, event] if cpu else [event]
        env = {"RTE_PMU_SYSFS": str(trees / machine)}
        if status == 0:
            return pmu.json("encode", *args, env=env)
        done = pmu("encode", *args, env=env, status=status)
        assert done.stdout == ""
        return done.stderr
    return run


def table(text):
    return [tuple(re.split(r"\s{2,}", line.strip())) for line in text.strip().splitlines()]


def words(event):
    return [int(event[key], 16) for key in ("config", "config1", "config2", "config3")]


# Machine, event, PMU, type, and the configuration words up to the last that is not 0.
ENCODINGS = """
skylake      cpu/event=0x2e,umask=0x41/                  cpu  4  412e
skylake      cpu/event=0x00,umask=0x03/                  cpu  4  300
skylake      cpu/event=0xd,umask=0x3,cmask=1,any=1/      cpu  4  120030d
skylake      cpu/event=0x0e,umask=0x01,inv,cmask=0x01/   cpu  4  180010e
skylake      cpu/event=0x3c,in_tx=1,in_tx_cp=1/          cpu  4  30000003c
skylake      cycles-ct                                   cpu  4  30000003c
skylake      cpu/event=0xcd,umask=0x1,ldlat=3/           cpu  4  1cd 3
skylake      cpu/ldlat=30,mem-loads/                     cpu  4  1cd 1e
skylake      cpu/mem-loads,config1=4/                    cpu  4  1cd 4
skylake      cpu/cycles,cmask=1/                         cpu  4  100003c
skylake      cpu/cache-misses/                           cpu  4  412e
skylake      cpu/event=209,period=0x186a7,umask=32/      cpu  4  20d1
skylake      r412e                                       cpu  4  412e
skylake      LLC-load-misses                             cpu  3  10002
skylake      MEM_LOAD_RETIRED.L3_MISS                    cpu  4  20d1
skylake      UOPS_ISSUED.ANY:c=1:i=1                     cpu  4  180010e
skylake      cpu/mem_load_retired.l3_miss,cmask=2/       cpu  4  20020d1
skylake      INST_RETIRED.ANY                            cpu  4  c0
icelake      INST_RETIRED.ANY                            cpu  4  c0
sapphire     INST_RETIRED.ANY                            cpu  4  c0
sapphire     CPU_CLK_UNHALTED.REF_TSC                    cpu  4  300
icelake      slots                                       cpu  4  400
icelake      TOPDOWN.SLOTS                               cpu  4  400
icelake      topdown-retiring                            cpu  4  8000
sapphire     topdown-mem-bound                           cpu  4  8700
hybrid       instructions                                cpu_core  0  400000001
hybrid@15    instructions                                cpu_core  0  400000001
hybrid@16    instructions                                cpu_atom  0  800000001
hybrid@23    instructions                                cpu_atom  0  800000001
hybrid@23    LLC-load-misses                             cpu_atom  3  800010002
hybrid@23    r412e                                       cpu_atom  8  412e
hybrid@23    cpu/event=0xc0/                             cpu_atom  8  c0
hybrid@23    topdown-retiring                            cpu_atom  8  c2
hybrid@0     topdown-retiring                            cpu_core  4  8000
hybrid       cpu_atom/topdown-retiring/                  cpu_atom  8  c2
hybrid@23    page-faults                                 software  1  2
zen2         cpu/event=0x1c0/                            cpu  4  1000000c0
zen4         cpu/event=0x120,umask=0x01/                 cpu  4  100000120
zen4         cpu/ref-cycles/                             cpu  4  100000120
arm          armv8_pmuv3_0/event=0x0011,long,rdpmc/      armv8_pmuv3_0  8  11 3
arm          armv8_pmuv3/stall_backend_mem/              armv8_pmuv3_0  8  4005
a72          inst_retired                                armv8_cortex_a72  8  8
a72          instructions                                armv8_cortex_a72  0  1
altra        branches                                    armv8_pmuv3_0  8  21
altra        arm_dmc620/clk_request/                     arm_dmc620_10008c000  12  8
altra        arm_dmc620_10008c400/clk_request/           arm_dmc620_10008c400  13  8
skylake      cpu/topdown-recovery-bubbles,any=0/         cpu  4  100010d
biglittle@3  cycles                                      armv8_cortex_a53  8  11
biglittle@4  cycles                                      armv8_cortex_a72  9  11
biglittle-acpi@5  armv8_pmuv3/inst_retired/              armv8_pmuv3_1  9  8
biglittle-acpi    stall_backend                          armv8_pmuv3_1  9  24
riscv        cpu/event=0x5,firmware=1/                   cpu  4  8000000000000005
power10      cpu/pmc=6,pmcxsel=0xf4/                     cpu  4  600f4
power10      cpu/LLC-loads/                              cpu  4  1340000001c040
power9       cpu/event=0x401e0,thresh_cmp=5/             cpu  4  500000401e0
power9       cpu/thresh_cmp=5,event=0x401e0/             cpu  4  500000401e0
power9       hv_24x7/HPM_PCYC,domain=2,core=1/           hv_24x7  7  1800010002
skylake      energy-pkg                                  power  11  2
sapphire     uncore_imc_0/cas_count_read/                uncore_imc_0  12  cf05
sapphire     uncore_imc_11/cas_count_write/              uncore_imc_11  23  f005
sapphire     imc/cas_count_read/                         uncore_imc_0  12  cf05
skylake      msr/tsc/                                    msr  10  0
widths       cpu/w1/                                     cpu  4  0 8000000000000000
widths       cpu/w32=0xffffffff/                         cpu  4  0 ffffffff00000000
widths       cpu/w63=0x7fffffffffffffff/                 cpu  4  0 fffffffffffffffe
widths       cpu/w64=18446744073709551615/               cpu  4  0 ffffffffffffffff
"""
SPE = ("arm", "arm_spe_0/ts_enable=1,load_filter=1,min_latency=10,inv_event_filter=0x8/",
       "arm_spe_0", "9", "200000001 0 a 8")


@pytest.mark.parametrize("where, event, name, number, config", table(ENCODINGS) + [SPE])
def test_event_has_its_encoding_and_so_has_the_name_it_is_given(
        encode, where, event, name, number, config):
    got = encode(where, event)
    want = ([int(word, 16) for word in config.split()] + [0] * 3)[:4]
    assert (got["pmu"], got["type"], words(got)) == (name, int(number), want)
    assert encode(where, got["name"]) == got


@pytest.mark.parametrize("event, counts, unit", [
    ("energy-pkg", 2**32, "Joules"), ("cas_count_read", 16384, "MiB"), ("task-clock", 1, "ns")])
def test_scale_turns_counts_into_units(encode, event, counts, unit):
    got = encode("sapphire", event)
    assert (got["scale"] * counts, got["unit"]) == (pytest.approx(1, rel=1e-12), unit)


@pytest.mark.parametrize("event, user, kernel", [
    ("cycles", True, False), ("cycles:u", True, False), ("cycles:k", False, True),
    ("cycles:ku", True, True), ("{cycles}:k", False, True), ("r412e:k", False, True),
    ("cpu/event=1/", True, False), ("cpu/event=1/k", False, True),
    ("MEM_LOAD_RETIRED.L3_MISS", True, False), ("MEM_LOAD_RETIRED:L3_MISS:k", False, True),
    ("page-faults", True, False), ("cs", True, True), ("msr/aperf/", True, True)])
def test_event_counts_at_the_right_levels(encode, event, user, kernel):
    got = encode("skylake", event)
    assert (not got["exclude_user"], not got["exclude_kernel"]) == (user, kernel)


@pytest.mark.parametrize("machine", machines.MACHINES)
def test_cycles_is_one_event_however_it_is_written(encode, machine):
    want = encode(machine, "cycles")
    for event in ("cpu-cycles", "cpu_cycles", " {CPU_Cycles, } ,\r\n", "cycles/period=100/u"):
        assert encode(machine, event) == want


@pytest.mark.parametrize("where, event, name", table("""
skylake    mem_load_retired:l3-miss                MEM_LOAD_RETIRED.L3_MISS
skylake    l1d_read_miss                           L1-dcache-load-misses
skylake    CPU/Event = 0x3c , INV/                 CPU/Event=0x3c,INV/
skylake    cpu/event=1,name='a, b/c'/k             a, b/c
skylake    cycles/name=mine/                       mine
skylake    cpu/instructions/                       cpu/instructions/
skylake    cpu/mem_loads/                          mem-loads
hybrid@23  cpu/mem-loads/                          mem-loads
hybrid@23  cpu_atom/mem-loads/                     cpu_atom/mem-loads/
altra      clk_request                             arm_dmc620/clk_request/
sapphire   CAS_COUNT_READ                          uncore_imc/cas_count_read/
"""))
def test_event_is_reported_under_its_label_or_usual_name(encode, where, event, name):
    assert encode(where, event)["name"] == name


@pytest.mark.parametrize("where, event, reason", table("""
skylake    cpu/event=0x1c0/                does not fit cpu's field "event", which has 8 bits
widths     cpu/w1=2/                       which has 1 bits
widths     cpu/w32=0x100000000/            which has 32 bits
widths     cpu/w63=0x8000000000000000/     which has 63 bits
widths     cpu/w64=0x10000000000000000/    up to 64 bits at position 9
power9     HPM_PCYC                        Put domain=N,core=N among the terms of hv_24x7/
power9     hv_24x7/HPM_PCYC,domain=2,core=?/          Put core=N among
power9     hv_24x7/HPM_PCYC,domain=2,core=1,chip=2/   given twice
skylake    cpu/event=1,event=2/            given twice
hybrid     cpu_atom/frontend=0x13/         cpu_atom has no field "frontend"
hybrid     cpu_core/fronted=1/             cpu_core has no field "fronted". Did you mean frontend?
hybrid     slotz                           Did you mean slots?
hybrid@23  slots                           cpu_atom has no such event
hybrid@23  cpu_core/cycles/                this CPU is counted by cpu_atom
hybrid@24  cycles                          lists CPU 24
vm         cpu/event=1/                    has no hardware PMU
skylake    cs:u                            would always count 0
skylake    energy-pkg:u                    cannot tell user space from the kernel
skylake    cpu/period=3/                   this is a PMU
skylake    cycles,instructions             one event is wanted
skylake    topdown                         Did you mean @topdown
biglittle  armv8_cortex/inst_retired/      there is no PMU
skylake    cycels                          Did you mean cycles?
skylake    LLC-load-mises                  Did you mean LLC-load-misses
skylake    MEM_LOAD_RETIRED.L3_MIS         Did you mean MEM_LOAD_RETIRED.L3_MISS
skylake    cas_count_reed                  Did you mean cas_count_read
skylake    cpu/mem-laods/                  Did you mean mem-loads
skylake    powre/energy-pkg/               Did you mean power?
zen4       ls_not_halted_cyc               perf list --details
zen4       RETIRED_INSTRUCTIONS            LIBPFM_FORCE_PMU
skylake    cpu/event=0x3c                  closing '/' at position 15
skylake    cpu/event=3c/                   number of up to 64 bits at position 11
skylake    cpu/event=/                     at position 11
skylake    cpu/name='x/                    closing quote at position 13
skylake    cpu/mem-loads,mem-stores/       a second event at position 15
skylake    cycles:pp                       not 'p', at position 8
skylake    cycles:x                        u or k at position 8
skylake    cycles instructions             expected a comma, not 'i', at position 8
skylake    cycles,,                        at position 8
skylake    {cycles                         closing '}' at position 8
skylake    page\u2013faults                outside plain ASCII, at position 5
"""))
def test_refusal_gives_its_reason(encode, where, event, reason):
    assert reason in encode(where, event, status=2)


def test_event_may_have_1024_bytes_and_no_more(encode):
    def event(size):
        return "cpu/event=1,name=".ljust(size - 1, "x") + "/"
    assert encode("skylake", event(1024))["config"] == "0x1"
    for size in (1025, 100000):
        message = encode("skylake", event(size), status=2)
        assert "at most 1024 bytes" in message and len(message) < 200


def test_libpfm_can_be_told_the_other_machines_model(pmu, trees):
    env = {"RTE_PMU_SYSFS": str(trees / "zen2"), "LIBPFM_FORCE_PMU": "amd64_fam17h_zen2"}
    assert pmu.json("encode", "RETIRED_BRANCH_INSTRUCTIONS", env=env)["config"] == "0xc2"


@pytest.mark.parametrize("path, content", [
    *[("cpu_atom/type", text) for text in (b"", b"eight", b"-8", b"8 8", b"99999999999", None)],
    *[("cpu_atom/cpus", text) for text in (b"16-", b"23-16", b"all")],
    *[("cpu_atom/format/event", text) for text in (
        b"", b"config:", b"config:7-0", b"config:0-64", b"config4:0-7", b"config:0-7\0x")],
    *[("cpu_atom/events/mem-loads", text) for text in (
        b"", b"event=", b"event=0x1d0", b"nosuch=1", b"name=x", b"\xff\x1b[2J", b"event=1," * 999)],
    *[("cpu_atom/events/mem-loads.scale", text) for text in (b"", b"1,5", b"nan", b"-1")],
    ("cpu_atom/events/mem-loads.unit", b"x" * 99)], ids=lambda value: repr(value)[:36])
def test_damaged_file_is_named(pmu, tmp_path, path, content):
    file = machines.write("hybrid", tmp_path) / path
    if content is None:
        file.unlink()
    else:
        file.write_bytes(content)
    done = pmu("encode", "--cpu", 23, "mem-loads", env={"RTE_PMU_SYSFS": str(tmp_path)}, status=2)
    assert str(file) in done.stderr and "\x1b" not in done.stderr


def test_missing_tree_is_named(encode):
    assert "nowhere is no folder of PMUs" in encode("nowhere", "cycles", status=2)


def traced(pmu, tmp_path, tree, *args):
    """The system calls of a run."""
    subprocess.run(["strace", "-o", tmp_path / "calls", pmu.path, *args], capture_output=True,
                   env={**os.environ, "RTE_PMU_SYSFS": str(tree)}, timeout=60)
    return (tmp_path / "calls").read_text()


def test_encode_opens_no_event(pmu, trees, tmp_path):
    calls = traced(pmu, tmp_path, trees / "skylake", "encode", "MEM_LOAD_RETIRED.L3_MISS")
    assert "exited with 0" in calls and "perf_event_open" not in calls


def test_resolving_lists_only_the_folders_it_needs_and_each_once(pmu, trees, tmp_path):
    tree = trees / "sapphire"
    calls = traced(pmu, tmp_path, tree, "check", "-e", "mem-loads,mem-stores,cpu/event=1/,msr/smi/")
    assert sorted(re.findall(f'"{re.escape(str(tree))}(.*?)".*O_DIRECTORY', calls)) == [
        "", "/cpu/events", "/cpu/format", "/msr/events", "/msr/format"]


def metric_suite(build, **env):
    done = subprocess.run(
        [build / "app/test/unit/dpdk-test-unit", "--no-huge", "-m", "64", "--no-pci", "--no-shconf",
         "metric_autotest"], env={**os.environ, **env},
        capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_metric_sets_supply_their_formulas_on_every_machine(build, trees):
    output = metric_suite(build, DPDK_TEST_TREES=f"{trees}/*")
    assert dict(re.findall(f'Model of {re.escape(str(trees))}/(.*): "(.+)"', output)) == {
        "skylake": "intel-skylake", "skylake-nosmt": "intel-skylake-nosmt",
        "icelake": "intel-icelake", "sapphire": "intel-sapphire", "hybrid": "intel",
        "icelake-guest": "intel-icelake-guest", "granite-guest": "intel-sapphire-guest",
        "sierra": "intel-atom/6", "gracemont": "intel-gracemont/5", "zen4": "amd-zen4",
        "arm": "arm/6", "n2": "neoverse-n2/5", "v1": "neoverse-v1/8", "v3": "neoverse-v3/10",
        **dict.fromkeys(["a72", "altra", "arm-guest", "biglittle", "biglittle-acpi"], "arm")}


@pytest.mark.parametrize("machine, cpu, model", table("""
zen4       AuthenticAMD-25-A0-2  amd-zen4
zen4       AuthenticAMD-26-2-1   amd-zen5
zen4       AuthenticAMD-26-11    amd-zen5
zen4       AuthenticAMD-26-50-0  none
zen2       AuthenticAMD-25-1-1   none
arm-guest  0x410fd4f1            neoverse-n2/8
arm-guest  0x411fd401            neoverse-v1/8
arm-guest  0x410fd493            neoverse-n2/5
arm-guest  0x410fd492            neoverse-n2-early/5
arm-guest  0x6d0fd490            neoverse-n2-early/5
arm-guest  0x410fd8e0            neoverse-v3/5
arm        0xc00fac30            ampereone/6
altra      0x413fd0c1            arm
"""))
def test_cpu_gets_its_own_formulas_and_their_events(build, trees, machine, cpu, model):
    output = metric_suite(build, DPDK_TEST_TREES=str(trees / machine), RTE_PMU_CPUID=cpu)
    assert f'{machine}: "{model.replace("none", "")}"' in output


@pytest.mark.parametrize("machine, name, events", table("""
altra  @tlb     instructions,dtlb_walk,itlb_walk
altra  @branch  instructions,branches,br_mis_pred_retired
a72    @tlb     instructions,dTLB-load-misses,iTLB-load-misses
zen4   @branch  instructions,branches,branch-misses
"""))
def test_set_has_the_best_events_that_the_core_has(pmu, trees, machine, name, events):
    sets = pmu.json("list", name, env={"RTE_PMU_SYSFS": str(trees / machine)})["sets"]
    assert [found["events"] for found in sets] == [events]


def test_zen_topdown_shares_its_cycles_with_other_sets(pmu, trees):
    sets = pmu.json("list", "@topdown", env={"RTE_PMU_SYSFS": str(trees / "zen4")})["sets"]
    assert sets[0]["events"].startswith("cycles,") and "0x76" not in sets[0]["events"]


def test_stored_run_from_arm_keeps_its_tlb_metric_and_says_what_it_counts(pmu, tmp_path):
    names = {"page-faults": "dTLB-load-misses", "task-clock": "instructions"}
    lines = [{**line, "name": names[line["name"]]} if line.get("name") in names else line
             for line in runs.kept_lines()]
    reports = {arch: pmu.json("report", runs.write(tmp_path / "run.jsonl",
                                                   [{**lines[0], "arch": arch}, *lines[1:]]))
               for arch in ("x86_64", "aarch64")}
    for arch, report in reports.items():
        assert runs.warns(report, "first-level TLBs") == (arch == "aarch64")
    x86, arm = ([region["metrics"]["dtlb_mpki"] for region in report["regions"]
                 if "dtlb_mpki" in region["metrics"]] for report in reports.values())
    assert x86 == arm != []


def test_telemetry_and_the_dump_give_a_metrics_caveat(build, trees):
    events = "task-clock/name=instructions/,cpu-clock/name=dTLB-load-misses/"
    with regions.started(build / test_telemetry.PIPELINE, "", "--vdev=net_null0", lcores=1,
                         EVENTS=events, SYSFS=trees / "a72") as process:
        test_telemetry.wait_for_traffic(process)
        reply, = test_telemetry.ask(process, "/pmu/region,transmit")
        process.send_signal(signal.SIGINT)
        out, _ = regions.finish(process)
    assert "dtlb_mpki" in reply["metrics"] and "first-level" in reply["caveats"]["dtlb_mpki"]
    assert re.search(r"dtlb_mpki +[\d.]+  .*first-level", out)


@pytest.mark.skipif(shutil.which("perf") is None, reason="perf is not installed")
@pytest.mark.heavy
def test_perf_gives_the_same_type_and_config(pmu):
    listed = pmu.json("list")["events"]
    # perf has names of its own for vendors' events, and adds leaders to a list with top-down ones.
    names = [event["name"] for event in listed
             if event["pmu"] not in ("dpdk", "tracepoint") and not event["name"].isupper()
             and "topdown" not in event["name"] and "uncore" not in event["pmu"]][:70]
    names += ["cpu-cycles", "cs", "faults", "migrations", "branch-instructions", "r412e",
              "idle-cycles-frontend", "l1d-read-miss", "dTLB-misses", "software/config=5/"]
    compared = 0
    for name in names:
        shown = subprocess.run(["perf", "stat", "-vv", "-e", name, "true"], capture_output=True,
                               text=True, timeout=60).stderr
        if "perf_event_attr:" not in shown:
            continue
        attr = shown.split("perf_event_attr:")[1].split("-----")[0]
        theirs = dict(re.findall(r"^ +(type|config) +(\w+)", attr, re.M))
        ours = pmu.json("encode", name)
        assert [ours["type"], words(ours)[0]] == [
            int(theirs.get(key, "0"), 0) for key in ("type", "config")], name
        compared += 1
    assert compared >= 50
