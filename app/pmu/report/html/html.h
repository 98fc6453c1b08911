/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef HTML_H
#define HTML_H

/* data.c: print a summary with detail as the JSON that script/data.js unpacks. */

#include "model/summary.h"

void html_put_data(const json_t *summary);

#endif /* HTML_H */
