/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef TERMINAL_H
#define TERMINAL_H

/* Between the files of the report as text. */

#include "report/words.h"

#define COUNT(object, key) units_count(doc_number(object, key)).text
#define TIME(object, key) units_time(doc_number(object, key)).text
#define SHARE(object, key) units_share(doc_number(object, key)).text
#define TIME_OF_DAY(object, key) units_time_of_day(doc_integer(object, key)).text
#define PLACE(object) units_place(object).text

static inline const char *
plural(const json_t *entry, const char *key)
{
	return doc_number(entry, key) == 1 ? "" : "s";
}

/* terminal.c */
void terminal_heading(const json_t *summary);
void terminal_outside(const json_t *summary);
void terminal_counters(const json_t *summary, bool by_lcore);
void terminal_sources(const json_t *summary);
void terminal_splits(const json_t *region);
void terminal_functions(const json_t *summary);

/* terminal_lines.c */
void terminal_line(unsigned int indent, const char *fmt, ...) __rte_format_printf(2, 3);
void terminal_calls(unsigned int indent, const json_t *calls, size_t most);

/* A new string: an event's name, its unit, and whether it is an estimate. */
char *terminal_label(const char *name, const json_t *figure);

/* terminal_findings.c */
void terminal_findings(const json_t *summary);

/* A shallow copy of the summary, less the "warnings" that its findings cover. */
json_t *terminal_without_repeats(const json_t *summary);

/* terminal_pipeline.c */
void terminal_pipeline(const json_t *summary);

/* terminal_ports.c */
void terminal_queues(const json_t *summary);
void terminal_drops(const json_t *summary, bool in_full);

/* terminal_stalls.c */
void terminal_stalls(const json_t *summary);

#endif /* TERMINAL_H */
