# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

executable('dpdk-pmu-forward', 'forward.c', dependencies: dependency('libdpdk-pmu'))
executable('dpdk-pmu-pipeline', 'pipeline.c', dependencies: dependency('libdpdk-pmu'))
executable('dpdk-pmu-flows', 'flows.c', dependencies: dependency('libdpdk-pmu'))
if graph_dep.found()
    executable('dpdk-pmu-graph', 'graph.c', dependencies: dependency('libdpdk-pmu-graph'))
endif
