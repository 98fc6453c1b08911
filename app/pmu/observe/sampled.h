/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef OBSERVE_SAMPLED_H
#define OBSERVE_SAMPLED_H

/* The stacks of one lcore since its last line. A zeroed one is empty. */

#include "symbols/symbols.h"
#include "table.h"

struct sampled_stacks {
	TABLE(struct used) places;
	json_t *counts; /* As the line has them. */
	size_t nb_frames;
};

/* Returns whether there are now as many as a line should have. */
bool sampled_add(struct sampled_stacks *stacks, const struct stack *stack);

/* Wait for their names, up to a moment of CLOCK_MONOTONIC. */
void sampled_await_names(const struct sampled_stacks *stacks, struct symbols *symbols,
			 uint64_t deadline);

/*
 * Add them to a `samples` line, with such names as have been found, and clear them. The numbers of
 * places and texts hold from line to line, so that storage can add lines up. The object, which
 * starts empty, keeps those of the texts.
 */
void sampled_put(struct sampled_stacks *stacks, json_t *text_numbers, json_t *line);
void sampled_clear(struct sampled_stacks *stacks);

#endif /* OBSERVE_SAMPLED_H */
