# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

# Suites that reach inside the library, and so link it statically.
unit_suites = {
    'board_autotest': 'test_board.c',
    'collect_autotest': 'test_collect.c',
    'event_property_autotest': 'test_event_property.c',
    'hist_autotest': 'test_hist.c',
    'metric_autotest': 'test_metric.c',
    'ring_autotest': 'test_ring.c',
    'row_autotest': 'test_row.c',
    'signal_safety_autotest': 'test_signal_safety.c',
    'store_text_autotest': 'test_store_text.c',
    'verify_sockets_autotest': 'test_verify_sockets.c',
}

unit_sources = files('../test.c', '../test_pmu_common.c')
foreach name, source : unit_suites
    unit_sources += files(source)
endforeach
unit_link_args = []
foreach name : ['calloc', 'free', 'malloc', 'pthread_mutex_lock', 'realloc', 'rte_log',
        'rte_pmu_sockets_open', 'rte_pmu_sockets_read', 'rte_trace_metadata_dump', 'stream_run',
        'vsnprintf']
    unit_link_args += '-Wl,--wrap=' + name
endforeach
dpdk_test_unit = executable('dpdk-test-unit', unit_sources,
        include_directories: [pmu_inc, '..'],
        link_args: unit_link_args,
        link_with: pmu_static_lib,
        dependencies: [dpdk_dep, pmu_private_deps, verify_dep])
# Named as arguments, which keeps them out of the guests: they use no hardware counter.
foreach name, source : unit_suites
    test(name, dpdk_test_unit, args: test_eal_args + [name], timeout: 120)
endforeach
