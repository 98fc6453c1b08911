/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <rte_cycles.h>

#include "cli.h"
#include "observe/names.h"
#include "observe/probes.h"
#include "symbols/symbols.h"

/* Room for a storm's records between two looks. Without tracepoints there are fewer. */
#define RING_BYTES (512 << 10)
#define PLAIN_RING_BYTES (128 << 10)
#define LARGEST_RECORD 256

/*
 * These hold few stacks on purpose. The kernel copies none while a ring is full, so a burst of
 * faults pays only for its first few.
 */
static const size_t stack_ring_bytes[OCCASIONS] = {
	[AT_POKE] = 2 * STACK_BYTES,
	[AT_SLEEP] = 8 * STACK_BYTES,
	[AT_FAULT] = 4 * STACK_BYTES,
};

/* A switch has its stacks taken, which costs as much as so many records. */
#define RECORDS_PER_SWITCH 8

/* While their probe is paused, one fault in so many is still recorded. */
#define THINNED_PERIOD 127
#define THINNED_AT_ONCE 50000
#define THINNED_PER_SECOND 100000

/*
 * From a poke to its sample. Sooner, the thread may still be on its way out of the kernel. A timer
 * that finds it in the kernel, and may not say so, tries again each period, so that one is slower.
 */
#define LEAST_POKE_NS UINT64_C(20000)
#define POKE_NS UINT64_C(50000)
#define BLIND_POKE_NS UINT64_C(100000)

#define BRIEF_SLEEP_NS 200000

/* The bits of sched_switch's prev_state. */
#define STATE_STOPPED 0x4
#define STATE_TRACED 0x8

/* Some hypervisors' timers have no tracepoint, so the timer counts only once it has been seen. */
#define TICKS_TO_TRUST 3

static struct perf_event_attr
software(uint64_t config, uint64_t period, uint64_t sample_type)
{
	return (struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
					 .config = config,
					 .sample_period = period,
					 .sample_type = sample_type,
					 .exclude_kernel = 1,
					 .exclude_hv = 1 };
}

static int
add_software(struct probes *probes, uint64_t config, uint64_t period, uint64_t *id)
{
	struct perf_event_attr attr = software(config, period, probes->ring.sample_type);
	int fd;

	attr.disabled = period > 1;
	fd = tap_event(&attr, probes->task.tid, -1);
	if (fd >= 0 && (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, probes->ring.fd) < 0 ||
			(id != NULL && ioctl(fd, PERF_EVENT_IOC_ID, id) < 0))) {
		close(fd);
		return -1;
	}
	return fd;
}

/* One event comes as a fault begins, and one of the others as it ends. */
static void
open_faults(struct probes *probes)
{
	struct probe_events *events = &probes->at[PROBE_FAULTS];

	events->fds[0] = add_software(probes, PERF_COUNT_SW_PAGE_FAULTS_MIN, 1, NULL);
	events->fds[1] = add_software(probes, PERF_COUNT_SW_PAGE_FAULTS_MAJ, 1, NULL);
	events->fds[2] = add_software(probes, PERF_COUNT_SW_PAGE_FAULTS, 1, &probes->fault_id);
	events->nb_fds = 3;
	if (events->fds[0] < 0 || events->fds[1] < 0 || events->fds[2] < 0)
		while (events->nb_fds > 0)
			close(events->fds[--events->nb_fds]);
	probes->thinned_fd = add_software(probes, PERF_COUNT_SW_PAGE_FAULTS, THINNED_PERIOD,
					  &probes->thinned_id);
}

static bool
open_stacks(struct probes *probes, enum occasion occasion, uint64_t config, uint64_t period,
	    bool in_kernel)
{
	struct perf_event_attr attr = software(config, period, PERF_SAMPLE_TIME);
	struct pmu_ring *ring = &probes->stack_rings[occasion];

	attr.exclude_kernel = !in_kernel;
	attr.disabled = occasion == AT_POKE;
	/*
	 * In Linux 6.12, the events that one fault reaches after this one get records as large as
	 * its own. Pinned events are reached last.
	 */
	attr.pinned = 1;
	stack_request(&attr, STACK_BYTES);
	if (tap_open(ring, &attr, probes->task.tid, -1, stack_ring_bytes[occasion]) == 0 &&
	    (size_t)ring->data_pages * getpagesize() <= STACK_BYTES)
		tap_close(ring);
	return ring->page != NULL;
}

static void
open_traced(struct probes *probes, enum probe probe, uint32_t happenings)
{
	probes->at[probe].nb_fds =
		tracepoints_add(probes->kit->points, happenings, probes->task.tid, &probes->ring,
				probes->at[probe].fds);
	probes->at[probe].since = rte_rdtsc();
}

void
probes_open(struct probes *probes, struct kit *kit, struct task task, uint64_t look_ns)
{
	struct perf_event_attr attr =
		software(PERF_COUNT_SW_DUMMY, 0,
			 PERF_SAMPLE_IP | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_CPU |
				 (kit->points != NULL ? PERF_SAMPLE_RAW : 0));
	uint64_t most_ns = RTE_MAX(look_ns / 4, LEAST_POKE_NS), poke_ns = RTE_MIN(most_ns, POKE_NS);
	struct task_status status;
	int fds[MAX_TRACEPOINTS];

	probes->kit = kit;
	probes->task = task;
	probes->signal_fd = probes->thinned_fd = probes->leaving_state = -1;
	probes->timeline.ticks_per_ns = kit->ticks_per_ns;
	probes->timeline.began = UINT64_MAX;
	for (unsigned int i = 0; i < PROBES; i++)
		probes->at[i].allowance = allowance_of_records(kit->ticks_per_ns);
	probes->thinned_faults =
		allowance_of(THINNED_AT_ONCE, THINNED_PER_SECOND, kit->ticks_per_ns);
	attr.context_switch = 1;
	probes->error = tap_open(&probes->ring, &attr, task.tid, -1,
				 kit->points != NULL ? RING_BYTES : PLAIN_RING_BYTES);
	status = task_status(task);
	probes->timeline.cpu = status.cpu;
	if (probes->error < 0)
		return;
	open_faults(probes);
	probes->timeline.began = probes->timeline.latest = rte_rdtsc();
	/* If it has woken since, the ring has a record of that. */
	if (status.state != 'R')
		timeline_enter(&probes->timeline, probes->timeline.began,
			       &(struct span){ .cause = SUSPECT_ASLEEP, .is_off = true });
	probes->sees_kernel = open_stacks(probes, AT_POKE, PERF_COUNT_SW_CPU_CLOCK, poke_ns, true);
	if (!probes->sees_kernel) {
		poke_ns = RTE_MIN(most_ns, BLIND_POKE_NS);
		open_stacks(probes, AT_POKE, PERF_COUNT_SW_CPU_CLOCK, poke_ns, false);
	}
	probes->poke_period = poke_ns * kit->ticks_per_ns;
	open_stacks(probes, AT_FAULT, PERF_COUNT_SW_PAGE_FAULTS, 1, false);
	open_stacks(probes, AT_SLEEP, PERF_COUNT_SW_CONTEXT_SWITCHES, 1, true);
	open_traced(probes, PROBE_SWITCHES, HAPPENING_BIT(HAPPENS_SWITCH));
	open_traced(probes, PROBE_INTERRUPTS, HAPPENINGS_OF_INTERRUPTS);
	if (tracepoints_add(kit->points, HAPPENING_BIT(HAPPENS_SIGNAL), task.tid, &probes->ring,
			    fds) > 0)
		probes->signal_fd = fds[0];
}

void
probes_close(struct probes *probes)
{
	for (unsigned int probe = 0; probe < PROBES; probe++)
		for (unsigned int i = 0; i < probes->at[probe].nb_fds; i++)
			if (probe == PROBE_CALLS)
				tap_drop(probes->at[probe].fds[i]);
			else
				close(probes->at[probe].fds[i]);
	close(probes->signal_fd);
	close(probes->thinned_fd);
	tap_close(&probes->ring);
	for (unsigned int occasion = 0; occasion < OCCASIONS; occasion++) {
		tap_close(&probes->stack_rings[occasion]);
		for (unsigned int i = 0; i < KEPT_COPIES; i++)
			free(probes->copies[occasion][i]);
	}
}

static void
switch_event(int fd, bool on)
{
	ioctl(fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
}

void
probe_pause(struct probes *probes, enum probe probe, bool pauses)
{
	static const struct {
		enum pmu_cause timed;
		enum occasion stacks;
	} with[PROBES] = {
		[PROBE_SWITCHES] = { PMU_CAUSE_UNKNOWN, AT_SLEEP },
		[PROBE_CALLS] = { PMU_CAUSE_KERNEL, OCCASIONS },
		[PROBE_FAULTS] = { PMU_CAUSE_PAGE_FAULTS, AT_FAULT },
		[PROBE_INTERRUPTS] = { PMU_CAUSE_INTERRUPTS, OCCASIONS },
	};
	struct probe_events *events = &probes->at[probe];

	for (unsigned int i = 0; i < events->nb_fds; i++)
		switch_event(events->fds[i], !pauses);
	if (with[probe].stacks != OCCASIONS && probes->stack_rings[with[probe].stacks].page != NULL)
		switch_event(probes->stack_rings[with[probe].stacks].fd, !pauses);
	/* What came while only some were on has beginnings with no ends, and is passed over. */
	if (probe == PROBE_INTERRUPTS)
		probes->timeline.tick = probes->nb_ticks = 0;
	timeline_forget(&probes->timeline, with[probe].timed);
	events->since = rte_rdtsc();
	events->is_paused = pauses;
}

/* Even to count a fault costs a twentieth of it, so in a storm that goes on, that stops too. */
static void
thin_faults(struct probes *probes, uint64_t now)
{
	bool is_paused = probes->at[PROBE_FAULTS].is_paused;
	bool thins =
		is_paused && !allowance_pauses(&probes->thinned_faults, now, !probes->is_thinning);

	if (thins != probes->is_thinning)
		switch_event(probes->thinned_fd, thins);
	probes->is_thinning = thins;
	probes->faults_seen_since =
		is_paused && !thins ? UINT64_MAX : RTE_MIN(probes->faults_seen_since, now);
}

uint32_t
probes_back_off(struct probes *probes, uint64_t now)
{
	uint32_t paused = 0;

	for (enum probe probe = 0; probe < PROBES; probe++) {
		struct probe_events *events = &probes->at[probe];
		bool pauses = allowance_pauses(&events->allowance, now, events->is_paused);

		if (pauses == events->is_paused || (probe == PROBE_CALLS && !pauses))
			continue;
		probe_pause(probes, probe, pauses);
		paused |= (pauses && events->nb_fds > 0) << probe;
	}
	thin_faults(probes, now);
	return paused;
}

static void
enter(struct probes *probes, uint64_t tsc, unsigned int cause, const char *culprit)
{
	timeline_enter(&probes->timeline, tsc,
		       &(struct span){ .cause = cause, .culprit = culprit });
}

static void
take_interrupt(struct probes *probes, uint64_t tsc, const struct traced *traced)
{
	struct timeline *timeline = &probes->timeline;
	const char *name = name_keep(probes->kit->names, traced->name);
	struct span *now = timeline_now(timeline);

	if (traced->what == HAPPENS_RESUME) {
		timeline_leave(timeline, tsc, PMU_CAUSE_INTERRUPTS);
	} else if (traced->what == HAPPENS_NMI) {
		timeline_insert(timeline, tsc, traced->number * timeline->ticks_per_ns,
				&(struct span){ .cause = PMU_CAUSE_INTERRUPTS,
						.culprit = name,
						.count = 1 });
	} else if (traced->what != HAPPENS_RENAME) {
		enter(probes, tsc, PMU_CAUSE_INTERRUPTS, name);
	} else if (now != NULL && now->cause == PMU_CAUSE_INTERRUPTS) {
		now->culprit = name;
	}
	if (traced->what == HAPPENS_INTERRUPT && probes->nb_ticks < TICKS_TO_TRUST)
		probes->nb_ticks += strstr(traced->name, "timer") != NULL;
}

static void
take_traced(struct probes *probes, uint64_t tsc, const struct traced *traced)
{
	enum probe probe = traced->what == HAPPENS_SWITCH		     ? PROBE_SWITCHES :
			   HAPPENING_BIT(traced->what) & HAPPENINGS_OF_CALLS ? PROBE_CALLS :
									       PROBE_INTERRUPTS;

	if (traced->what == HAPPENS_SIGNAL) {
		timeline_in_user_mode(&probes->timeline, tsc);
		if (name_of_stop(traced->number) != NULL)
			probes->kit->stop =
				(struct stop_signal){ tsc, name_of_stop(traced->number) };
		return;
	}
	probes->at[probe].allowance.left--;
	if (!probe_covers(probes, probe, tsc))
		return;
	if (traced->what == HAPPENS_SWITCH)
		probes->leaving_state = traced->number;
	else if (traced->what == HAPPENS_CALL)
		enter(probes, tsc, PMU_CAUSE_KERNEL,
		      name_of_call(probes->kit->names, traced->number));
	else if (traced->what == HAPPENS_RETURN)
		timeline_leave(&probes->timeline, tsc, PMU_CAUSE_KERNEL);
	else
		take_interrupt(probes, tsc, traced);
}

static void
take_fault(struct probes *probes, const struct pmu_ring_record *record)
{
	struct timeline *timeline = &probes->timeline;
	struct span fault = { .cause = PMU_CAUSE_PAGE_FAULTS, .ip = record->ip };

	timeline->latest_fault = record->tsc;
	if (record->id == probes->thinned_id) {
		/* The probe stays paused for as long as it would only be paused again. */
		probes->at[PROBE_FAULTS].allowance.left -= 2 * THINNED_PERIOD;
		probes->thinned_faults.left -= THINNED_PERIOD;
		fault.count = THINNED_PERIOD;
		timeline_insert(timeline, record->tsc, THINNED_PERIOD * timeline->fault_ticks,
				&fault);
		return;
	}
	probes->at[PROBE_FAULTS].allowance.left--;
	if (!probe_covers(probes, PROBE_FAULTS, record->tsc))
		return;
	if (record->id == probes->fault_id)
		timeline_enter(timeline, record->tsc, &fault);
	else
		timeline_leave(timeline, record->tsc, PMU_CAUSE_PAGE_FAULTS);
}

/* Why it sleeps is told by its state, or else by what it was in the middle of. */
static void
take_switch_out(struct probes *probes, const struct pmu_ring_record *record)
{
	const struct span *within = probes->timeline.depth > 0 ? probes->timeline.open : NULL;
	int64_t state = RTE_MAX(probes->leaving_state, (int64_t)0);
	struct span off = { .is_off = true, .cause = SUSPECT_ASLEEP };

	if (record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) {
		off.cause = PMU_CAUSE_PREEMPTED;
	} else if (state & (STATE_STOPPED | STATE_TRACED)) {
		off.cause = PMU_CAUSE_STOPPED;
		off.culprit = state & STATE_TRACED ? culprit_debugger : NULL;
	} else if (within != NULL && within->cause == PMU_CAUSE_KERNEL) {
		off.cause = PMU_CAUSE_BLOCKED;
		off.culprit = within->culprit;
	} else if (within != NULL && within->cause == PMU_CAUSE_PAGE_FAULTS) {
		off.cause = PMU_CAUSE_PAGE_FAULTS;
		off.ip = within->ip;
	} else if (probe_covers(probes, PROBE_CALLS, probes->timeline.latest) &&
		   probe_covers(probes, PROBE_FAULTS, record->tsc) && within == NULL) {
		off.cause = SUSPECT_HELD;
	}
	timeline_enter(&probes->timeline, record->tsc, &off);
	probes->leaving_state = -1;
	probes->at[PROBE_SWITCHES].allowance.left -= RECORDS_PER_SWITCH;
}

static void
take(struct probes *probes, const struct pmu_ring_record *record)
{
	struct timeline *timeline = &probes->timeline;
	bool knows_loss = probes->knows_loss;
	struct traced traced;

	timeline->cpu = record->cpu % CPU_SETSIZE;
	timeline->tick = probes->nb_ticks == TICKS_TO_TRUST &&
					 !CPU_ISSET(timeline->cpu, &probes->kit->tickless) ?
				 probes->kit->tick :
				 0;
	probes->knows_loss = false;
	if (record->type == PERF_RECORD_LOST && !knows_loss)
		timeline_lose(timeline);
	else if (record->type == PERF_RECORD_SWITCH && (record->misc & PERF_RECORD_MISC_SWITCH_OUT))
		take_switch_out(probes, record);
	else if (record->type == PERF_RECORD_SWITCH)
		timeline_switch_in(timeline, record->tsc);
	else if (tracepoints_read(probes->kit->points, record, &traced))
		take_traced(probes, record->tsc, &traced);
	else if (record->type == PERF_RECORD_SAMPLE)
		take_fault(probes, record);
}

static struct copy *
copy_of(const struct pmu_ring *ring, const struct pmu_ring_record *record, enum occasion occasion)
{
	struct copy *copy = cli_need(malloc(sizeof(*copy) + record->nb_rest * sizeof(uint64_t)));

	*copy = (struct copy){ .tsc = record->tsc,
			       .occasion = occasion,
			       .in_kernel = (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) !=
					    PERF_RECORD_MISC_USER,
			       .sample_type = ring->sample_type,
			       .nb_words = record->nb_rest };
	memcpy(copy->words, record->rest, record->nb_rest * sizeof(uint64_t));
	return copy;
}

/* A run of brief sleeps keeps only its two ends, or it would push out the long one before it. */
static bool
was_brief_sleep(struct timeline *timeline, const struct copy *copy)
{
	if (copy == NULL || copy->occasion != AT_SLEEP)
		return false;
	for (uint64_t i = timeline_find(timeline, copy->tsc); i < timeline->nb_spans; i++) {
		const struct span *span = timeline_span(timeline, i);

		if (span->is_off)
			return span->end - span->start < BRIEF_SLEEP_NS * timeline->ticks_per_ns;
	}
	return false;
}

void
probes_keep(struct probes *probes, struct copy *copy)
{
	struct copy **copies = probes->copies[copy->occasion];
	unsigned int *count = &probes->nb_copies[copy->occasion];

	*count -= was_brief_sleep(&probes->timeline, copies[(*count - 1) % KEPT_COPIES]) &&
		  was_brief_sleep(&probes->timeline, copies[(*count - 2) % KEPT_COPIES]);
	free(copies[*count % KEPT_COPIES]);
	copies[(*count)++ % KEPT_COPIES] = copy;
}

/* The stack of a preemption is of innocent code, and must not push out one that matters. */
static bool
leads_to_sleep(struct timeline *timeline, uint64_t tsc)
{
	for (uint64_t i = timeline_find(timeline, tsc); i < timeline->nb_spans; i++)
		if (timeline_span(timeline, i)->is_off && timeline_span(timeline, i)->start >= tsc)
			return timeline_span(timeline, i)->cause != PMU_CAUSE_PREEMPTED;
	return !timeline_is_off(timeline) || timeline_now(timeline)->cause != PMU_CAUSE_PREEMPTED;
}

/* The ring has room again. A thread that stays healthy may make no record to show that. */
static void
end_loss(struct probes *probes)
{
	uint64_t now = rte_rdtsc();

	timeline_lose(&probes->timeline);
	timeline_switch_in(&probes->timeline, now);
	if (task_status(probes->task).state != 'R')
		timeline_enter(&probes->timeline, now,
			       &(struct span){ .cause = SUSPECT_ASLEEP, .is_off = true });
	probes->knows_loss = true;
}

bool
probes_are_filling(const struct probes *probes)
{
	return tap_is_filling(&probes->ring) || tap_is_filling(&probes->stack_rings[AT_SLEEP]) ||
	       tap_is_filling(&probes->stack_rings[AT_FAULT]);
}

bool
probes_drain(struct probes *probes)
{
	struct pmu_ring *ring = &probes->ring;
	struct pmu_ring_record record;
	uint64_t bytes = ring->tail;

	if (ring->page == NULL)
		return false;
	while (pmu_ring_next(ring, &record))
		take(probes, &record);
	bytes = ring->tail - bytes;
	/* The kernel tells of a loss only ahead of the next record, and there may be none. */
	if (bytes + LARGEST_RECORD > (uint64_t)ring->data_pages * getpagesize())
		end_loss(probes);
	for (enum occasion occasion = AT_SLEEP; occasion < OCCASIONS; occasion++) {
		ring = &probes->stack_rings[occasion];
		while (ring->page != NULL && pmu_ring_next(ring, &record))
			if (record.type == PERF_RECORD_SAMPLE &&
			    (occasion != AT_SLEEP || leads_to_sleep(&probes->timeline, record.tsc)))
				probes_keep(probes, copy_of(ring, &record, occasion));
	}
	return bytes > 0;
}

bool
probes_poke(struct probes *probes)
{
	const struct pmu_ring *ring = &probes->stack_rings[AT_POKE];

	/* A refresh adds to the samples that are owed, after which the event disables itself. */
	probes->is_armed = ring->page != NULL &&
			   (probes->owes_sample ? ioctl(ring->fd, PERF_EVENT_IOC_ENABLE, 0) :
						  ioctl(ring->fd, PERF_EVENT_IOC_REFRESH, 1)) == 0;
	probes->owes_sample |= probes->is_armed;
	return probes->is_armed;
}

void
probes_disarm(struct probes *probes)
{
	switch_event(probes->stack_rings[AT_POKE].fd, false);
	probes->is_armed = false;
}

struct copy *
probes_answer(struct probes *probes)
{
	struct pmu_ring *ring = &probes->stack_rings[AT_POKE];
	struct pmu_ring_record record;
	struct copy *answer = NULL;
	bool is_running_on = false;

	while (ring->page != NULL && pmu_ring_next(ring, &record)) {
		if (record.type != PERF_RECORD_SAMPLE && record.type != PERF_RECORD_LOST)
			continue;
		is_running_on |= !probes->owes_sample;
		if (probes->owes_sample && record.type == PERF_RECORD_SAMPLE)
			answer = copy_of(ring, &record, AT_POKE);
		probes->owes_sample = probes->is_armed = false;
	}
	if (is_running_on)
		probes_disarm(probes);
	return answer;
}
