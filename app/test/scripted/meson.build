# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

# The library over a scripted x86 kernel, for what no real kernel or guest can be made to do.
if host_machine.cpu_family() != 'x86_64'
    subdir_done()
endif

scripted_wraps = ['-Wl,--wrap=sched_getaffinity,--wrap=sched_setaffinity',
        '-Wl,--wrap=rte_get_tsc_hz,--wrap=clock_gettime,--wrap=pmu_file_read,--wrap=fopen64',
        '-Wl,--wrap=pmu_arch']
scripted_sources = files('../test.c', '../test_pmu_common.c', 'arm64.c', 'kernel.c', 'machine.c',
        'system.c')

dpdk_test_scripted = executable('dpdk-test-scripted',
        scripted_sources,
        files('step.c', 'test_counter.c', 'test_group.c', 'test_region.c', 'test_register.c',
            'test_room.c', 'test_sample.c', 'test_setup.c', 'test_turns.c'),
        files('../../pmu/cli.c', '../../pmu/record/setup.c', '../../pmu/text.c',
            '../../pmu/trials.c'),
        objects: pmu_objects.extract_objects(pmu_sources),
        include_directories: [cli_inc, pmu_inc, '..'],
        link_args: scripted_wraps + ['-Wl,--wrap=pmu_slow_begin,--wrap=pmu_slow_end',
            '-Wl,--wrap=pmu_slow_lap'],
        dependencies: [dpdk_dep, pmu_private_deps])
foreach name : ['pmu_scripted_counter_autotest', 'pmu_scripted_group_autotest',
        'pmu_scripted_region_autotest', 'pmu_scripted_register_autotest',
        'pmu_scripted_room_autotest', 'pmu_scripted_sample_autotest', 'pmu_scripted_setup_autotest',
        'pmu_scripted_turns_autotest']
    test(name, dpdk_test_scripted, env: {'DPDK_TEST': name}, timeout: 120,
            args: test_eal_args + ['--trace-dir=' + meson.current_build_dir()])
endforeach

# The real kernel's suites of regions, with 1 to 5 counters beside whatever each case counts.
dpdk_test_hosted = executable('dpdk-test-hosted',
        scripted_sources,
        files('../test_pmu_lap.c', '../test_pmu_region.c', '../test_pmu_region_direct.c',
            '../test_pmu_snapshot.c', 'host.c'),
        objects: pmu_objects.extract_objects(pmu_sources),
        include_directories: [pmu_inc, '..'],
        c_args: '-DPMU_TEST_SCRIPTED=1',
        link_args: scripted_wraps + ['-Wl,--wrap=rte_pmu_lib_init,--wrap=rte_pmu_region_register',
            '-Wl,--wrap=usleep,--wrap=pmu_test_touch,--wrap=pmu_test_read_calls',
            '-Wl,--wrap=pmu_test_has_pmu,--wrap=pmu_test_has_perf'],
        dependencies: [dpdk_dep, pmu_private_deps])
foreach counters : ['1', '2', '3', '4', '5']
    test('pmu_scripted_regions_with_' + counters, dpdk_test_hosted, timeout: 120,
            env: {'DPDK_TEST_COUNTERS': counters},
            args: test_eal_args + ['pmu_lap_autotest', 'pmu_region_autotest',
                'pmu_region_direct_autotest', 'pmu_snapshot_autotest'])
endforeach

# Driven by cli/test_verify.py.
executable('dpdk-test-liar', files('arm64.c', 'kernel.c', 'liar.c', 'system.c'),
        objects: [pmu_objects.extract_objects(pmu_sources), dpdk_pmu.extract_objects(check_sources)],
        include_directories: pmu_inc,
        link_args: scripted_wraps + ['-Wl,--wrap=load_run,--wrap=bench_move,--wrap=getrusage',
            '-Wl,--wrap=pmu_perf_open,--wrap=pmu_perf_map,--wrap=pmu_perf_unmap'],
        dependencies: [dpdk_dep, pmu_private_deps, verify_dep])

# Driven by cli/test_turns.py.
executable('dpdk-test-scripted-forwarder', files('arm64.c', 'forwarder.c', 'kernel.c', 'system.c'),
        objects: pmu_objects.extract_objects(pmu_sources),
        link_whole: ethdev_static,
        include_directories: [pmu_inc, '..'],
        link_args: scripted_wraps + [ethdev_wrap_flag],
        dependencies: [dpdk_dep, pmu_private_deps])
