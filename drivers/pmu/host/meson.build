# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

host_inc = include_directories('.')
host_sources = files('gate.c', 'host.c', 'library.c', 'notes.c', 'queue.c', 'signals.c', 'slot.c')
host_sources += files('device.c', 'sources.c', 'tell.c', 'threads.c')
host_sources += files('channel.c', 'mode.c', 'poll.c', 'session.c')
subdir('engine')
host_preload_sources = files('loader.c', 'preload.c', 'tell.c', '../../../lib/pmu/base/tell.c')
host_core_sources = files('bind.c')
host_static_sources = files('linked.c', 'wrap.c')
host_calls_template = files('source_calls.h.in')
host_folder = meson.current_source_dir()

# Each source adds its files and its calls.h. The libraries are those that the plugin loads if the
# program has not. A source uses any other through library.h.
plugin_sources = []
plugin_calls = []
plugin_dpdk_libs = ['eal']
