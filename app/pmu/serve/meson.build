# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

http_dep = dependency('libmicrohttpd', version: '>= 0.9.73', required: get_option('serve'))
serve_sources = files('serve.c')
if not http_dep.found()
    serve_sources += files('no_http.c')
    subdir_done()
endif
serve_sources += files('http.c', 'scrape.c', 'worker.c')

# systemd looks in lib/systemd/system under /usr and /usr/local, whatever libdir is.
configure_file(input: 'dpdk-pmu-serve.service.in', output: 'dpdk-pmu-serve.service',
        configuration: {'BINDIR': get_option('prefix') / get_option('bindir')},
        install_dir: 'lib/systemd/system')
install_data('alerts.yml', 'dashboard.json', install_dir: get_option('datadir') / 'dpdk-pmu')
