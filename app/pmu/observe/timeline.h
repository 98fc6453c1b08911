/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef OBSERVE_TIMELINE_H
#define OBSERVE_TIMELINE_H

/*
 * What the kernel has lately done to one thread, as spans that do not overlap. Between them the
 * thread had its CPU, and no record says what it did there. All times are the tsc's.
 */

#include <stdbool.h>
#include <stdint.h>

#include "stats/cause.h"

#define TIMELINE_SPANS 8192
#define TIMELINE_DEPTH 8

/* Beside the causes: what some evidence shows, where more is needed to name a cause. */
enum {
	SUSPECT_ASLEEP = PMU_CAUSES, /* Blocked or stopped. */
	SUSPECT_HELD, /* Asleep outside any system call or fault. */
	SUSPECT_IN_KERNEL, /* In a system call or a softirq. */
	SUSPECT_SILENT, /* Its CPU took no interrupts, or did not run. */
	SUSPECT_UNSEEN, /* There are no records of that time. */
	SUSPECTS
};

struct span {
	uint64_t start, end;
	const char *culprit;
	uint64_t ip; /* Of a fault. */
	/* Of one off the CPU: its last part, in which it was runnable, and how much a quota held
	 * it. */
	uint64_t waited, throttled;
	const char
		*cgroup; /* Whose quota. NULL, with throttled set, if it may not have been one. */
	uint32_t count; /* The faults, calls or interrupts that began in it. */
	uint16_t cpu;
	uint8_t cause; /* Or a suspect. */
	bool is_off : 1;
	bool is_silent : 1; /* It is long, and has no record inside it. */
	bool is_taken : 1; /* By a stall, or as noise. */
};

struct timeline {
	double ticks_per_ns;
	uint64_t tick; /* The period of its CPU's timer, or 0 unless each is sure to be recorded. */
	uint64_t began; /* Nothing is known of the time before. */
	uint64_t latest; /* Record. */
	uint16_t cpu;
	/* What it is in the middle of, outermost first. Each one's start is that of its first span.
	 */
	unsigned int depth;
	struct span open[TIMELINE_DEPTH];
	uint64_t fault_ticks; /* A running mean. */
	uint64_t latest_fault;
	/* Spans are numbered from 0, and the oldest are written over. */
	uint64_t nb_spans;
	struct span spans[TIMELINE_SPANS];
};

static inline struct span *
timeline_span(struct timeline *timeline, uint64_t number)
{
	return &timeline->spans[number % TIMELINE_SPANS];
}

static inline uint64_t
timeline_oldest(const struct timeline *timeline)
{
	return timeline->nb_spans > TIMELINE_SPANS ? timeline->nb_spans - TIMELINE_SPANS : 0;
}

/* What it is doing now, or NULL if it is just running. */
static inline struct span *
timeline_now(struct timeline *timeline)
{
	return timeline->depth > 0 ? &timeline->open[timeline->depth - 1] : NULL;
}

static inline bool
timeline_is_off(struct timeline *timeline)
{
	return timeline->depth > 0 && timeline_now(timeline)->is_off;
}

/* The number of the first span that ends after that time, or nb_spans. */
uint64_t timeline_find(struct timeline *timeline, uint64_t tsc);

/* The span that a timer's sample at that time interrupted, or NULL. */
const struct span *timeline_beneath(struct timeline *timeline, uint64_t tsc);

/* Each record, in order, is one of these. Only cause, culprit, ip and is_off are read of a span. */
void timeline_enter(struct timeline *timeline, uint64_t tsc, const struct span *what);
void timeline_leave(struct timeline *timeline, uint64_t tsc, enum pmu_cause cause);
void timeline_switch_in(struct timeline *timeline, uint64_t tsc);

/* Something that took so long, or less if other spans are in the way, has just ended. */
void timeline_insert(struct timeline *timeline, uint64_t tsc, uint64_t ticks,
		     const struct span *what);

/* It was in user mode then, so a fault that seems to be open had failed, and ended unrecorded. */
void timeline_in_user_mode(struct timeline *timeline, uint64_t tsc);

/* The end of what it is in the middle of, for that cause, will not be recorded. */
void timeline_forget(struct timeline *timeline, enum pmu_cause cause);

/* Records after the latest have been lost. */
void timeline_lose(struct timeline *timeline);

#endif /* OBSERVE_TIMELINE_H */
