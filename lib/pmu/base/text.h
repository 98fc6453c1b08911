/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_TEXT_H
#define PMU_TEXT_H

/* Names, numbers and times as users write them, whatever the application's locale is. */

#include <stdbool.h>
#include <stdint.h>

#define PMU_BLANKS " \t\r\n"

/* Names are the same in any case, and with '-' for '_'. */
char pmu_name_fold(char c);
bool pmu_name_equal(const char *a, const char *b);

/* What follows the prefix in name, or NULL if name does not start with it. */
const char *pmu_name_after(const char *name, const char *prefix);

/* Decimal or 0x hex. Returns what follows it, or NULL if there is none or it overflows. */
const char *pmu_parse_number(const char *text, uint64_t *value);

/*
 * "2.5s", "300ms", "10us", "2m", "1h", "17d" or "17d 4h", in nanoseconds below 2^61. A number with
 * no unit is so many times bare_ns, or is refused if that is 0.
 */
bool pmu_parse_duration(const char *text, int64_t bare_ns, int64_t *ns);

/* Bytes below 2^61, such as "500M" or "1.5 GiB". As for du, K and KiB are 1024, and KB is 1000. */
bool pmu_parse_size(const char *text, uint64_t *bytes);

/* Yes or no, in any of the usual words. False for anything else. */
bool pmu_parse_switch(const char *text, bool *on);

/* One "3" or "0-7" of a list with commas. Returns the start of the next, or NULL. */
const char *pmu_parse_range(const char *text, uint64_t *first, uint64_t *last);

#endif /* PMU_TEXT_H */
