/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef TELEMETRY_FIND_H
#define TELEMETRY_FIND_H

/*
 * Finding the machine's DPDK processes and their telemetry sockets, whatever their prefix, user or
 * container. Nothing here makes a connection that an application would see.
 */

#include <limits.h>
#include <sys/types.h>

#include "table.h"

enum reach {
	REACH_OPEN, /* Its socket is there to connect to. */
	REACH_GONE,
	REACH_NOT_DPDK,
	REACH_DENIED,
	REACH_NO_TELEMETRY,
	REACH_UNLINKED, /* It listens, but the socket's file has gone. */
};

struct application {
	pid_t pid; /* In our namespace. 0 if only its socket is seen, as from another container. */
	pid_t tid; /* EAL's interrupt thread, which lasts even if the main thread leaves. */
	enum reach reach;
	char program[16]; /* Its main thread's name, or empty. */
	/* The rest is empty where no socket was found. */
	char prefix[NAME_MAX + 1];
	unsigned int instance; /* N of dpdk_telemetry.v2:N, for a later process with one prefix. */
	char path[PATH_MAX]; /* Of the socket, as the process itself sees it. */
	dev_t device; /* These two are of that file. */
	ino_t inode;
	bool is_local; /* It is under the folder in which EAL would put a socket of ours. */
};

struct applications {
	LIST(struct application) all;
};

/* find.c */

/* Look at one process, given by the id of any of its threads. The result is in its reach. */
void application_of(pid_t pid, struct application *application);

/* Fill an empty list, in order of pid. A socket that nothing listens at is left out. */
void applications_find(struct applications *found);

/* The socket's file as an O_PATH descriptor, or a negative errno. */
int application_open(const struct application *application);

/* By a signal or a debugger. */
bool application_is_stopped(const struct application *application);

/* Why it cannot be asked, as the rest of a sentence that begins with its name. */
const char *application_obstacle(const struct application *application);

/* A new string, such as "dpdk-testpmd (pid 7, prefix rte)". */
char *application_name(const struct application *application);

/* As EAL would choose it for this process. The sockets are in its dpdk/PREFIX. */
const char *runtime_folder(void);

/* choose.c */

/*
 * The one that a user means by a pid, else by a prefix, else by neither (0 and NULL). Returns NULL,
 * or a new string that says why there is not just one.
 */
char *application_choose(pid_t pid, const char *prefix, struct application *application);

/* Add to a message what else a user could choose. */
void application_hint(char **message);

#endif /* TELEMETRY_FIND_H */
