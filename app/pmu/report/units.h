/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef UNITS_H
#define UNITS_H

/* A summary's times, figures and places for people, in the manner of amounts.h. */

#include "amounts.h"
#include "model/summary.h"

/* In the local zone, and after the date if units_start() was given a run of several days. */
struct short_text units_time_of_day(int64_t ns); /* 14:05:30.123456 */
struct short_text units_span_of_day(int64_t start, int64_t end); /* 14:05:30.123 to 14:05:31.123 */
struct short_text units_date(int64_t ns); /* 2026-03-01 14:05:30 CET */

/* What the raw values of a summary's figure or counter stand for. */
struct unit {
	double factor;
	struct short_text (*format)(double value);
};

struct unit units_of(const json_t *figure);
struct unit units_of_event(const json_t *region, const char *event); /* For tsc, time. */
struct short_text units_amount(const json_t *entry, const char *key, struct unit unit);
struct short_text units_of_span(const json_t *region, const json_t *span, const char *event);

/* The unit to name beside an event, or "" if it has none or its values show it. */
const char *units_name(const json_t *figure);

bool units_has_estimate(const json_t *region); /* Whether any of its events is one. */

/* An Rx queue's greatest depth: as a share of its size or NaN, and as "12 of 512". */
double units_fullness(const json_t *queue);
struct short_text units_depth(const json_t *queue);

struct short_text units_metric(const json_t *region, const char *metric);

/* Whole numbers in full, and others to six digits, since their meaning is not known. */
struct short_text units_plain(const json_t *number);

/* An entry's lcore: "3", "all", or "4242/3" if units_start() was given several processes. */
void units_start(const json_t *summary);
struct short_text units_place(const json_t *entry);
char *units_source(const json_t *entry); /* A new string, with the pid in the same case. */
bool units_same_place(const json_t *a, const json_t *b);

#endif /* UNITS_H */
