/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef AMOUNTS_H
#define AMOUNTS_H

/* Numbers for people. NaN gives "-". A text lasts for the expression that it is in. */

struct short_text {
	char text[40];
};

struct short_text units_count(double value); /* 0.0123, 12.3, 12345, 1.23M */
struct short_text units_time(double ns); /* 12.3 ns, 1.23 ms */
struct short_text units_share(double fraction); /* 12.3% */

#endif /* AMOUNTS_H */
