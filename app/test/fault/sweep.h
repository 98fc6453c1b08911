/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef FAULT_SWEEP_H
#define FAULT_SWEEP_H

/*
 * A scenario is run once with no fault, and then once for each system call or allocation that it
 * made, with that one failing. It states the facts that it learns, which must be those of the
 * first run, up to a call that gives an error with a message. It must then tidy up and return.
 */

#include <stdbool.h>

/* Each call fails once, in a new process whose caches are empty, and then for good. */
int sweep(void (*scenario)(void));

/* False after an error, when there is no more to learn. The call is then not made. */
#define TRY(call) (sweep_ready() ? sweep_result(#call, (call)) : false)

/* The same, for a call whose result is a fact. */
#define TRY_FACT(call) (sweep_ready() ? sweep_number(#call, (call)) : false)

bool sweep_ready(void);
bool sweep_result(const char *call, long result);
bool sweep_number(const char *call, long result);
void sweep_fact(const char *fmt, ...) __attribute__((format(printf, 1, 2)));

/* The library has owned up to the fault by some other means than an errno. */
void sweep_admitted(void);

/* Stop failing calls, so that the scenario can look at what it has made. */
void sweep_disarm(void);

/* A folder for the suite's files. */
extern char fault_dir[];
int fault_dir_create(void);
void fault_dir_remove(void);

/* What a recording holds. */
struct fault_recording {
	unsigned int files;
	unsigned int broken_lines;
	unsigned int intervals;
	unsigned int sources;
	unsigned int regions;
	unsigned int modules; /* Those with a path that another process could use. */
	unsigned int sampled; /* Lines with samples, or with the reason for none. */
	unsigned long items;
	bool ended;
};

/* Read a folder's recordings, and delete them. */
struct fault_recording fault_recording_take(const char *dir);

#endif /* FAULT_SWEEP_H */
