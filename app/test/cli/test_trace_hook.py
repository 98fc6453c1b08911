# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""What the trace hook leaves in DPDK's trace, as babeltrace2 reads it."""

import ast
import errno
import os
import re
import shutil
import subprocess
import types

import pytest

POINT = "--trace=lib.pmu.read"
LINE = re.compile(r'\[(\d+)\] (lib\.\S+): \{ cpu_id = (\w+), name = "(.*?)" \}, \{ (.*) ?\}')
FIELD = re.compile(r'(\w+) = ("(?:[^"\\]|\\.)*"|[^, ]+)')


@pytest.fixture(scope="module")
def babeltrace():
    if shutil.which("babeltrace2") is None:
        pytest.skip("babeltrace2 is not installed")
    if not subprocess.check_output(["babeltrace2", "-V"]).startswith(b"Babeltrace 2.0."):
        pytest.skip("only babeltrace 2.0 reads DPDK's traces")
    return "babeltrace2"


class Run:
    """A finished run of the program, and its trace."""

    def __init__(self, done, text):
        self.stderr = done.stderr
        self.printed = [line.split(" ", 1) for line in done.stdout.splitlines()]
        self.records = []
        for line in text.splitlines():
            if " lib.pmu." in line:
                time, point, stream, _, fields = LINE.fullmatch(line).groups()
                values = {key: ast.literal_eval(value) for key, value in FIELD.findall(fields)}
                self.records.append(types.SimpleNamespace(
                    time=int(time), point=point.rsplit(".")[-1], stream=int(stream, 0), **values))

    def of(self, point, **wanted):
        return [record for record in self.records if record.point == point
                and all(getattr(record, key) == value for key, value in wanted.items())]

    def names(self, epoch=0):
        names = {}
        for record in sorted(self.of("event", epoch=epoch), key=lambda record: record.part):
            assert record.version == 1
            names[record.index] = names.get(record.index, "") + record.name
        return names

    def delta(self, **wanted):
        reads = self.of("read", **wanted)
        return reads[-1].val - reads[0].val

    def errors(self):
        return [(record.index, record.errnum) for record in self.of("error")]


@pytest.fixture
def trace(build, babeltrace, tmp_path):
    def run(steps, *options, events="page-faults", env=None):
        cpu = min(os.sched_getaffinity(0))
        settings = {key: value for key, value in os.environ.items() if "RTE_PMU" not in key}
        settings.update(env or {}, **({} if events is None else {"RTE_PMU_EVENTS": events}))
        done = subprocess.run(
            [build / "app/test/dpdk-test-trace", "--no-huge", "-m", "64", "--no-pci",
             "--no-shconf", "--no-telemetry", f"--lcores=(0-1)@{cpu}", f"--trace-dir={tmp_path}",
             *(options or [POINT]), "--", *steps.split()],
            env=settings, capture_output=True, text=True, timeout=60)
        if "is not permitted" in done.stderr or "seccomp" in done.stderr:
            pytest.skip("this user may not open perf events")
        assert done.returncode == 0, done.stdout + done.stderr
        if not any(tmp_path.rglob("metadata")):
            return Run(done, "")
        return Run(done, subprocess.check_output(
            [babeltrace, "--clock-cycles", "--no-delta", tmp_path], text=True, timeout=60))

    return run


TWICE = "read=0 read=0 touch=1000 read=0"


@pytest.mark.parametrize("options, events", [
    ([POINT], "page-faults,task-clock"),
    ([r"--trace=.*pmu.read\|e=page-faults,task-clock"], None),
    (["--trace", r"e=page-faults,task-clock\|lib.pmu.*"], None),
    ([POINT, "--trace=e=page-faults", "--trace=e=task-clock"], None),
    ([r"--trace=.*pmu.read\|e=page-faults,task-clock"], " "),
    ([r"--trace=.*\|e=major-faults"], " Page_Faults , task-clock,"),
])
def test_settings_need_no_set_up_call(trace, options, events):
    run = trace(TWICE + " read=1", *options, events=events)
    assert run.names() == {0: "page-faults", 1: "task-clock"}
    assert [record.unit for record in run.of("event")] == ["", "ns"]
    _, before, after = run.of("read", index=0)
    assert 1000 <= after.val - before.val <= 1010
    assert run.of("read", index=1)[0].val > 0 and not run.errors()


def test_each_lcore_records_its_own_counts(trace):
    run = trace("read=0 worker read=0 touch=3000 read=0 end touch=1000 read=0")
    assert 1000 <= run.delta(stream=0) <= 1200 and 3000 <= run.delta(stream=1) <= 3200


def test_a_group_has_one_timestamp(trace):
    run = trace("group touch=500 group group", events="page-faults,tsc,minor-faults")
    reads = run.of("read")
    assert [record.index for record in reads] == [0, 1, 2] * 3
    assert [len({record.time for record in reads[i:i + 3]}) for i in (0, 3, 6)] == [1, 1, 1]
    assert 500 <= run.delta(index=2) <= 600


def test_nothing_is_read_while_the_point_is_off(trace):
    run = trace("read=0 off syscalls flood=100 group syscalls on flood=7 syscalls")
    start, off, on = (int(value) for _, value in run.printed)
    assert (off - start, on - off, len(run.of("read"))) == (0, 7, 8)


def test_the_point_can_be_turned_on_while_the_program_runs(trace):
    run = trace("read=0 on " + TWICE, "--trace=matches.nothing")
    assert run.names() == {0: "page-faults"} and len(run.of("read")) == 3


@pytest.mark.parametrize("label", ["a" * 31, "b" * 32, "long-" * 120 + "end"])
@pytest.mark.parametrize("size", ["1M", "1K"])
def test_a_long_name_is_whole(trace, label, size):
    run = trace("group", POINT, f"--trace-bufsz={size}",
                events=f"software/config=2,name={label}/u,tsc")
    assert run.names() == {0: label, 1: "tsc"}


def test_names_outlive_a_wrap_which_shows(trace):
    run = trace("flood=1000 worker read=0 end", POINT, "--trace-bufsz=4K")
    assert run.names() == {0: "page-faults"}
    assert 0 < len(run.of("read", stream=0)) < 1000
    assert [len(run.of("start", lcore=lcore)) for lcore in (0, 1)] == [1, 2]
    assert not run.of("start", stream=0) and not run.of("full")


def test_names_outlive_a_full_buffer_which_shows(trace):
    run = trace("flood=1000 add=tsc group group worker read=0 end", POINT, "--trace-bufsz=4K",
                "--trace-mode=discard")
    assert run.names() == {0: "page-faults", 1: "tsc"}
    assert 100 < len(run.of("read", stream=0)) < 1000
    assert [record.lcore for record in run.of("full")] == [0]


def test_a_failed_read_is_an_error_and_never_a_zero(trace):
    run = trace("read=1 read=3 read=4000000000 group", events="page-faults,page-fualts,tsc")
    assert run.errors() == [(1, errno.ENODEV), (3, errno.EINVAL), (4000000000, errno.EINVAL),
                            (1, errno.ENODEV)]
    assert [record.index for record in run.of("read")] == [0, 2]
    assert run.names() == {0: "page-faults", 1: "page-fualts", 2: "tsc"}
    assert run.stderr.count("lib.pmu.error") == 1 and "RTE_PMU_EVENTS: page-fualts" in run.stderr


@pytest.mark.parametrize("steps, events, error, cure", [
    ("read=0 group", None, errno.ENODEV, "RTE_PMU_EVENTS"),
    ("init read=0 group", None, errno.EINVAL, "RTE_PMU_EVENTS"),
    ("thread read=0 group end", "page-faults", errno.EINVAL, "rte_thread_register"),
])
def test_a_hook_with_nothing_to_read_says_why(trace, steps, events, error, cure):
    run = trace(steps, events=events)
    assert run.errors() == [(0, error)] * 2 and not run.of("read") and cure in run.stderr


def test_an_index_that_is_used_again_is_described_again(trace):
    run = trace("init add=page-faults read=0 fini init add=tsc read=0 add=task-clock group",
                events=None)
    assert (run.names(0), run.names(1)) == ({0: "page-faults"}, {0: "tsc", 1: "task-clock"})
    assert [record.epoch for record in run.of("start", stream=0)] == [0, 1]


@pytest.mark.parametrize("pattern", [POINT, "--trace=.*"])
def test_a_thread_can_register_leave_and_register_again(trace, pattern):
    run = trace("visitor read=0 touch=500 read=0 end " * 2, pattern)
    values = [record.val for record in run.of("read")]
    assert len(values) == 12 and len(run.of("start", lcore=2)) == 12
    assert all(first < 100 and 500 <= last - first < 600
               for first, last in zip(values[::2], values[1::2]))


@pytest.mark.parametrize("before", ["", "flood=1000"])
def test_after_eal_cleanup_open_events_are_read_and_other_calls_fail_cleanly(trace, before):
    run = trace(f"{before} cleanup read=0 group results thread read=0 group end fini read=0")
    *results, (_, message) = run.printed
    reads = 0 if before else -errno.ENODEV
    assert [int(value) for _, value in results] == [reads] * 2 + [-errno.ENODEV] * 4
    assert "rte_eal_cleanup" in message and len(run.of("read")) == (1000 if before else 0)


def test_calls_before_eal_fail_cleanly_and_leave_the_settings_for_later(trace):
    run = trace("read=0", env={"CALL_BEFORE_EAL": "1"})
    *results, (_, message) = run.printed
    assert [int(value) for _, value in results] == [-errno.ENODEV] * 6
    assert "rte_eal_init" in message and len(run.of("read")) == 1
