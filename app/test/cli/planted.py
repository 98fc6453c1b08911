# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Runs dpdk-test-stalls under record, and marks each cause against what was planted."""

import collections
import contextlib
import json
import os
import pathlib
import re

# For each planting: its cause, a pattern for its culprit, and whether its stack must show it.
TRUTH = {
    "rival": ("preempted", "logrotate", False),
    "realtime": ("preempted", "logrotate", False),
    "quota": ("throttled", ".*/dpdk-pmu-test.*", False),
    "sleep": ("blocked", "clock_nanosleep", True),
    "poll": ("blocked", "ppoll", True),
    "mutex": ("blocked", "futex", True),
    "pipe": ("blocked", "write", True),
    "stop": ("stopped", "SIGSTOP", False),
    "debugger": ("stopped", "debugger", False),
    "freezer": ("stopped", "freezer", False),
    "huge_faults": ("page-faults", "plant_huge_faults", True),
    "major_faults": ("page-faults", "plant_major_faults", True),
    "long_call": ("kernel", "getrandom", True),
    "many_calls": ("kernel", "getrandom", True),
    "mmap": ("kernel", "mmap", True),
    "interrupt": ("interrupts", "local_timer|arch_timer|timer_interrupt", False),
    "loop": ("code", "plant_loop", True),
    "spinlock": ("code", "plant_spinlock", True),
    "handler": ("code", "plant_handler", True),
    "mixture": ("blocked", "clock_nanosleep", True),
    "faults": ("page-faults", "plant_faults", True),
}

Mark = collections.namedtuple("Mark", "name us grade line")


def lines_of(folder, kind):
    return [line for path in sorted(pathlib.Path(folder).glob("*.jsonl"))
            for line in map(json.loads, path.read_text().splitlines()) if line.get("type") == kind]


def printed(output):
    return [json.loads(line) for line in output.splitlines() if line.startswith('{"')]


def functions(line):
    return [frame["function"] for frame in line.get("frames", [])]


def grade(name, line):
    """right; cause, if no more than that is said; unknown; or wrong."""
    cause, culprit, has_stack = TRUTH[name]
    if line is None or line["cause"] == "unknown":
        return "unknown"
    if line["cause"] != cause or "culprit" in line and not re.fullmatch(culprit, line["culprit"]):
        return "wrong"
    if has_stack and "frames" in line and f"plant_{name}" not in functions(line):
        return "wrong"
    # A call that is shorter than a look has a name, but no stack.
    needs_stack = has_stack and (cause != "kernel" or line["duration_ns"] > 2e6)
    return "right" if "culprit" in line and ("frames" in line or not needs_stack) else "cause"


def mark(output, folder):
    """A mark for each planting that took, by the stall that has most of its time."""
    stalls = [line for line in lines_of(folder, "stall") if not line.get("ongoing")]
    marks = []
    for planting in printed(output):
        if planting["outcome"] != "planted":
            continue
        name, start, end = planting["name"], planting["start"], planting["end"]
        line = next((line for line in stalls if min(end, line["tsc"] + line["ticks"])
                     - max(start, line["tsc"]) > (end - start) / 2), None)
        # The machine may have stretched the stall just outside the planting.
        if line is None or line["ticks"] < 1.5 * (end - start):
            marks.append(Mark(name, planting["us"], grade(name, line), line))
    return marks


def owed(level, name, us):
    """The least grade that a level of privilege can know, or None."""
    cause = TRUTH[name][0]
    is_seen = us >= 5000  # By a look.
    if level == "root":
        return "right" if is_seen or cause != "code" and name != "freezer" else None
    if cause == "interrupts" or cause in ("code", "kernel") and level == "no perf":
        return None
    if cause == "kernel":
        return "cause" if us >= 40000 else None
    if cause == "preempted":
        return "right" if level == "perfmon" else "cause"
    if cause == "page-faults":
        return "right" if level != "no perf" else "cause" if name == "faults" else None
    if cause == "stopped":
        return "cause" if is_seen else None
    return "right" if is_seen else "cause" if cause == "blocked" else None


def wrong(marks):
    return [mark for mark in marks if mark.grade == "wrong"]


def shortfall(marks, level):
    """Where the marks fall short of all at 40 ms, and of 90% at each other length."""
    missed = []
    for us in sorted({mark.us for mark in marks}):
        due = [mark for mark in marks if mark.us == us and owed(level, mark.name, us)]
        short = [mark for mark in due if mark.grade not in ("right", owed(level, mark.name, us))]
        if len(short) > (0 if us >= 40000 else len(due) / 10):
            missed += map(str, short)
    return missed


@contextlib.contextmanager
def cgroups(owner):
    """Settings that name cgroups of our own, where they can be made."""
    made = {}
    root = pathlib.Path("/sys/fs/cgroup")
    try:
        for setting, controller, proof in (("CPU_CGROUP", "cpu", "cpu.cfs_quota_us"),
                                           ("FREEZER_CGROUP", "freezer", "tasks")):
            if not os.access(root / controller / proof, os.W_OK):
                continue
            made[setting] = root / controller / f"dpdk-pmu-test-{os.getpid()}"
            made[setting].mkdir()
            if controller == "cpu":
                (made[setting] / "cpu.shares").write_text("30000")  # Ahead of other tests.
            for path in made[setting].iterdir():
                os.chown(path, owner, -1)
        yield {setting: str(path) for setting, path in made.items()}
    finally:
        for path in made.values():
            path.rmdir()
