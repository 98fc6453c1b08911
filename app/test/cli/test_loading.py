# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""The plugin measures any kind of program that it can. For the rest, record says why not."""

import os
import pathlib
import shutil
import subprocess
import sys
import tempfile

import pytest
from hosted import ARGUMENTS, TESTS, cc, flags, link, plugin_flags, record, static_dpdk
from ports import PACKETS, items, said

HOST = "app/test/dpdk-test-host"
LATE = "may have missed their first packets"


@pytest.fixture(scope="module")
def static(tmp_path_factory):
    return link(tmp_path_factory.mktemp("static") / "static", "-s", "-rdynamic", *static_dpdk())


@pytest.mark.parametrize("before", [[], ["sh", "-c", '"$@"; exit', "sh"]], ids=["plain", "script"])
def test_a_stripped_static_program_is_measured_as_it_is(pmu, tmp_path, static, before):
    run = record(pmu, tmp_path, static, "eal start nap forward cleanup", before=before)
    report = pmu.json("report", run.folder)
    assert run.received == PACKETS and items(report)["port0.rx0"] > 0
    assert any(LATE in warning for warning in report["warnings"])


def test_a_static_program_that_forks_before_eal_is_measured(pmu, tmp_path, static):
    assert record(pmu, tmp_path, static, "split eal start nap forward").received == PACKETS


def test_a_static_programs_workers_are_sampled(pmu, tmp_path, static):
    run = record(pmu, tmp_path, static, "eal start spinning_worker", "--sample=cpu-clock/1000000")
    assert any(row["lcore"] == 1 for row in pmu.json("report", run.folder)["functions"])


def test_a_static_program_outlives_its_ports_and_eal(pmu, tmp_path, static):
    run = record(pmu, tmp_path, static, "eal start nap churn nap forward cleanup nap",
                 "--interval=10ms")
    assert said(run.out, "forwarded") == run.received == PACKETS


def test_a_program_with_the_plugin_linked_in_gets_no_second_one(pmu, build, tmp_path):
    program = link(tmp_path / "wrapped", "-rdynamic", *plugin_flags(build), *static_dpdk())
    run = record(pmu, tmp_path, program, "eal start forward nap forward", before=["env"])
    assert run.received == 2 * PACKETS and LATE not in run.notes
    assert len(list(run.folder.iterdir())) == 1


MODULE_HOST = """import ctypes, sys
words = [word.encode() for word in sys.argv[1:]]
ctypes.CDLL(sys.argv[1]).run(len(words), (ctypes.c_char_p * (len(words) + 1))(*words))"""


@pytest.mark.parametrize("eal", ["eal", "eal_by_handle"])
def test_dpdk_that_a_module_brings_into_its_own_scope_is_measured(pmu, tmp_path, eal):
    module = link(tmp_path / "module.so", "-shared", "-fPIC", "-Dmain=run", *flags("--libs"))
    run = record(pmu, tmp_path, module, f"{eal} start nap forward cleanup",
                 before=[sys.executable, "-c", MODULE_HOST])
    assert run.received == PACKETS


def test_a_program_built_with_asan_is_measured(pmu, tmp_path):
    program = link(tmp_path / "asan", "-fsanitize=address", *flags("--libs"))
    run = record(pmu, tmp_path, program, "eal start forward cleanup", ASAN_OPTIONS="detect_leaks=0")
    assert run.received == PACKETS


OTHER_DPDK = """
const char *rte_version(void) { return "DPDK 21.11.9"; }
unsigned long rte_get_tsc_hz(void) { return 1; }
int rte_eth_dev_start(unsigned short port) { return 40 + port; }
int rte_eal_init(int argc, char **argv)
{
    cpu_set_t cpus;

    sched_getaffinity(0, sizeof(cpus), &cpus);
    return pthread_setaffinity_np(pthread_self(), sizeof(cpus), &cpus);
}
"""
USER = """
int rte_eal_init(int, char **), rte_eth_dev_start(unsigned short);
int main(int argc, char **argv)
{
    char line[4096];
    FILE *maps;

    printf("started %d\\n", rte_eal_init(argc, argv) + rte_eth_dev_start(2));
    for (maps = fopen("/proc/self/maps", "r"); fgets(line, sizeof(line), maps) != NULL;)
        fputs(line, stdout);
}
"""


@pytest.mark.parametrize("linkage", ["shared", "static"])
def test_under_another_dpdk_it_touches_nothing_and_says_what_to_build(pmu, tmp_path, linkage):
    (tmp_path / "eal.c").write_text("#include <pthread.h>" + OTHER_DPDK)
    (tmp_path / "user.c").write_text("#include <stdio.h>" + USER)
    eal = tmp_path / "eal.c"
    if linkage == "shared":
        eal = cc(tmp_path / "librte_eal.so.22", "-shared", "-fPIC", eal)
    program = cc(tmp_path / "user", "-rdynamic", tmp_path / "user.c", eal)
    run = record(pmu, tmp_path, program, "", before=["sh", "-c", '"$@" 2>&-', "sh"], status=2)
    assert said(run.out, "started") == 42
    assert "libdpdk_pmu_ethdev.so" in run.out and "_core.so" not in run.out
    assert "it has DPDK 21.11.9" in run.err and "Build dpdk-pmu against" in run.err
    assert "got through" not in run.err


def test_a_fork_after_eal_is_given_as_the_reason(pmu, build, tmp_path):
    run = record(pmu, tmp_path, build / HOST, "eal split start forward")
    assert said(run.out, "forwarded") == PACKETS
    assert "forked after rte_eal_init()" in run.err and "started no port" not in run.err


def test_a_child_that_forwards_on_its_parents_port_is_not_harmed(pmu, build, tmp_path):
    run = record(pmu, tmp_path, build / HOST, "eal start forward split forward replug forward")
    assert said(run.out, "forwarded") == 3 * PACKETS


@pytest.fixture
def public(build):
    """A copy of the build that any user can reach."""
    if os.getuid() != 0:
        pytest.skip("only root can become another user")
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        os.chmod(name, 0o755)
        for file in ("app/pmu/dpdk-pmu", "lib/pmu/libdpdk_pmu.so.1", HOST,
                     *(path.relative_to(build) for path in build.glob("drivers/pmu/ethdev/*.so"))):
            (pathlib.Path(name) / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(build / file, pathlib.Path(name) / file)
        shutil.chown(tempfile.mkdtemp(prefix="runtime", dir=name), 65534)
        yield pathlib.Path(name)


@pytest.mark.parametrize("words, is_measured", [("become_nobody eal", False),
                                                ("eal become_nobody", True)])
def test_a_program_that_gives_up_root_is_measured_or_told_of(pmu, public, words, is_measured):
    run = record(type(pmu)(public / "app/pmu/dpdk-pmu"), public, public / HOST,
                 f"{words} start forward", "-e", "tsc", status=0 if is_measured else 2,
                 RUNTIME_DIRECTORY=str(next(public.glob("runtime*"))))
    assert said(run.out, "forwarded") == PACKETS
    assert run.received == PACKETS * is_measured
    assert ("Permission denied. It runs as user 65534" in run.err) != is_measured


@pytest.fixture
def unshare():
    command = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc",
               *([] if os.getuid() == 0 else ["--map-root-user"])]
    if subprocess.run([*command, "true"], capture_output=True).returncode != 0:
        pytest.skip("this user cannot make a PID namespace")
    return command


def test_a_program_in_a_pid_namespace_is_sampled_and_ended_on_time(pmu, build, tmp_path, unshare):
    run = record(pmu, tmp_path, build / HOST, "eal chain start forward spinning_worker hang",
                 "--duration=1", "--sample=cpu-clock/1000000", before=unshare)
    assert run.received == PACKETS and "has not" not in run.err
    assert any(row["lcore"] == 1 for row in pmu.json("report", run.folder)["functions"])


def test_a_namespaces_first_process_still_ignores_sigterm(pmu, build, tmp_path, unshare):
    run = record(pmu, tmp_path, build / HOST, "eal start terminate nap forward", before=unshare)
    assert run.received == PACKETS


def test_without_record_the_reason_goes_to_stderr(build, tmp_path):
    plugin = shutil.copy(build / "drivers/pmu/ethdev/libdpdk_pmu_ethdev.so", tmp_path)
    done = subprocess.run([build / HOST, *ARGUMENTS], capture_output=True, text=True, timeout=60,
                          env={**os.environ, "STEPS": "eal start forward", "LD_PRELOAD": plugin})
    assert said(done.stdout, "forwarded") == PACKETS
    assert "is not measured" in done.stderr and "libdpdk_pmu_ethdev_core.so" in done.stderr


MANY_SOURCES = r"""
#include <stdio.h>
#include <string.h>
#include <rte_eal.h>
#include <rte_pmu.h>
#include <rte_pmu_record.h>

static char *one(void *arg) { return strdup("1"); }

int main(int argc, char **argv)
{
    static char names[100][8];
    int n = 0;

    rte_eal_init(argc, argv);
    do
        sprintf(names[n], "s%d", n);
    while (rte_pmu_record_add_source(names[n], one, NULL) == 0 && ++n < 100);
    printf("added %d, then %s\n", n, rte_pmu_last_error());
    return rte_eal_cleanup();
}
"""


def test_the_plugin_leaves_an_application_24_sources(pmu, build, tmp_path):
    (tmp_path / "many.c").write_text(MANY_SOURCES)
    library = build / "lib/pmu"
    program = cc(tmp_path / "many", tmp_path / "many.c", f"-I{TESTS}/../../lib/pmu", f"-L{library}",
                 "-ldpdk_pmu", f"-Wl,-rpath,{library}", *flags("--libs"))
    run = record(pmu, tmp_path, program, "")
    shown = {value["source"] for value in pmu.json("report", run.folder)["sources"]}
    assert len(shown) >= 24
    assert f"added {len(shown)}, then s{len(shown)}: a recording can have 32 sources." in run.out
