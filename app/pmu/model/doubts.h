/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef DOUBTS_H
#define DOUBTS_H

/* Warnings about figures that were read well enough, but are inexact or cannot be true. */

#include "model/model.h"

/* The entry is the row's in the summary's "regions". */
void doubt_row(struct run *run, const struct row *row, const json_t *entry);

/* Of the events, over all lcores. */
void doubt_events(struct run *run);

#endif /* DOUBTS_H */
