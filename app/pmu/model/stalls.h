/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef STALLS_H
#define STALLS_H

/*
 * The library and an observer each tell of a stall, in either order and not always in one interval.
 * So a stall waits here for a while, and enters the model once, with the best that is known of it.
 */

#include "model/model.h"

/*
 * Add a stall whose `why` is known, as of a time in its recording. If the other has told of it
 * already, *stall becomes the two together.
 */
void stalls_add(struct run *run, struct call *stall, bool is_observers, int64_t now);

/* The observer's latest word on a stall that has not ended. */
void stalls_add_ongoing(struct run *run, const struct call *stall);

/* There is no more input. This comes before the lcores and the drops are summarised. */
void stalls_settle(struct run *run);

#endif /* STALLS_H */
