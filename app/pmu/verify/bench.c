/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include <rte_common.h>

#include "bench.h"

bool
bench_give_up(struct bench *bench, const char *reason)
{
	if (bench->note[0] == '\0')
		snprintf(bench->note, sizeof(bench->note), "%s", reason);
	return false;
}

/* An error is no wrong count: the library has said that it has none. */
bool
bench_call(struct bench *bench, int ret)
{
	return ret < 0 ? bench_give_up(bench, rte_pmu_last_error()) : bench->note[0] == '\0';
}

bool
bench_open(struct bench *bench, const char *name, const char *events, const char *event)
{
	bench->result = (struct verify_result){
		.name = name,
		.events = events,
		.event = event,
		.note = "",
		.readings = bench->readings,
	};
	bench->note[0] = '\0';
	bench->in_use = bench_call(bench, rte_pmu_init());
	if (!bench->in_use || !bench_call(bench, rte_pmu_add_events(events)))
		return false;
	bench->index = event != NULL ? rte_pmu_add_event(event) : 0;
	return bench_call(bench, bench->index) && bench_call(bench, rte_pmu_lcore_enable()) &&
	       bench_call(bench, rte_pmu_region_set_sparse(RTE_PMU_REGION_ALL, 1));
}

bool
bench_prepare(struct bench *bench, enum load_kind kind)
{
	const char *reason = load_prepare(&bench->load, kind);

	return reason != NULL ? bench_give_up(bench, reason) : bench->note[0] == '\0';
}

bool
bench_move(struct bench *bench, int cpu)
{
	cpu_set_t set;

	if (cpu < 0)
		return bench_give_up(bench, "there is no second CPU of this kind to move to");
	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return sched_setaffinity(0, sizeof(set), &set) == 0 ||
	       bench_give_up(bench, "the thread may not move to another CPU");
}

const struct rte_pmu_region_stats *
bench_region(struct bench *bench, enum load_kind kind, unsigned long rounds,
	     struct rte_pmu_snapshot **snapshot)
{
	int id = rte_pmu_region_register("verify");
	const struct rte_pmu_region_stats *stats;

	*snapshot = NULL;
	if (!bench_call(bench, id) || !bench_call(bench, rte_pmu_region_reset()) ||
	    !bench_prepare(bench, kind))
		return NULL;
	rte_pmu_region_begin(id);
	load_run(&bench->load, kind, rounds);
	rte_pmu_region_end(id, 1);
	if (!bench_call(bench, rte_pmu_snapshot_take(snapshot)))
		return NULL;
	stats = rte_pmu_snapshot_get(*snapshot, 0);
	if (stats != NULL && stats->unread_calls == 0)
		return stats;
	bench_give_up(bench, "the region could not read its events");
	return NULL;
}

void
bench_metrics(struct bench *bench, const struct bench_load *load, unsigned int runs,
	      rte_pmu_metric_cb cb, void *arg)
{
	char model[64], text[RTE_MAX_NUM_GROUP_EVENTS + 1][64];
	double values[RTE_DIM(text)] = { 0 };
	const char *names[RTE_DIM(text)];
	unsigned int count = 0;

	while (runs-- > 0 && bench->note[0] == '\0') {
		struct rte_pmu_snapshot *snapshot;
		const struct rte_pmu_region_stats *stats =
			bench_region(bench, load->kind, load->rounds, &snapshot);

		for (count = 0; stats != NULL && count < stats->nb_figures; count++) {
			const struct rte_pmu_figure *figure = stats->figures[count];

			snprintf(text[count], sizeof(text[count]), "%s", figure->name);
			names[count] = text[count];
			values[count] += (double)figure->total * figure->scale;
		}
		rte_pmu_snapshot_free(snapshot);
	}
	if (count == 0)
		return;
	for (unsigned int i = 0; i < count; i++)
		bench_keep(bench, values[i], "%s: %s", load->name, names[i]);
	rte_pmu_metric_get_model(model, sizeof(model));
	rte_pmu_metric_compute(model, names, values, count, cb, arg);
}

void
bench_keep(struct bench *bench, double value, const char *fmt, ...)
{
	struct verify_reading *reading;
	va_list args;

	if (bench->result.nb_readings == RTE_DIM(bench->readings))
		return;
	reading = &bench->readings[bench->result.nb_readings++];
	reading->value = value;
	va_start(args, fmt);
	vsnprintf(reading->name, sizeof(reading->name), fmt, args);
	va_end(args);
}

void
bench_close(struct bench *bench)
{
	if (bench->in_use)
		rte_pmu_fini();
	bench->in_use = false;
}

void
bench_judge(struct bench *bench, double seen, double expected, double low, double high)
{
	struct verify_result *result = &bench->result;

	bench_close(bench);
	result->expected = expected;
	result->low = low;
	result->high = high;
	result->seen = seen;
	result->verdict =
		isfinite(seen) && seen >= low && seen <= high ? VERIFY_RIGHT : VERIFY_WRONG;
	if (bench->note[0] != '\0') {
		result->verdict = VERIFY_NOT_COUNTED;
		result->note = bench->note;
		result->seen = NAN;
	}
	bench->cb(result, bench->arg);
}

double
bench_worse(double first, double second, double expected)
{
	return fabs(first - expected) >= fabs(second - expected) ? first : second;
}
