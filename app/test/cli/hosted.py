# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Building app/test/host_steps.c in many ways, and recording it."""

import dataclasses
import json
import os
import pathlib
import shlex
import subprocess

from ports import EAL

TESTS = pathlib.Path(__file__).resolve().parents[1]
PLUGIN = "drivers/pmu/ethdev/libdpdk_pmu_ethdev.so"
ARGUMENTS = [*EAL, "-m", "64", "--vdev=net_null0"]


def flags(*words):
    return shlex.split(subprocess.check_output(["pkg-config", *words, "libdpdk"], text=True))


def static_dpdk(more=""):
    """As much of it as the tests need, since not every driver's libraries are installed."""
    parts = ("net_null bus_vdev mempool_ring ethdev net meter mbuf mempool ring eal telemetry "
             "kvargs log argparse pmu " + more).split()
    known = flags("--static", "--libs")
    archives = [flag for part in parts if (flag := f"-l:librte_{part}.a") in known]
    return [*flags("--libs-only-L"), "-Wl,--whole-archive", *archives, "-Wl,--no-whole-archive",
            *(flag for flag in known
              if flag in ("-lbsd", "-lnuma", "-larchive", "-lfdt", "-ljansson", "-lm"))]


def cc(output, *words):
    """DPDK's flags come last, since the ring header must be found before its own."""
    subprocess.run(["cc", "-D_GNU_SOURCE", "-o", output, *words, *flags("--cflags")], check=True,
                   timeout=200)
    return output


def plugin_flags(build):
    """Those that link a build tree's plugin in."""
    line = next(line for line in (build / "meson-private/libdpdk-pmu-ethdev.pc").read_text()
                .splitlines() if line.startswith("Libs:"))
    return [f"-L{build}/lib/pmu", f"-L{build}/drivers/pmu/ethdev", *line.split()[2:]]


def link(output, *words):
    return cc(output, TESTS / "host_steps.c", *words)


def preloadable(folder, text):
    (folder / "preload.c").write_text(text)
    return cc(folder / "preload.so", "-shared", "-fPIC", folder / "preload.c")


@dataclasses.dataclass
class Run:
    out: str
    err: str
    folder: pathlib.Path

    def source(self, name, key):
        """A list of a source's, over every interval."""
        lines = [json.loads(line) for file in sorted(self.folder.glob("*.jsonl"))
                 for line in file.read_text().splitlines()]
        return [item for line in lines if line.get("type") == "source" and line["name"] == name
                for item in line["data"].get(key, [])]

    @property
    def received(self):
        return sum(queue["packets"] for queue in self.source("ethdev", "queues")
                   if queue["direction"] == "rx")

    @property
    def notes(self):
        return " ".join(self.source("host", "notes"))


def record(pmu, folder, program, words, *options, before=(), after=(), status=0, **env):
    done = pmu("record", "-o", folder / "run", *options, "--", *before, program, *ARGUMENTS, *after,
               env={"STEPS": words, **env}, status=status, cwd=folder)
    return Run(done.stdout, done.stderr, folder / "run")


def by_hand(build, folder, words, preload=None, **env):
    """The environment in which the plugin records as it does under "record"."""
    return {**os.environ, "STEPS": words, "RTE_PMU_RECORD": str(folder / "run"),
            "RTE_PMU_FLUSH_ON_SIGNAL": "1", "RTE_PMU_INTERVAL": "20ms",
            "LD_PRELOAD": f"{preload or ''} {build / PLUGIN}", **env}
