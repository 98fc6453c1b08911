/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef REPORT_OUTSIDE_H
#define REPORT_OUTSIDE_H

/* A process that was seen from outside, as text, in the same words for the report and for top. */

#include "report/units.h"

/* Takes a paragraph over. */
typedef void (*outside_put)(const void *arg, unsigned int indent, char *text);

/* The process is an entry of the document's "outside". */
void outside_text(const json_t *document, const json_t *process, outside_put put, const void *arg);

#endif /* REPORT_OUTSIDE_H */
