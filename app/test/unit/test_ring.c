/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Against the real kernel, with page faults at known addresses and times. */

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <rte_cycles.h>

#include "sample/ring.h"
#include "test_pmu_region_common.h"

#define FAULTS 1000

struct shared {
	struct {
		uint64_t before, after;
	} faults[FAULTS];
	char *pages;
};

static int
open_faults(struct pmu_ring *ring, pid_t pid, size_t bytes, bool switches)
{
	struct pmu_event event;
	union pmu_attr attr;

	PMU_TEST_OK(pmu_event_resolve("page-faults:u", RTE_PMU_CPU_ANY, &event));
	pmu_event_attr(&event, &attr);
	attr.perf.sample_period = 1;
	attr.perf.context_switch = switches;
	/* 56 bytes, which do not divide a page, so records wrap round the ring's end. */
	attr.perf.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
				PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD;
	PMU_TEST_OK(pmu_ring_open(ring, &event, &attr, pid, -1, bytes));
	return TEST_SUCCESS;
}

static struct shared *
shared_create(void)
{
	const int prot = PROT_READ | PROT_WRITE;
	struct shared *shared =
		mmap(NULL, sizeof(*shared), prot, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	size_t size = (size_t)FAULTS * getpagesize();

	shared->pages = mmap(NULL, size, prot, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise(shared->pages, size, MADV_NOHUGEPAGE);
	return shared;
}

static void
fault(struct shared *shared, size_t page)
{
	shared->faults[page].before = rte_rdtsc_precise();
	*(volatile char *)&shared->pages[page * getpagesize()] = 1;
	shared->faults[page].after = rte_rdtsc_precise();
}

/* Each record of one of the pages must be the next, and be timed within its fault. */
static int
take_faults(struct pmu_ring *ring, const struct shared *shared, pid_t pid, size_t *next)
{
	uint64_t slack = rte_get_tsc_hz() / 1000000;
	struct pmu_ring_record record;

	while (pmu_ring_next(ring, &record)) {
		size_t page = (record.address - (uintptr_t)shared->pages) / getpagesize();

		if (record.type != PERF_RECORD_SAMPLE || page >= FAULTS)
			continue;
		PMU_TEST_IS(page, (*next)++);
		TEST_ASSERT(record.pid == (uint32_t)pid && record.tid == (uint32_t)pid &&
				    record.ip != 0 && record.nb_rest == 1 && record.rest[0] == 1,
			    "the fields of page %zu are wrong", page);
		PMU_TEST_WITHIN(record.tsc, shared->faults[page].before - slack,
				shared->faults[page].after + slack);
	}
	return TEST_SUCCESS;
}

static int
records_that_wrap_round_the_ring_are_whole(void)
{
	struct shared *shared = shared_create();
	struct pmu_ring ring;
	size_t next = 0;

	PMU_TEST_NEEDS_PERF();
	PMU_TEST_STEP(open_faults(&ring, 0, getpagesize(), false));
	for (size_t page = 0; page < FAULTS; page++) {
		fault(shared, page);
		if (page % 10 == 9)
			PMU_TEST_STEP(take_faults(&ring, shared, getpid(), &next));
	}
	PMU_TEST_IS(next, FAULTS);
	PMU_TEST_IS(ring.lost, 0);
	pmu_ring_close(&ring);
	return TEST_SUCCESS;
}

static int
another_process_has_its_faults_timed_by_the_tsc(void)
{
	struct shared *shared = shared_create();
	struct pmu_ring ring;
	size_t next = 0;
	int go[2];
	pid_t child;

	PMU_TEST_NEEDS_PERF();
	TEST_ASSERT(pipe(go) == 0 && (child = fork()) >= 0, "no child");
	if (child == 0) {
		close(go[1]);
		if (read(go[0], &(char){ 0 }, 1) != 0)
			_exit(1);
		for (size_t page = 0; page < FAULTS; page++) {
			fault(shared, page);
			usleep(page % 100 == 0 ? 10000 : 0);
		}
		_exit(0);
	}
	PMU_TEST_STEP(open_faults(&ring, child, 256 << 10, false));
	close(go[0]);
	close(go[1]);
	waitpid(child, NULL, 0);
	PMU_TEST_STEP(take_faults(&ring, shared, child, &next));
	PMU_TEST_IS(next, FAULTS);
	pmu_ring_close(&ring);
	return TEST_SUCCESS;
}

static int
other_kinds_of_record_have_their_thread_and_time(void)
{
	uint64_t before, after, out = 0, in = 0;
	struct pmu_ring_record record;
	struct pmu_ring ring;

	PMU_TEST_NEEDS_PERF();
	PMU_TEST_STEP(open_faults(&ring, 0, 64 << 10, true));
	before = rte_rdtsc_precise();
	usleep(20000);
	after = rte_rdtsc_precise();
	while (pmu_ring_next(&ring, &record)) {
		if (record.type != PERF_RECORD_SWITCH || record.tsc < before || record.tsc > after)
			continue;
		PMU_TEST_IS(record.tid, gettid());
		if (!(record.misc & PERF_RECORD_MISC_SWITCH_OUT))
			in = record.tsc;
		else if (out == 0)
			out = record.tsc;
	}
	pmu_ring_close(&ring);
	PMU_TEST_WITHIN(in - out, rte_get_tsc_hz() * 19 / 1000, after - before);
	return TEST_SUCCESS;
}

static struct unit_test_suite suite = {
	.suite_name = "perf's ring",
	.unit_test_cases = {
		TEST_CASE(records_that_wrap_round_the_ring_are_whole),
		TEST_CASE(another_process_has_its_faults_timed_by_the_tsc),
		TEST_CASE(other_kinds_of_record_have_their_thread_and_time),
		TEST_CASES_END(),
	},
};

static int
test_ring(void)
{
	return unit_test_suite_runner(&suite);
}

REGISTER_TEST_COMMAND(ring_autotest, test_ring)
