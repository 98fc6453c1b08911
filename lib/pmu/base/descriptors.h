/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_DESCRIPTORS_H
#define PMU_DESCRIPTORS_H

/*
 * Descriptors that the library keeps for itself share a table with the application's, which may
 * know nothing of them. It may need most of its limit, and it may close them and reuse their
 * numbers. So they go where its own seldom reach, and their users check that they are still theirs.
 */

#include <stdbool.h>

/*
 * A copy of a new descriptor, in the top quarter of the numbers that RLIMIT_NOFILE allows, or past
 * the first few thousand. It passes over those that the callback, which may be NULL, refuses.
 * Returns -EMFILE if there is no room there, or the application's own have reached that quarter.
 */
int pmu_descriptor_copy_far(int fd, bool (*refuses)(int number));

#endif /* PMU_DESCRIPTORS_H */
