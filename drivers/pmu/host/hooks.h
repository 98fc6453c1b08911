/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef HOST_HOOKS_H
#define HOST_HOOKS_H

/* How the two ways into a process, preload.c and wrap.c, tell the host of what it does. */

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/*
 * One of the application's calls into DPDK that the plugin stands round. Each source lists them in
 * its calls.h, as rows of HOST_CALL(source, function, (parameters), (arguments), kind, subject).
 * The function returns an int, or nothing if the row is a HOST_CALL_VOID(). The kind and the
 * subject mean what the source likes.
 */
struct host_call {
	const char *source;
	int kind;
	uintptr_t subject;
	uintptr_t kept; /* The source's, from before the call to after it. */
};

/*
 * A call that a source may take the place of, since it is on the fast path or has its arguments
 * changed. Its row is HOST_CALL_JUMP(source, function, (parameters), (arguments)), and the function
 * returns an integer of up to 32 bits. What stands in for it only jumps through a pointer.
 */
struct host_jump {
	const char *name;
	void *volatile *to; /* On Arm, an atomic load or a field would take instructions more. */
	void *(*real)(void); /* NULL from it means that the program lacks the library. */
	struct host_jump *next;
};

struct host_hooks {
	/* Find the library. Best before rte_eal_init(), which reads its trace points. */
	void (*load)(void);
	/* After rte_eal_init(), or else from within it, when no call will be seen. */
	void (*start)(bool sees_calls, struct host_jump *jumps);
	/* Before rte_eal_cleanup(). */
	void (*finish)(void);

	/* Round a HOST_CALL(). The second is due only if the first returned true. */
	bool (*before)(struct host_call *call);
	void (*after)(struct host_call *call);

	/*
	 * These may run in a signal handler. The first two go round a signal to the process itself.
	 */
	bool (*signalling)(int number);
	void (*signalled)(void); /* Due if the first returned true, and any thread may take it. */
	sighandler_t (*disguise)(sighandler_t handler); /* As it would be without the plugin. */
};

/* A program that has the plugin linked in is known by this name, whichever release it is of. */
extern const struct host_hooks dpdk_pmu_ethdev_hooks;

/* Say that a program was linked without a call of a source's. Before the host starts. */
void host_misses_call(const char *source);

/* The body of a function that stands round a HOST_CALL(). The hooks may be NULL. */
#define HOST_CALL_AROUND(hooks, source_, kind_, subject_, real_call) \
	const struct host_hooks *hooks_ = (hooks); \
	struct host_call call_ = { .source = #source_, \
				   .kind = (kind_), \
				   .subject = (uintptr_t)(subject_) }; \
	bool followed_ = hooks_ != NULL && hooks_->before(&call_); \
\
	real_call; \
	if (followed_) \
	hooks_->after(&call_)

/* Define what stands in for a HOST_CALL_JUMP(), and add it to a list. */
#define HOST_JUMP_DEFINE(list, stand_in, name, parameters, arguments, real_function) \
	unsigned int stand_in parameters; \
	static void *find_##name(void) \
	{ \
		return real_function; \
	} \
	static unsigned int unclaimed_##name parameters \
	{ \
		__typeof__(stand_in) *real_ = find_##name(); \
\
		return real_ != NULL ? real_ arguments : 0; \
	} \
	static void *volatile to_##name = unclaimed_##name; \
	static struct host_jump jump_##name = { #name, &to_##name, find_##name }; \
	RTE_INIT(list_##name) \
	{ \
		jump_##name.next = (list); \
		(list) = &jump_##name; \
	} \
	unsigned int stand_in parameters \
	{ \
		return ((__typeof__(stand_in) *)to_##name)arguments; \
	}

#endif /* HOST_HOOKS_H */
