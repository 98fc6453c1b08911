/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef UNITS_H
#define UNITS_H

/* Numbers for people. Each gives "-" for NaN, and its text lasts for the expression that it is in.
 */

#include <stdint.h>

struct short_text {
	char text[40];
};

struct short_text units_count(double value); /* 0.0123, 12.3, 12345, 1.23M */
struct short_text units_time(double ns); /* 12.3 ns, 1.23 ms */
struct short_text units_share(double fraction); /* 12.3% */
struct short_text units_time_of_day(int64_t ns); /* 14:05:30.123456, in the local zone */
struct short_text units_date(int64_t ns); /* 2026-03-01 14:05:30 CET */

#endif /* UNITS_H */
