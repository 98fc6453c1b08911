/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <time.h>
#include <unistd.h>

#include "read/input.h"

#define QUIET_MS 500
#define STEP_MS 100

static uint64_t expected, done;
static int64_t next_ms; /* 0 while nothing is expected. */
static bool shown;

static int64_t
now_ms(void)
{
	return clock_ns(CLOCK_MONOTONIC_COARSE) / 1000000;
}

void
progress_expect(uint64_t bytes)
{
	if (next_ms == 0)
		next_ms = isatty(STDERR_FILENO) ? now_ms() + QUIET_MS : INT64_MAX;
	expected += bytes;
}

void
progress_add(uint64_t bytes)
{
	done += bytes;
	if (next_ms == 0 || next_ms == INT64_MAX || now_ms() < next_ms)
		return;
	if (expected == 0)
		fprintf(stderr, "\rReading: %.0f MiB", (double)done / (1 << 20));
	else
		fprintf(stderr, "\rReading: %3.0f%% of %.0f MiB",
			100.0 * (double)RTE_MIN(done, expected) / (double)expected,
			(double)expected / (1 << 20));
	next_ms = now_ms() + STEP_MS;
	shown = true;
}

void
progress_end(void)
{
	if (shown)
		fputs("\r\033[K", stderr);
	expected = done = 0;
	next_ms = 0;
	shown = false;
}
