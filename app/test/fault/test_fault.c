/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Every part of the public interface, with each system call and allocation failing in turn. */

#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <rte_log.h>

#include <rte_pmu_counter.h>
#include <rte_pmu_metric.h>
#include <rte_pmu_record.h>
#include <rte_pmu_region.h>
#include <rte_pmu_socket.h>
#include <rte_pmu_trace.h>

#include "base/library.h"
#include "group/lcore.h"
#include "inject.h"
#include "sweep.h"
#include "test_pmu_common.h"

#define PAGES 64

static char tree[PATH_MAX], run_dir[PATH_MAX];
static FILE *nowhere;
static unsigned int complaints; /* Lines of the log that name a setting. */

/* Whether a count has gone up by the pages touched, and what a new process takes besides. */
static bool
saw_pages(uint64_t count)
{
	return count >= PAGES && count < 32 * PAGES;
}

/* pmu_test_touch() would have its own mmap() failed. */
static __attribute__((no_sanitize_address)) void
touch(void)
{
	static char memory[PAGES][1 << 16] __rte_aligned(1 << 16);

	madvise(memory, sizeof(memory), MADV_NOHUGEPAGE);
	madvise(memory, sizeof(memory), MADV_DONTNEED);
	for (unsigned int i = 0; i < PAGES; i++)
		*(volatile char *)memory[i] = 1;
}

static void
describe(const struct rte_pmu_event *event)
{
	sweep_fact("%s on %s: %u %" PRIx64 " %" PRIx64 " %g %s %x", event->name, event->pmu,
		   event->type, event->config[0], event->config[1], event->scale, event->unit,
		   event->flags);
}

static int
listed(const struct rte_pmu_event *event, int status, void *arg __rte_unused)
{
	if (sweep_result("the listing", status))
		describe(event);
	return 0;
}

static void
name_events(void)
{
	static const char *const names[] = { "faults",	 "soft/heat/", "core/event=0x2e,umask=1/",
					     "stalls:k", "r1a8",       "cycles" };
	struct rte_pmu_event *event;

	setenv("RTE_PMU_SYSFS", tree, 1);
	for (size_t i = 0; i < RTE_DIM(names); i++) {
		if (!TRY(rte_pmu_event_resolve(names[i], RTE_PMU_CPU_ANY, &event)))
			return;
		describe(event);
		rte_pmu_event_free(event);
	}
}

static void
tried(const struct rte_pmu_trial *trial, void *arg __rte_unused)
{
	if (trial->status == 0 || *trial->note == '\0')
		sweep_fact("%s gave %d", trial->name, trial->status);
	else
		sweep_admitted();
}

static void
list_and_try_events(void)
{
	char model[64];

	TRY(rte_pmu_event_list("m*or-faults", listed, NULL));
	TRY(rte_pmu_event_try("page-faults,task-clock,tsc", tried, NULL));
	/* These have no failure to give, or fail anyway on a machine with no PMU. */
	rte_pmu_counter_count_avail();
	rte_pmu_metric_get_model(model, sizeof(model));
	sweep_fact("%s", rte_pmu_metric_set_get(0)->name);
}

/* A count that is missing must be an error, or a count with its reason. */
static void
count_for_sockets(void)
{
	const struct rte_pmu_socket_count *count;
	struct rte_pmu_sockets *sockets = NULL;
	unsigned int counted = 0, refused = 0;

	setenv("RTE_PMU_SYSFS", tree, 1);
	if (!TRY(rte_pmu_sockets_open("@energy,tsc,power/energy-ram/", &sockets)))
		return;
	for (unsigned int i = 0; (count = rte_pmu_sockets_read(sockets, i)) != NULL; i++) {
		counted += count->status == 0;
		refused += count->status < 0 && count->reason[0] != '\0';
	}
	if (refused > 0)
		sweep_admitted();
	else
		sweep_fact("%u counts", counted);
	free(sockets != NULL ? rte_pmu_sockets_take_line(sockets) : NULL);
	rte_pmu_sockets_close(sockets);
}

static void
read_events(void)
{
	uint64_t before = 0, after[3] = { 0 };

	if (!TRY(rte_pmu_init()))
		return;
	TRY_FACT(rte_pmu_add_event("page-faults"));
	TRY(rte_pmu_lcore_enable());
	TRY_FACT(rte_pmu_add_events("task-clock,tsc"));
	TRY(rte_pmu_read_group(after, 3));
	TRY(rte_pmu_try_read(0, &before));
	touch();
	TRY(rte_pmu_read_group(after, 3));
	sweep_fact("the pages were seen: %d", saw_pages(after[0] - before));
	rte_pmu_trace_read(0);
	rte_pmu_trace_group();
	TRY(rte_pmu_dump(nowhere));
	rte_pmu_fini();
}

static int
measure(void)
{
	int id = -1;

	TRY_FACT(rte_pmu_add_events("page-faults,task-clock"));
	TRY_FACT(id = rte_pmu_region_register("work"));
	TRY_FACT(rte_pmu_region_register_span(id, "part"));
	TRY(rte_pmu_region_set_sparse(RTE_PMU_REGION_ALL, 1));
	rte_pmu_region_begin(id);
	touch();
	rte_pmu_region_end(id, 32);
	return id;
}

/* The measuring calls return nothing, so their failures must show in the figures. */
static void
check_snapshot(void)
{
	const struct rte_pmu_region_stats *stats;
	struct rte_pmu_snapshot *snapshot;

	if (!TRY(rte_pmu_snapshot_take(&snapshot)))
		return;
	stats = rte_pmu_snapshot_get(snapshot, 0);
	if (stats == NULL || stats->mistakes > 0 || stats->unread_calls > 0 ||
	    stats->figures[1]->calls == 0)
		sweep_admitted();
	else
		sweep_fact("%" PRIu64 " items, %" PRIu64 " bursts, pages seen: %d and %d",
			   stats->items, rte_pmu_region_bursts(stats, 32),
			   saw_pages(stats->figures[1]->total),
			   saw_pages(rte_pmu_figure_percentile(stats->figures[1], 50)));
	rte_pmu_snapshot_free(snapshot);
}

static void
measure_regions(void)
{
	static const char *const queries[][2] = {
		{ "/pmu/info", NULL },	   { "/pmu/events", NULL },   { "/pmu/regions", NULL },
		{ "/pmu/region", "work" }, { "/pmu/figures", "0,0" }, { "/pmu/histogram", "0,0" },
	};
	int id;

	if (!TRY(rte_pmu_init()))
		return;
	id = measure();
	check_snapshot();
	for (size_t i = 0; i < RTE_DIM(queries) && sweep_ready(); i++) {
		int size = inject_telemetry(queries[i][0], queries[i][1]);

		if (size < 0)
			sweep_admitted();
		sweep_fact("%s has %d parts", queries[i][0], size);
	}
	rte_pmu_region_lap(-1, RTE_PMU_SPAN_IDLE, 0);
	rte_pmu_region_lap(id, 1, 8);
	TRY(rte_pmu_dump(nowhere));
	TRY(rte_pmu_region_reset());
	rte_pmu_fini();
}

static char *
source(void *arg __rte_unused)
{
	return strndup("[1]", 3);
}

static void
record(void)
{
	static bool has_source;
	struct fault_recording found;

	if (!TRY(rte_pmu_init()))
		return;
	has_source = has_source || TRY(rte_pmu_record_add_source("mine", source, NULL));
	TRY(rte_pmu_record_start(run_dir, 3600000));
	measure();
	check_snapshot();
	TRY(rte_pmu_record_stop());
	rte_pmu_fini();
	sweep_disarm();
	found = fault_recording_take(run_dir);
	sweep_fact("%u files, %u broken lines, %u regions, %lu items, %u sources, ended: %d",
		   found.files, found.broken_lines, found.regions, found.items, found.sources,
		   found.ended);
}

static void
finish_sampling(void)
{
	struct fault_recording found;

	touch();
	rte_pmu_sample_stop();
	TRY(rte_pmu_record_stop());
	rte_pmu_fini();
	sweep_disarm();
	found = fault_recording_take(run_dir);
	sweep_fact("%u broken lines, %u modules, sampled: %d, ended: %d", found.broken_lines,
		   found.modules, found.sampled > 0, found.ended);
}

static void
sample(void)
{
	if (!TRY(rte_pmu_init()))
		return;
	TRY(rte_pmu_sample_try("page-faults/1000"));
	TRY(rte_pmu_sample_start("page-faults", PAGES / 2));
	TRY(rte_pmu_record_start(run_dir, 3600000));
	finish_sampling();
}

/* A process applies its settings once and for good, so this applies them inside a reference. */
static void
apply_settings(void)
{
	static const char *const events[] = { "tsc", "page-faults", "context-switches:u", "dummy" };
	const char *const settings[][2] = {
		{ "RTE_PMU_EVENTS", "tsc,page-faults,context-switches:u,dummy" },
		{ "RTE_PMU_RECORD", run_dir },
		{ "RTE_PMU_INTERVAL", "3600s" },
		{ "RTE_PMU_SAMPLE", "page-faults/32" },
		{ "RTE_PMU_SPARSE", "1" },
	};
	bool in_place = true;
	uint64_t values[2];

	if (!TRY(rte_pmu_init()))
		return;
	for (size_t i = 0; i < RTE_DIM(settings); i++)
		setenv(settings[i][0], settings[i][1], 1);
	complaints = 0;
	pmu_lock();
	pmu_settings_apply();
	pmu_unlock();
	for (size_t i = 0; i < RTE_DIM(settings); i++)
		unsetenv(settings[i][0]);
	for (unsigned int i = 0; i < pmu_nb_events(); i++)
		in_place &= strcmp(pmu_events[i]->event->name, events[i]) == 0;
	sweep_fact("each event has its own index: %d", in_place);
	/* The third event is refused in any case. */
	if (complaints > 1)
		sweep_admitted();
	sweep_fact("%u events, %u complaints", pmu_nb_events(), complaints);
	TRY(rte_pmu_read_group(values, RTE_DIM(values)));
	sweep_disarm();
	finish_sampling();
}

static void
overflowed(struct rte_pmu_counter *counter __rte_unused, uint64_t count __rte_unused,
	   void *arg __rte_unused)
{
}

static void
count_outside_the_group(void)
{
	const struct rte_pmu_counter_conf confs[] = {
		{ .target = RTE_PMU_TARGET_PROCESS, .id = getpid() },
		{ .notify = RTE_PMU_NOTIFY_FD, .period = 1 << 20 },
		{ .notify = RTE_PMU_NOTIFY_SIGNAL,
		  .signal = SIGRTMIN,
		  .period = 1 << 20,
		  .callback = overflowed },
	};
	struct rte_pmu_counter *counters[RTE_DIM(confs)] = { NULL };
	struct rte_pmu_count count = { 0 };
	int64_t acked = 0;

	for (size_t i = 0; i < RTE_DIM(confs); i++) {
		TRY(rte_pmu_counter_open("page-faults", &confs[i], &counters[i]));
		if (confs[i].period != 0) {
			TRY(rte_pmu_counter_set_period(counters[i], PAGES));
			TRY(rte_pmu_counter_refresh(counters[i], 100));
		}
		TRY(rte_pmu_counter_enable(counters[i]));
	}
	for (size_t i = 0; i < RTE_DIM(confs); i++)
		TRY(rte_pmu_counter_reset(counters[i]));
	touch();
	for (size_t i = 0; i < RTE_DIM(confs); i++) {
		TRY(rte_pmu_counter_disable(counters[i]));
		if (TRY(rte_pmu_counter_read(counters[i], &count)))
			describe(rte_pmu_counter_get_event(counters[i]));
		sweep_fact("the pages were seen: %d", saw_pages(count.count));
	}
	TRY(rte_pmu_counter_get_fd(counters[1]));
	TRY(acked = rte_pmu_counter_ack(counters[1]));
	sweep_fact("overflows by descriptor: %d", acked > 0);
	for (size_t i = 0; i < RTE_DIM(confs); i++)
		rte_pmu_counter_close(counters[i]);
}

#define SWEEP_CASE(name, scenario) \
	static int name(void) \
	{ \
		return sweep(scenario); \
	}

SWEEP_CASE(a_fault_in_resolving_is_a_clean_error, name_events)
SWEEP_CASE(a_fault_in_listing_or_trying_is_a_clean_error, list_and_try_events)
SWEEP_CASE(a_fault_in_reading_is_a_clean_error, read_events)
SWEEP_CASE(a_fault_in_regions_or_telemetry_is_a_clean_error, measure_regions)
SWEEP_CASE(a_fault_in_recording_is_a_clean_error, record)
SWEEP_CASE(a_fault_in_sampling_is_a_clean_error, sample)
SWEEP_CASE(a_fault_in_applying_settings_is_logged, apply_settings)
SWEEP_CASE(a_fault_in_a_counter_is_a_clean_error, count_outside_the_group)

static int
a_fault_in_counting_for_sockets_is_a_clean_error(void)
{
	PMU_TEST_SKIP_UNLESS(geteuid() == 0, "only root is sure to count for a whole CPU");
	return sweep(count_for_sockets);
}

static ssize_t
count_complaints(void *cookie __rte_unused, const char *text, size_t len)
{
	complaints += memmem(text, len, "PMU: RTE_PMU_", strlen("PMU: RTE_PMU_")) != NULL;
	return (ssize_t)len;
}

static int
setup(void)
{
	/* A folder has no text. */
	static const char *const files[][2] = {
		{ "" },
		{ "core" },
		{ "core/type", "8" },
		{ "core/cpus", "0-1023" },
		{ "core/format" },
		{ "core/format/event", "config:0-7" },
		{ "core/format/umask", "config:8-15" },
		{ "core/events" },
		{ "core/events/stalls", "event=0xa3,umask=4" },
		{ "soft" },
		{ "soft/type", "9" },
		{ "soft/cpumask", "0" },
		{ "soft/format" },
		{ "soft/format/event", "config1:0-7" },
		{ "soft/events" },
		{ "soft/events/heat", "event=2" },
		{ "soft/events/heat.scale", "0.5" },
		{ "soft/events/heat.unit", "C" },
		{ "soft/events/heat.snapshot", "1" },
		{ "power" },
		{ "power/type", "1" },
		{ "power/cpumask", "0" },
		{ "power/format" },
		{ "power/format/event", "config1:0-7" },
		{ "power/events" },
		{ "power/events/energy-pkg", "event=2" },
		{ "power/events/energy-ram", "event=3" },
	};

	PMU_TEST_STEP(fault_dir_create());
	snprintf(tree, sizeof(tree), "%s/sysfs", fault_dir);
	snprintf(run_dir, sizeof(run_dir), "%s/run", fault_dir);
	for (size_t i = 0; i < RTE_DIM(files); i++) {
		char path[2 * PATH_MAX];
		FILE *f;

		snprintf(path, sizeof(path), "%s/%s", tree, files[i][0]);
		f = files[i][1] != NULL ? fopen(path, "w") : NULL;
		TEST_ASSERT(f != NULL ? fputs(files[i][1], f) >= 0 && fclose(f) == 0 :
					mkdir(path, 0700) == 0,
			    "%s: %s", path, strerror(errno));
	}
	nowhere = fopencookie(NULL, "w", (cookie_io_functions_t){ .write = count_complaints });
	TEST_ASSERT_NOT_NULL(nowhere, "%s", strerror(errno));
	setvbuf(nowhere, NULL, _IONBF, 0);
	return rte_openlog_stream(nowhere);
}

static void
teardown(void)
{
	rte_openlog_stream(NULL);
	fclose(nowhere);
	fault_dir_remove();
}

static struct unit_test_suite suite = {
	.suite_name = "faults",
	.setup = setup,
	.teardown = teardown,
	.unit_test_cases = {
		TEST_CASE(a_fault_in_resolving_is_a_clean_error),
		TEST_CASE(a_fault_in_listing_or_trying_is_a_clean_error),
		TEST_CASE(a_fault_in_reading_is_a_clean_error),
		TEST_CASE(a_fault_in_regions_or_telemetry_is_a_clean_error),
		TEST_CASE(a_fault_in_recording_is_a_clean_error),
		TEST_CASE(a_fault_in_sampling_is_a_clean_error),
		TEST_CASE(a_fault_in_applying_settings_is_logged),
		TEST_CASE(a_fault_in_a_counter_is_a_clean_error),
		TEST_CASE(a_fault_in_counting_for_sockets_is_a_clean_error),
		TEST_CASES_END(),
	},
};

static int
test_fault(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_fault_autotest, test_fault);
