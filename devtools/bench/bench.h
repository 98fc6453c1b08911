/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef BENCH_H
#define BENCH_H

/* What the benchmarks share. They measure with perf events of their own, not with the library. */

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define BENCH_ROUNDS 10000

static volatile uint64_t bench_sink __attribute__((unused));
static bool bench_missed;

static inline void
bench_require(bool condition, const char *what)
{
	if (!condition) {
		fprintf(stderr, "cannot measure: %s\n", what);
		exit(2);
	}
}

static inline int
bench_open(struct perf_event_attr attr, int leader)
{
	int fd;

	attr.size = sizeof(attr);
	fd = syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0);
	bench_require(fd >= 0, "perf_event_open failed");
	return fd;
}

static inline uint64_t
bench_count(int fd)
{
	uint64_t value = 0;

	bench_require(read(fd, &value, sizeof(value)) == sizeof(value), "read(2) failed");
	return value;
}

/* A counter of the calling thread's instructions. */
static inline int
bench_open_instructions(bool with_kernel)
{
	return bench_open((struct perf_event_attr){ .config = PERF_COUNT_HW_INSTRUCTIONS,
						    .pinned = 1,
						    .exclude_kernel = !with_kernel },
			  -1);
}

/* What a counter counts for each round of a loop, the loop included, after a few to warm up. */
static inline double
bench_per_round(int fd, void (*loop)(unsigned int rounds))
{
	uint64_t start;

	loop(10);
	start = bench_count(fd);
	loop(BENCH_ROUNDS);
	return (double)(bench_count(fd) - start) / BENCH_ROUNDS;
}

/* It compiles as a loop with a constant count does: two instructions a round. */
#define BENCH_LOOP(name, body) \
	static __attribute__((noinline)) void name(unsigned int rounds) \
	{ \
		do { \
			body; \
		} while (--rounds > 0); \
	}

/* One line of a table. A target of 0 is none. */
static inline void
bench_row(const char *name, double value, int decimals, double target)
{
	char shown[32];

	snprintf(shown, sizeof(shown), "%.*f", decimals, value);
	printf("  %-56s %8s", name, shown);
	if (target > 0) {
		bool met = strtod(shown, NULL) <= target;

		printf("   target %-4g %s", target, met ? "met" : "MISSED");
		bench_missed |= !met;
	}
	printf("\n");
}

#endif /* BENCH_H */
