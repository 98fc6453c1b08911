/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef EXPORT_H
#define EXPORT_H

/* A format is told each record as it is read, and prints on stdout. */

#include "model/summary.h"

struct exporter {
	struct observer observer;
	void (*begin)(void); /* May be NULL, as may end. */
	void (*end)(const json_t *summary);
};

extern const struct exporter export_csv, export_folded, export_perfetto;

/* The run that is being read. */
extern struct run *export_run;

/* Name the output, or NULL for stdout, and what is to be called once it is open, or NULL. */
void export_prepare(const char *path, void (*begin)(void));

/* Call before printing. The output is opened this late so that a bad RUN leaves it as it was. */
void export_start(void);

/* One interval's share of a row, as an entry of the summary's "regions". */
json_t *export_interval(const struct row *part, int64_t start, int64_t end);

#endif /* EXPORT_H */
