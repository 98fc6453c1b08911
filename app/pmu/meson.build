# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

cli_inc = include_directories('.')
cli_sources = files(
        'cli.c',
        'events/check.c',
        'events/encode.c',
        'events/list.c',
        'text.c',
)
cli_deps = [pmu_dep, jansson_dep, math_dep]

dpdk_pmu = executable('dpdk-pmu', 'main.c', cli_sources, dependencies: cli_deps, install: true)
