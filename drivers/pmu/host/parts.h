/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef HOST_PARTS_H
#define HOST_PARTS_H

/* What the host's own files share. */

#include <semaphore.h>

#include "host.h"

/* sources.c */

extern struct host_source *host_sources;

#define FOREACH_SOURCE(source, callback) \
	for (struct host_source *source = host_sources; source != NULL; source = source->next) \
		if (source->started && source->callback != NULL)

/* mode.c */

enum host_state {
	HOST_OFF,
	HOST_WAKING,
	HOST_ON
};

void host_mode_read(void); /* From the environment. */
void host_mode_set(enum host_state now, const json_t *settings);

/* poll.c */

/* Whether the sources have started, and have not finished. The second returns what it was. */
bool host_is_running(void);
bool host_set_running(bool now);

void host_finish(void);

/* For the host's thread, as the next is. Returns the milliseconds until the next poll. */
unsigned int host_poll(void);

/* Have the sources wrap what is running, with a session's settings. With NULL they unwrap it. */
void host_switch(const json_t *settings);

/* session.c */

/* Before EAL starts, where that can be. */
void host_sessions_prepare(void);

/* All the work of a dormant plugin's thread. */
_Noreturn void host_sessions_serve(void);

/* bind.c or linked.c */

/* Fill host_pmu, if asked with a copy that nothing else uses. NULL, or why it cannot be done. */
const char *host_bind(bool needs_own);

/* Start and end the work of an application's copy of the library that the plugin cannot use. */
void host_other_copy_start(void);
void host_other_copy_stop(void);

/* notes.c */

/* The notes since the last call, as a source's part of an interval. */
json_t *host_notes_json(void);
void host_notes_forked(void);

/* A session begins, and those of earlier ones are not for it. */
void host_notes_restart(void);

/*
 * threads.c. These are for the host's thread. The last returns milliseconds, as a source's poll.
 */

void host_threads_start(void);
void host_threads_restart(void); /* The library has new threads. */
unsigned int host_threads_poll(void);

/* signals.c */

/* Catch the signals that would end the process on the spot, and post the semaphore for one. */
void host_signals_catch(sem_t *wake);

/* Whether one has come. It ends the process once the recording is whole, or after a while. */
bool host_signal_is_pending(void);
void host_signal_release(void);

bool host_signalling(int number);
void host_signalled(void);
sighandler_t host_signal_disguise(sighandler_t handler);

#endif /* HOST_PARTS_H */
