/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef FINDINGS_TOLL_H
#define FINDINGS_TOLL_H

/* What a cause of stalls and noise took from the lcores, and whether that matters. */

#include "findings/rule.h"

/* It fills 1,024 descriptors at 1 Mpps. */
#define LONG_STALL_NS 1e6

/* What one cause did to the worst lcore. */
struct toll {
	const json_t *top; /* The costliest stalls or noise, with a culprit if any has one. */
	const char *culprit; /* Its culprit, or "". */
	double count, total_ns, longest_ns;
};

/* Mark the lcores, and give the finding its evidence. False if the cause matters to none. */
bool find_toll(const struct inquiry *inquiry, struct finding *finding, const char *cause,
	       struct toll *toll);

#endif /* FINDINGS_TOLL_H */
