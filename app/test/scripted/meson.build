# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

# The library over a scripted x86 kernel, for what no real kernel or guest can be made to do.
if host_machine.cpu_family() != 'x86_64'
    subdir_done()
endif

dpdk_test_scripted = executable('dpdk-test-scripted',
        files('../test.c', '../test_pmu_common.c', 'kernel.c', 'machine.c', 'test_counter.c',
            'test_group.c', 'test_register.c'),
        objects: pmu_objects.extract_objects(pmu_sources),
        include_directories: [pmu_inc, '..'],
        link_args: ['-Wl,--wrap=sched_getaffinity', '-Wl,--wrap=sched_setaffinity'],
        dependencies: [dpdk_dep, pmu_private_deps])
foreach name : ['pmu_scripted_counter_autotest', 'pmu_scripted_group_autotest',
        'pmu_scripted_register_autotest']
    test(name, dpdk_test_scripted, env: {'DPDK_TEST': name}, timeout: 120,
            args: test_eal_args + ['--trace-dir=' + meson.current_build_dir()])
endforeach
