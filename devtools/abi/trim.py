#!/usr/bin/env python3
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

"""usage: trim.py BASELINE NOW

Take out of NOW, which abidw wrote, the fields that were appended since BASELINE to a structure
that the library allocates. abidiff's own rule for appended fields would also hide every other
change to that structure.
"""

import sys
from xml.etree import ElementTree

# Programs get these by pointer, one at a time, and so never depend on their sizes.
MAY_GROW = ["rte_pmu_event", "rte_pmu_figure", "rte_pmu_metric", "rte_pmu_metric_set",
            "rte_pmu_region_stats", "rte_pmu_trial"]


def main(baseline_path: str, now_path: str) -> None:
    baseline, now = ElementTree.parse(baseline_path), ElementTree.parse(now_path)
    for name in MAY_GROW:
        definition = f".//class-decl[@name='{name}'][data-member]"
        was = baseline.find(definition)
        if was is None:
            continue
        for struct in now.findall(definition):
            for member in struct.findall("data-member")[len(was.findall("data-member")):]:
                struct.remove(member)
                struct.set("size-in-bits", was.attrib["size-in-bits"])
    # libabigail knows its own files by their first bytes, which have single quotes.
    text = ElementTree.tostring(now.getroot(), encoding="unicode")
    with open(now_path, "w") as file:
        file.write(text.replace('"', "'"))


if __name__ == "__main__":
    main(*sys.argv[1:])
