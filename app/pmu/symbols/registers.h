/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef SYMBOLS_REGISTERS_H
#define SYMBOLS_REGISTERS_H

/*
 * For each architecture: perf's mask of the registers that unwinding may need, and DWARF's number
 * for each of those, in perf's order.
 */

#include <stdint.h>

/* One past the highest that is used, which is POWER's link register. */
#define REGISTER_PC 66

#define EIGHT_FROM(n) (n), (n) + 1, (n) + 2, (n) + 3, (n) + 4, (n) + 5, (n) + 6, (n) + 7
#define EIGHT_TO_31 EIGHT_FROM(8), EIGHT_FROM(16), EIGHT_FROM(24)

struct registers_layout {
	uint64_t mask;
	unsigned int sp;
	uint64_t signature; /* Bits of a return address that are no part of the address. */
	uint8_t numbers[34];
};

static const struct registers_layout registers_layout = {
#if defined(__x86_64__)
	0xff01ff,
	7,
	0,
	{ 0, 3, 2, 1, 4, 5, 6, 7, REGISTER_PC, EIGHT_FROM(8) },
#elif defined(__aarch64__)
	0x1ffffffff,
	31,
	0xffff000000000000,
	{ EIGHT_FROM(0), EIGHT_TO_31, REGISTER_PC },
#elif defined(__riscv) && __riscv_xlen == 64
	0xffffffff,
	2,
	0,
	{ REGISTER_PC, 1, 2, 3, 4, 5, 6, 7, EIGHT_TO_31 },
#elif defined(__powerpc64__)
	0x11ffffffff,
	1,
	0,
	{ EIGHT_FROM(0), EIGHT_TO_31, REGISTER_PC, 65 },
#else
	0,
#endif
};

#endif /* SYMBOLS_REGISTERS_H */
