# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

pmu_arch = {
    'x86_64': 'x86_64',
    'aarch64': 'arm64',
    'riscv64': 'riscv64',
    'ppc64': 'ppc64',
}.get(host_machine.cpu_family(), 'generic')

# Apart, so that the tests can put a scripted kernel in its place.
pmu_kernel_source = files('base/perf.c')
pmu_sources = files(
        'arch/' + pmu_arch + '.c',
        'base/eal.c',
        'base/error.c',
        'base/json.c',
        'base/memory.c',
        'counter/counter.c',
        'counter/figures.c',
        'counter/open.c',
        'counter/signal.c',
        'counter/target.c',
        'event/files.c',
        'event/generic.c',
        'event/list.c',
        'event/metric.c',
        'event/model.c',
        'event/name.c',
        'event/open.c',
        'event/parse.c',
        'event/resolve.c',
        'event/sysfs.c',
        'event/terms.c',
        'event/tracefs.c',
        'event/vendor.c',
        'group/choice.c',
        'group/events.c',
        'group/group.c',
        'group/lcore.c',
        'group/read.c',
        'group/try.c',
        'keeper.c',
        'library.c',
        'live/dump.c',
        'live/snapshot.c',
        'live/telemetry.c',
        'note.c',
        'record/file.c',
        'record/lines.c',
        'record/modules.c',
        'record/record.c',
        'record/sampler.c',
        'region/block.c',
        'region/emit.c',
        'region/fast.c',
        'region/general.c',
        'region/hist.c',
        'region/lap.c',
        'region/meter.c',
        'region/names.c',
        'region/store.c',
        'region/tally.c',
        'settings.c',
        'trace/buffer.c',
        'trace/hook.c',
        'trace/points.c',
)
if pmu_arch == 'ppc64' and host_machine.endian() == 'little'
    pmu_sources += files('arch/ebb_ppc64.c', 'arch/ebb_ppc64_entry.S')
else
    pmu_sources += files('arch/ebb_none.c')
endif
pmu_headers = files(
        'rte_pmu.h',
        'rte_pmu_counter.h',
        'rte_pmu_event.h',
        'rte_pmu_metric.h',
        'rte_pmu_plugin.h',
        'rte_pmu_pmc_arm64.h',
        'rte_pmu_pmc_generic.h',
        'rte_pmu_pmc_ppc64.h',
        'rte_pmu_pmc_riscv64.h',
        'rte_pmu_pmc_x86_64.h',
        'rte_pmu_record.h',
        'rte_pmu_region.h',
        'rte_pmu_trace.h',
)

pmu_inc = include_directories('.')
pmu_private_deps = [numa_dep, pfm_dep, jansson_dep, threads_dep, math_dep]
pmu_map = meson.current_source_dir() / 'version.map'

# It is never unloaded: EAL keeps pointers to its trace points and telemetry commands.
pmu_libs = both_libraries('dpdk_pmu', pmu_sources, pmu_kernel_source,
        c_args: ['-fno-semantic-interposition'],
        dependencies: [dpdk_dep, pmu_private_deps],
        link_args: ['-Wl,--version-script=' + pmu_map, '-Wl,-z,nodelete',
            '-Wl,-Bsymbolic-functions'],
        link_depends: 'version.map',
        version: '1.0.0',
        install: true)
pmu_lib = pmu_libs.get_shared_lib()
pmu_static_lib = pmu_libs.get_static_lib()
pmu_dep = declare_dependency(link_with: pmu_lib, include_directories: pmu_inc,
        dependencies: dpdk_dep)
