# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

# DPDK can be built without its vhost library.
if cc.has_header('rte_vhost.h', dependencies: dpdk_dep)
    plugin_sources += files('bursts.c', 'sockets.c')
    plugin_calls += meson.current_source_dir() / 'calls.h'
endif
