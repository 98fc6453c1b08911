# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

subdir('dpdk-pmu')
headers_dep = declare_dependency(include_directories: '.')

static_dep = dependency('libdpdk', static: true, required: false)
foreach lib : public_libs
    meson.override_dependency(lib['name'],
            declare_dependency(dependencies: [lib['dep'], headers_dep]), static: false)
    if static_dep.found()
        # meson would link the library's own archive with the shared libraries that it depends on.
        shared = lib['shared']
        archive = static_library(shared.name() + '_alone', lib['objects'],
                objects: shared.extract_all_objects(recursive: false))
        static_dep = declare_dependency(link_with: archive,
                dependencies: [lib['dep'].partial_dependency(includes: true), headers_dep,
                    static_dep, pmu_private_deps])
    endif
    meson.override_dependency(lib['name'], static_dep, static: true)
endforeach
