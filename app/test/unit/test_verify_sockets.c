/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The sockets' checks of "check --verify", on scripted sockets that are healthy or tell one lie. */

#include <sched.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <rte_pmu_socket.h>

#include "base/clock.h"
#include "test.h"
#include "verify/stream.h"
#include "verify/verify.h"

#define SOCKETS 2
#define MIB (1.0 / (1 << 20))

/* What each event counts on socket 0 for a byte read or written, and on each socket in a second. */
struct event {
	const char *set, *name;
	double read, written, idle;
};

static const struct event healthy[] = {
	{ "@memory", "imc_read", MIB, MIB, 1 },	  { "@memory", "imc_write", 0, MIB, 1 },
	{ "@io", "iio_write", 0, 0, 1000 },	  { "@io", "iio_read", 0, 0, 1000 },
	{ "@io", "cha_write_hit", 0, 0, 100 },	  { "@io", "cha_write_miss", 0, 0, 100 },
	{ "@energy", "rapl_package", 0, 0, 700 }, { "@energy", "rapl_dram", 0, 0, 20 },
};

static struct event events[RTE_DIM(healthy)];
static double bytes_read, bytes_written;
static uint64_t start_ns;
static const char *open_set;
static char verdicts[VERIFY_NB_VERDICTS][256];

#define WRAPPED(name) typeof(name) __wrap_##name, __real_##name
WRAPPED(stream_run);
WRAPPED(rte_pmu_sockets_open);
WRAPPED(rte_pmu_sockets_read);

const char *
__wrap_stream_run(bool writes)
{
	*(writes ? &bytes_written : &bytes_read) += STREAM_BYTES;
	usleep(20000);
	return NULL;
}

int
__wrap_rte_pmu_sockets_open(const char *list, struct rte_pmu_sockets **sockets)
{
	open_set = list;
	start_ns = pmu_now_ns(CLOCK_MONOTONIC);
	*sockets = NULL;
	return 0;
}

const struct rte_pmu_socket_count *
__wrap_rte_pmu_sockets_read(struct rte_pmu_sockets *sockets __rte_unused, unsigned int index)
{
	static struct rte_pmu_socket_count count = { .scale = 1e-6 };
	double seconds = (double)(pmu_now_ns(CLOCK_MONOTONIC) - start_ns) / 1e9;

	for (unsigned int i = 0; i < SOCKETS * RTE_DIM(events); i++) {
		const struct event *event = &events[i / SOCKETS];
		double moved = event->read * bytes_read + event->written * bytes_written;

		if (strcmp(event->set, open_set) != 0 || index-- > 0)
			continue;
		count.name = event->name;
		count.count =
			(uint64_t)(((i % SOCKETS == 0) * moved + event->idle * seconds) * 1e6);
		return &count;
	}
	return NULL;
}

static void
note_verdict(const struct verify_result *result, void *arg __rte_unused)
{
	char *names = verdicts[result->verdict];

	snprintf(names + strlen(names), sizeof(verdicts[0]) - strlen(names), "%s%s",
		 names[0] != '\0' ? " " : "", result->name);
}

static int
each_lie_fails_its_own_checks(void)
{
	static const struct {
		struct event lie; /* In place of the healthy one with its name. */
		const char *wrong, *not_counted;
	} cases[] = {
		{ { "", "" }, "", "" },
		{ { "@memory", "imc_read" }, "memory-reads memory-bytes", "" },
		{ { "@memory", "imc_read", 2 * MIB, 2 * MIB }, "memory-reads", "" },
		{ { "@memory", "imc_write", 0, MIB / 2 }, "memory-writes", "" },
		{ { "@io", "iio_write", 0, 0.25 }, "pcie-ignores-cores", "" },
		{ { "@io", "cha_write_miss", 0, 1.0 / 64 }, "ddio-ignores-cores", "" },
		{ { "@energy", "rapl_package" }, "package-watts", "" },
		{ { "@energy", "rapl_dram", 0, 0, 5000 }, "dram-watts", "" },
		{ { "@memory", "imc_write", 0, MIB, 1e4 }, "", "memory-writes memory-bytes" },
		{ { "none", "rapl_dram" }, "", "dram-watts" },
	};
	cpu_set_t none = { 0 };

	for (size_t c = 0; c < RTE_DIM(cases); c++) {
		for (size_t i = 0; i < RTE_DIM(events); i++)
			events[i] = strcmp(healthy[i].name, cases[c].lie.name) == 0 ? cases[c].lie :
										      healthy[i];
		memset(verdicts, 0, sizeof(verdicts));
		TEST_ASSERT_SUCCESS(
			verify_run(VERIFY_SOCKETS, sched_getcpu(), &none, note_verdict, NULL),
			"no CPU");
		TEST_ASSERT(strcmp(verdicts[VERIFY_WRONG], cases[c].wrong) == 0 &&
				    strcmp(verdicts[VERIFY_NOT_COUNTED], cases[c].not_counted) == 0,
			    "case %zu: wrong: %s; not counted: %s", c, verdicts[VERIFY_WRONG],
			    verdicts[VERIFY_NOT_COUNTED]);
	}
	return TEST_SUCCESS;
}

/* No core moves 64 GB a second to or from memory, and flushes it too. */
static int
the_stream_goes_to_memory(void)
{
	for (int writes = 0; writes < 2; writes++) {
		uint64_t start = pmu_now_ns(CLOCK_THREAD_CPUTIME_ID), ns;

		if (__real_stream_run(writes) != NULL)
			return TEST_SKIPPED;
		ns = pmu_now_ns(CLOCK_THREAD_CPUTIME_ID) - start;
		printf("%.1f ns a line\n", (double)ns * 64 / STREAM_BYTES);
		TEST_ASSERT(ns > STREAM_BYTES / 64, "it took under a nanosecond a line");
	}
	return TEST_SUCCESS;
}

static int
test_verify_sockets(void)
{
	static struct unit_test_suite suite = {
		.suite_name = "the sockets' known loads",
		.unit_test_cases = { TEST_CASE(each_lie_fails_its_own_checks),
				     TEST_CASE(the_stream_goes_to_memory), TEST_CASES_END() },
	};

	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(verify_sockets_autotest, test_verify_sockets)
