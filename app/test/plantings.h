/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PLANTINGS_H
#define PLANTINGS_H

/* Ways to stall an lcore, for planted_stalls.c. */

#include <stdbool.h>
#include <stdint.h>

#include <rte_debug.h>
#include <rte_pause.h>

#define NEED(condition) \
	((condition) ? (void)0 : rte_exit(99, "failed: %s: %s\n", #condition, strerror(errno)))

struct stretch {
	uint64_t start, end;
};

/* Under a microsecond of work. An emulator is slow at reading the clock, and fast at this. */
static __rte_always_inline void
dawdle(void)
{
	for (unsigned int turns = 0; turns < 400; turns++)
		__asm__ volatile("");
	/* One that runs its CPUs by turns would otherwise starve the other. */
	rte_pause();
}

struct planting {
	const char *name;
	/* The amount is nanoseconds, unless there is a first guess at the time of one of its units.
	 */
	double unit_ns;
	bool (*prepare)(uint64_t amount); /* False if it cannot be done here. */
	/* The lcore stalls in this. Or with none, it polls on until the next is true. */
	void (*stall)(uint64_t amount);
	/* Whether it is over, and if so whether the longest gap between polls was of its making. */
	bool (*is_over)(struct stretch gap, bool *is_ours);
	void (*tidy)(void);
	bool takes_cpu; /* From the lcore, which then waits for it. */
};

extern const struct planting plantings[];

/* Before EAL, and so before there are threads. */
void plantings_start(void);

/* On the lcore. The others run on the CPU that is given. */
void plantings_settle(unsigned int other_cpu);

#endif /* PLANTINGS_H */
