# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

# DPDK can be built without its graph library.
if not cc.has_header('rte_graph_worker.h', dependencies: dpdk_dep)
    graph_dep = dependency('', required: false)
    subdir_done()
endif

plugin_sources += files('nodes.c', 'source.c')
plugin_calls += meson.current_source_dir() / 'calls.h'

graph_headers = files('rte_pmu_graph.h')
graph_libs = both_libraries('dpdk_pmu_graph', 'attach.c',
        dependencies: pmu_dep,
        link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'version.map',
        link_depends: 'version.map',
        version: '1.0.0',
        install_rpath: own_prefix ? '$ORIGIN' : '',
        install: true)
graph_dep = declare_dependency(link_with: graph_libs.get_shared_lib(),
        include_directories: '.', dependencies: pmu_dep)
