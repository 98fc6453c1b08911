# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""dpdk-pmu list and check, on this machine's kernel."""

import errno
import os
import pathlib
import resource
import shutil
import subprocess
import tempfile

import machines
import pytest

PARANOID = int(pathlib.Path("/proc/sys/kernel/perf_event_paranoid").read_text())
DEVICES = pathlib.Path("/sys/bus/event_source/devices")
HAS_PMU = (DEVICES / "cpu").exists() or any(DEVICES.glob("*/cpus"))
needs_perf_events = pytest.mark.skipif(
    PARANOID > 2 and os.geteuid() != 0, reason="this user may open no event")


def names(rows):
    return [row["name"] for row in rows]


def events_of(pmu, tree, *pattern):
    """Without tracepoints, which are the running kernel's wherever tracefs is mounted."""
    rows = pmu.json("list", *pattern, env={"RTE_PMU_SYSFS": str(tree)})["events"]
    return [row for row in rows if row["pmu"] != "tracepoint"]


@pytest.fixture(scope="module")
def as_user(pmu, build):
    """Runs a copy of the command as an ordinary user, who may be unable to reach the build."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        for file in (pmu.path, *build.glob("lib/pmu/libdpdk_pmu.so.?")):
            shutil.copy(file, folder)
        subprocess.run(["cc", pathlib.Path(__file__).with_name("deny_perf.c"), "-o",
                        f"{folder}/deny_perf"], check=True, timeout=60)
        ids = {"user": 65534, "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}

        def run(*args, deny=None, **kwargs):
            words = ([f"{folder}/deny_perf", deny] if deny else []) + [f"{folder}/dpdk-pmu", *args]
            return type(pmu)(words[0])(*words[1:], env={"LD_LIBRARY_PATH": folder}, cwd=folder,
                                       **ids, **kwargs).stdout
        yield run


@pytest.mark.parametrize("machine", machines.MACHINES)
def test_every_event_in_sysfs_is_listed_once_for_its_pmu(pmu, trees, machine):
    rows = events_of(pmu, trees / machine)
    listed = [(row["pmu"], row["name"].strip("/").split("/")[-1]) for row in rows]
    assert len(set(listed)) == len(listed)
    usual = {"cpu-cycles": "cycles", "cpu_cycles": "cycles", "branch-instructions": "branches"}
    for file in (trees / machine).glob("*/events/*"):
        device = file.parts[-3]
        if not file.suffix and (not device.startswith(("uncore", "arm_dmc"))
                                or device.endswith(("_0", "_10008c000"))):
            assert (device, usual.get(file.name, file.name)) in listed


@pytest.mark.parametrize("pattern, want", [
    ("CAS_count", ["uncore_imc/cas_count_read/", "uncore_imc/cas_count_write/"]),
    ("uncore_imc", ["uncore_imc/cas_count_read/", "uncore_imc/cas_count_write/"]),
    ("m??or_faults", ["minor-faults", "major-faults"]), ("cpu_cycles", ["cycles"]),
    ("mem_load_retired:l3_miss", ["MEM_LOAD_RETIRED.L3_MISS"]), ("nothing-like-it", [])])
def test_pattern_picks_events(pmu, trees, pattern, want):
    assert names(events_of(pmu, trees / "sapphire", pattern)) == want


def test_list_shows_units_and_descriptions(pmu, trees):
    env = {"RTE_PMU_SYSFS": str(trees / "skylake")}
    assert pmu("list", "energy-pkg", env=env).stdout.splitlines()[1].split()[:3] == [
        "power/energy-pkg/", "power", "Joules"]
    assert "L3" in pmu.json("list", "MEM_LOAD_RETIRED.L3_MISS", env=env)["events"][0]["description"]


def test_damaged_file_spoils_only_its_own_row(pmu, tmp_path):
    file = machines.write("vm", tmp_path) / "msr/events/smi"
    file.write_text("event=")
    rows = events_of(pmu, tmp_path, "msr")
    assert len(rows) == 6
    assert names(row for row in rows if str(file) in row.get("reason", "")) == ["msr/smi/"]


def test_list_shows_metric_sets_and_says_which_this_cpu_lacks(pmu, trees):
    sets = pmu.json("list", "@", env={"RTE_PMU_SYSFS": str(trees / "a72")})["sets"]
    assert names(sets)[:6] == ["@basic", "@cache", "@branch", "@tlb", "@os", "@topdown"]
    assert not sets[5]["countable"] and "this CPU lacks" in sets[5]["reason"]


@needs_perf_events
def test_check_reports_the_read_path_and_its_cost(pmu):
    got = pmu.json("check", "-e", "tsc", "-e", "faults")
    assert got["ready"] and got["obstacles"] == []
    assert [(row["name"], row["path"], row["cost_ns"] > 0) for row in got["events"]] == [
        ("tsc", "direct", True), ("page-faults", "read(2)", True)]


@needs_perf_events
@pytest.mark.parametrize("text", [
    " TSC , Page_Faults,minor-faults, ", "{tsc,faults},{minor-faults}:u",
    "tsc,faults,tsc,minor-faults",
    "\ufefftsc\r\npage-faults\r\n\r\nminor-faults\r\n", "tsc,\u00a0faults,\tminor-faults",
    "tsc\rfaults\rminor-faults", "tsc,software/config=2,name=page-faults/,minor-faults"])
def test_list_of_events_may_be_typed_in_any_way(pmu, text):
    assert names(pmu.json("check", "-e", text)["events"]) == ["tsc", "page-faults", "minor-faults"]


@pytest.mark.parametrize("text, status, reason", [
    ("tsc,fualts", 1, "Did you mean faults"), ("@basci", 1, "Did you mean @basic"),
    ("tsc,,faults", 2, "at position 5"), ("", 2, "no event was named"),
    ("tsc," * 9000, 2, "at most 32768 bytes")], ids=lambda value: str(value)[:16])
def test_check_explains_a_bad_list(pmu, text, status, reason):
    done = pmu("check", "-e", text, status=status)
    assert reason in done.stdout + done.stderr


@needs_perf_events
@pytest.mark.skipif(HAS_PMU, reason="this machine has a PMU")
def test_machine_with_no_pmu_is_told_so_once_and_the_rest_counts(pmu):
    got = pmu.json("check")
    assert (got["ready"], got["pmu"], got["free_counters"]) == (True, None, None)
    assert [row["countable"] for row in got["events"]] == [False, False, True]
    assert got["obstacles"] == []
    can = {row["name"]: row["available"] for row in got["abilities"]}
    assert can["time"] and can["faults"] and can["sampling"] and not can["hardware"]
    text = pmu("check").stdout
    assert text.count("has no hardware PMU") == 1
    assert text.endswith("Ready, without hardware counters.\n")
    asked = pmu.json("check", "-e", "cycles,instructions,page-faults", status=1)
    assert ["has no hardware PMU" in text for text in asked["obstacles"]] == [True]
    assert not pmu.json("list", "branch-misses")["events"][0]["countable"]


@needs_perf_events
def test_check_names_the_descriptor_limit(pmu):
    done = pmu("check", "-e", "faults", status=1,
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
    assert 'RLIMIT_NOFILE is 32. Run "ulimit -n ' in done.stdout


@pytest.mark.skipif(PARANOID != 2, reason="kernel.perf_event_paranoid is not 2")
def test_ordinary_user_is_told_what_counting_in_the_kernel_needs(as_user):
    assert "Ready." in as_user("check", "-e", "tsc,faults")
    cure = 'is 2). Run "sysctl kernel.perf_event_paranoid=1"'
    assert cure in as_user("check", "-e", "cs", status=1)
    assert cure in as_user("list", "context-switches")
    assert as_user("list", "page-faults").splitlines()[1].endswith(" yes")


@pytest.mark.parametrize("error", [errno.EPERM, errno.ENOSYS, errno.EACCES])
def test_seccomp_filter_is_named_and_tsc_still_counts(as_user, error):
    if error == errno.EACCES and PARANOID > 2:
        pytest.skip("the paranoid level gives the same errno")
    text = as_user("check", "-e", "faults,cycles,cs", deny=error, status=1)
    assert text.count("a seccomp filter blocks perf_event_open") == 1
    assert "--cap-add PERFMON" in text and "sysctl kernel.perf_event_paranoid" not in text
    assert "Ready." in as_user("check", "-e", "tsc", deny=error)
