# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

# The scripts share one scope, in this order.
html_sources = files(
        'style.css',
        'script/data.js',
        'script/format.js',
        'script/view.js',
        'script/range.js',
        'script/elements.js',
        'script/table.js',
        'script/findings.js',
        'script/lanes.js',
        'script/timeline.js',
        'script/stalls.js',
        'script/histogram.js',
        'script/regions.js',
        'script/pipeline.js',
        'script/flame.js',
        'script/lists.js',
        'script/outside.js',
        'script/sockets.js',
        'script/main.js',
)
html_parts = [custom_target('html_parts', input: html_sources, output: 'html_parts.h',
        command: [find_program('embed.py'), '@INPUT@'], capture: true)]
