/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The way into a program that has the plugin linked in: the linker's --wrap. */

#include <unistd.h>

#include <rte_eal.h>

#include "hooks.h"

#define HOOKS dpdk_pmu_ethdev_hooks

/*
 * A link line from an earlier release lacks the flags of later calls. Nothing then calls their
 * wrappers, and the real functions that those refer to are not defined. Nor are they in a program
 * that lacks their library. So both are weak.
 */
#define DECLARE(type, name, parameters) \
	__attribute__((weak)) type __real_##name parameters; \
	__attribute__((weak)) type __wrap_##name parameters;

/* These are not weak, so that the linker takes EAL from its archive. */
int __real_rte_eal_init(int argc, char **argv);
int __wrap_rte_eal_init(int argc, char **argv);

DECLARE(int, rte_eal_cleanup, (void))
DECLARE(int, kill, (pid_t pid, int number))
DECLARE(int, raise, (int number))
DECLARE(int, sigaction, (int number, const struct sigaction *new, struct sigaction *old))
DECLARE(sighandler_t, signal, (int number, sighandler_t handler))

static struct host_jump *jumps;

int
__wrap_rte_eal_init(int argc, char **argv)
{
	int ret = __real_rte_eal_init(argc, argv);

	if (ret >= 0)
		HOOKS.start(true, jumps);
	return ret;
}

int
__wrap_rte_eal_cleanup(void)
{
	HOOKS.finish();
	return __real_rte_eal_cleanup();
}

int
__wrap_kill(pid_t pid, int number)
{
	bool is_fatal = pid == getpid() && HOOKS.signalling(number);
	int ret = __real_kill(pid, number);

	if (is_fatal)
		HOOKS.signalled();
	return ret;
}

int
__wrap_raise(int number)
{
	HOOKS.signalling(number);
	return __real_raise(number);
}

int
__wrap_sigaction(int number, const struct sigaction *new, struct sigaction *old)
{
	int ret = __real_sigaction(number, new, old);

	if (ret == 0 && old != NULL)
		old->sa_handler = HOOKS.disguise(old->sa_handler);
	return ret;
}

sighandler_t
__wrap_signal(int number, sighandler_t handler)
{
	return HOOKS.disguise(__real_signal(number, handler));
}

#define DECLARE_CALL(source, type, name, parameters) \
	DECLARE(type, name, parameters) \
	RTE_INIT(check_##name) \
	{ \
		if (__real_##name == NULL) \
			host_misses_call(#source); \
	}

#define HOST_CALL(source, name, parameters, arguments, kind, subject) \
	DECLARE_CALL(source, int, name, parameters) \
	int __wrap_##name parameters \
	{ \
		int ret; \
		HOST_CALL_AROUND(&HOOKS, source, kind, subject, ret = __real_##name arguments); \
		return ret; \
	}

#define HOST_CALL_VOID(source, name, parameters, arguments, kind, subject) \
	DECLARE_CALL(source, void, name, parameters) \
	void __wrap_##name parameters \
	{ \
		HOST_CALL_AROUND(&HOOKS, source, kind, subject, __real_##name arguments); \
	}

#define HOST_CALL_JUMP(source, name, parameters, arguments) \
	DECLARE_CALL(source, unsigned int, name, parameters) \
	HOST_JUMP_DEFINE(jumps, __wrap_##name, name, parameters, arguments, __real_##name)

#include "source_calls.h"

/* "dpdk-pmu record" knows by this section that the program has the plugin. */
__asm__(".pushsection .note.dpdk-pmu-ethdev, \"a\", %note\n"
	".balign 4\n"
	".long 0, 0, 0\n"
	".popsection");
