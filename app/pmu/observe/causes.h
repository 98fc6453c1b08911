/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef OBSERVE_CAUSES_H
#define OBSERVE_CAUSES_H

#include "observe/part.h"

/* The cause of each stall, and the noise. */
extern const struct part causes_part;

#endif /* OBSERVE_CAUSES_H */
