# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

ethdev_sources = files('plugin.c', 'ports.c', 'queues.c', 'spans.c')
ethdev_core_name = 'libdpdk_pmu_ethdev_core.so'
ethdev_plugin_name = 'libdpdk_pmu_ethdev.so'

# A release's ABI is named for the year that follows its last November release.
dpdk_release = dpdk_dep.version().split('.')
dpdk_abi = dpdk_release[0].to_int() + (dpdk_release[1].to_int() >= 11 ? 1 : 0)

# It loads the library by name, and only if the application has no copy of its own.
ethdev_core = shared_module('dpdk_pmu_ethdev_core', ethdev_sources, 'bind.c',
        c_args: ['-DPMU_LIB_SONAME="libdpdk_pmu.so.1"', '-ftls-model=initial-exec'],
        include_directories: pmu_inc,
        dependencies: [dpdk_dep, jansson_dep, threads_dep],
        link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'core.map',
            '-Wl,-z,nodelete'],
        link_depends: pmu_lib,
        build_rpath: '$ORIGIN/../../../lib/pmu',
        install_rpath: '$ORIGIN',
        install: true)

ethdev_plugin = shared_module('dpdk_pmu_ethdev', 'preload.c',
        c_args: ['-DPMU_CORE_NAME="@0@"'.format(ethdev_core_name),
            '-DPMU_EAL_SONAME="librte_eal.so.@0@"'.format(dpdk_abi)],
        dependencies: dpdk_dep.partial_dependency(compile_args: true, includes: true),
        link_args: '-Wl,-z,nodelete',
        link_depends: ethdev_core,
        install: true)

ethdev_static = static_library('dpdk_pmu_ethdev', ethdev_sources, 'wrap.c',
        include_directories: pmu_inc,
        dependencies: [dpdk_dep.partial_dependency(compile_args: true), jansson_dep],
        install: true)

ethdev_wrap_flag = '-Wl'
foreach name : ['rte_eal_init', 'rte_eal_cleanup', 'rte_eth_dev_configure', 'rte_eth_dev_start',
        'rte_eth_dev_stop', 'rte_eth_dev_close', 'rte_eth_dev_reset', 'rte_eth_stats_reset',
        'rte_dev_remove', 'kill', 'raise']
    ethdev_wrap_flag += ',--wrap=' + name
endforeach
ethdev_link_flags = [ethdev_wrap_flag, '-l:libdpdk_pmu_ethdev.a', '-l:libdpdk_pmu.a', '-lpfm',
        '-ljansson', '-lnuma', '-lm']

import('pkgconfig').generate(
        name: 'libdpdk-pmu-ethdev',
        description: 'The ethdev plugin, to go before the flags of a static DPDK',
        version: meson.project_version(),
        libraries: ['-L${libdir}', ethdev_link_flags],
        variables: {'plugin': '${libdir}' / ethdev_plugin_name})
