# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

# Thousands of processes are too many for an emulated guest, which runs only DPDK_TEST suites.
if meson.is_cross_build()
    subdir_done()
endif

fault_link_args = []
foreach name : ['__getdelim', 'access', 'asprintf', 'calloc', 'dl_iterate_phdr', 'faccessat',
        'fcntl64', 'fgets', 'fopen64', 'ftruncate64', 'ioctl', 'malloc', 'mbind', 'mkdir', 'mmap64',
        'munmap', 'newlocale', 'open64', 'open_memstream', 'pread64', 'pthread_join',
        'pthread_setspecific', 'pwrite64', 'read', 'realloc', 'realpath', 'rte_ctrl_thread_create',
        'rte_tel_data_add_dict_string', 'rte_tel_data_alloc', 'rte_telemetry_register_cmd',
        'rte_thread_create_control', 'scandir64', 'sched_getaffinity', 'sigaction', 'strdup',
        'syscall', 'uname']
    fault_link_args += '-Wl,--wrap=' + name
endforeach
if get_option('b_coverage')
    fault_link_args += '-Wl,--undefined=__gcov_dump'
endif

dpdk_test_fault = executable('dpdk-test-fault',
        files('../test.c', '../test_pmu_common.c', 'inject.c', 'sweep.c', 'test_disk.c',
            'test_fault.c'),
        objects: pmu_objects.extract_objects(pmu_sources, pmu_kernel_source),
        include_directories: [pmu_inc, '..'],
        link_args: fault_link_args,
        dependencies: [dpdk_dep, pmu_private_deps])
# Each of thousands of children leaves a trace buffer in the memory that they share. If that ran out,
# the next one's would come from the heap, and look like a leak.
foreach name : ['pmu_disk_autotest', 'pmu_fault_autotest']
    test(name, dpdk_test_fault, timeout: 600,
            args: test_eal_base + ['-m', '1024', '--no-telemetry', '--trace=lib.pmu',
                '--trace-bufsz=64K', '--trace-dir=' + meson.current_build_dir(), name])
endforeach

# 120 lcores on the CPUs that this build may use, and 8 more ids for threads that come and go.
stress_cpus = run_command('sh', '-c', 'grep Cpus_allowed_list /proc/self/status',
        check: true).stdout().split()[1]
test('pmu_stress_autotest',
        executable('dpdk-test-stress', '../test.c', '../test_pmu_common.c', '../test_pmu_stress.c',
            dependencies: [pmu_dep, threads_dep, jansson_dep]),
        timeout: 300,
        args: test_eal_args + ['--lcores=(0-119)@(@0@)'.format(stress_cpus),
            '--trace=lib.pmu', '--trace-bufsz=16K', '--trace-dir=' + meson.current_build_dir(),
            'pmu_stress_autotest'])
