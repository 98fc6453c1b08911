# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Runs the programs that measure regions, each with a runtime folder of its own."""

import contextlib
import os
import subprocess
import tempfile

import pytest

STEPS = "app/test/dpdk-test-regions"


@contextlib.contextmanager
def started(program, words, *options, lcores=2, **settings):
    """Settings are given without their RTE_PMU_. The process's env is its environment."""
    cpus = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))
    # A short path, since telemetry's socket is in it.
    with tempfile.TemporaryDirectory() as runtime:
        env = {key: value for key, value in os.environ.items() if "RTE_PMU" not in key}
        env.update({f"RTE_PMU_{key}": str(value) for key, value in settings.items()},
                   RUNTIME_DIRECTORY=runtime)
        with subprocess.Popen(
                [program, "--no-huge", "-m", "64", "--no-pci", *options,
                 f"--lcores=(0-{lcores - 1})@({cpus})", "--",
                 *(words.split() if isinstance(words, str) else words)],
                env=env, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                stderr=subprocess.PIPE) as process:
            process.env = env
            try:
                yield process
            finally:
                process.kill()


def finish(process, status=0):
    out, err = process.communicate(timeout=60)
    if "is not permitted" in err or "seccomp" in err:
        pytest.skip("this user may not open perf events")
    assert process.returncode == status, out + err
    return out, err


def run(program, words, *options, status=0, **settings):
    with started(program, words, *options, **settings) as process:
        return finish(process, status)


def until_waiting(process):
    """The lines that it prints before the step "wait"."""
    lines = []
    while (line := process.stdout.readline()) != "waiting\n":
        assert line, finish(process)
        lines.append(line)
    return lines
