/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef HOST_H
#define HOST_H

/*
 * What the host gives to the plugin's sources. The host gets into the process, finds the library
 * and follows the process's life. A source registers itself, and the host never names one.
 */

#include <stdbool.h>

#include <jansson.h>
#include <rte_common.h>
#include <rte_pmu_plugin.h>
#include <rte_pmu_record.h>
#include <rte_pmu_region.h>

#include "hooks.h"

/*
 * A thread's own variable that the fast path reads. DPDK's, such as the one behind rte_lcore_id(),
 * cost a call each: a DPDK that dlopen() has loaded has no place in the static block.
 */
#define HOST_THREAD __thread __attribute__((tls_model("initial-exec")))

/*
 * The library's functions, by their names after rte_pmu_. Any in its version map can be added.
 * They are reached through pointers, since the application may have its own copy.
 */
#define HOST_FUNCTIONS(X) \
	X(feed_add_lines) \
	X(feed_ops_get) \
	X(init) \
	X(lap_register) \
	X(last_error) \
	X(record_start) \
	X(record_stop)

#define HOST_POINTER(name) __typeof__(rte_pmu_##name) *name;

struct host_functions {
	HOST_FUNCTIONS(HOST_POINTER)
};

/* It is filled before any source starts. */
extern struct host_functions host_pmu __attribute__((visibility("hidden")));

/*
 * Any callback may be NULL. The host holds no lock while it calls one, so they may run at the same
 * time, each on its own thread. A source must hold none across a call into a driver or the library.
 */
struct host_source {
	const char *name; /* Of its lines in the recording, and in its HOST_CALL() rows. */

	/*
	 * Once EAL has its memory and its clock. Unless it sees calls, EAL may not have started its
	 * lcores or probed its devices yet. False leaves the source out: after a note,
	 * unless the program lacks its library.
	 */
	bool (*start)(bool sees_calls);
	/* On the host's thread. Returns the milliseconds until it should next be called. */
	unsigned int (*poll)(void);
	/* Its part of an interval, or NULL. It is called after finish too. No library calls. */
	json_t *(*interval)(void);
	/*
	 * The same since the start, for telemetry, without the "queues" that the host adds. It
	 * takes nothing from the next interval. Several threads may call it at once.
	 */
	json_t *(*totals)(void);
	/*
	 * On the host's thread, when host_is_on() has changed. Polls follow, so a source that
	 * starts and stops its slots by that needs nothing here. While it is off, they cease.
	 */
	void (*switched)(void);
	/* Before rte_eal_cleanup(), if calls are seen. No poll, before or after comes later. */
	void (*finish)(void);
	/* In the child of a fork, which is not measured. No other callback comes later. */
	void (*forked)(void);

	/* Round each call in its calls.h, on the caller's thread. The host keeps errno. */
	void (*before)(struct host_call *call);
	void (*after)(struct host_call *call);

	/* The host's. */
	json_t *(*queue_totals)(const struct host_source *source);
	bool started, misses_calls;
	struct host_source *next;
};

/* queue.c: a source's "queues" since the start, for telemetry. The list may be empty. */
json_t *host_queues_totals(const struct host_source *source);

void host_source_register(struct host_source *source);

/* It must have been registered. */
struct host_source *host_source_named(const char *name);

/* Define and register a source, from the initializers of its fields. Before wrap.c's checks. */
#define HOST_SOURCE(id, ...) \
	RTE_INIT_PRIO(id##_source_register, CLASS) \
	{ \
		static struct host_source source = { .name = #id, \
						     .queue_totals = host_queues_totals, \
						     __VA_ARGS__ }; \
\
		host_source_register(&source); \
	}

/* Whether every call in a source's calls.h is seen, and not only those of an earlier release. */
bool host_sees_all_calls(const char *source);

/*
 * Send a HOST_CALL_JUMP() to a function, or straight to the real one if that is NULL. Returns the
 * real one. If there is none, or the call is not seen, it returns NULL and changes nothing.
 */
void *host_jump_to(const char *name, void *function);

/* Whether the plugin measures only in sessions, for `record -p`. It never changes. */
bool host_is_dormant(void);

/* False between sessions, when a source must wrap nothing and ask no driver for anything. */
bool host_is_on(void);

/* Whether a session is about to begin, so that nothing that is found now has been missed. */
bool host_is_waking(void);

/* Whether a setting, or a session's, says yes. One that says neither yes nor no gets a note. */
bool host_setting_is_on(const char *name);

/*
 * Log a sentence once, and put it among the report's warnings. For any thread, off the fast path.
 */
void host_note(const char *fmt, ...) __rte_format_printf(1, 2);

/* The same for what is found only once, and holds in all later sessions too. */
void host_note_for_good(const char *fmt, ...) __rte_format_printf(1, 2);

#endif /* HOST_H */
