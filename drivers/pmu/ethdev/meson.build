# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

plugin_sources += files('bursts.c', 'drops.c', 'ports.c')
plugin_calls += meson.current_source_dir() / 'calls.h'
plugin_dpdk_libs += 'ethdev'

# The rest links the plugin, from the host and every source.

ethdev_plugin_name = 'libdpdk_pmu_ethdev.so'
dpdk_headers_dep = dpdk_dep.partial_dependency(compile_args: true, includes: true)

# A release's ABI is named for the year that follows its last November release.
dpdk_release = dpdk_dep.version().split('.')
dpdk_abi = dpdk_release[0].to_int() + (dpdk_release[1].to_int() >= 11 ? 1 : 0)
dpdk_sonames = []
foreach name : plugin_dpdk_libs
    dpdk_sonames += '"librte_@0@.so.@1@"'.format(name, dpdk_abi)
endforeach
plugin_args = [
    '-DPMU_CORE_NAME="libdpdk_pmu_ethdev_core.so"',
    '-DPMU_PRIVATE_NAME="libdpdk_pmu_ethdev_private.so"',
    '-DPMU_LIB_SONAME="libdpdk_pmu.so.1"',
    '-DPMU_EAL_SONAME=' + dpdk_sonames[0],
    '-DPMU_DPDK_SONAMES=' + ','.join(dpdk_sonames),
]

# Each of these takes instructions out of the wrappers: a frame record, a vector for two sums, copies of
# the arguments, and addresses that are worked out from another variable's.
wrapper_args = cc.get_supported_arguments('-fomit-frame-pointer', '-fno-tree-slp-vectorize',
        '-fno-schedule-insns', '-fdata-sections')

# A --wrap flag for each wrapper that wrap.c spells out, and for each row of a calls.h.
ethdev_wrap_flag = '-Wl'
foreach line : import('fs').read(host_folder / 'wrap.c').split('\n')
    if line.startswith('__wrap_')
        ethdev_wrap_flag += ',--wrap=' + line.split('(')[0].replace('__wrap_', '')
    endif
endforeach
calls_includes = []
foreach file : plugin_calls
    calls_includes += '#include "@0@"'.format(file)
    foreach line : import('fs').read(file).split('\n')
        if line.startswith('HOST_CALL')
            ethdev_wrap_flag += ',--wrap=' + line.split(',')[1].strip()
        endif
    endforeach
endforeach
configure_file(input: host_calls_template, output: 'source_calls.h',
        configuration: {'INCLUDES': '\n'.join(calls_includes)})

ethdev_private = shared_module('dpdk_pmu_ethdev_private', pmu_no_points_source,
        objects: pmu_private_objects,
        include_directories: pmu_inc,
        dependencies: [dpdk_headers_dep, pmu_private_deps],
        link_args: ['-Wl,--version-script=' + host_folder / 'private.map', '-Wl,-z,nodelete'],
        install: true)

ethdev_core = shared_module('dpdk_pmu_ethdev_core', host_sources, host_core_sources, plugin_sources,
        c_args: [plugin_args, wrapper_args],
        include_directories: host_inc,
        dependencies: [dpdk_headers_dep, pmu_common_dep, threads_dep],
        link_args: ['-Wl,--version-script=' + host_folder / 'core.map', '-Wl,-z,nodelete'],
        link_depends: [pmu_lib, ethdev_private],
        build_rpath: '$ORIGIN/../../../lib/pmu',
        install_rpath: '$ORIGIN',
        install: true)

ethdev_plugin = shared_module('dpdk_pmu_ethdev', host_preload_sources,
        c_args: [plugin_args, wrapper_args],
        include_directories: [host_inc, pmu_inc],
        dependencies: dpdk_headers_dep,
        link_args: ['-Wl,--version-script=' + host_folder / 'preload.map', '-Wl,-z,nodelete'],
        link_depends: ethdev_core,
        install: true)

# Sources register themselves, so the archive holds one object, as the library's does.
ethdev_static = static_library('dpdk_pmu_ethdev',
        custom_target(output: 'dpdk_pmu_ethdev.o', command: pmu_join_command,
            input: static_library('plugin_objects', host_sources, host_static_sources,
                plugin_sources,
                c_args: wrapper_args,
                include_directories: [host_inc, pmu_inc],
                dependencies: [dpdk_headers_dep, jansson_dep],
                pic: true)),
        install: true)

ethdev_link_flags = [ethdev_wrap_flag, '-l:libdpdk_pmu_ethdev.a', '-l:libdpdk_pmu.a', '-lpfm',
        '-ljansson', '-lnuma', '-lm']

import('pkgconfig').generate(
        name: 'libdpdk-pmu-ethdev',
        description: 'The ethdev plugin, to go before the flags of a static DPDK',
        version: meson.project_version(),
        libraries: ['-L${libdir}', ethdev_link_flags],
        variables: {'plugin': '${libdir}' / ethdev_plugin_name})
