# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""Recording a source's program of steps, as built or with a static DPDK."""

from hosted import TESTS, cc, static_dpdk
from ports import EAL

LIBRARIES = ("vhost eventdev dmadev cryptodev security timer hash rcu pci bus_pci net_virtio "
             "net_vhost event_sw crypto_null graph pcapng")


def link_static(folder, name, *flags):
    return cc(folder / name, "-DALLOW_EXPERIMENTAL_API", f"-I{TESTS}/../../lib/pmu",
              TESTS / f"{name}.c", *flags, *static_dpdk(LIBRARIES))


def record(pmu, folder, program, words, *options, eal=()):
    """Gives the report, and what the program printed."""
    done = pmu("record", "-o", folder / "run", *options, "--", program, *EAL, *eal, "-m", "128",
               "--legacy-mem", "--iova-mode=va", "--", *words.split(), cwd=folder)
    return pmu.json("report", folder / "run"), done.stdout


def counts(report, key="packets"):
    return {(row["region"], row["direction"]): row[key] for row in report["queues"] if row[key]}


def warns(report, words):
    return any(words in warning for warning in report["warnings"])
