# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

# DPDK can be built without its cryptodev library.
if cc.has_header('rte_cryptodev.h', dependencies: dpdk_dep)
    plugin_sources += files('crypto.c')
    plugin_calls += meson.current_source_dir() / 'calls.h'
endif
