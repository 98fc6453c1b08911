# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

# For the command and for dpdk-test. Each brings the library, so that the tests can script it.
verify_dep = declare_dependency(
        link_with: static_library('verify',
            files('bench.c', 'counts.c', 'load.c', 'metrics.c', 'reads.c', 'sockets.c',
                'stream.c', 'topdown.c', 'verify.c'),
            include_directories: pmu_inc,
            dependencies: dpdk_dep),
        include_directories: '..',
        dependencies: math_dep)
