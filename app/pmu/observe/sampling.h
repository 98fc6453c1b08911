/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef OBSERVE_SAMPLING_H
#define OBSERVE_SAMPLING_H

#include "observe/part.h"

/* Sampled stacks: of the threads that a board asks for, or with no board of all the observer's. */
extern const struct part sampling_part;

#endif /* OBSERVE_SAMPLING_H */
