/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Sampling, as far as the recording's lines. */

#include <glob.h>
#include <limits.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include <jansson.h>

#include <rte_lcore.h>
#include <rte_pmu_record.h>

#include "base/atomic.h"
#include "test_pmu_counter.h"

/* More samples than a ring holds. */
#define FLOOD 10000

static char dir[PATH_MAX];
static json_t *lines;

static int
set_up(void)
{
	snprintf(dir, sizeof(dir), "%s/pmu-samples-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	TEST_ASSERT_NOT_NULL(mkdtemp(dir), "%s", dir);
	lines = json_array();
	return rte_pmu_init();
}

static void
tear_down(void)
{
	rte_pmu_fini();
	json_decref(lines);
	rmdir(dir);
}

/* Move the recording into lines. */
static int
load(void)
{
	char pattern[PATH_MAX + 2];
	json_t *line;
	glob_t found;
	FILE *f;

	snprintf(pattern, sizeof(pattern), "%s/*", dir);
	TEST_ASSERT(glob(pattern, 0, NULL, &found) == 0 && found.gl_pathc == 1, "no one file");
	f = fopen(found.gl_pathv[0], "r");
	json_array_clear(lines);
	while ((line = json_loadf(f, JSON_DISABLE_EOF_CHECK, NULL)) != NULL)
		json_array_append_new(lines, line);
	fclose(f);
	unlink(found.gl_pathv[0]);
	globfree(&found);
	return TEST_SUCCESS;
}

static int
finish(void)
{
	PMU_TEST_OK(rte_pmu_record_stop());
	return load();
}

static uint64_t
number(const json_t *line, const char *key)
{
	return json_integer_value(json_object_get(line, key));
}

static bool
has(const json_t *line, const char *key, const char *text)
{
	return strcmp(json_string_value(json_object_get(line, key)) ?: "", text) == 0;
}

struct sum {
	uint64_t samples, lost, throttled, lines, errors;
};

/* An lcore's lines with a period, and of their samples those in a range of addresses. */
static struct sum
add_up_in(unsigned int lcore, uint64_t period, const void *start, const void *end)
{
	struct sum sum = { 0 };
	json_t *line, *count;
	const char *key;
	size_t i;

	json_array_foreach(lines, i, line) {
		if (!has(line, "type", "samples") || number(line, "lcore") != lcore ||
		    number(line, "period") != period)
			continue;
		sum.lines++;
		sum.lost += number(line, "lost");
		sum.throttled += number(line, "throttled");
		sum.errors += json_object_get(line, "error") != NULL;
		json_object_foreach(json_object_get(line, "addresses"), key, count) {
			uintptr_t address = strtoull(key, NULL, 16);

			if (address >= (uintptr_t)start && address < (uintptr_t)end)
				sum.samples += json_integer_value(count);
		}
	}
	return sum;
}

static struct sum
add_up(uint64_t period)
{
	return add_up_in(rte_lcore_id(), period, NULL, (void *)UINTPTR_MAX);
}

/* The linker marks the ends of each one's section. */
#define BUSY_FUNCTION(name) \
	extern const char __start_##name##_text[], __stop_##name##_text[]; \
	static __attribute__((noinline, section(#name "_text"))) void name(void) \
	{ \
		pmu_test_spin(100000); \
	}

BUSY_FUNCTION(most)
BUSY_FUNCTION(rest)

static uint64_t
cpu_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * UINT64_C(1000000000) + now.tv_nsec;
}

static unsigned int worked_on;

/* Whichever function is behind its share of the time runs next. A guest's time is dear. */
static int
work_three_to_one(void *arg __rte_unused)
{
	uint64_t spent[2] = { 0 }, total = pmu_test_in_guest() ? 100000000 : 600000000;

	worked_on = rte_lcore_id();
	if (rte_eal_lcore_role(worked_on) == ROLE_NON_EAL)
		PMU_TEST_OK(rte_pmu_lcore_enable());
	while (spent[0] + spent[1] < total) {
		bool behind = spent[0] <= 3 * spent[1];
		uint64_t start = cpu_time();

		for (unsigned int i = 0; i < 20; i++)
			(behind ? most : rest)();
		spent[!behind] += cpu_time() - start;
	}
	return TEST_SUCCESS;
}

static int
sample_three_to_one(const char *event)
{
	uint64_t period = pmu_test_in_guest() ? 100003 : 250007;
	struct sum in_most, in_rest;

	PMU_TEST_OK(rte_pmu_record_start(dir, 20));
	PMU_TEST_OK(rte_pmu_sample_start(event, period));
	PMU_TEST_STEP(pmu_test_on_lcore(work_three_to_one, NULL));
	PMU_TEST_STEP(finish());
	in_most = add_up_in(worked_on, period, __start_most_text, __stop_most_text);
	in_rest = add_up_in(worked_on, period, __start_rest_text, __stop_rest_text);
	printf("%s: %" PRIu64 " and %" PRIu64 " samples\n", event, in_most.samples,
	       in_rest.samples);
	PMU_TEST_WITHIN(in_most.samples + in_rest.samples, 500, UINT64_MAX);
	PMU_TEST_WITHIN(1000 * in_most.samples / (in_most.samples + in_rest.samples), 700, 800);
	TEST_ASSERT(in_most.lines > 1, "the samples are all in one interval");
	return TEST_SUCCESS;
}

static int
cpu_clock_finds_where_the_time_goes(void)
{
	return sample_three_to_one("cpu-clock");
}

static int
cycles_find_where_the_time_goes(void)
{
	PMU_TEST_NEEDS_INTERRUPTS();
	return sample_three_to_one("cycles");
}

static bool
file_has_build_id(const char *path, const char *hex)
{
	static char start[4096];
	size_t len = strlen(hex) / 2;
	FILE *f = fopen(path, "r");
	unsigned char id[64];

	if (f == NULL || fread(start, sizeof(start), 1, f) != 1 || len > sizeof(id))
		abort();
	fclose(f);
	for (size_t i = 0; i < len; i++)
		id[i] = strtoul((char[]){ hex[2 * i], hex[2 * i + 1], '\0' }, NULL, 16);
	return len >= 8 && memmem(start, sizeof(start), id, len) != NULL;
}

static int
the_module_map_places_the_program_and_gives_its_build_id(void)
{
	uintptr_t address = (uintptr_t)__start_most_text;
	unsigned int found = 0;
	char path[PATH_MAX];
	json_t *line;
	size_t i;

	TEST_ASSERT_NOT_NULL(realpath("/proc/self/exe", path), "%s", strerror(errno));
	PMU_TEST_OK(rte_pmu_sample_start("cpu-clock", 1000000));
	PMU_TEST_OK(rte_pmu_record_start(dir, 10));
	usleep(30000);
	PMU_TEST_STEP(finish());
	json_array_foreach(lines, i, line) {
		if (!has(line, "type", "module") || address < number(line, "start") ||
		    address >= number(line, "end"))
			continue;
		TEST_ASSERT(has(line, "path", path), "it is not %s", path);
		TEST_ASSERT(file_has_build_id(path,
					      json_string_value(json_object_get(line, "build_id"))),
			    "another build id");
		found++;
	}
	PMU_TEST_WITHIN(found, 1, 1);
	return TEST_SUCCESS;
}

/* Not pmu_test_touch(): TSan takes page faults of its own at each mmap(). */
static __attribute__((no_sanitize("address", "thread"))) void
touch(unsigned int pages)
{
	static char memory[1 << 16] __rte_aligned(1 << 16);

	while (pages-- > 0) {
		madvise(memory, sizeof(memory), MADV_DONTNEED);
		*(volatile char *)memory = 1;
	}
}

static RTE_ATOMIC(bool) gate_shut;
static RTE_ATOMIC(unsigned int) arrivals;

static char *
wait_at_gate(void *arg __rte_unused)
{
	rte_atomic_fetch_add_explicit(&arrivals, 1, rte_memory_order_seq_cst);
	while (rte_atomic_load_explicit(&gate_shut, rte_memory_order_seq_cst))
		usleep(1000);
	return NULL;
}

/* More than a ring holds, at a rate that the control thread keeps up with. */
static int
flood_behind_a_blocked_source(unsigned int afterwards)
{
	struct sum sum;

	gate_shut = true;
	arrivals = 0;
	PMU_TEST_OK(rte_pmu_record_start(dir, 10));
	while (rte_atomic_load_explicit(&arrivals, rte_memory_order_seq_cst) == 0)
		usleep(1000);
	for (unsigned int part = 0; part < 10; part++) {
		touch(FLOOD / 10);
		usleep(50000);
	}
	rte_atomic_store_explicit(&gate_shut, false, rte_memory_order_seq_cst);
	while (afterwards > 0 && rte_atomic_load_explicit(&arrivals, rte_memory_order_seq_cst) < 2)
		usleep(1000);
	touch(afterwards);
	PMU_TEST_STEP(finish());
	sum = add_up(1);
	PMU_TEST_WITHIN(sum.lost, 0, 0);
	PMU_TEST_WITHIN(sum.samples + sum.lost, FLOOD + afterwards, FLOOD + afterwards + 500);
	return TEST_SUCCESS;
}

static int
a_blocked_source_loses_no_sample(void)
{
	PMU_TEST_OK(rte_pmu_record_add_source("gate", wait_at_gate, NULL));
	PMU_TEST_OK(rte_pmu_sample_start("page-faults", 1));
	PMU_TEST_STEP(flood_behind_a_blocked_source(100));
	PMU_TEST_STEP(flood_behind_a_blocked_source(0));

	/* What is lost with no recording is not the next one's loss. */
	touch(FLOOD);
	PMU_TEST_OK(rte_pmu_record_start(dir, 0));
	touch(100);
	PMU_TEST_STEP(finish());
	PMU_TEST_WITHIN(add_up(1).lost, 0, 0);
	PMU_TEST_WITHIN(add_up(1).samples, 100, 600);
	return TEST_SUCCESS;
}

static int
throttling_is_recorded(void)
{
	int rate;

	PMU_TEST_NEEDS_GUEST();
	rate = pmu_test_sysctl_set("perf_event_max_sample_rate", 1000);
	PMU_TEST_OK(rte_pmu_record_start(dir, 0));
	PMU_TEST_OK(rte_pmu_sample_start("cpu-clock", 50000));
	pmu_test_spin(40000000);
	pmu_test_sysctl_set("perf_event_max_sample_rate", rate);
	PMU_TEST_STEP(finish());
	PMU_TEST_WITHIN(add_up(50000).throttled, 3, 50);
	PMU_TEST_WITHIN(add_up(50000).samples, 3, 100);
	return TEST_SUCCESS;
}

static int
a_sample_event_that_never_gets_a_counter_is_an_error(void)
{
	char name[32];

	PMU_TEST_SKIP_UNLESS(pmu_test_guest_is("arm64"), "it needs the arm64 guest's PMU");
	for (int event = 0x11, ret = 0; ret >= 0; event++) {
		snprintf(name, sizeof(name), "r%x", event + 1);
		ret = rte_pmu_add_event(name);
	}
	PMU_TEST_OK(rte_pmu_lcore_enable());
	PMU_TEST_OK(rte_pmu_record_start(dir, 0));
	PMU_TEST_OK(rte_pmu_sample_start("instructions", 100000));
	pmu_test_spin(10000000);
	PMU_TEST_STEP(finish());
	PMU_TEST_WITHIN(add_up(100000).errors, 1, 1);
	return TEST_SUCCESS;
}

static int
samples_keep_their_period_when_sampling_starts_afresh(void)
{
	PMU_TEST_OK(rte_pmu_record_start(dir, 3600000));
	PMU_TEST_OK(rte_pmu_sample_start("page-faults", 50));
	touch(1000);
	rte_pmu_sample_stop();
	touch(1000);
	PMU_TEST_OK(rte_pmu_sample_start("page-faults", 100));
	touch(500);
	PMU_TEST_STEP(finish());
	PMU_TEST_WITHIN(add_up(50).samples, 20, 21);
	PMU_TEST_WITHIN(add_up(100).samples, 5, 6);
	return TEST_SUCCESS;
}

static int
a_refusal_names_its_cause_and_stopping_frees_the_rings(void)
{
	unsigned int mappings = pmu_test_perf_mappings();

	PMU_TEST_FAILS(rte_pmu_sample_start("cpu-clock", 0), -EINVAL, "period must be");
	PMU_TEST_FAILS(rte_pmu_sample_start("cpu-clock", 1000), -EINVAL, "nanoseconds");
	PMU_TEST_FAILS(rte_pmu_sample_start("tsc", 100000), -ENOTSUP, "cannot interrupt");
	PMU_TEST_FAILS(rte_pmu_sample_start("cpu-clok", 100000), -ENODEV, "cpu-clock");
	PMU_TEST_OK(rte_pmu_sample_start("cpu-clock", 1000000));
	PMU_TEST_FAILS(rte_pmu_sample_start("cpu-clock", 1000000), -EALREADY, "already");
	PMU_TEST_WITHIN(pmu_test_perf_mappings() - mappings, rte_lcore_count(), rte_lcore_count());
	rte_pmu_sample_stop();
	PMU_TEST_WITHIN(pmu_test_perf_mappings(), mappings, mappings);
	return TEST_SUCCESS;
}

static int
start_sampling(void *arg __rte_unused)
{
	return rte_pmu_sample_start("page-faults", 10);
}

static int
the_main_lcore_is_sampled_whichever_thread_starts_it(void)
{
	PMU_TEST_OK(rte_pmu_record_start(dir, 0));
	PMU_TEST_OK(pmu_test_on_thread(start_sampling, NULL));
	touch(1000);
	PMU_TEST_STEP(finish());
	PMU_TEST_WITHIN(add_up(10).samples, 100, 110);
	return TEST_SUCCESS;
}

static char *
give_once(void *arg)
{
	const char **text = arg;
	char *copy = *text != NULL ? strdup(*text) : NULL;

	*text = NULL;
	return copy;
}

/* A key's value in the first line of a type. */
static json_t *
first_value(const char *type, const char *key)
{
	json_t *line;
	size_t i;

	json_array_foreach(lines, i, line)
		if (has(line, "type", type))
			return json_object_get(line, key);
	return NULL;
}

static int
a_source_that_gives_no_json_is_named_as_the_cause(void)
{
	static const char *text = "{\"a\":";

	PMU_TEST_OK(rte_pmu_record_add_source("cut", give_once, &text));
	PMU_TEST_OK(rte_pmu_record_start(dir, 3600000));
	PMU_TEST_FAILS(rte_pmu_record_stop(), -EBADMSG, "cut gave text that is not JSON");
	PMU_TEST_STEP(load());
	/* A lost interval would be put down to the disk. */
	PMU_TEST_WITHIN(json_integer_value(first_value("interval", "lost")), 0, 0);
	TEST_ASSERT(
		has(first_value("source", "data"), "not_json", "unexpected token near end of file"),
		"the recording lacks the reason");
	return TEST_SUCCESS;
}

static int
a_source_may_give_any_uint64(void)
{
	static const char *text = "18446744073709551615";

	PMU_TEST_OK(rte_pmu_record_add_source("big", give_once, &text));
	PMU_TEST_OK(rte_pmu_record_start(dir, 3600000));
	PMU_TEST_STEP(finish());
	TEST_ASSERT(json_number_value(first_value("source", "data")) == 0x1p64, "it is not there");
	return TEST_SUCCESS;
}

#define CASE(fn) TEST_CASE_ST(set_up, tear_down, fn)

static struct unit_test_suite suite = {
	.suite_name = "sampling",
	.setup = pmu_test_needs_perf,
	.unit_test_cases = {
		CASE(cpu_clock_finds_where_the_time_goes),
		CASE(cycles_find_where_the_time_goes),
		CASE(the_module_map_places_the_program_and_gives_its_build_id),
		CASE(a_blocked_source_loses_no_sample),
		CASE(throttling_is_recorded),
		CASE(a_sample_event_that_never_gets_a_counter_is_an_error),
		CASE(samples_keep_their_period_when_sampling_starts_afresh),
		CASE(a_refusal_names_its_cause_and_stopping_frees_the_rings),
		CASE(the_main_lcore_is_sampled_whichever_thread_starts_it),
		CASE(a_source_that_gives_no_json_is_named_as_the_cause),
		CASE(a_source_may_give_any_uint64),
		TEST_CASES_END(),
	},
};

static int
run(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(pmu_sample_autotest, run)
