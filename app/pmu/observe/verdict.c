/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* From a stall's tally to its one cause. */

#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "observe/names.h"
#include "observe/watched.h"

/* The CPUs' times are too coarse to say anything of less. */
#define LEAST_FOR_CPU_TIMES_NS (2 * CPU_TIME_STEP_NS)

/* An idle lcore's sleeps are many, so only a long one is worth asking about. */
#define LEAST_IDLE_SLEEP_NS 10000000

#define COPIED(occasion) (1u << (occasion))

/* The stacks that show each cause. The code that was running is not to blame for the others. */
static const uint8_t shown_by[PMU_CAUSES][2] = {
	[PMU_CAUSE_BLOCKED] = { COPIED(AT_SLEEP) },
	[PMU_CAUSE_PAGE_FAULTS] = { COPIED(AT_FAULT), COPIED(AT_POKE) | COPIED(AT_SLEEP) },
	[PMU_CAUSE_KERNEL] = { COPIED(AT_POKE) },
	[PMU_CAUSE_CODE] = { COPIED(AT_POKE) },
};

static void
decide(struct tally *tally, unsigned int suspect, enum pmu_cause cause, const char *culprit)
{
	for (unsigned int i = 0; i < tally->shares.count; i++) {
		struct share *share = &tally->shares.at[i];

		if (share->cause == suspect) {
			share->cause = cause;
			share->culprit = culprit;
		}
	}
}

static uint64_t
ns_of(const struct watch *watch, const struct tally *tally, unsigned int cause)
{
	return shares_of(&tally->shares, cause).ticks / watch->kit.ticks_per_ns;
}

static void
decide_sleeps(struct watch *watch, struct watched *watched, struct tally *tally,
	      const struct pmu_stall *stall)
{
	uint64_t ns = ns_of(watch, tally, SUSPECT_ASLEEP) + ns_of(watch, tally, SUSPECT_HELD);
	enum pmu_cause cause = PMU_CAUSE_BLOCKED;

	if (4 * watch_ticks(watch, ns) > stall->end - stall->start &&
	    (!(stall->flags & PMU_STALL_SLEPT) || ns >= LEAST_IDLE_SLEEP_NS))
		cause = witnesses_ask(watch, watched);
	decide(tally, SUSPECT_ASLEEP, cause, NULL);
	if (cause == PMU_CAUSE_STOPPED)
		decide(tally, SUSPECT_HELD, cause, culprit_freezer);
}

/* By how the CPU's own times have grown since a little before the stall. */
static void
decide_by_cpu_times(struct watch *watch, struct watched *watched, struct tally *tally)
{
	uint64_t in_kernel = ns_of(watch, tally, SUSPECT_IN_KERNEL);
	uint64_t silent = ns_of(watch, tally, SUSPECT_SILENT);
	uint64_t unconfirmed = tally->unconfirmed / watch->kit.ticks_per_ns;
	unsigned int cpu = watched->probes.timeline.cpu;
	struct cpu_times before = watched->cpu_times, grown;

	if (in_kernel + silent + unconfirmed < CPU_TIME_STEP_NS / 2 || cpu != watched->cpu_of_times)
		return;
	cpu_times_read(watch->cpu_times);
	grown = watched->cpu_times = watch->cpu_times[cpu];
	grown.kernel_ns -= RTE_MIN(grown.kernel_ns, before.kernel_ns);
	grown.interrupt_ns -= RTE_MIN(grown.interrupt_ns, before.interrupt_ns);
	grown.stolen_ns -= RTE_MIN(grown.stolen_ns, before.stolen_ns);
	/* A step may have been all but reached already. */
	if (grown.stolen_ns >= silent / 2 + CPU_TIME_STEP_NS)
		decide(tally, SUSPECT_SILENT, PMU_CAUSE_HOST, NULL);
	if (unconfirmed > 0 && grown.stolen_ns >= unconfirmed / 2)
		decide(tally, PMU_CAUSE_INTERRUPTS, PMU_CAUSE_UNKNOWN, NULL);
	if (in_kernel < LEAST_FOR_CPU_TIMES_NS)
		return;
	if (grown.kernel_ns >= in_kernel / 2 && grown.interrupt_ns <= in_kernel / 3)
		decide(tally, SUSPECT_IN_KERNEL, PMU_CAUSE_KERNEL, NULL);
	else if (grown.interrupt_ns >= in_kernel / 2 && grown.kernel_ns <= in_kernel / 3)
		decide(tally, SUSPECT_IN_KERNEL, PMU_CAUSE_INTERRUPTS, NULL);
}

/*
 * Faults can fill the ring before a watcher that is late has emptied it. If they had most of what
 * was recorded, and the thread's count says that there were enough more, they had the rest too.
 */
static void
decide_lost_faults(struct watched *watched, struct tally *tally)
{
	struct share faults = shares_of(&tally->shares, PMU_CAUSE_PAGE_FAULTS);
	uint64_t unseen = shares_of(&tally->shares, SUSPECT_UNSEEN).ticks, before = watched->faults;
	uint64_t seen = tally->covers.end - tally->covers.start - unseen, more;

	if (unseen == 0 || 2 * faults.ticks <= seen || faults.count == 0)
		return;
	watched->faults = task_status(watched->probes.task).faults;
	more = watched->faults - RTE_MIN(watched->faults, before + faults.count);
	if (2 * more * (faults.ticks / faults.count) < unseen)
		return;
	for (unsigned int i = 0; i < tally->shares.count; i++)
		if (tally->shares.at[i].cause == SUSPECT_UNSEEN)
			tally->shares.at[i] =
				(struct share){ PMU_CAUSE_PAGE_FAULTS, .ip = faults.ip,
						.count = more, .ticks = unseen,
						.longest_start = faults.longest_start };
}

/* Those that the records would have shown, and that had under a quarter of the time. */
static uint32_t
rule_out(const struct probes *probes, const struct tally *tally, const struct pmu_stall *stall)
{
	static const struct {
		enum pmu_cause cause;
		enum probe probe;
	} shown[] = { { PMU_CAUSE_PAGE_FAULTS, PROBE_FAULTS },
		      { PMU_CAUSE_INTERRUPTS, PROBE_INTERRUPTS },
		      { PMU_CAUSE_KERNEL, PROBE_CALLS } };
	uint64_t quarter = (stall->end - stall->start) / 4;
	uint64_t silent = shares_of(&tally->shares, SUSPECT_SILENT).ticks + tally->unconfirmed;
	uint32_t causes = tally->off_cpu < quarter ? PMU_CAUSES_SWITCHED : 0;

	for (size_t i = 0; i < RTE_DIM(shown); i++)
		if (probe_covers(probes, shown[i].probe, stall->start) &&
		    shares_of(&tally->shares, shown[i].cause).ticks + silent < quarter)
			causes |= PMU_CAUSE_BIT(shown[i].cause);
	if (tally->off_cpu > 3 * quarter)
		causes |= PMU_CAUSE_BIT(PMU_CAUSE_CODE);
	return causes;
}

/* A thread that was waiting for its CPU as its records began seems to have had it. */
static bool
lacks_records(const struct watched *watched, const struct tally *tally,
	      const struct pmu_stall *stall)
{
	uint64_t quarter = (stall->end - stall->start) / 4;

	return watched->probes.ring.page == NULL ||
	       shares_of(&tally->shares, SUSPECT_UNSEEN).ticks > quarter ||
	       stall->off_cpu > tally->off_cpu + quarter;
}

/* Where there are no records, the library has still counted the thread's switches and faults. */
static void
take_librarys_word(struct watch *watch, struct watched *watched, struct finding *finding)
{
	const struct pmu_verdict *verdict = &finding->stall.verdict;
	const char *cgroup;

	finding->ruled_out = verdict->ruled_out;
	finding->knows_off_cpu = finding->stall.off_cpu != 0;
	if (finding->cause.cause != PMU_CAUSE_UNKNOWN)
		return;
	finding->cause = (struct share){ .cause = verdict->cause, .count = verdict->faults };
	if (verdict->cause == PMU_CAUSE_BLOCKED && !(finding->stall.flags & PMU_STALL_SLEPT))
		finding->cause.cause = witnesses_ask(watch, watched);
	if (verdict->cause != PMU_CAUSE_PREEMPTED)
		return;
	if (2 * watch_ticks(watch, quota_held_ns(&watched->quota, &cgroup)) >
	    finding->stall.end - finding->stall.start)
		finding->cause = (struct share){ PMU_CAUSE_THROTTLED, cgroup };
	else if (quota_follow(&watched->quota, watched->probes.task, watch->kit.names) &&
		 watched->quota.has_held)
		finding->cause.cause = PMU_CAUSE_UNKNOWN;
}

/*
 * While faults go unrecorded, their waits for the disk pass for sleeps, and a few slow ones for the
 * kernel's or the code's own time. Only a system call's name tells them apart.
 */
static bool
may_be_faults(const struct watched *watched, const struct finding *finding)
{
	const struct probe_events *faults = &watched->probes.at[PROBE_FAULTS];
	const struct pmu_stall *stall = &finding->stall;
	enum pmu_cause cause = finding->cause.cause;

	return (faults->is_paused ||
		faults->since > stall->start + (stall->end - stall->start) / 4) &&
	       !(stall->verdict.ruled_out & PMU_CAUSE_BIT(PMU_CAUSE_PAGE_FAULTS)) &&
	       finding->cause.culprit == NULL &&
	       (cause == PMU_CAUSE_BLOCKED || cause == PMU_CAUSE_KERNEL || cause == PMU_CAUSE_CODE);
}

/* A sample that falls between two system calls stands for far more time than the code had. */
static bool
may_be_calls(const struct tally *tally, const struct share *cause)
{
	return cause->cause == PMU_CAUSE_CODE &&
	       cause->ticks < 3 * shares_of(&tally->shares, SUSPECT_IN_KERNEL).ticks;
}

void
verdict_reach(struct watch *watch, struct watched *watched, struct tally *tally,
	      struct finding *finding)
{
	struct pmu_stall *stall = &finding->stall;
	uint64_t unexplained = 0, second = 0;

	decide_sleeps(watch, watched, tally, stall);
	decide_by_cpu_times(watch, watched, tally);
	decide_lost_faults(watched, tally);
	finding->cause = (struct share){ PMU_CAUSE_UNKNOWN };
	for (unsigned int cause = 0; cause < SUSPECTS; cause++) {
		struct share share = shares_of(&tally->shares, cause);

		if (cause == PMU_CAUSE_UNKNOWN || cause >= PMU_CAUSES) {
			unexplained += share.ticks;
			continue;
		}
		second = RTE_MAX(second, RTE_MIN(share.ticks, finding->cause.ticks));
		if (share.ticks > finding->cause.ticks)
			finding->cause = share;
	}
	/* One other cause could have had all of that, and the second all that has no records. */
	if (finding->cause.ticks < unexplained || may_be_faults(watched, finding) ||
	    may_be_calls(tally, &finding->cause) ||
	    finding->cause.ticks < second + shares_of(&tally->shares, SUSPECT_UNSEEN).ticks)
		finding->cause = (struct share){ PMU_CAUSE_UNKNOWN };
	if (lacks_records(watched, tally, stall)) {
		take_librarys_word(watch, watched, finding);
	} else {
		stall->off_cpu = tally->off_cpu;
		finding->knows_off_cpu = true;
		finding->ruled_out = rule_out(&watched->probes, tally, stall);
		if (finding->cause.cause == PMU_CAUSE_UNKNOWN &&
		    stall->verdict.cause == PMU_CAUSE_PAGE_FAULTS &&
		    watched->probes.faults_seen_since > stall->start)
			finding->cause = (struct share){ PMU_CAUSE_PAGE_FAULTS,
							 .count = stall->verdict.faults };
	}
	finding->ruled_out &= ~PMU_CAUSE_BIT(finding->cause.cause);
}

/* Whether a copy from within the stall was taken while the thread was at that cause. */
static bool
shows(struct watch *watch, struct watched *watched, const struct copy *copy,
      const struct share *cause)
{
	const struct span *span = timeline_beneath(&watched->probes.timeline, copy->tsc);

	if (copy->occasion == AT_FAULT)
		return true;
	/* The kernel's copy comes just before a sleep, and ours during it. */
	if (copy->occasion == AT_SLEEP)
		return watched->probes.ring.page == NULL ||
		       (copy->tsc + watch->stall_ticks >= cause->longest_start &&
			copy->tsc <= cause->longest_start + cause->longest);
	if (cause->cause == PMU_CAUSE_CODE)
		return !copy->in_kernel;
	return span != NULL ? span->cause == cause->cause && span->culprit == cause->culprit :
			      copy->in_kernel;
}

static void
add_copies(struct watch *watch, struct watched *watched, struct finding *finding,
	   unsigned int occasions, bool takes_any)
{
	for (unsigned int i = 0; i < OCCASIONS * KEPT_COPIES; i++) {
		const struct copy *copy = watched->probes.copies[i / KEPT_COPIES][i % KEPT_COPIES];
		unsigned int at = finding->nb_copies;
		/* A stall's start can be an estimate, and a sleep may be its very first act. */
		uint64_t early = i / KEPT_COPIES == AT_SLEEP ? watch->stall_ticks : 0;
		size_t size;

		if (copy == NULL || !(occasions & COPIED(copy->occasion)) ||
		    copy->tsc + early < finding->stall.start || copy->tsc > finding->stall.end ||
		    !(takes_any || shows(watch, watched, copy, &finding->cause)))
			continue;
		/* Of those before a sleep, the latest is its own. */
		if (at > 0 && copy->occasion == AT_SLEEP &&
		    finding->copies[at - 1]->occasion == AT_SLEEP) {
			if (finding->copies[--at]->tsc > copy->tsc)
				continue;
			free(finding->copies[at]);
		}
		if (at == KEPT_COPIES)
			return;
		size = sizeof(*copy) + copy->nb_words * sizeof(uint64_t);
		finding->copies[at] = memcpy(cli_need(malloc(size)), copy, size);
		finding->nb_copies = at + 1;
	}
}

void
verdict_add_stacks(struct watch *watch, struct watched *watched, struct finding *finding)
{
	const uint8_t *choices = shown_by[finding->cause.cause];

	for (unsigned int i = 0; i < 2 && finding->nb_copies == 0; i++)
		add_copies(watch, watched, finding, choices[i], false);
	/* A hung lcore shows where it is, whatever the cause. */
	if (finding->nb_copies == 0 && finding->is_ongoing)
		add_copies(watch, watched, finding, COPIED(AT_POKE) | COPIED(AT_SLEEP), true);
}
