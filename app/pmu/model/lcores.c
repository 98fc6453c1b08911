/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <string.h>

#include "model/causes.h"
#include "model/entries.h"
#include "model/lcores.h"
#include "model/outside.h"

const char *const time_parts[TIME_PARTS] = {
	[PART_WORK] = "work",
	[PART_IDLE] = "idle",
	[PART_ASLEEP] = "asleep",
	[PART_OFF_CPU] = "off_cpu",
	[PART_UNEXPLAINED] = "unexplained",
	[PART_OWN] = "own",
};

void
lcore_add_figures(struct run *run, struct lcore *lcore, const struct pmu_lcore_figures *figures,
		  struct region *region, int64_t end)
{
	const struct pmu_hang *hang = &figures->hang;

	if (figures->cpu >= 0)
		lcore->cpu = figures->cpu;
	if (figures->thread[0] != '\0')
		memcpy(lcore->thread, figures->thread, sizeof(lcore->thread));
	/* The process's other recording knows no state, and must not undo this one's. */
	if (figures->state == PMU_STATE_UNKNOWN)
		return;
	lcore->state = figures->state;
	pmu_lcore_sums_add(&lcore->sums, &figures->sums);
	free(lcore->hang);
	lcore->hang = NULL;
	if (lcore->state != PMU_STATE_HUNG)
		return;
	lcore->hang = cli_need(malloc(sizeof(*lcore->hang)));
	*lcore->hang = (struct call){
		.lcore = lcore,
		.region = region ?: run_region(run, "an unnamed region"),
		.time = end - (int64_t)fmin(ticks_to_ns(lcore, (double)hang->ticks), (double)end),
		.ticks = hang->ticks,
		.off_cpu = hang->off_cpu,
		.cpu = figures->cpu,
		.idle = hang->idle,
		.preempted = hang->off_cpu > 0,
		.ongoing = true,
		.most_missed = INFINITY,
	};
}

double
lcore_add_work(struct account *account, const struct row *part)
{
	const struct pmu_figure_sums *time = &pmu_row_figure(&part->stats, PMU_COLUMN_TIME)->sums;
	/* What is inside a plugin's burst is on another stopwatch, so it would count nowhere. */
	bool whole = part->stopwatch != STOPWATCH_NESTED && lcore_is_followed(part->lcore);
	double ticks = (double)(time->total - (whole ? 0 : RTE_MIN(time->inner, time->total)));

	account->work[part->stopwatch] += ticks;
	part->lcore->polled |= part->stats.sums.idle_calls > 0;
	return ticks;
}

/* The ticks that are known to be neither work nor empty polls. */
static double
lost_ticks(const struct lcore *lcore)
{
	return (double)lcore->sums.off_cpu + (double)lcore->sums.unexplained +
	       (double)lcore->sums.own;
}

/*
 * The most that can have been work. A plugin's rows are estimates and may come to a little more,
 * and the application's own include the time off the CPU.
 */
static double
room_for_work(const struct lcore *lcore)
{
	return fmax((double)lcore_elapsed(lcore) - lost_ticks(lcore), 0);
}

static double
work_on(const struct lcore *lcore, unsigned int stopwatch)
{
	double work = 0;

	for (unsigned int i = 0; i < PROCESS_MAX_RECORDINGS; i++)
		work = fmax(work, lcore->accounts[i].work[stopwatch]);
	return work;
}

double
lcore_fit(const struct row *row)
{
	double work = work_on(row->lcore, row->stopwatch), room = room_for_work(row->lcore);

	return lcore_is_followed(row->lcore) && work > room ? room / work : 1;
}

/* The plugin has one handle for laps, which is never the first. */
static bool
has_own_regions(const struct lcore *lcore)
{
	unsigned int used = 0;

	for (unsigned int stopwatch = 0; stopwatch < STOPWATCHES; stopwatch++)
		if (work_on(lcore, stopwatch) > 0)
			used += stopwatch <= STOPWATCH_NESTED + 1 ? 2 : 1;
	return used > 1;
}

/* Waiting for input that is not seen looks the same as working on it. */
static bool
input_is_unseen(const struct lcore *lcore, const double *shares)
{
	const struct pmu_lcore_sums *sums = &lcore->sums;
	uint64_t sent = lcore->sent > 0 ? lcore->sent : sums->received + sums->unseen;

	if (has_own_regions(lcore))
		return false;
	/* One that takes in a flood and sends only a few answers of its own is seen well enough. */
	if (sums->unseen > sent / 2 && sums->unseen > sums->received / 10)
		return true;
	return sums->received == 0 && !lcore->polled && lcore->state != PMU_STATE_HUNG &&
	       shares[PART_IDLE] > 0.5;
}

static void
divide_time(const struct lcore *lcore, double *shares)
{
	const struct pmu_lcore_sums *sums = &lcore->sums;
	double whole = fmax((double)lcore_elapsed(lcore), lost_ticks(lcore)), work = 0;
	uint64_t asleep = RTE_MIN(sums->asleep, sums->off_cpu);

	for (unsigned int stopwatch = 0; stopwatch < STOPWATCHES; stopwatch++)
		work = fmax(work, fmin(work_on(lcore, stopwatch), room_for_work(lcore)));
	shares[PART_WORK] = work / whole;
	shares[PART_IDLE] =
		fmax(fmin((double)sums->elapsed, whole) - lost_ticks(lcore) - work, 0) / whole;
	shares[PART_ASLEEP] = (double)asleep / whole;
	shares[PART_OFF_CPU] = (double)(sums->off_cpu - asleep) / whole;
	shares[PART_UNEXPLAINED] = (double)sums->unexplained / whole;
	shares[PART_OWN] = (double)sums->own / whole;
}

static void
tell_of_hang(struct run *run, const struct lcore *lcore)
{
	const struct call *hang = lcore->hang;
	bool has_region = strcmp(hang->region->name, NO_REGION) != 0;
	const char *where = lcore_is_followed(lcore) ? ", since its last call of " : ", in ";
	char *words = cli_format("%.3f s so far%s%s, and was %s its CPU",
				 ticks_to_ns(lcore, (double)hang->ticks) / 1e9,
				 has_region ? where : "", has_region ? hang->region->name : "",
				 hang->off_cpu > hang->ticks / 2 ? "off" : "on");

	RUN_WARN(run, "hung-lcore", "{Lcores} {has|have} been hung for {detail} for most of that.",
		 words, .lcore = &lcore->id);
	free(words);
	if (hang->ongoing && filter_has_region(&run->filter, hang->region->name))
		run_list_slow(run, hang);
}

static const char *
how_to_see(const struct lcore *lcore)
{
	if (lcore->process->sees_ring_calls)
		return "If the work comes from a ring that was taken for a mailbox, name the "
		       "pipeline's rings in RTE_PMU_RINGS. For any other, put "
		       "rte_pmu_region_begin() "
		       "and rte_pmu_region_end() round it.";
	return "If the work comes from an rte_ring, compile the program with $(pkg-config --cflags "
	       "libdpdk-pmu-ring) before DPDK's own flags. For any other, put "
	       "rte_pmu_region_begin() and rte_pmu_region_end() round it.";
}

static json_t *
ns_json(const struct lcore *lcore, bool known, uint64_t ticks)
{
	return summary_real(known ? ticks_to_ns(lcore, (double)ticks) : NAN);
}

json_t *
lcore_summarise(struct run *run, struct lcore *lcore)
{
	bool followed = lcore_is_followed(lcore), unseen = false;
	bool measured = lcore->rows.count > 0 || (followed && run->filter.regions == NULL);
	double busy = measured ? timeline_busy_share(lcore) : NAN;
	json_t *out = summary_place(lcore), *parts = followed ? json_object() : json_null();
	double shares[TIME_PARTS] = { [PART_OWN] = NAN };

	if (followed) {
		divide_time(lcore, shares);
		unseen = input_is_unseen(lcore, shares);
		if (unseen)
			busy = shares[PART_IDLE] = NAN;
		else if (busy > shares[PART_WORK])
			busy = shares[PART_WORK];
		for (unsigned int part = 0; part < TIME_PARTS; part++)
			json_object_set_new(parts, time_parts[part], summary_real(shares[part]));
	}
	if (lcore->hang != NULL)
		tell_of_hang(run, lcore);
	json_object_update_new(
		out,
		cli_need(json_pack(
			"{so so ss? sb so so so so so so so}", "cpu",
			lcore->cpu >= 0 ? json_integer(lcore->cpu) : json_null(), "thread",
			lcore->thread[0] != '\0' ? cli_json_string(lcore->thread) : json_null(),
			"state", followed ? pmu_state_names[lcore->state] : NULL, "measured",
			measured, "busy_share", summary_real(busy), "elapsed_ns",
			ns_json(lcore, measured || followed, lcore_elapsed(lcore)),
			"measuring_cost_ns", ns_json(lcore, lcore->pair_cost > 0, lcore->pair_cost),
			"off_cpu_ns", ns_json(lcore, followed, lcore->sums.off_cpu),
			"overhead_share", summary_real(shares[PART_OWN]), "time_shares", parts,
			"hang_ns",
			ns_json(lcore, followed || lcore->hang != NULL,
				lcore->hang != NULL ? lcore->hang->ticks : 0))));
	outside_add_to_lcore(run, lcore, out);
	causes_add_to_lcore(run, lcore, out);
	if (unseen)
		RUN_WARN(run, "input-unseen",
			 "The busy share of {lcores} is not known: where {its|their} packets come "
			 "from is not seen, so waiting for them cannot be told from working on "
			 "them. Only the time in transmit is counted. {detail}",
			 how_to_see(lcore), .lcore = &lcore->id);
	if (lcore->launched && !followed && !measured && run->filter.regions == NULL)
		RUN_WARN(run, "lcore-unseen",
			 lcore->process->header.was_dormant ?
				 "{Lcores} polled no queue while the plugin was on. If {it "
				 "was|they were} hung already, \"record -p PID --outside "
				 "--stacks\" shows where. {detail}" :
				 "{Lcores} ran, but {is|are} not measured: {it uses|they use} no "
				 "port or other queue that is seen. {detail}",
			 how_to_see(lcore), .lcore = &lcore->id);
	if (lcore->unwatched)
		RUN_WARN(run, "preemptions-unseen",
			 "Preemptions could not be seen, because the kernel allows this user no "
			 "perf events. \"dpdk-pmu check\" says how to allow them.");
	return out;
}
