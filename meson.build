# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

project('dpdk-pmu', 'c',
        version: '1.0.0',
        license: 'BSD-3-Clause',
        meson_version: '>= 0.61',
        default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=release'])

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-DALLOW_EXPERIMENTAL_API',
        '-DPMU_VERSION="@0@"'.format(meson.project_version()),
        cc.get_supported_arguments('-Wcast-qual', '-Wformat-nonliteral', '-Wformat-security',
            '-Wmissing-declarations', '-Wmissing-prototypes', '-Wold-style-definition',
            '-Wpointer-arith', '-Wstrict-prototypes', '-Wwrite-strings',
            '-Wno-format-truncation', '-Wno-missing-field-initializers'),
        language: 'c')
# With clang, the headers of a DPDK that gcc built draw this warning.
if cc.get_id() == 'gcc'
    add_project_arguments('-Wundef', language: 'c')
endif

dpdk_dep = dependency('libdpdk', version: '>= 22.11')
numa_dep = dependency('numa')
jansson_dep = dependency('jansson')
pfm_dep = cc.find_library('pfm', has_headers: 'perfmon/pfmlib.h')
threads_dep = dependency('threads')
# As in DPDK's own build. On RISC-V it brings libatomic, which GCC 12 needs to exchange one byte.
add_project_link_arguments('-pthread', language: 'c')
math_dep = cc.find_library('m')

# Outside /usr, what is installed must find the library with no help from the loader's cache.
own_prefix = get_option('prefix') != '/usr'

subdir('lib/pmu')
subdir('drivers/pmu')
subdir('app/pmu')
subdir('doc')
subdir('buildtools')
if get_option('examples').disable_auto_if(meson.is_subproject()).allowed()
    subdir('examples')
endif
if get_option('tests').disable_auto_if(meson.is_subproject()).allowed()
    subdir('app/test')
endif
