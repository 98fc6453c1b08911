# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

# Each uses only those before it.
host_sources += files('lcore.c', 'lost.c', 'burst.c', 'pace.c', 'timed.c', 'turns.c', 'sends.c',
        'owner.c', 'calls.c', 'stage.c', 'node.c', 'wait.c', 'calibrate.c', 'watch.c',
        'rows.c', 'guard.c', 'start.c')
