#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Copyright(c) 2026 The dpdk-pmu authors
#
# guest: arm64 --compile app/test/guest/registers.c
# guest: arm64 --compile app/test/guest/registers.c --cflags -mbranch-protection=standard
# guest: riscv64 --compile app/test/guest/registers.c
# guest: ppc64le --compile app/test/guest/registers.c
exec registers
