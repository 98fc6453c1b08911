/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Whether a counter's register can be believed: against read(2), and through its wrap. */

#include <math.h>

#include <rte_pmu_event.h>

#include "bench.h"

#define REASON_MAX 512
#define COMPARISONS 60
#define GAP_ROUNDS 200
/* A core may read its counter this many instructions early or late. */
#define REORDERING 1000

#define STEP_ROUNDS 400000
#define STEP ((double)STEP_ROUNDS * LOAD_INSTRUCTIONS)

static void
note_if_indirect(const struct rte_pmu_trial *trial, void *reason)
{
	if (trial->path != RTE_PMU_PATH_DIRECT)
		snprintf(reason, REASON_MAX, "there is no direct read. %s", trial->note);
}

/* How far a count is from where it must be: a gap after one count, and a gap before another. */
static double
distance(uint64_t before, uint64_t count, uint64_t after, int64_t gap)
{
	int64_t early = (int64_t)(before - count) + gap, late = (int64_t)(count - after) + gap;

	return (double)(early > 0 ? early : late > 0 ? late : 0);
}

/* Only the kernel has the count of page faults, so a read of all three events is a read(2). */
void
verify_registers(struct bench *bench)
{
	const int64_t gap = GAP_ROUNDS * LOAD_INSTRUCTIONS - REORDERING;
	uint64_t before[3], one[2], both[2], after[3];
	char reason[REASON_MAX] = "";
	double worst = 0;

	/* Tried first, as the lcore's group would compete with the trial's for the counters. */
	rte_pmu_event_try("instructions", note_if_indirect, reason);
	if (bench_open(bench, "registers", "instructions,cycles,page-faults", "instructions") &&
	    reason[0] != '\0')
		bench_give_up(bench, reason);
	for (unsigned int i = 0; i < COMPARISONS && bench_prepare(bench, LOAD_LOOP); i++) {
		bench_call(bench, rte_pmu_read_group(before, 3));
		/* After a sleep the kernel has set the counters anew, and perhaps other ones. */
		if (i % 3 == 2)
			load_run(&bench->load, LOAD_SLEEP, 1);
		load_run(&bench->load, LOAD_LOOP, GAP_ROUNDS);
		bench_call(bench, rte_pmu_try_read(0, &one[0]));
		bench_call(bench, rte_pmu_try_read_ordered(1, &one[1]));
		bench_call(bench, rte_pmu_read_group(both, 2));
		load_run(&bench->load, LOAD_LOOP, GAP_ROUNDS);
		if (!bench_call(bench, rte_pmu_read_group(after, 3)))
			break;
		for (unsigned int event = 0; event < 2; event++) {
			int64_t least = event == 0 ? gap : 1;
			double off = bench_worse(
				distance(before[event], one[event], after[event], least),
				distance(before[event], both[event], after[event], least), 0);

			if (off > 0 && worst == 0) {
				bench_keep(bench, event, "event");
				bench_keep(bench, (double)before[event], "read(2) before");
				bench_keep(bench, (double)one[event], "rte_pmu_try_read");
				bench_keep(bench, (double)both[event], "rte_pmu_read_group");
				bench_keep(bench, (double)after[event], "read(2) after");
			}
			worst = bench_worse(worst, off, 0);
		}
	}
	bench_judge(bench, worst, 0, 0, 0);
}

/* Every step is judged, since an error at the wrap may be made up for in the total. */
void
verify_wrap(struct bench *bench)
{
	uint64_t last = 0, now = 0;
	double worst = NAN, done = 0, worst_at = 0;

	if (bench_open(bench, "instructions-across-wrap", "instructions", "instructions"))
		bench_call(bench, rte_pmu_try_read(bench->index, &last));
	for (; done < 0x1p32 + STEP && bench_prepare(bench, LOAD_LOOP); last = now) {
		double step;

		load_run(&bench->load, LOAD_LOOP, STEP_ROUNDS);
		bench_call(bench, rte_pmu_try_read(bench->index, &now));
		step = bench_worse(worst, (double)(int64_t)(now - last), STEP);
		done += STEP;
		worst_at = step != worst ? done : worst_at;
		worst = step;
	}
	if (done > 0) {
		bench_keep(bench, done, "instructions run");
		bench_keep(bench, (double)now, "last count");
		bench_keep(bench, worst_at, "end of the worst step");
	}
	bench->result.note = "this wraps a counter of 32 bits; one of 48 would take hours";
	bench_judge(bench, worst, STEP, 0.999 * STEP, 1.05 * STEP);
}
