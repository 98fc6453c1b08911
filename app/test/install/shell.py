# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""What the tests of installing share."""

import os
import pathlib
import subprocess

import pytest

TOP = pathlib.Path(__file__).resolve().parents[3]
EAL = ["--no-huge", "-m", "64", "--no-pci", "--no-shconf"]


def run(*command, status=0, env=None, cwd=None, timeout=2000):
    """The command's output. Its exit status is checked unless status is None."""
    done = subprocess.run(list(map(str, command)), env={**os.environ, **(env or {})}, cwd=cwd,
                          stdin=subprocess.DEVNULL, capture_output=True, text=True,
                          errors="replace", timeout=timeout)
    assert status is None or done.returncode == status, done.stdout[-4000:] + done.stderr[-4000:]
    return done


def needs_perf():
    done = run("perf", "stat", "-e", "page-faults:u", "true", status=None)
    if done.returncode != 0:
        pytest.skip("this user may not open perf events")


def write_tree(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))
