/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef OBSERVE_TRACEPOINTS_H
#define OBSERVE_TRACEPOINTS_H

/* The kernel's tracepoints that tell what it did to a thread, and what their records mean. */

#include <stdbool.h>
#include <stdint.h>

#include "observe/tap.h"

#define MAX_TRACEPOINTS 32

enum happening {
	HAPPENS_SWITCH, /* number: the state in which it leaves. name: its own. */
	HAPPENS_CALL, /* number: the system call's. */
	HAPPENS_RETURN,
	HAPPENS_SIGNAL, /* number: the signal's. */
	HAPPENS_INTERRUPT,
	HAPPENS_SOFTIRQ,
	HAPPENS_RESUME, /* Either of those is over. */
	HAPPENS_RENAME, /* The interrupt that is being served turns out to be this one. */
	HAPPENS_NMI, /* It is over. number: its nanoseconds. */
};

#define HAPPENING_BIT(happening) (1u << (happening))
#define HAPPENINGS_OF_CALLS (HAPPENING_BIT(HAPPENS_CALL) | HAPPENING_BIT(HAPPENS_RETURN))
#define HAPPENINGS_OF_INTERRUPTS \
	(HAPPENING_BIT(HAPPENS_INTERRUPT) | HAPPENING_BIT(HAPPENS_SOFTIRQ) | \
	 HAPPENING_BIT(HAPPENS_RESUME) | HAPPENING_BIT(HAPPENS_RENAME) | \
	 HAPPENING_BIT(HAPPENS_NMI))

struct traced {
	enum happening what;
	int64_t number;
	char name[48];
	/* Of a switch. The ids are the kernel's own, whatever our PID namespace, and 0 is idle. */
	int64_t tid, next_tid;
	char next_name[16];
};

struct tracepoints;

/*
 * NULL if this user may not read or open them. Any thread may use the result. To tell the
 * interrupts that take samples from others, it must first search the kernel's symbols.
 */
struct tracepoints *tracepoints_open(bool tells_samples);
void tracepoints_close(struct tracepoints *points);

/*
 * Open those for a set of happenings on a thread, into its ring, whose samples must be raw. Returns
 * how many descriptors there are: none unless all that this kernel has could be opened.
 */
unsigned int tracepoints_add(const struct tracepoints *points, uint32_t happenings, pid_t tid,
			     const struct pmu_ring *ring, int fds[MAX_TRACEPOINTS]);

/* Open a ring with the first tracepoint for a happening, as tap_open() does. */
int tracepoints_ring(const struct tracepoints *points, enum happening what, struct pmu_ring *ring,
		     pid_t tid, int cpu, size_t bytes);

/* False if the record is from none of them. */
bool tracepoints_read(const struct tracepoints *points, const struct pmu_ring_record *record,
		      struct traced *traced);

#endif /* OBSERVE_TRACEPOINTS_H */
