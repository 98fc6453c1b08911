# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors

# This folder's name lets a parent project write <dpdk-pmu/rte_pmu.h>, as it can after an install.
foreach lib : public_libs
    foreach header : lib['headers']
        configure_file(input: header, output: '@PLAINNAME@', copy: true)
    endforeach
endforeach
