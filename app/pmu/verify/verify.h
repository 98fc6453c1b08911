/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef VERIFY_H
#define VERIFY_H

/*
 * Run known loads on an lcore, and compare each count with its truth. This folder uses only the
 * library's public headers, so that dpdk-test can link it, in DPDK's tree too.
 */

#include <sched.h>

enum verify_topic {
	VERIFY_INSTRUCTIONS,
	VERIFY_BRANCHES,
	VERIFY_CACHES,
	VERIFY_TLB,
	VERIFY_SOFTWARE,
	VERIFY_REGISTERS,
	VERIFY_SLEEP,
	VERIFY_MIGRATION,
	VERIFY_WRAP,
	VERIFY_TOPDOWN,
	VERIFY_LEVEL2,
	VERIFY_FREQUENCY,
	VERIFY_SOCKETS,
	VERIFY_NB_TOPICS,
};

enum verify_verdict {
	VERIFY_RIGHT,
	VERIFY_WRONG,
	VERIFY_NOT_COUNTED, /* This machine or user cannot count it, or cannot run the load. */
	VERIFY_NB_VERDICTS,
};

struct verify_result {
	const char *name; /* Stays the same from release to release. */
	const char *events; /* The lcore's group. */
	const char *event; /* The one that is judged, or NULL if it is several. */
	double expected; /* NaN where only a range is known. */
	double low, high; /* What a healthy machine may give. */
	double seen; /* NaN if nothing was read. */
	enum verify_verdict verdict;
	const char *note; /* Why it was not counted, a limit of the check, or "". */
	/* The numbers that "seen" comes from. */
	const struct verify_reading {
		char name[96];
		double value;
	} *readings;
	unsigned int nb_readings;
};

/* The result lasts for the call, during which the library is not in use. */
typedef void (*verify_cb)(const struct verify_result *result, void *arg);

/*
 * Make a topic's checks on the calling thread, an lcore, while the library is not in use.
 * The thread runs on the given CPU, and for a migration on one of the spare ones too.
 * Its affinity is put back. Gives 0, or a negative errno if it may not run on that CPU.
 */
int verify_run(enum verify_topic topic, int cpu, const cpu_set_t *spare, verify_cb cb, void *arg);

#endif /* VERIFY_H */
