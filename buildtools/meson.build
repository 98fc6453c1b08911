# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

# The libraries that programs link, by pkg-config name, each after those that it needs.
public_libs = [{
    'name': 'libdpdk-pmu',
    'description': 'Per-lcore performance counters for DPDK',
    'shared': pmu_lib,
    'objects': [pmu_whole_object],
    'dep': pmu_dep,
    'headers': pmu_headers,
    'map': files('../lib/pmu/version.map'),
    'requires': 'libdpdk',
    'private': ['-lpfm', '-ljansson', '-lnuma', '-lm', '-pthread'],
}]
if graph_dep.found()
    public_libs += {
        'name': 'libdpdk-pmu-graph',
        'description': 'A dpdk-pmu region for each node of an rte_graph',
        'shared': graph_libs.get_shared_lib(),
        'objects': [],
        'dep': graph_dep,
        'headers': graph_headers,
        'map': files('../drivers/pmu/graph/version.map'),
        'requires': 'libdpdk-pmu',
        'private': [],
    }
endif

python = import('python').find_installation(modules: 'elftools',
        required: get_option('check_exports'))
pkgconfig = import('pkgconfig')

foreach lib : public_libs
    shared = lib['shared']
    install_headers(lib['headers'], subdir: 'dpdk-pmu')

    # With --static, the shared library must come after the archive and after DPDK's --as-needed,
    # or it brings a second EAL. A file's own Libs come first, so that takes a second file.
    pkgconfig.generate(name: lib['name'] + '-shared',
            description: 'A part of @0@. Use that instead.'.format(lib['name']),
            libraries: ['-L${libdir}', '-l' + shared.name()])
    pkgconfig.generate(name: lib['name'],
            description: lib['description'],
            subdirs: ['dpdk-pmu', '.'],
            libraries_private: ['-L${libdir}', '-l:lib@0@.a'.format(shared.name()), lib['private']],
            requires: [lib['requires'], lib['name'] + '-shared'])

    if python.found()
        custom_target(shared.name() + '_exports',
                command: [python, files('check_exports.py'), '@INPUT@'],
                input: [shared, lib['map'], lib['headers']],
                output: shared.name() + '.exports',
                capture: true,
                build_by_default: true)
    endif
endforeach

if meson.is_subproject()
    subdir('subproject')
else
    # For the examples, which find the library as any program does.
    foreach lib : public_libs
        meson.override_dependency(lib['name'], lib['dep'])
    endforeach
endif
