/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include "observe/shares.h"

static struct share *
place_for(struct shares *shares, struct share key)
{
	for (unsigned int i = 0; i < shares->count; i++)
		if (shares->at[i].cause == key.cause && shares->at[i].culprit == key.culprit &&
		    shares->at[i].ip == key.ip)
			return &shares->at[i];
	if (shares->count + SUSPECTS >= MAX_SHARES && (key.culprit != NULL || key.ip != 0))
		return place_for(shares, (struct share){ .cause = key.cause });
	shares->at[shares->count] =
		(struct share){ .cause = key.cause, .culprit = key.culprit, .ip = key.ip };
	return &shares->at[shares->count++];
}

void
shares_add(struct shares *shares, const struct share *share)
{
	struct share *sum;

	if (share->ticks == 0)
		return;
	sum = place_for(shares, *share);
	sum->count += share->count;
	sum->ticks += share->ticks;
	if (share->longest > sum->longest) {
		sum->longest = share->longest;
		sum->longest_start = share->longest_start;
		sum->pid = sum->culprit != NULL ? share->pid : 0;
	}
}

struct share
shares_of(const struct shares *shares, unsigned int cause)
{
	struct share greatest = { .cause = cause };
	uint64_t count = 0, ticks = 0;

	for (unsigned int i = 0; i < shares->count; i++) {
		if (shares->at[i].cause != cause)
			continue;
		count += shares->at[i].count;
		ticks += shares->at[i].ticks;
		if (shares->at[i].ticks > greatest.ticks)
			greatest = shares->at[i];
	}
	/* The count of interrupts is read beside their name. */
	if (cause != PMU_CAUSE_INTERRUPTS)
		greatest.count = count;
	greatest.ticks = ticks;
	return greatest;
}
