/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* What the records leave open: why a thread was off its CPU, and what it ran while it was on it. */

#include <stdlib.h>
#include <sys/uio.h>

#include <rte_cycles.h>

#include "cli.h"
#include "observe/names.h"
#include "observe/watched.h"

/* A CPU that is running, and takes interrupts, has answered one by then. */
#define ANSWER_NS 150000

/* A stall that is so many looks old is glanced at less and less often. */
#define AGE_PER_GLANCE 16

/* A signal that stops a process has reached each of its threads by then. */
#define STOP_SPREADS_NS 100000000

void
evidence_follow_cpu(struct watch *watch, unsigned int cpu)
{
	if (CPU_ISSET(cpu, &watch->turns_tried))
		return;
	CPU_SET(cpu, &watch->turns_tried);
	watch->turns[cpu] =
		turns_open(watch->kit.points, watch->kit.names, cpu, watch->kit.ticks_per_ns);
	if (watch->turns[cpu] != NULL)
		watch->turn_cpus[watch->nb_turn_cpus++] = cpu;
}

static void
add_glimpse(struct watched *watched, struct glimpse glimpse)
{
	watched->glimpses[watched->nb_glimpses++ % KEPT_GLIMPSES] = glimpse;
}

static uint64_t
held_ticks(struct watch *watch, struct watched *watched, const char **cgroup)
{
	uint64_t ns = quota_held_ns(&watched->quota, cgroup);
	bool is_new = quota_follow(&watched->quota, watched->probes.task, watch->kit.names);

	/* The sums of a cgroup that it has just joined may have this hold in them, or only others.
	 */
	return ns == 0 && is_new && watched->quota.has_held ? UINT64_MAX : watch_ticks(watch, ns);
}

/* Off spans, among those that are not settled yet. */
#define FOR_EACH_NEW_OFF(span, watched) \
	for (uint64_t i_ = \
		     RTE_MAX((watched)->settled, timeline_oldest(&(watched)->probes.timeline)); \
	     i_ < (watched)->probes.timeline.nb_spans; i_++) \
		if (((span) = timeline_span(&(watched)->probes.timeline, i_))->is_off)

/*
 * No record says when a sleeper was woken, or that a quota held it. The kernel's sums do, for all
 * the spans since they were last read, and each span is given its part.
 */
static void
settle(struct watch *watch, struct watched *watched)
{
	uint64_t runnable = 0, asleep = 0, longest = 0, waited_ns, late, held = 0;
	const char *cgroup = NULL;
	struct span *span;
	bool any = false;

	FOR_EACH_NEW_OFF(span, watched)
	any = true;
	if (!any) {
		watched->settled = watched->probes.timeline.nb_spans;
		return;
	}
	/* The sum must be of just the spans that are here. */
	waited_ns = task_waited_ns(watched->probes.task, &watched->schedule_fd);
	if (probes_drain(&watched->probes))
		waited_ns = task_waited_ns(watched->probes.task, &watched->schedule_fd);
	FOR_EACH_NEW_OFF(span, watched)
	*(span->cause == PMU_CAUSE_PREEMPTED ? &runnable : &asleep) += span->end - span->start;
	late = watch_ticks(watch, waited_ns - RTE_MIN(waited_ns, watched->waited_ns));
	late = RTE_MIN(late - RTE_MIN(late, runnable), asleep);
	watched->waited_ns = waited_ns;
	FOR_EACH_NEW_OFF(span, watched)
	{
		span->waited = span->end - span->start;
		if (span->cause != PMU_CAUSE_PREEMPTED)
			span->waited *= asleep > 0 ? (double)late / asleep : 0;
		longest = RTE_MAX(longest, span->waited);
		if (span->cause == PMU_CAUSE_STOPPED && span->culprit == NULL &&
		    watch->kit.stop.tsc + watch_ticks(watch, STOP_SPREADS_NS) > span->start)
			span->culprit = watch->kit.stop.name;
	}
	if (longest >= watch->stall_ticks / 2)
		held = held_ticks(watch, watched, &cgroup);
	/* A hold lasts until the quota's next period, so it is in the longest waits. */
	for (uint64_t least = longest; held > 0 && least > watch->stall_ticks / 4; least /= 2) {
		FOR_EACH_NEW_OFF(span, watched)
		{
			if (span->waited < least || span->throttled > 0)
				continue;
			span->throttled = RTE_MIN(span->waited, held);
			span->cgroup = cgroup;
			held -= span->throttled;
		}
	}
	watched->settled = watched->probes.timeline.nb_spans;
}

/* Its time off the CPU in a stretch. */
static uint64_t
time_off(struct timeline *timeline, struct stretch stretch)
{
	uint64_t off = 0;

	for (uint64_t i = timeline_find(timeline, stretch.start); i < timeline->nb_spans; i++) {
		const struct span *span = timeline_span(timeline, i);

		if (span->is_off)
			off += overlap_of(stretch, (struct stretch){ span->start, span->end });
	}
	if (timeline_is_off(timeline))
		off += overlap_of(stretch, (struct stretch){ timeline->latest, UINT64_MAX });
	return off;
}

/*
 * Only a sample that comes when it is due shows that the thread's code was running. One that was
 * held up, by the kernel or by a pause of the machine, shows whatever ran next.
 */
static void
judge_poke(struct watch *watch, struct watched *watched, struct copy *answer, uint64_t now)
{
	struct probes *probes = &watched->probes;
	struct poke poke = watched->poke;
	uint64_t end = answer != NULL ? answer->tsc : now, slack = watch_ticks(watch, ANSWER_NS);
	struct stretch wait = { poke.returned, RTE_MAX(end, poke.returned) };
	uint64_t ran = wait.end - wait.start - time_off(&probes->timeline, wait);
	struct glimpse glimpse = { poke.from, end, end + (poke.sent - poke.from) / 2 };
	bool is_due = ran <= probes->poke_period +
				     (probes->sees_kernel ? slack : probes->poke_period * 3 / 4);

	if (answer == NULL && is_due)
		return;
	watched->poke.sent = 0;
	if (answer != NULL && !answer->in_kernel)
		timeline_in_user_mode(&probes->timeline, answer->tsc);
	if (poke.returned - poke.sent > slack) {
		/* After the sample, it was the watcher that was held up. */
		glimpse = (struct glimpse){ poke.sent, poke.sent,
					    RTE_MAX(RTE_MIN(poke.returned, end), poke.sent),
					    SUSPECT_SILENT };
		is_due = false;
	} else if (!is_due) {
		/* Its CPU answered, and yet the timer found no user code. */
		glimpse.tsc = poke.returned;
		glimpse.until = wait.end;
		glimpse.cause = probes->sees_kernel ? PMU_CAUSE_UNKNOWN : SUSPECT_IN_KERNEL;
	} else if (!answer->in_kernel) {
		glimpse.cause = PMU_CAUSE_CODE;
	} else if (!probe_covers(probes, PROBE_CALLS, poke.from) &&
		   probes->timeline.latest_fault < poke.from &&
		   timeline_beneath(&probes->timeline, answer->tsc) == NULL) {
		glimpse.cause = PMU_CAUSE_KERNEL;
	}
	if (glimpse.cause == PMU_CAUSE_KERNEL && !probe_covers(probes, PROBE_INTERRUPTS, poke.from))
		glimpse.cause = SUSPECT_IN_KERNEL;
	/* Faults that go unseen would pass for either. */
	if (probes->faults_seen_since > poke.from &&
	    (glimpse.cause == PMU_CAUSE_KERNEL || glimpse.cause == SUSPECT_IN_KERNEL))
		glimpse.cause = PMU_CAUSE_UNKNOWN;
	glimpse.poked = poke.sent;
	if (glimpse.cause != PMU_CAUSE_UNKNOWN)
		add_glimpse(watched, glimpse);
	if (is_due || (answer != NULL && answer->in_kernel))
		probes_keep(probes, answer);
	else
		free(answer);
}

void
evidence_gather(struct watch *watch, struct watched *watched, uint64_t now)
{
	struct probes *probes = &watched->probes;
	struct copy *answer = probes_answer(probes);

	if (probes_drain(probes))
		evidence_follow_cpu(watch, probes->timeline.cpu);
	if (watched->poke.sent != 0)
		judge_poke(watch, watched, answer, now);
	else
		free(answer);
	settle(watch, watched);
}

/* The kernel takes none without privilege, or while its ring is full or paused. */
static bool
lacks_stack(const struct watch *watch, const struct watched *watched)
{
	const struct probes *probes = &watched->probes;
	const struct copy *latest =
		probes->copies[AT_SLEEP][(probes->nb_copies[AT_SLEEP] - 1) % KEPT_COPIES];

	return probes->ring.page == NULL || latest == NULL ||
	       latest->tsc + watch->stall_ticks < watched->examined;
}

static struct copy *
copy_stack(struct task task, const struct task_sleep *sleep)
{
	struct copy *copy = cli_need(malloc(sizeof(*copy) + STACK_BYTES));
	struct iovec ours = { copy->words, STACK_BYTES };
	struct iovec theirs = { (void *)(uintptr_t)sleep->sp, STACK_BYTES };
	ssize_t size = process_vm_readv(task.tid, &ours, 1, &theirs, 1, 0);

	*copy = (struct copy){ .tsc = rte_rdtsc(),
			       .occasion = AT_SLEEP,
			       .sp = sleep->sp,
			       .pc = sleep->pc,
			       .nb_words = size > 0 ? size / sizeof(uint64_t) : 0 };
	return copy;
}

/* What /proc says of a thread that may be asleep. Unknown if it is not, or that cannot be told. */
static struct glimpse
examine(struct watch *watch, struct watched *watched, struct copy **copy)
{
	struct task task = watched->probes.task;
	struct task_status status = task_status(task);
	struct task_sleep sleep = { .call = -1 };
	struct glimpse found = { .cause = PMU_CAUSE_STOPPED };
	bool may_ask;

	if (status.state == 'R' || status.state == 0)
		return (struct glimpse){ 0 };
	may_ask = task_sleep(task, &sleep);
	if (may_ask && lacks_stack(watch, watched))
		*copy = copy_stack(task, &sleep);
	if (status.state == 't')
		found.culprit = culprit_debugger;
	else if (status.state == 'T')
		found.culprit = name_of_stop(process_stop_signal(task.pid));
	else if (task_is_frozen(task))
		found.culprit = culprit_freezer;
	else if (sleep.call >= 0 || (!may_ask && status.state == 'S'))
		found = (struct glimpse){ .cause = PMU_CAUSE_BLOCKED,
					  .culprit = name_of_call(watch->kit.names, sleep.call) };
	else
		found.cause = PMU_CAUSE_UNKNOWN;
	return found;
}

/* With no records, only a thread that has had no turn in between was asleep for all of the look. */
static void
glance_without_perf(struct watch *watch, struct watched *watched, uint64_t from, uint64_t now)
{
	struct probes *probes = &watched->probes;
	uint64_t turns = task_schedule(probes->task).turns;
	struct copy *copy = NULL;
	struct glimpse found = examine(watch, watched, &copy);

	if (found.cause == PMU_CAUSE_UNKNOWN || task_schedule(probes->task).turns != turns) {
		free(copy);
		return;
	}
	add_glimpse(watched, (struct glimpse){ from, now, now + (now - from) / 2, found.cause,
					       found.culprit });
	if (copy != NULL)
		probes_keep(probes, copy);
}

static void
glance_at_sleep(struct watch *watch, struct watched *watched)
{
	struct probes *probes = &watched->probes;
	struct copy *copy = NULL;
	struct glimpse found = examine(watch, watched, &copy);
	struct span *now;

	probes_drain(probes);
	now = timeline_now(&probes->timeline);
	if (now == NULL || now->start != watched->examined) {
		free(copy);
		return;
	}
	if (found.cause != PMU_CAUSE_UNKNOWN) {
		now->cause = found.cause;
		now->culprit = found.culprit;
	}
	if (copy != NULL)
		probes_keep(probes, copy);
}

/* Once for each time that it is off its CPU. */
static void
glance_at_off(struct watch *watch, struct watched *watched, const struct span *off)
{
	watched->examined = off->start;
	/* A hold is counted as it ends, so a new cgroup's sums can still be had without this one.
	 */
	if (off->cause == PMU_CAUSE_PREEMPTED)
		quota_follow(&watched->quota, watched->probes.task, watch->kit.names);
	else if (off->cause != PMU_CAUSE_BLOCKED || lacks_stack(watch, watched))
		glance_at_sleep(watch, watched);
}

void
evidence_glance(struct watch *watch, struct watched *watched, uint64_t now, uint64_t age)
{
	struct probes *probes = &watched->probes;
	const struct span *off =
		timeline_is_off(&probes->timeline) ? timeline_now(&probes->timeline) : NULL;
	uint64_t wait = age / AGE_PER_GLANCE, from;

	/* Where the watcher has taken the thread's own CPU, the thread will go on at once. */
	if (off != NULL && off->cause == PMU_CAUSE_PREEMPTED && off->cpu == sched_getcpu() &&
	    off->start + watch_ticks(watch, ANSWER_NS) > watch->woke)
		off = NULL;
	/* A stall that is younger than a sample takes to come will most likely be over by then. */
	if (off == NULL && age < probes->poke_period)
		return;
	if (allowance_left(&watched->glances, now) < 1 ||
	    (off != NULL ? off->start == watched->examined :
			   watched->poke.sent != 0 || now - watched->glanced < wait))
		return;
	watched->glances.left--;
	from = RTE_MAX(now - RTE_MIN(now, wait + watch->look_ticks * 5 / 4), watch->came_back);
	if (off != NULL) {
		glance_at_off(watch, watched, off);
		return;
	}
	watched->glanced = now;
	if (probes->ring.page == NULL) {
		glance_without_perf(watch, watched, from, now);
	} else if (probes->is_armed) {
		/* Its timer would go on interrupting a long system call. */
		probes_disarm(probes);
	} else {
		watched->poke = (struct poke){ from, rte_rdtsc() };
		if (!probes_poke(probes))
			watched->poke.sent = 0;
		watched->poke.returned = rte_rdtsc();
	}
}
