# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

test_eal_base = ['--no-huge', '--no-pci', '--no-shconf']
test_eal_args = test_eal_base + ['-m', '64']
# For programs that are slow to compile, and that no guest runs.
is_native = not meson.is_cross_build()

# Suites that need only the public interface and the real kernel.
test_suites = {
    'pmu_autotest': 'test_pmu.c',
    'pmu_counter_autotest': 'test_pmu_counter.c',
    'pmu_fence_autotest': 'test_pmu_fence.c',
    'pmu_handle_autotest': 'test_pmu_handle.c',
    'pmu_hardware_autotest': 'test_pmu_hardware.c',
    'pmu_lap_autotest': 'test_pmu_lap.c',
    'pmu_lifecycle_autotest': 'test_pmu_lifecycle.c',
    'pmu_order_autotest': 'test_pmu_order.c',
    'pmu_overflow_autotest': 'test_pmu_overflow.c',
    'pmu_perf_autotest': 'test_pmu_perf.c',
    'pmu_region_autotest': 'test_pmu_region.c',
    'pmu_region_direct_autotest': 'test_pmu_region_direct.c',
    'pmu_sample_autotest': 'test_pmu_sample.c',
    'pmu_snapshot_autotest': 'test_pmu_snapshot.c',
}

test_sources = files('test.c', 'test_pmu_common.c')
if get_option('b_sanitize') == 'thread'
    test_sources += files('tsan_eal.c')
endif
if pmu_arch == 'ppc64' and host_machine.endian() == 'little'
    test_suites += {'pmu_ebb_autotest': 'test_pmu_ebb.c'}
    test_sources += files('test_pmu_ebb_registers.S')
endif
foreach name, source : test_suites
    test_sources += files(source)
endforeach
dpdk_test = executable('dpdk-test', test_sources,
        dependencies: [pmu_dep, verify_dep, threads_dep, jansson_dep])
foreach name, source : test_suites
    test(name, dpdk_test, args: test_eal_args, env: {'DPDK_TEST': name}, timeout: 120)
endforeach

# Driven by cli/test_trace_hook.py.
executable('dpdk-test-trace', 'trace_steps.c', 'test_pmu_common.c',
        dependencies: [pmu_dep, threads_dep])

# Driven by cli/regions.py.
executable('dpdk-test-regions', 'region_steps.c', 'test_pmu_common.c',
        dependencies: [pmu_dep, threads_dep])

# Driven by cli/test_report*.py.
executable('dpdk-test-known', 'known_workload.c', 'test_pmu_common.c',
        dependencies: [pmu_dep, threads_dep], pie: true)

# Driven by cli/ports.py and guest/record.sh.
executable('dpdk-test-ports', 'port_steps.c', dependencies: [dpdk_dep, threads_dep])

# Driven by cli/test_engine.py and guest/record.sh.
executable('dpdk-test-loads', 'port_loads.c', include_directories: pmu_inc,
        dependencies: [dpdk_dep, threads_dep])

# Driven by cli/test_turns.py and guest/turns.sh.
executable('dpdk-test-turning', 'turning_loads.c', include_directories: pmu_inc,
        dependencies: [pmu_dep, threads_dep])

# Driven by cli/test_attach.py.
executable('dpdk-test-bystander', 'bystander.c', c_args: '-g', dependencies: [dpdk_dep, threads_dep])

# Driven by cli/test_findings_live.py and cli/guest_findings.py.
executable('dpdk-test-ailing', 'ailing_loads.c', c_args: '-g',
        include_directories: [ring_header_inc, pmu_inc], dependencies: [dpdk_dep, threads_dep])

# Driven by cli/planted.py.
executable('dpdk-test-stalls', 'planted_stalls.c', 'plantings.c', c_args: '-g',
        dependencies: [pmu_dep, threads_dep])

# It reaches inside the command's observer. Named as an argument, which keeps it out of the guests.
test('observer_autotest',
        executable('dpdk-test-observer', 'test.c', 'test_observer.c',
            objects: dpdk_pmu.extract_objects(cli_sources),
            include_directories: cli_inc,
            dependencies: cli_deps),
        args: test_eal_args + ['observer_autotest'], timeout: 120)

# Driven by cli/hosted.py. The second has a driver beneath the plugin.
executable('dpdk-test-host', 'host_steps.c', dependencies: [dpdk_dep, threads_dep])
executable('dpdk-test-host-mock', 'host_steps.c',
        link_with: shared_library('mock_driver', 'mock_driver.c',
            dependencies: [dpdk_dep, threads_dep]),
        dependencies: [dpdk_dep, threads_dep])

# Driven by cli/test_rings.py and guest/pipeline.sh: with the header that shows ring calls, and without.
foreach name, folders : {'dpdk-test-stages': [ring_header_inc], 'dpdk-test-stages-plain': []}
    executable(name, 'ring_stages.c', include_directories: [folders, pmu_inc],
            dependencies: dpdk_dep)
endforeach
# Its hundreds of inlined calls take most of a minute to compile at -O3.
executable('dpdk-test-rings', 'ring_steps.c', include_directories: ring_header_inc,
        override_options: ['optimization=1'], build_by_default: is_native, dependencies: dpdk_dep)

# Driven by cli/test_dormant.py. The second has regions of its own.
executable('dpdk-test-dormant', 'dormant_load.c', include_directories: ring_header_inc,
        build_by_default: is_native, dependencies: dpdk_dep)
executable('dpdk-test-dormant-regions', 'dormant_load.c', include_directories: ring_header_inc,
        c_args: '-DOWN_REGIONS', build_by_default: is_native, dependencies: [dpdk_dep, pmu_dep])

# Driven by cli/test_crypto.py, cli/test_graph.py and guest/record.sh.
foreach name, header : {'crypto': 'rte_cryptodev.h', 'graph': 'rte_graph_worker.h'}
    if cc.has_header(header, dependencies: dpdk_dep)
        executable('dpdk-test-' + name + '-loads', name + '_loads.c', include_directories: pmu_inc,
                dependencies: dpdk_dep)
    endif
endforeach

# Driven by cli/test_vhost.py and cli/test_event.py.
foreach name, header : {'vhost': 'rte_vhost.h', 'event': 'rte_eventdev.h'}
    if cc.has_header(header, dependencies: dpdk_dep)
        executable('dpdk-test-' + name + '-steps', name + '_steps.c', include_directories: pmu_inc,
                dependencies: dpdk_dep)
    endif
endforeach

# Driven by cli/stored.py.
store_link_args = []
foreach name : ['calloc', 'fdatasync', 'malloc', 'open64', 'openat64', 'pwrite64', 'realloc',
        'reallocarray', 'renameat', 'unlinkat']
    store_link_args += '-Wl,--wrap=' + name
endforeach
executable('dpdk-test-store', 'store_steps.c', link_args: store_link_args,
        dependencies: [pmu_common_dep, dpdk_headers_dep])

subdir('unit')
subdir('fuzz')
subdir('scripted')
subdir('fault')
