# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

install_man('dpdk-pmu.1')

doxyfile = configure_file(input: 'Doxyfile.in', output: 'Doxyfile', configuration: {
    'VERSION': meson.project_version(),
    'SOURCE': meson.project_source_root(),
    'OUTPUT': meson.current_build_dir(),
})

# "ninja doc/api" builds the API reference.
doxygen = find_program('doxygen', required: false)
if doxygen.found()
    custom_target('api', output: 'api', command: [doxygen, doxyfile], build_always_stale: true)
endif
