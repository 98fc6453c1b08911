/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef REPORT_SOCKETS_H
#define REPORT_SOCKETS_H

/* The sockets' figures as text, in the same words for the report and for top. */

#include <jansson.h>

/* From a summary or a view. */
void sockets_text(FILE *f, const json_t *document);

#endif /* REPORT_SOCKETS_H */
