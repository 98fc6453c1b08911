# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

test_eal_args = ['--no-huge', '-m', '64', '--no-pci', '--no-shconf']

# Suites that need only the public interface and the real kernel.
test_suites = {
    'pmu_autotest': 'test_pmu.c',
    'pmu_hardware_autotest': 'test_pmu_hardware.c',
    'pmu_lifecycle_autotest': 'test_pmu_lifecycle.c',
    'pmu_perf_autotest': 'test_pmu_perf.c',
    'pmu_region_autotest': 'test_pmu_region.c',
    'pmu_region_direct_autotest': 'test_pmu_region_direct.c',
    'pmu_snapshot_autotest': 'test_pmu_snapshot.c',
}

test_sources = files('test.c', 'test_pmu_common.c')
foreach name, source : test_suites
    test_sources += files(source)
endforeach
dpdk_test = executable('dpdk-test', test_sources, dependencies: [pmu_dep, threads_dep])
foreach name, source : test_suites
    test(name, dpdk_test, args: test_eal_args, env: {'DPDK_TEST': name}, timeout: 120)
endforeach

# Driven by cli/test_trace_hook.py.
executable('dpdk-test-trace', 'trace_steps.c', 'test_pmu_common.c',
        dependencies: [pmu_dep, threads_dep])

# Driven by cli/regions.py.
executable('dpdk-test-regions', 'region_steps.c', 'test_pmu_common.c',
        dependencies: [pmu_dep, threads_dep])

subdir('unit')
subdir('fuzz')
subdir('scripted')
