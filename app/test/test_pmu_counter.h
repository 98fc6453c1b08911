/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef TEST_PMU_COUNTER_H
#define TEST_PMU_COUNTER_H

/* What the suites of rte_pmu_counter.h share. */

#include <stdlib.h>
#include <sys/wait.h>

#include <rte_pmu_counter.h>

#include "test_pmu_common.h"

#if defined(__powerpc64__) && defined(__LITTLE_ENDIAN__)
#define PMU_TEST_HAS_EBB 1
#else
#define PMU_TEST_HAS_EBB 0
#endif

#define PMU_TEST_NEEDS_EBB() \
	do { \
		PMU_TEST_SKIP_UNLESS(PMU_TEST_HAS_EBB ? pmu_test_has_pmu() : false, \
				     "it needs a POWER PMU"); \
		PMU_TEST_SKIP_UNLESS( \
			!pmu_test_qemu_is_new(), \
			"this QEMU interrupts the kernel too, which takes the PMU back"); \
	} while (0)

#define PMU_TEST_NEEDS_INTERRUPTS() \
	do { \
		PMU_TEST_NEEDS_PMU(); \
		PMU_TEST_SKIP_UNLESS(!pmu_test_guest_is("ppc64le"), \
				     "QEMU's POWER PMU does not interrupt"); \
		PMU_TEST_SKIP_UNLESS(!pmu_test_guest_is("riscv64") || !pmu_test_qemu_is_new(), \
				     "this QEMU's RISC-V PMU does not interrupt"); \
	} while (0)

/* Open and enable a counter, given the fields of its configuration. */
#define PMU_TEST_START(counter, event, ...) \
	do { \
		const struct rte_pmu_counter_conf conf_ = { __VA_ARGS__ }; \
		PMU_TEST_OK(rte_pmu_counter_open(event, &conf_, counter)); \
		PMU_TEST_OK(rte_pmu_counter_enable(*(counter))); \
	} while (0)

#define PMU_TEST_REFUSED(error, words, event, ...) \
	do { \
		const struct rte_pmu_counter_conf conf_ = { __VA_ARGS__ }; \
		struct rte_pmu_counter *counter_; \
		PMU_TEST_FAILS(rte_pmu_counter_open(event, &conf_, &counter_), error, words); \
	} while (0)

/* Read a counter that must be in a given state. */
#define PMU_TEST_READ(counter, figures, expected) \
	do { \
		PMU_TEST_OK(rte_pmu_counter_read(counter, figures)); \
		TEST_ASSERT_EQUAL((figures)->state, expected, "it is %d", (figures)->state); \
	} while (0)

static inline bool
pmu_test_guest_is(const char *name)
{
	const char *guest = getenv("GUEST");

	return pmu_test_in_guest() && guest != NULL && strcmp(guest, name) == 0;
}

/* Two of QEMU 10's PMUs do less than those of 7.2. */
static inline bool
pmu_test_qemu_is_new(void)
{
	const char *major = getenv("GUEST_QEMU");

	return pmu_test_in_guest() && major != NULL && strtol(major, NULL, 10) >= 10;
}

#endif /* TEST_PMU_COUNTER_H */
