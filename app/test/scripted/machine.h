/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef SCRIPTED_MACHINE_H
#define SCRIPTED_MACHINE_H

/* Set-ups that give a case a sysfs tree, a fresh scripted kernel and the library in use. */

#include "kernel.h"
#include "test_pmu_common.h"

int machine_icelake(void);
int machine_old_arm(void); /* Under a kernel from before user access. */
int machine_hybrid(void); /* cpu_core has CPUs 0 to 15, and cpu_atom 16 to 23. */
int machine_server(void); /* Two sockets, with uncore PMUs on CPUs 0 and 28. */
void machine_stop(void);
void machine_remove(void); /* Only its sysfs tree. */

#define ICELAKE_CASE(fn) TEST_CASE_ST(machine_icelake, machine_stop, fn)
#define SERVER_CASE(fn) TEST_CASE_ST(machine_server, machine_stop, fn)
#define HYBRID_CASE(fn) TEST_CASE_ST(machine_hybrid, machine_stop, fn)

/* How many lines that the library has logged in this process hold these words. */
unsigned int machine_log_count(const char *words);

#define READS(index, expected) \
	do { \
		uint64_t count_ = 0, expected_ = (expected); \
		PMU_TEST_OK(rte_pmu_try_read(index, &count_)); \
		PMU_TEST_WITHIN(count_, expected_, expected_); \
	} while (0)

#endif /* SCRIPTED_MACHINE_H */
