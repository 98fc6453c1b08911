/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef SCRIPTED_STEP_H
#define SCRIPTED_STEP_H

/* Interrupting the calling thread at a chosen instruction, by single steps. */

#include <stdbool.h>

/* The interruption comes once, in a signal handler, so many instructions from now. */
void step_begin(int steps, void (*interruption)(void));

/* Wait for it. False if it had not come yet. */
bool step_end(void);

#endif /* SCRIPTED_STEP_H */
