/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef RECORD_H
#define RECORD_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#include "attach/attach.h"
#include "store/store.h"

/* setup.c: each of these checks its part, says what it chose, and puts it into the environment. */

/*
 * NULL picks the best cheap events. sparse is 0 if it was not given. Returns the warning that it
 * has printed if they will slow the application, or else NULL.
 */
const char *setup_events(const char *events, unsigned int sparse);

/* After setup_events(), since it must fit beside those. */
void setup_sampling(const char *sample);

/* plugin.c */

/* Have the program load the plugin, or say why it cannot. */
void setup_plugin(const char *program);

/* reasons.c */

/* Say, once, why something is not measured. It frees the text. Not while listening. */
void reasons_add(char *reason);

/* Take the plugin's reasons, until the second call. That returns whether there has been any. */
void reasons_listen(void);
bool reasons_finish(void);

/* After that, whether one was that the recording is not whole. */
bool reasons_have_loss(void);

/* observers.c */

/* Have the application's processes observed, until the second call. NULL if nothing is asked for.
 */
struct observers *observers_start(const struct observer_settings *settings);
void observers_finish(struct observers *observers);

/* keeper.c */

/* It starts zeroed. */
struct keeper {
	struct pmu_store *store;
	json_t *names; /* Those that came with an interval that was refused. They come only once. */
	json_int_t lost; /* Intervals that the store has refused. */
	int error; /* Why it refused the first. */
	int told; /* The latest error that the user has been told of. */
};

/* As the store's own calls. The first exits on failure, and the last returns whether it is whole.
 */
void keeper_open(struct keeper *keeper, const char *folder, const json_t *lines,
		 const struct pmu_limits *limits);
void keeper_add(struct keeper *keeper, json_t *lines);
bool keeper_close(struct keeper *keeper);

/* running.c */

struct running_request {
	struct application application;
	struct attach_settings settings;
	struct pmu_limits limits;
	int64_t duration_ns; /* 0 is for ever. */
	bool is_folder_new; /* It has our default name, and goes again if nothing is recorded. */
};

/* The signals by which a user ends such a recording. They are blocked between these two calls. */
struct endings {
	sigset_t signals, before;
};

void endings_block(struct endings *endings);
void endings_unblock(const struct endings *endings);

/* Record it from outside, into a folder that exists. Returns whether the recording is whole. */
bool running_record(const struct running_request *request, const char *folder);

/* dormant.c */

/* The socket of the process's dormant plugin, as an O_PATH descriptor, or -1 if it has none. */
int dormant_find(const struct application *application);

/* A connection to that, which does not block, or a negative errno. */
int dormant_connect(pid_t pid, int file);

/* session.c */

/*
 * As running_record(), through that plugin and with the environment's settings. It exits with the
 * reason if the plugin cannot be switched on.
 */
bool session_record(const struct running_request *request, int file, const char *folder);

/* launch.c */

/* Of this process. */
bool is_descendant(pid_t pid);

/*
 * Run the application, and wait for it and for anything that it leaves recording into the folder.
 * Returns its status, which is 0 if it was ended at the user's wish. The duration counts from the
 * start of measuring, and 0 is for ever. With diverts, its stdout is our stderr.
 */
int launch(char **argv, const char *folder, int64_t duration_ns, bool diverts);

#endif /* RECORD_H */
