# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

# A user's project. The test adds subprojects/dpdk-pmu.wrap.
project('consumer', 'c', 'cpp',
        default_options: ['c_std=c11', 'cpp_std=c++17', 'warning_level=2', 'werror=true'])

sources = {}
foreach language : ['c', 'cpp']
    sources += {language: configure_file(input: 'main.in', output: 'main.' + language, copy: true)}
endforeach

# For a static DPDK, meson takes two archives that do not link. See doc/install.md.
link_args = {'shared': [], 'static': ['-Wl,--no-as-needed,-lpcap,-lelf,--as-needed']}

foreach link : ['shared', 'static']
    deps = [dependency('libdpdk-pmu-graph', static: link == 'static'),
            dependency('libdpdk-pmu', static: link == 'static')]
    foreach language, source : sources
        executable(link + '-' + language, source, dependencies: deps, link_args: link_args[link])
    endforeach
endforeach
