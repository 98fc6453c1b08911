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
# These need nothing else of the library's, so the command and the plugins link them too.
pmu_common_sources = files(
        'arch/' + pmu_arch + '.c',
        'arch/watchdog.c',
        'base/descriptors.c',
        'base/dormant.c',
        'base/elf_note.c',
        'base/folders.c',
        'base/json.c',
        'base/proc.c',
        'base/tasks.c',
        'base/tell.c',
        'base/text.c',
        'base/tuning.c',
        'compat/eal_state.c',
        'sample/profile.c',
        'sample/ring_read.c',
        'sample/samples.c',
        'sample/timebase.c',
        'stats/board.c',
        'stats/board_observer.c',
        'stats/call.c',
        'stats/cause.c',
        'stats/fields.c',
        'stats/format.c',
        'stats/hist.c',
        'stats/lcore.c',
        'stats/row.c',
        'stats/row_json.c',
        'store/fold.c',
        'store/folder.c',
        'store/io.c',
        'store/kinds.c',
        'store/limits.c',
        'store/live.c',
        'store/names.c',
        'store/parse.c',
        'store/sampled.c',
        'store/stalls.c',
        'store/store.c',
        'store/summary.c',
        'store/totals.c',
)
# A process can have only one copy of these: the trace points, and what emits them.
pmu_sole_sources = files(
        'compat/points.c',
        'compat/trace_buffer.c',
        'live/trace_calls.c',
        'trace/buffer.c',
        'trace/hook.c',
)
pmu_core_sources = files(
        'base/ctrl.c',
        'base/error.c',
        'base/files.c',
        'base/library.c',
        'base/memory.c',
        'compat/eal.c',
        'counter/counter.c',
        'counter/open.c',
        'counter/signal.c',
        'counter/sockets.c',
        'counter/sockets_setting.c',
        'counter/sum.c',
        'counter/target.c',
        'event/cpu.c',
        'event/event.c',
        'event/field.c',
        'event/folder.c',
        'event/generic.c',
        'event/isolation.c',
        'event/list.c',
        'event/metric.c',
        'event/metric_turns.c',
        'event/model.c',
        'event/name.c',
        'event/open.c',
        'event/parse.c',
        'event/parts.c',
        'event/pfm.c',
        'event/resolve.c',
        'event/sets.c',
        'event/socket.c',
        'event/socket_metric.c',
        'event/socket_sets.c',
        'event/sysfs.c',
        'event/table.c',
        'event/terms.c',
        'event/tracefs.c',
        'event/variants.c',
        'event/vendor.c',
        'event/vendor_file.c',
        'event/walk.c',
        'group/events.c',
        'group/group.c',
        'group/lcore.c',
        'group/read.c',
        'group/register.c',
        'group/rota.c',
        'group/sets.c',
        'group/try.c',
        'live/dump.c',
        'live/reply.c',
        'live/snapshot.c',
        'live/sources.c',
        'live/telemetry.c',
        'note.c',
        'record/lines.c',
        'record/modules.c',
        'record/record.c',
        'record/sample_event.c',
        'record/sampler.c',
        'record/unloads.c',
        'region/acc.c',
        'region/bank.c',
        'region/board.c',
        'region/collect.c',
        'region/fast.c',
        'region/feed.c',
        'region/lap.c',
        'region/names.c',
        'region/nest.c',
        'region/reading.c',
        'region/region.c',
        'region/stall.c',
        'region/state.c',
        'region/stats.c',
        'region/turns.c',
        'region/witness.c',
        'sample/ring.c',
)
if pmu_arch == 'ppc64' and host_machine.endian() == 'little'
    pmu_core_sources += files('counter/ebb_ppc64.c', 'counter/ebb_ppc64_entry.S')
else
    pmu_core_sources += files('counter/ebb_none.c')
endif
pmu_sources = pmu_common_sources + pmu_core_sources + pmu_sole_sources

# The table behind the note has every function of the version map, by the name that programs use.
pmu_functions = []
foreach word : import('fs').read('version.map').split()
    if word.startswith('rte_pmu_')
        pmu_functions += 'X(@0@)'.format(word.strip(';').replace('rte_pmu_lib_', 'rte_pmu_'))
    endif
endforeach
configure_file(output: 'pmu_functions.h',
        configuration: {'PMU_EACH_FUNCTION(X)': ' '.join(pmu_functions)})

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
        'rte_pmu_socket.h',
        'rte_pmu_trace.h',
)

pmu_inc = include_directories('.')
pmu_private_deps = [numa_dep, pfm_dep, jansson_dep, threads_dep, math_dep]
pmu_map = meson.current_source_dir() / 'version.map'

pmu_objects = static_library('pmu_objects', pmu_sources, pmu_kernel_source,
        c_args: ['-fno-semantic-interposition'],
        dependencies: [dpdk_dep, pmu_private_deps],
        pic: true)

# It is never unloaded: EAL keeps pointers to its trace points and telemetry commands.
pmu_lib = shared_library('dpdk_pmu',
        link_whole: pmu_objects,
        dependencies: [dpdk_dep, pmu_private_deps],
        link_args: ['-Wl,--version-script=' + pmu_map, '-Wl,-z,nodelete',
            '-Wl,-Bsymbolic-functions'],
        link_depends: 'version.map',
        version: '1.0.0',
        install: true)

# Modules register themselves and nothing refers to them, so a linker would leave them in an
# archive. This one holds the whole library as one object.
pmu_join_command = [cc.cmd_array(), '-r', '-nostdlib', '-o', '@OUTPUT@', '-Wl,--whole-archive',
        '@INPUT@']
pmu_whole_object = custom_target(output: 'dpdk_pmu.o', input: pmu_objects,
        command: pmu_join_command)
pmu_static_lib = static_library('dpdk_pmu', pmu_whole_object,
        dependencies: [dpdk_dep, pmu_private_deps],
        install: true)

# The plugin's private copy of the library.
pmu_private_objects = pmu_objects.extract_objects(pmu_common_sources, pmu_core_sources,
        pmu_kernel_source)
pmu_no_points_source = files('compat/no_points.c')

pmu_common_dep = declare_dependency(
        link_with: static_library('pmu_common',
            objects: pmu_objects.extract_objects(pmu_common_sources), pic: true),
        include_directories: pmu_inc,
        dependencies: [jansson_dep, math_dep, threads_dep])
pmu_dep = declare_dependency(link_with: pmu_lib, include_directories: pmu_inc,
        dependencies: dpdk_dep)
