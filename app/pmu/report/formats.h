/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef FORMATS_H
#define FORMATS_H

/* A summary, printed on stdout. */

#include "model/summary.h"

void report_brief(const json_t *summary);
void report_text(const json_t *summary);
void report_csv(const json_t *summary);
void report_html(const json_t *summary); /* Needs a summary with detail. */

/*
 * report.c: load a run and print it in the format with that place in report_formats. Returns the
 * summary, or NULL after saying why not. The filter and the folder of symbols may be NULL.
 */
extern const char *const report_formats[];
json_t *report_run(const char *path, int format, const struct filter *filter, const char *symbols);

/* csv.c: one cell. Text that a spreadsheet would take for a formula gets an apostrophe first. */
void csv_text(const char *text);
void csv_value(const json_t *value);

#endif /* FORMATS_H */
