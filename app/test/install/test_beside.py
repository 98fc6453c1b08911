# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""This library and DPDK's own librte_pmu in one process, among Debian testing's packages."""

import json
import os
import pathlib
import shlex

import pytest
from ports import PACKETS, items, said, steps
from shell import TOP, run

# Built with DPDK's rte_pmu.h. Its library is started before ours, and stopped after.
THEIRS = r"""
#include <dlfcn.h>
#include <stdio.h>
#include <rte_pmu.h>

RTE_INIT(start)
{
    Dl_info place;

    dladdr(rte_pmu_init, &place);
    printf("from %s\nstarted %d\n", place.dli_fname, rte_pmu_init() == 0);
}

RTE_FINI(stop)
{
    printf("running %u\nevents %u\n", rte_pmu.initialized, rte_pmu.num_group_events);
    rte_pmu_fini();
}
"""


@pytest.mark.parametrize("libraries", ["-lrte_pmu -ldpdk_pmu", "-ldpdk_pmu -lrte_pmu"])
def test_each_library_gets_its_own_calls_and_the_plugin_counts(tmp_path, libraries):
    build = pathlib.Path(os.environ["DPDK_PMU_BUILD"])
    dpdk = shlex.split(run("pkg-config", "--cflags", "--libs", "libdpdk").stdout)
    flags = ["-D_GNU_SOURCE", "-DALLOW_EXPERIMENTAL_API", "-DOWN_REGIONS", *dpdk]
    (tmp_path / "theirs.c").write_text(THEIRS)
    run("cc", "-c", "theirs.c", *flags, cwd=tmp_path)
    run("cc", f"-I{TOP}/lib/pmu", TOP / "app/test/port_steps.c", "theirs.o", f"-L{build}/lib/pmu",
        f"-Wl,-rpath,{build}/lib/pmu", *libraries.split(), *flags, cwd=tmp_path)
    done = run(build / "app/pmu/dpdk-pmu", "record", "--format=json", "--",
               *steps(tmp_path / "a.out", "start own"), cwd=tmp_path)
    assert items(json.loads(done.stdout)) == {"port0.rx0": PACKETS, "filter": PACKETS,
                                              "loop": said(done.stderr, "received")}
    assert "/librte_pmu.so" in done.stderr.partition("from ")[2].splitlines()[0]
    assert said(done.stderr, "running") == said(done.stderr, "started")
    assert said(done.stderr, "events") == 0
