# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

subdir('report/html')

# The names of this architecture's system calls, for the observer.
system_calls = []
foreach word : run_command(cc.cmd_array(), '-E', '-dM', '-include', 'sys/syscall.h', '-x', 'c',
        '/dev/null', check: true).stdout().split()
    if word.startswith('SYS_')
        system_calls += 'X(@0@)'.format(word.substring(4))
    endif
endforeach
configure_file(output: 'system_calls.h',
        configuration: {'EACH_SYSTEM_CALL(X)': ' '.join(system_calls)})

subdir('verify')

cli_inc = include_directories('.')
# All that check needs, which a test links over a scripted kernel.
check_sources = files(
        'cli.c',
        'events/check.c',
        'events/check_verify.c',
        'events/encode.c',
        'events/machine.c',
        'events/probe.c',
        'events/sockets.c',
        'events/trial.c',
        'text.c',
)
symbols_deps = [dependency('libelf'), dependency('zlib'), threads_dep,
    cc.find_library('iberty', has_headers: 'libiberty/demangle.h')]
observe_sources = files(
        'observe/blame.c',
        'observe/causes.c',
        'observe/evidence.c',
        'observe/look.c',
        'observe/names.c',
        'observe/observatory.c',
        'observe/observer.c',
        'observe/part.c',
        'observe/probes.c',
        'observe/quota.c',
        'observe/sampled.c',
        'observe/sampling.c',
        'observe/shares.c',
        'observe/tally.c',
        'observe/tap.c',
        'observe/task.c',
        'observe/timeline.c',
        'observe/tracepoints.c',
        'observe/turns.c',
        'observe/verdict.c',
        'observe/watch.c',
        'observe/witnesses.c',
)
cli_sources = observe_sources + check_sources + html_parts + files(
        'attach/attach.c',
        'attach/lcores.c',
        'attach/meters.c',
        'attach/numbers.c',
        'attach/threads.c',
        'attach/traffic.c',
        'amounts.c',
        'diff/changes.c',
        'diff/compare.c',
        'diff/diff.c',
        'diff/markdown.c',
        'diff/metrics.c',
        'diff/side.c',
        'diff/sockets.c',
        'diff/table.c',
        'diff/verdict.c',
        'diff/words.c',
        'document.c',
        'events/list.c',
        'export/export.c',
        'export/folded.c',
        'export/output.c',
        'export/perfetto.c',
        'export/rows.c',
        'findings/core.c',
        'findings/ddio.c',
        'findings/findings.c',
        'findings/inquiry.c',
        'findings/load.c',
        'findings/machine.c',
        'findings/queues.c',
        'findings/stalls.c',
        'findings/toll.c',
        'model/causes.c',
        'model/doubts.c',
        'model/drops.c',
        'model/entries.c',
        'model/filter.c',
        'model/functions.c',
        'model/lcores.c',
        'model/limit.c',
        'model/model.c',
        'model/outside.c',
        'model/pipeline.c',
        'model/ports.c',
        'model/quiet.c',
        'model/rings.c',
        'model/samples.c',
        'model/sockets.c',
        'model/sources.c',
        'model/stalls.c',
        'model/summary.c',
        'model/timeline.c',
        'model/tracks.c',
        'read/ethdev.c',
        'read/file.c',
        'read/gaps.c',
        'read/input.c',
        'read/leap.c',
        'read/lines.c',
        'read/listing.c',
        'read/metadata.c',
        'read/observed.c',
        'read/outside.c',
        'read/progress.c',
        'read/queues.c',
        'read/recording.c',
        'read/recordings.c',
        'read/records.c',
        'read/ring.c',
        'read/samples.c',
        'read/sockets.c',
        'read/sources.c',
        'read/stream.c',
        'read/trace.c',
        'report/csv.c',
        'report/html/data.c',
        'report/html/page.c',
        'report/outside.c',
        'report/report.c',
        'report/sockets.c',
        'report/terminal.c',
        'report/terminal_brief.c',
        'report/terminal_findings.c',
        'report/terminal_lines.c',
        'report/terminal_pipeline.c',
        'report/terminal_ports.c',
        'report/terminal_stalls.c',
        'report/units.c',
        'report/words.c',
        'symbols/file.c',
        'symbols/kernel.c',
        'symbols/labels.c',
        'symbols/mapped_file.c',
        'symbols/mapping.c',
        'symbols/names.c',
        'symbols/package.c',
        'symbols/ranges.c',
        'symbols/space.c',
        'symbols/symbols.c',
        'symbols/unwind.c',
        'table.c',
        'telemetry/choose.c',
        'telemetry/client.c',
        'telemetry/find.c',
        'telemetry/stock.c',
        'top/follow.c',
        'top/old_row.c',
        'top/outside.c',
        'top/panel.c',
        'top/prometheus.c',
        'top/screen.c',
        'top/sockets.c',
        'top/sources.c',
        'top/telemetry.c',
        'top/top.c',
        'top/totals.c',
        'top/view.c',
        'warnings.c',
)
cli_deps = [pmu_dep, verify_dep, pmu_common_dep, dependency('libdw'), dependency('ncursesw')]

cli_deps += symbols_deps
cli_deps += [dependency('libtraceevent'), dependency('libtracefs', version: '>= 1.5')]

# record finds the plugin from its own place, so that a build tree or a prefix can be moved.
lib_from_bin = get_option('libdir')
foreach part : get_option('bindir').split('/')
    lib_from_bin = '..' / lib_from_bin
endforeach
record_lib = static_library('record', 'record/launch.c', 'record/plugin.c', 'record/reasons.c',
        'record/dormant.c',
        'record/keeper.c',
        'record/observers.c',
        'record/record.c',
        'record/running.c',
        'record/session.c',
        'record/setup.c',
        c_args: [
            '-DPMU_PLUGIN_NAME="@0@"'.format(ethdev_plugin_name),
            '-DPMU_BUILD_PLUGIN_DIR="../../drivers/pmu/ethdev"',
            '-DPMU_BUILD_LIB_DIR="../../../lib/pmu"',
            '-DPMU_INSTALLED_PLUGIN_DIR="@0@"'.format(lib_from_bin),
            '-DPMU_LINK_FLAGS="@0@"'.format(' '.join(ethdev_link_flags)),
        ],
        dependencies: [cli_deps, threads_dep, dependency('libelf')])

subdir('serve')

dpdk_pmu = executable('dpdk-pmu', 'main.c', cli_sources, serve_sources, link_with: record_lib,
        dependencies: [cli_deps, http_dep],
        install_rpath: own_prefix ? '$ORIGIN' / lib_from_bin : '',
        install: true)
install_data('dpdk-pmu.bash', rename: 'dpdk-pmu',
        install_dir: get_option('datadir') / 'bash-completion/completions')
