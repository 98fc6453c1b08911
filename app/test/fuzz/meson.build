# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

# devtools/fuzz.sh builds these with clang. Each NAME.c here is a target.
if '-fsanitize=fuzzer-no-link' not in get_option('c_args')
    subdir_done()
endif

fuzz_deps = [dpdk_dep, pmu_private_deps]
foreach dep : cli_deps
    fuzz_deps += dep.partial_dependency(compile_args: true, link_args: true, includes: true)
endforeach
fuzz_cli = static_library('cli', cli_sources, include_directories: cli_inc, dependencies: fuzz_deps)

foreach source : run_command('find', meson.current_source_dir(), '-maxdepth', '1',
        '-name', '*.c', '-printf', '%f ', check: true).stdout().split()
    executable(source.split('.')[0], source,
            include_directories: cli_inc,
            dependencies: fuzz_deps,
            link_with: [fuzz_cli, pmu_static_lib],
            link_args: '-fsanitize=fuzzer')
endforeach
