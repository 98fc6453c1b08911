# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

import json
import os
import pathlib
import subprocess

import machines
import pytest


@pytest.fixture(scope="session")
def build():
    """The build folder."""
    root = pathlib.Path(__file__).resolve().parents[3]
    return pathlib.Path(os.environ.get("DPDK_PMU_BUILD", root / "build")).resolve()


class Command:
    """Runs dpdk-pmu, and checks its exit status unless status is None."""

    def __init__(self, path):
        self.path = path

    def __call__(self, *args, status=0, env=None, timeout=60, **kwargs):
        done = subprocess.run(
            [self.path, *map(str, args)], env={**os.environ, **(env or {})}, timeout=timeout,
            capture_output=True, encoding="utf-8", errors="surrogateescape", **kwargs)
        assert status is None or done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, name, *args, **kwargs):
        return json.loads(self(name, "--format", "json", *args, **kwargs).stdout)


@pytest.fixture(scope="session")
def pmu(build):
    return Command(build / "app/pmu/dpdk-pmu")


@pytest.fixture(scope="session")
def trees(tmp_path_factory):
    """A folder with the sysfs tree of each of machines.MACHINES, for RTE_PMU_SYSFS."""
    root = tmp_path_factory.mktemp("trees")
    for name in machines.MACHINES:
        machines.write(name, root / name)
    return root
