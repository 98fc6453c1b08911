/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef TEST_PMU_COMMON_H
#define TEST_PMU_COMMON_H

/* What the PMU suites share. Whatever serves as an oracle asks the kernel, not the library. */

#include <errno.h>
#include <inttypes.h>
#include <stdbool.h>
#include <string.h>

#include <rte_pmu.h>

#include "test.h"

/* A case that starts with the library in use and no events. */
#define PMU_TEST_CASE(fn) TEST_CASE_ST(rte_pmu_init, rte_pmu_fini, fn)

#define PMU_TEST_SKIP_UNLESS(cond, reason) \
	do { \
		if (!(cond)) { \
			printf("skipped: %s\n", reason); \
			return TEST_SKIPPED; \
		} \
	} while (0)

/* For a case that times a miss in a cache or a TLB, which ASan's own instructions would hide. */
#ifdef __SANITIZE_ADDRESS__
#define PMU_TEST_NEEDS_PLAIN_CODE() PMU_TEST_SKIP_UNLESS(0, "ASan's checks outlast a miss")
#else
#define PMU_TEST_NEEDS_PLAIN_CODE() ((void)0)
#endif

#define PMU_TEST_NEEDS_PMU() \
	PMU_TEST_SKIP_UNLESS(pmu_test_has_pmu(), "no hardware PMU that this user may open")
#define PMU_TEST_NEEDS_PERF() \
	PMU_TEST_SKIP_UNLESS(pmu_test_has_perf(), "this user may not open perf events")
#define PMU_TEST_NEEDS_GUEST() \
	PMU_TEST_SKIP_UNLESS(pmu_test_in_guest(), "it changes a sysctl, so it runs only in a " \
						  "guest")

/* A call to the library that gives no error. */
#define PMU_TEST_OK(call) \
	do { \
		int got_ = (call); \
		TEST_ASSERT(got_ >= 0, "%s gave %d: %s", #call, got_, rte_pmu_last_error()); \
	} while (0)

/* One that gives this error, with these words in its explanation. */
#define PMU_TEST_FAILS(call, error, words) \
	do { \
		int got_ = (call); \
		TEST_ASSERT(got_ == (error) && strstr(rte_pmu_last_error(), words) != NULL, \
			    "%s gave %d: %s", #call, got_, rte_pmu_last_error()); \
	} while (0)

#define PMU_TEST_WITHIN(value, low, high) \
	do { \
		uint64_t got_ = (value), low_ = (low), high_ = (high); \
		TEST_ASSERT(got_ >= low_ && got_ <= high_, \
			    "%s is %" PRIu64 ", not %" PRIu64 " to %" PRIu64, #value, got_, low_, \
			    high_); \
	} while (0)

/* Pass a helper's failure or skip on. */
#define PMU_TEST_STEP(call) \
	do { \
		int result_ = (call); \
		if (result_ != TEST_SUCCESS) \
			return result_; \
	} while (0)

/* scripted/host.c runs some suites over the scripted kernel, and adds counters to their events. */
#ifdef PMU_TEST_SCRIPTED
#include "scripted/kernel.h"
extern unsigned int pmu_test_added_counters;
#define pmu_test_spin kernel_work
#else
#define PMU_TEST_SCRIPTED 0
#define pmu_test_added_counters 0

/* Run exactly so many instructions: an even number, at least 2. */
static __rte_always_inline void
pmu_test_spin(uint64_t instructions)
{
	uint64_t rounds = instructions / 2;

#if defined(__x86_64__)
	__asm__ volatile("1: dec %0\n jnz 1b" : "+r"(rounds) : : "cc", "memory");
#elif defined(__aarch64__)
	__asm__ volatile("1: subs %0, %0, 1\n b.ne 1b" : "+r"(rounds) : : "cc", "memory");
#elif defined(__riscv)
	__asm__ volatile("1: addi %0, %0, -1\n bnez %0, 1b" : "+r"(rounds) : : "memory");
#elif defined(__powerpc64__)
	__asm__ volatile("1: addic. %0, %0, -1\n bne 1b" : "+r"(rounds) : : "cr0", "xer", "memory");
#else
	/* Only roughly, on an architecture that has no direct read to check. */
	while (rounds-- > 0)
		__asm__ volatile("" : : : "memory");
#endif
}
#endif

/* Take exactly so many page faults, once this code has itself been paged in. */
void pmu_test_touch(unsigned int pages);

/* A user-space event on the calling thread, opened with no help from the library, or -errno. */
int pmu_test_open(uint32_t type, uint64_t config);
uint64_t pmu_test_count(int fd);

bool pmu_test_has_perf(void);
bool pmu_test_has_pmu(void);

/* A set-up that skips a suite where no event can be opened. */
int pmu_test_needs_perf(void);

/* Whether DPDK_PMU_GUEST=1 says that the machine is ours to change. */
bool pmu_test_in_guest(void);

/* kernel.NAME, or -ENOENT. Setting one aborts outside a guest, and gives the old value. */
int pmu_test_sysctl(const char *name);
int pmu_test_sysctl_set(const char *name, int value);

/* Run a function on another lcore and wait: a worker, or a registered thread if there is none. */
int pmu_test_on_lcore(int (*fn)(void *), void *arg);

/* The same on a new thread that is no lcore. */
int pmu_test_on_thread(int (*fn)(void *), void *arg);

/* Run a case in a child process, where the library starts out of use. A crash is a failure. */
int pmu_test_in_child(int (*fn)(void));

/* Become "nobody" for good, if root. */
int pmu_test_drop_privileges(void);

/* Run a case as an ordinary user, in a child with the library in use. */
int pmu_test_as_user(int (*fn)(void));

/* Goes up by one for each read(2) of the thread, its own apart. -1 if the kernel does not say. */
long pmu_test_read_calls(void);

/* What the process holds now. */
unsigned int pmu_test_descriptors(void);
unsigned int pmu_test_perf_mappings(void);

/* Whether rte_pmu_dump() prints these words. */
bool pmu_test_dump_has(const char *words);

/* Whether a step on a command line, "NAME" or "NAME=VALUE", has this name. */
static inline bool
is_step(const char *step, const char *name)
{
	return strcspn(step, "=") == strlen(name) && strncmp(step, name, strlen(name)) == 0;
}

#endif /* TEST_PMU_COMMON_H */
