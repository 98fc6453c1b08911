# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

subdir('host')
subdir('ovs')
subdir('graph')
subdir('ring')
subdir('crypto')
subdir('event')
subdir('vhost')
# The last source, since the plugin is named for it and is linked in its folder. So its line also
# comes last in an interval, and closes the balance of packets in and out.
subdir('ethdev')
