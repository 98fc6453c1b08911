/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Whether the sockets' metrics follow a stream through memory. They count the whole machine, so
 * what they count in as long a sleep is taken off. No device can be driven from here.
 */

#include <math.h>
#include <string.h>
#include <time.h>

#include <rte_common.h>
#include <rte_pmu_socket.h>

#include "bench.h"
#include "stream.h"

#define MAX_EVENTS 16
#define LINE_BYTES 64
/* With more going on than this share of the stream, the stream could not be told from it. */
#define MOST_BACKGROUND 0.25

#define NO_DEVICE \
	"No device is driven. This shows that the events open and do not count the cores' " \
	"traffic, " \
	"and not that they count a device's."

/* Amounts are judged as shares of the stream's bytes, and energy as the watts of a socket. */
static const struct check {
	const char *name, *set;
	const char *metrics[4]; /* Those of them that the CPU has are added up. */
	double size; /* The bytes that one of their counts stands for, or 0 for energy. */
	bool writes;
	double expected, low, high;
	const char *limit;
} checks[] = {
	/* clang-format off */
	{ "memory-reads", "@memory", { "memory_read_bytes" }, 1, false, 1, 0.8, 1.9 },
	{ "memory-writes", "@memory", { "memory_write_bytes" }, 1, true, 1, 0.8, 2.9 },
	{ "memory-bytes", "@memory", { "memory_bytes" }, 1, false, 1, 0.8, 3.5 },
	{ "pcie-ignores-cores", "@io", { "pcie_write_bytes", "pcie_read_bytes" },
		1, true, 0, -0.3, 0.3, NO_DEVICE },
	{ "ddio-ignores-cores", "@io",
		{ "ddio_write_hits", "ddio_write_misses", "ddio_read_hits", "ddio_read_misses" },
		LINE_BYTES, true, 0, -0.3, 0.3, NO_DEVICE },
	{ "package-watts", "@energy", { "package_joules" }, 0, true, NAN, 1, 1000 },
	{ "dram-watts", "@energy", { "dram_joules" }, 0, true, NAN, 0.1, 400 },
	/* clang-format on */
};

/* A set's events so far, summed over the sockets. */
struct reading {
	unsigned int count, nb_counts;
	const char *names[MAX_EVENTS];
	double values[MAX_EVENTS];
	double seconds;
};

struct sum {
	const struct check *check;
	double value;
};

static double
now_seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static bool
take(struct bench *bench, struct rte_pmu_sockets *sockets, struct reading *reading)
{
	const struct rte_pmu_socket_count *count;

	*reading = (struct reading){ .seconds = now_seconds() };
	for (; (count = rte_pmu_sockets_read(sockets, reading->nb_counts)) != NULL;
	     reading->nb_counts++) {
		unsigned int at = 0;

		if (count->status < 0)
			return bench_give_up(bench, count->reason);
		if (count->running_ns < count->enabled_ns / 100 * 99)
			return bench_give_up(bench,
					     "another program is using the sockets' counters");
		while (at < reading->count && strcmp(reading->names[at], count->name) != 0)
			at++;
		if (at == MAX_EVENTS)
			continue;
		reading->count += at == reading->count;
		reading->names[at] = count->name;
		reading->values[at] += (double)count->count * count->scale;
	}
	return true;
}

static void
add_metric(const struct rte_pmu_metric *metric, void *arg)
{
	struct sum *sum = arg;

	for (size_t i = 0; i < RTE_DIM(sum->check->metrics); i++)
		if (strcmp(metric->name, sum->check->metrics[i] ?: "") == 0)
			sum->value = fmax(sum->value, 0) + metric->value;
}

/* The check's metrics between two readings, each second. NaN if this CPU has none of them. */
static double
rate_between(const struct check *check, const struct reading *from, const struct reading *to)
{
	struct sum sum = { check, NAN };
	double values[MAX_EVENTS];

	for (unsigned int i = 0; i < to->count; i++)
		values[i] = (to->values[i] - from->values[i]) / (to->seconds - from->seconds);
	rte_pmu_socket_metric_compute(to->names, values, to->count, add_metric, &sum);
	return sum.value;
}

static double
measure(struct bench *bench, const struct check *check, struct rte_pmu_sockets *sockets)
{
	struct reading start, busy, rested;
	double seconds, loaded, quiet;
	const char *reason;

	if (!take(bench, sockets, &start))
		return NAN;
	reason = stream_run(check->writes);
	if ((reason != NULL && !bench_give_up(bench, reason)) || !take(bench, sockets, &busy))
		return NAN;
	seconds = busy.seconds - start.seconds;
	loaded = rate_between(check, &start, &busy);
	if (isnan(loaded) && !bench_give_up(bench, "this CPU's set lacks that metric"))
		return NAN;
	bench_keep(bench, loaded, "each second of the stream");
	if (check->size == 0)
		return loaded * busy.count / busy.nb_counts;
	nanosleep(&(struct timespec){ (time_t)seconds, (long)(fmod(seconds, 1) * 1e9) }, NULL);
	if (!take(bench, sockets, &rested))
		return NAN;
	quiet = rate_between(check, &busy, &rested);
	bench_keep(bench, quiet, "each second of a sleep");
	bench_keep(bench, seconds, "seconds");
	if (quiet * seconds * check->size > MOST_BACKGROUND * STREAM_BYTES)
		bench_give_up(bench, "the rest of the machine moves too much data meanwhile");
	return (loaded - quiet) * seconds * check->size / STREAM_BYTES;
}

void
verify_sockets(struct bench *bench)
{
	for (const struct check *check = checks; check < checks + RTE_DIM(checks); check++) {
		struct rte_pmu_sockets *sockets = NULL;
		double seen = NAN;

		bench->result = (struct verify_result){ .name = check->name,
							.events = check->set,
							.note = check->limit ?: "",
							.readings = bench->readings };
		bench->note[0] = '\0';
		if (bench_call(bench, rte_pmu_sockets_open(check->set, &sockets)))
			seen = measure(bench, check, sockets);
		rte_pmu_sockets_close(sockets);
		bench_judge(bench, seen, check->expected, check->low, check->high);
	}
}
