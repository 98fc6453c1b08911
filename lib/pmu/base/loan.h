/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_LOAN_H
#define PMU_LOAN_H

#include <stdbool.h>

#include <jansson.h>

/*
 * A dormant plugin has a copy of the library to itself, and puts it to use for one session at a
 * time. This then stands in for the environment, the observer's socket and the recording's folder.
 */
struct pmu_loan {
	const json_t *settings; /* Strings, by the names of the variables. */
	int socket; /* It is connected to the observer. */
	bool forbids_perf; /* The process would be killed for opening an event. */
	/* As pmu_store_add(). It is called by one thread at a time, and may wait a while. */
	int (*add_lines)(const json_t *lines);
};

#endif /* PMU_LOAN_H */
