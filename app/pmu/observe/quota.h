/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef OBSERVE_QUOTA_H
#define OBSERVE_QUOTA_H

/* The CPU quotas over a thread: those of its cgroup and of each above it, of either version. */

#include <jansson.h>

#include "observe/task.h"

#define QUOTA_LEVELS 16

/* A zeroed one has not been read yet. */
struct quota {
	int list_fd; /* Of the thread's cgroups. */
	char *cgroup;
	unsigned int nb_levels;
	struct quota_level {
		int fd; /* Of its cpu.stat. */
		const char *name;
		uint64_t throttled_ns;
	} levels[QUOTA_LEVELS];
	bool has_held; /* Some task, at some time. */
};

/* Find the thread's cgroup. Returns whether that is a new one, whose holds count from now. */
bool quota_follow(struct quota *quota, struct task task, json_t *names);

/*
 * How long one of them has held its tasks since the last call, and which. The kernel counts a hold
 * as it ends, and adds up those of all CPUs.
 */
uint64_t quota_held_ns(struct quota *quota, const char **name);

void quota_close(struct quota *quota);

#endif /* OBSERVE_QUOTA_H */
