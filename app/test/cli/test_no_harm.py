# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""An application's descriptors, signals, CPUs and drivers are as they would be alone."""

import contextlib
import os
import pathlib
import resource
import signal
import subprocess
import time

import pytest
from hosted import ARGUMENTS, by_hand, preloadable, record
from ports import PACKETS, said

HOST = "app/test/dpdk-test-host"
MOCK = "app/test/dpdk-test-host-mock"
CPUS = sorted(os.sched_getaffinity(0))
TWO_PORTS = ["--vdev=net_null1"]
SIX_EVENTS = "page-faults,minor-faults,major-faults,task-clock,cpu-migrations,context-switches"


def on_lcores(lcores):
    return [f"--lcores={lcores}", *(word for word in ARGUMENTS if not word.startswith("--lcores"))]


def limited(limit):
    if limit > resource.getrlimit(resource.RLIMIT_NOFILE)[1]:
        pytest.skip(f"the hard limit on descriptors is below {limit}")
    return ["prlimit", f"--nofile={limit}"]


def test_numbers_that_it_has_taken_over_are_not_read_written_or_closed(pmu, build, tmp_path):
    run = record(pmu, tmp_path, build / HOST,
                 "eal start forward take_over forward nap check_files_in_child forward cleanup "
                 "check_files", "-e", "page-faults", "--sample=cpu-clock/1000000",
                 "--interval=20ms")
    assert said(run.out, "files") >= 3 and run.out.count("harmed 0") == 2
    assert run.received == 3 * PACKETS


@pytest.mark.parametrize("limit, is_short", [(1024, True), (4096, False)])
def test_we_take_at_most_a_quarter_of_its_descriptors(pmu, build, tmp_path, limit, is_short):
    words = "eal start every_lcore open_all"
    command = [*limited(limit), build / HOST, *on_lcores(f"(0-95)@{CPUS[0]}")]
    alone = subprocess.run(command, env={**os.environ, "STEPS": words}, capture_output=True,
                           text=True, timeout=60, check=True)
    done = pmu("record", "-o", tmp_path, "-e", SIX_EVENTS, "--interval=600", "--", *command,
               env={"STEPS": words})
    assert said(done.stdout, "opened") >= said(alone.stdout, "opened") - limit / 4 > 0
    assert ("RLIMIT_NOFILE" in done.stderr) == is_short
    assert "no perf events" not in done.stdout


@pytest.mark.parametrize("eal", ["eal", "eal_by_handle"])
def test_a_handler_that_calls_the_earlier_one_finds_none(pmu, build, tmp_path, eal):
    run = record(pmu, tmp_path, build / HOST, f"{eal} chain start nap terminate nap forward")
    assert said(run.out, "default") == 1 and run.received == PACKETS


def test_a_signal_that_it_waits_for_comes_once_and_ends_nothing(pmu, build, tmp_path):
    run = record(pmu, tmp_path, build / HOST, "block eal start terminate take_signals forward")
    assert said(run.out, "signals") == 1 and run.received == PACKETS


def test_it_does_not_run_on_after_a_fatal_signal(pmu, build, tmp_path):
    run = record(pmu, tmp_path, build / HOST, "eal start forward terminate forward",
                 "--interval=600", status=128 + signal.SIGTERM)
    assert run.received == PACKETS and "forwarded 6400" not in run.out


@contextlib.contextmanager
def waiting(command, env, **options):
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True,
                          **options) as process:
        try:
            assert "waiting\n" in iter(process.stdout.readline, "")
            yield process
        finally:
            process.kill()


HUNG_DISK = """#include <sys/syscall.h>
#include <unistd.h>
ssize_t pwrite64(int fd, const void *data, size_t size, off_t at)
{
    while (access("hung", F_OK) == 0)
        sleep(1);
    return syscall(SYS_pwrite64, fd, data, size, at);
}"""


@pytest.mark.parametrize("handler, status", [("", -signal.SIGTERM), ("chain ", 0)])
def test_sigterm_ends_it_while_the_disk_hangs(build, tmp_path, handler, status):
    env = by_hand(build, tmp_path, f"eal {handler}start hang", preloadable(tmp_path, HUNG_DISK))
    with waiting([build / HOST, *ARGUMENTS], env, cwd=tmp_path) as process:
        (tmp_path / "hung").touch()
        process.terminate()
        assert process.wait(10) == status
    assert '"type":"end"' not in next((tmp_path / "run").iterdir()).read_text()


def test_our_threads_leave_the_cpu_of_a_thread_that_becomes_an_lcore(build, tmp_path):
    """EAL gives its own lcore one CPU and control threads the rest, or else that lcore's CPUs."""
    if len(CPUS) < 2:
        pytest.skip("there is no other CPU")
    both = f"{CPUS[0]},{CPUS[1]}"
    command = ["taskset", "-c", both, build / HOST, *on_lcores(f"0@({both})")]

    def places():
        return [os.sched_getaffinity(int(task.name))
                for task in pathlib.Path(f"/proc/{process.pid}/task").iterdir()
                if (task / "comm").read_text().startswith("dpdk-pmu")]

    with waiting(command, by_hand(build, tmp_path, "eal late_lcore",
                                  LCORE_CPU=str(CPUS[0]))) as process:
        deadline = time.monotonic() + 10
        while places() != [{CPUS[1]}] * 3 and time.monotonic() < deadline:
            time.sleep(0.02)
        assert places() == [{CPUS[1]}] * 3


@pytest.mark.parametrize("work, warns", [("busy", True), ("nap " * 8 + "nap", False)])
def test_it_warns_when_our_threads_take_from_a_busy_lcore(pmu, build, tmp_path, work, warns):
    pmu("record", "-o", tmp_path, "--interval=10ms", "--", "taskset", "-c", CPUS[0], build / HOST,
        *on_lcores(f"0@{CPUS[0]}"), *(f"--vdev=net_null{port}" for port in range(1, 24)),
        env={"STEPS": f"eal start {work}"})
    assert any(f"share CPU {CPUS[0]} with a busy lcore" in warning
               for warning in pmu.json("report", tmp_path)["warnings"]) == warns


SLOW_KERNEL = """#include <dlfcn.h>
#include <sys/syscall.h>
int usleep(unsigned int);
long syscall(long n, long a, long b, long c, long d, long e, long f)
{
    if (n == SYS_perf_event_open)
        usleep(30000);
    return ((long (*)(long, ...))dlsym(RTLD_NEXT, "syscall"))(n, a, b, c, d, e, f);
}"""


def test_an_lcore_that_is_still_opening_its_events_is_not_called_unwatched(pmu, build, tmp_path):
    run = record(pmu, tmp_path, build / HOST, "eal start forward nap", "-e", "page-faults",
                 "--interval=10ms", LD_PRELOAD=str(preloadable(tmp_path, SLOW_KERNEL)))
    text = next(run.folder.iterdir()).read_text()
    assert '"type":"lcore"' in text and "unwatched" not in text


@pytest.mark.parametrize("words", ["stop_together", "stop_under_lock"])
def test_a_driver_that_waits_for_another_thread_is_not_deadlocked(pmu, build, tmp_path, words):
    run = record(pmu, tmp_path, build / MOCK, f"eal start forward {words}", "--interval=10ms",
                 after=TWO_PORTS, before=["timeout", "-s", "KILL", "30"])
    assert run.received == PACKETS


@pytest.mark.parametrize("words, ports", [("read_stats", []), ("restart", []),
                                          ("bond read_stats", TWO_PORTS)])
def test_our_reading_of_a_port_never_overlaps_its_own_calls(pmu, build, tmp_path, words, ports):
    run = record(pmu, tmp_path, build / MOCK, f"eal start {words}", "--interval=10ms", after=ports,
                 MOCK_DRIVER="net_ixgbe")
    assert said(run.out, "reads") >= 5 and said(run.out, "overlaps") == 0


@pytest.mark.parametrize("driver, options, reads", [
    ("net_ixgbe", [], False), ("net_ixgbe", ["--read-stats"], True), ("net_null", [], True)])
def test_where_its_calls_are_unseen_only_safe_drivers_are_read(pmu, build, tmp_path, driver,
                                                               options, reads):
    run = record(pmu, tmp_path, build / MOCK, "eal_by_handle start nap forward", "--interval=20ms",
                 *options, MOCK_DRIVER=driver)
    ports = run.source("ethdev", "ports")
    assert ports and any("looked_at" in port for port in ports) == reads
    assert (said(run.out, "reads") > 0) == reads
    assert ("were not looked at" in run.notes) != reads
