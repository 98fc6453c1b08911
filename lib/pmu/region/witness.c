/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * The kernel's totals cannot tell a stall from the time before it, and to read them before every
 * call would cost too much. So the kernel keeps a small ring for the lcore, with the time of each
 * switch and of every few faults, which it writes over and which is read only after a stall. Where
 * perf is forbidden the totals are all there is, and only what they prove of the stall is believed.
 */

#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <rte_cycles.h>

#include "base/atomic.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "region/witness.h"

#define SMALL_FILE 80
#define RING_PAGES 1
#define FAULT_PERIOD UINT64_C(8)

/* Reading the ring may itself fault or be switched out, which writes over so many at most. */
#define RING_MARGIN 8

/* Faults explain time in which they come no further apart than so many times their own cost. */
#define FAULT_SPREAD 3
#define STORM_SAMPLES 128
#define TIMED_FAULTS 5
#define FASTEST_FAULT_NS 250
#define SLOWEST_FAULT_NS 500000 /* One that clears a huge page. */

/* A sample and a switch are alike, since the time is all that either is asked to hold. */
struct record {
	struct perf_event_header header;
	uint64_t time;
};

/* Of a stall's time, what each cause took at least and at most, in nanoseconds. */
struct findings {
	struct {
		uint64_t least, most;
	} of[PMU_CAUSES];
	uint64_t off_cpu;
	uint64_t faults;
};

static uint64_t
less(uint64_t a, uint64_t b)
{
	return a - RTE_MIN(a, b);
}

static uint64_t
to_ns(uint64_t ticks)
{
	return (uint64_t)((double)ticks * PMU_NS_PER_S / (double)rte_get_tsc_hz());
}

/* By system calls that are no cancellation points. The text is empty if it cannot be read. */
static void
read_small(const char *path, char text[SMALL_FILE])
{
	long fd = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);

	memset(text, 0, SMALL_FILE);
	if (fd < 0)
		return;
	syscall(SYS_read, fd, text, SMALL_FILE - 1);
	syscall(SYS_close, fd);
}

static bool
read_waited(uint64_t *waited_ns)
{
	char text[SMALL_FILE];
	const char *rest;

	read_small("/proc/thread-self/schedstat", text);
	rest = pmu_parse_number(text, waited_ns);
	return rest != NULL && *rest == ' ' && pmu_parse_number(rest + 1, waited_ns) != NULL;
}

static bool
clock_is_quick(void)
{
	static const char *const in_vdso[] = {
		"tsc\n",      "kvm-clock\n",	     "arch_sys_counter\n",
		"timebase\n", "riscv_clocksource\n", "hyperv_clocksource_tsc_page\n"
	};
	char name[SMALL_FILE];

	read_small("/sys/devices/system/clocksource/clocksource0/current_clocksource", name);
	for (size_t i = 0; i < RTE_DIM(in_vdso); i++)
		if (strcmp(name, in_vdso[i]) == 0)
			return true;
	return false;
}

/* Bring the totals up to now, and return what they have gained. */
static struct pmu_totals
totals_renew(struct pmu_witness *witness)
{
	struct pmu_totals was = witness->totals, *now = &witness->totals;
	struct rusage usage = { .ru_nvcsw = 0 };

	getrusage(RUSAGE_THREAD, &usage);
	now->blocks = usage.ru_nvcsw;
	now->preemptions = usage.ru_nivcsw;
	now->faults = usage.ru_minflt + usage.ru_majflt;
	now->major_faults = usage.ru_majflt;
	if (!was.has_waited || now->blocks + now->preemptions != was.blocks + was.preemptions)
		now->has_waited = read_waited(&now->waited_ns);
	now->wall_ns = pmu_now_ns(CLOCK_MONOTONIC_RAW);
	now->cpu_ns = pmu_now_ns(CLOCK_THREAD_CPUTIME_ID);
	now->are_fresh = true;
	return (struct pmu_totals){ .wall_ns = now->wall_ns - was.wall_ns,
				    .cpu_ns = now->cpu_ns - was.cpu_ns,
				    .waited_ns = now->waited_ns - was.waited_ns,
				    .blocks = now->blocks - was.blocks,
				    .preemptions = now->preemptions - was.preemptions,
				    .faults = now->faults - was.faults,
				    .major_faults = now->major_faults - was.major_faults,
				    .has_waited = now->has_waited && was.has_waited,
				    .are_fresh = was.are_fresh };
}

static size_t
touched_size(void)
{
	return (size_t)TIMED_FAULTS * getpagesize();
}

/* The pages are kept, since to unmap them would interrupt the other lcores. */
static void
time_faults(struct pmu_witness *witness)
{
	uint64_t least = UINT64_MAX;

	witness->touched = pmu_sparse_alloc(touched_size());
	for (size_t at = 0; witness->touched != NULL && at < touched_size(); at += getpagesize()) {
		uint64_t start = rte_rdtsc_precise();

		((volatile char *)witness->touched)[at] = 1;
		least = RTE_MIN(least, rte_rdtsc_precise() - start);
	}
	witness->fault_ns =
		RTE_MAX(witness->touched != NULL ? to_ns(least) : 0, (uint64_t)FASTEST_FAULT_NS);
}

void
pmu_witness_open(struct pmu_witness *witness)
{
	union pmu_attr attr = { .perf = { .type = PERF_TYPE_SOFTWARE,
					  .config = PERF_COUNT_SW_PAGE_FAULTS,
					  .sample_period = FAULT_PERIOD,
					  .sample_type = PERF_SAMPLE_TIME,
					  .pinned = 1,
					  .exclude_kernel = 1,
					  .exclude_hv = 1,
					  .watermark = 1,
					  .sample_id_all = 1,
					  .use_clockid = 1,
					  .context_switch = 1,
					  .wakeup_watermark = UINT32_MAX,
					  .clockid = CLOCK_MONOTONIC_RAW } };
	int fd = pmu_perf_open(&attr, 0, -1, -1);

	/* The mapping keeps the event, so it need not cost the application a descriptor. */
	*witness = (struct pmu_witness){ .page = fd >= 0 ? pmu_perf_map_latest(fd, RING_PAGES) :
							   NULL };
	if (witness->page != NULL)
		witness->ring_pages = RING_PAGES;
	else if (fd >= 0)
		witness->page = pmu_perf_map(fd, 0);
	pmu_perf_close(fd);
	time_faults(witness);
	if (witness->ring_pages > 0)
		witness->has_quick_clock = clock_is_quick();
	else
		totals_renew(witness);
}

void
pmu_witness_close(struct pmu_witness *witness, bool forked)
{
	pmu_perf_unmap(forked ? NULL : witness->page, witness->ring_pages);
	pmu_local_free(witness->touched, touched_size());
}

/* A past tsc by the ring's clock. The best of a few tries, since any one may be interrupted. */
static uint64_t
ring_time(uint64_t tsc)
{
	uint64_t best = UINT64_MAX, time = 0;

	for (unsigned int i = 0; i < 3; i++) {
		uint64_t before = rte_get_tsc_cycles(), now = pmu_now_ns(CLOCK_MONOTONIC_RAW);
		uint64_t took = rte_get_tsc_cycles() - before;

		if (took < best)
			time = now - to_ns(less(before + took / 2, tsc));
		best = RTE_MIN(best, took);
	}
	return time;
}

static uint64_t
records_so_far(const struct pmu_witness *witness)
{
	/* Acquire: pairs with the kernel's barrier, before which it wrote the records. */
	return rte_atomic_load_explicit(PMU_ATOMIC_WORD(witness->page->data_head),
					rte_memory_order_acquire) /
	       sizeof(struct record);
}

/* What the ring shows of a stall, from its end back to `from`. */
struct sighting {
	uint64_t from;
	uint64_t preempted, blocked;
	uint64_t samples, dense; /* Of faults, and the time between those that came close. */
};

static struct sighting
read_ring(const struct pmu_witness *witness, uint64_t start, uint64_t end)
{
	const struct record *ring = RTE_PTR_ADD(witness->page, getpagesize());
	size_t room = (size_t)witness->ring_pages * getpagesize() / sizeof(*ring);
	uint64_t count = records_so_far(witness);
	uint64_t back_at = end, later_fault = 0;
	struct sighting seen = { .from = end };

	for (uint64_t age = 1; seen.from > start; age++) {
		const struct record *record = &ring[(count - age) % room];
		uint64_t time;

		if (age > count)
			seen.from = start;
		if (age > RTE_MIN(count, (uint64_t)room - RING_MARGIN) ||
		    record->header.size != sizeof(*record))
			break;
		time = seen.from = RTE_MIN(RTE_MAX(record->time, start), end);
		if (record->header.type == PERF_RECORD_SAMPLE && time == record->time) {
			if (later_fault != 0 &&
			    later_fault - time <= FAULT_PERIOD * FAULT_SPREAD * witness->fault_ns)
				seen.dense += later_fault - time;
			later_fault = time;
			seen.samples++;
		} else if (record->header.type != PERF_RECORD_SWITCH) {
			continue;
		} else if (!(record->header.misc & PERF_RECORD_MISC_SWITCH_OUT)) {
			back_at = time;
		} else if (record->header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) {
			seen.preempted += less(back_at, time);
		} else {
			seen.blocked += less(back_at, time);
		}
	}
	return seen;
}

/* `records` is how many the ring has had since some time before the stall, or 0 if not known. */
static struct findings
find_by_ring(const struct pmu_witness *witness, const struct pmu_call *call, uint64_t ns,
	     uint64_t records)
{
	uint64_t end = ring_time(call->end), start = less(end, ns);
	struct sighting seen = read_ring(witness, start, end);
	uint64_t unseen = seen.from - start, samples = seen.samples;
	struct findings found = { .off_cpu = seen.preempted + seen.blocked };
	bool is_switched = call->preempted || found.off_cpu > 0;

	/* A switch that is not there shows that the clocks disagree, as in a time namespace. */
	if (is_switched && found.off_cpu == 0 && unseen == 0)
		unseen = ns;
	found.of[PMU_CAUSE_PREEMPTED].least = seen.preempted;
	found.of[PMU_CAUSE_PREEMPTED].most = seen.preempted + unseen;
	found.of[PMU_CAUSE_BLOCKED].least = seen.blocked;
	found.of[PMU_CAUSE_BLOCKED].most = seen.blocked + unseen;
	/* A storm writes over its own start. Take it back at its pace, as far as there were
	 * records. */
	if (unseen > 0 && samples >= STORM_SAMPLES && seen.dense > 0 && records > samples)
		samples = RTE_MIN(records, samples + samples * unseen / seen.dense);
	found.faults = samples * FAULT_PERIOD;
	if (seen.samples > 1)
		found.of[PMU_CAUSE_PAGE_FAULTS].least = seen.dense * samples / (seen.samples - 1);
	found.of[PMU_CAUSE_PAGE_FAULTS].most =
		unseen + (found.faults + FAULT_PERIOD - 1) * SLOWEST_FAULT_NS;
	return found;
}

/* Each earlier switch since the totals were read cost less than a stall, or it had been one. */
static struct findings
find_by_totals(const struct pmu_witness *witness, uint64_t ns, uint64_t stall_ns,
	       const struct pmu_totals *gained)
{
	uint64_t switches = gained->blocks + gained->preemptions,
		 before = less(gained->wall_ns, ns);
	uint64_t earlier = RTE_MIN(before, less(switches, 1) * stall_ns);
	uint64_t lost = switches > 0 ? less(gained->wall_ns, gained->cpu_ns) : 0;
	struct findings found = { .faults = less(gained->faults, before / witness->fault_ns) };

	/* Only the wait for the CPU tells a preemption from time that a hypervisor took. */
	found.of[PMU_CAUSE_PREEMPTED].most = gained->has_waited ? gained->waited_ns : lost;
	if (gained->has_waited && gained->blocks == 0)
		found.of[PMU_CAUSE_PREEMPTED].least = less(gained->waited_ns, earlier);
	if (gained->blocks > 0) {
		found.of[PMU_CAUSE_BLOCKED].most = lost;
		/* A fault that waits for the disk blocks too. */
		if (gained->major_faults < gained->blocks &&
		    (gained->preemptions == 0 || gained->has_waited))
			found.of[PMU_CAUSE_BLOCKED].least = less(
				lost, earlier + (gained->preemptions > 0 ? gained->waited_ns : 0));
	}
	found.of[PMU_CAUSE_PAGE_FAULTS].least = found.faults * witness->fault_ns;
	found.of[PMU_CAUSE_PAGE_FAULTS].most = gained->faults * SLOWEST_FAULT_NS;
	return found;
}

static struct pmu_verdict
verdict_of(const struct findings *found, uint64_t ns)
{
	/* The library cannot tell the second of each from the first. */
	static const uint8_t kinds[][2] = { { PMU_CAUSE_PREEMPTED, PMU_CAUSE_THROTTLED },
					    { PMU_CAUSE_BLOCKED, PMU_CAUSE_STOPPED },
					    { PMU_CAUSE_PAGE_FAULTS, PMU_CAUSE_PAGE_FAULTS } };
	struct pmu_verdict verdict = { .cause = PMU_CAUSE_UNKNOWN };
	uint64_t best = ns / 2;

	for (size_t i = 0; i < RTE_DIM(kinds); i++) {
		if (found->of[kinds[i][0]].least > best) {
			best = found->of[kinds[i][0]].least;
			verdict.cause = kinds[i][0];
		} else if (found->of[kinds[i][0]].most < ns / 4) {
			verdict.ruled_out |=
				PMU_CAUSE_BIT(kinds[i][0]) | PMU_CAUSE_BIT(kinds[i][1]);
		}
	}
	if (verdict.cause == PMU_CAUSE_PAGE_FAULTS)
		verdict.faults = RTE_MIN(found->faults, (uint64_t)UINT32_MAX);
	return verdict;
}

static void
conclude(struct pmu_call *call, struct findings found, uint64_t ns)
{
	call->verdict = verdict_of(&found, ns);
	if (call->off_cpu == 0)
		call->off_cpu = (uint64_t)((double)call->values[PMU_COLUMN_TIME] *
					   (double)found.off_cpu / (double)ns);
}

static void
judge_by_ring(const struct pmu_witness *witness, struct pmu_call *call, uint64_t records,
	      bool may_call)
{
	uint64_t ns = to_ns(call->values[PMU_COLUMN_TIME]);

	if (witness->ring_pages > 0 && (witness->has_quick_clock || may_call) && ns > 0)
		conclude(call, find_by_ring(witness, call, ns, records), ns);
}

void
pmu_witness_judge(struct pmu_witness *witness, struct pmu_call *call, uint64_t stall_ticks,
		  bool may_call)
{
	uint64_t ticks = call->values[PMU_COLUMN_TIME], ns = to_ns(ticks);
	bool holds_another = call->end - ticks < witness->judged_end;

	if (witness->ring_pages > 0) {
		uint64_t records = records_so_far(witness);

		judge_by_ring(witness, call, holds_another ? 0 : records - witness->judged_records,
			      may_call);
		witness->judged_records = records;
	} else if (may_call) {
		struct pmu_totals gained = totals_renew(witness);

		if (gained.are_fresh && !holds_another && ns > 0)
			conclude(call, find_by_totals(witness, ns, to_ns(stall_ticks), &gained),
				 ns);
	} else {
		witness->totals.are_fresh = false;
	}
	witness->judged_end = call->end;
}

void
pmu_witness_judge_part(const struct pmu_witness *witness, struct pmu_call *part, bool may_call)
{
	judge_by_ring(witness, part, 0, may_call);
}
