# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

plugin_sources += files('copy.c', 'hook.c', 'list.c', 'mempools.c')
plugin_sources += files('rings.c', 'roles.c', 'source.c')

# The folder that a program puts before DPDK's, for its ring calls to be seen.
ring_header_inc = include_directories('include')
install_headers('include/rte_ring.h', 'include/rte_pmu_ring.h', subdir: 'dpdk-pmu-ring')
import('pkgconfig').generate(
        name: 'libdpdk-pmu-ring',
        description: 'Lets dpdk-pmu see rte_ring calls. Its flag goes before those of DPDK',
        version: meson.project_version(),
        subdirs: 'dpdk-pmu-ring')
