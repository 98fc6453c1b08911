/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef OBSERVE_PROBES_H
#define OBSERVE_PROBES_H

/* The perf events on one thread, which fill its timeline and copy its stack. */

#include "observe/allowance.h"
#include "observe/task.h"
#include "observe/timeline.h"
#include "observe/tracepoints.h"

#define KEPT_COPIES 8

/* Each has an allowance of records, and is paused when it has used that up. */
enum probe {
	PROBE_SWITCHES,
	PROBE_CALLS,
	PROBE_FAULTS,
	PROBE_INTERRUPTS,
	PROBES
};

/* When a stack is copied. */
enum occasion {
	AT_POKE,
	AT_SLEEP,
	AT_FAULT,
	OCCASIONS
};

/* A thread's stack, not yet unwound. */
struct copy {
	uint64_t tsc;
	enum occasion occasion;
	bool in_kernel;
	uint64_t sample_type; /* Or 0 if the words are only the stack, from sp on. */
	uint64_t sp, pc;
	size_t nb_words;
	uint64_t words[];
};

struct stop_signal {
	uint64_t tsc;
	const char *name;
};

/* What the probes of one process share. */
struct kit {
	const struct tracepoints *points;
	json_t *names;
	double ticks_per_ns;
	uint64_t tick; /* The period of the kernel's timer. */
	cpu_set_t tickless;
	struct stop_signal stop; /* The latest. */
};

struct probes {
	struct kit *kit;
	struct task task;
	int error; /* Why there are none at all, or 0. */
	bool sees_kernel;
	struct pmu_ring ring, stack_rings[OCCASIONS];
	struct probe_events {
		unsigned int nb_fds;
		int fds[MAX_TRACEPOINTS];
		struct allowance allowance;
		bool is_paused;
		uint64_t since; /* It has run without a pause since then. */
	} at[PROBES];
	int signal_fd, thinned_fd;
	uint64_t fault_id, thinned_id;
	struct allowance thinned_faults;
	bool is_thinning;
	uint64_t faults_seen_since; /* Thinned or not. UINT64_MAX while they are neither. */
	int64_t leaving_state; /* From the record just before that of a switch, or -1. */
	bool knows_loss; /* The one that the next record may tell of. */
	unsigned int nb_ticks;
	uint64_t poke_period;
	bool owes_sample, is_armed;
	struct copy *copies[OCCASIONS][KEPT_COPIES];
	unsigned int nb_copies[OCCASIONS];
	struct timeline timeline;
};

/* They must be zeroed. What this user may not open is left out. */
void probes_open(struct probes *probes, struct kit *kit, struct task task, uint64_t look_ns);
void probes_close(struct probes *probes);

/* Whether the rings must be drained, to have room for the records of a stall. */
bool probes_are_filling(const struct probes *probes);

/* Bring the timeline and the copies up to date. Returns whether there were any records. */
bool probes_drain(struct probes *probes);

/* Whether it has been running since that time. */
static inline bool
probe_covers(const struct probes *probes, enum probe probe, uint64_t tsc)
{
	const struct probe_events *events = &probes->at[probe];

	return events->nb_fds > 0 && !events->is_paused && events->since <= tsc;
}

void probe_pause(struct probes *probes, enum probe probe, bool pauses);

/*
 * Pause the probes that have used up their allowances, and return a bit for each. Resume those that
 * have them back, but for that of system calls.
 */
uint32_t probes_back_off(struct probes *probes, uint64_t now);

/*
 * Have one sample taken, after the thread has run for poke_period. Each of these interrupts its
 * CPU, and waits for that. Only a thread that is stalled may be poked.
 */
bool probes_poke(struct probes *probes);
void probes_disarm(struct probes *probes);

/* The sample of a poke, if it has come. It is the caller's. */
struct copy *probes_answer(struct probes *probes);

/* Keep a copy among the latest of its occasion. */
void probes_keep(struct probes *probes, struct copy *copy);

#endif /* OBSERVE_PROBES_H */
