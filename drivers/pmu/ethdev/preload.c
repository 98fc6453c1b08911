/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * What LD_PRELOAD or EAL's -d loads. It needs nothing but the C library, and brings in the rest
 * only where the right DPDK is loaded already. So it does nothing to a shell script, and does not
 * put a second EAL into a program that has DPDK linked statically.
 */

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "calls.h"

static char own_path[PATH_MAX];
static const struct ethdev_hooks *hooks;
static void *core;

static void
complain(const char *problem)
{
	fprintf(stderr, "PMU: ports are not measured: %s\n", problem);
}

/* Before EAL reads its trace points, as the library's must be among them. */
static void
load_core(void)
{
	void *eal = dlopen(PMU_EAL_SONAME, RTLD_LAZY | RTLD_NOLOAD);
	char path[PATH_MAX + 64];

	if (eal == NULL) {
		complain("the plugin was built for " PMU_EAL_SONAME
			 ", which this program does not use. "
			 "Build it against the program's DPDK.");
		return;
	}
	dlclose(eal);
	snprintf(path, sizeof(path), "%.*s" PMU_CORE_NAME,
		 strrchr(own_path, '/') != NULL ? (int)(strrchr(own_path, '/') + 1 - own_path) : 0,
		 own_path);
	core = dlopen(path, RTLD_NOW);
	hooks = core != NULL ? dlsym(core, "dpdk_pmu_ethdev_hooks") : NULL;
	if (hooks == NULL)
		complain(dlerror());
}

static void *
real(const char *name)
{
	void *function = dlsym(RTLD_NEXT, name);

	/* An interpreter may have loaded DPDK out of the global scope. */
	return function != NULL || core == NULL ? function : dlsym(core, name);
}

#define CALL_REAL(name, arguments) \
	({ \
		__typeof__(name) *function = real(#name); \
		function != NULL ? function arguments : -ENOSYS; \
	})

int
rte_eal_init(int argc, char **argv)
{
	static bool tried;
	int ret;

	if (!tried && core == NULL)
		load_core();
	tried = true;
	ret = CALL_REAL(rte_eal_init, (argc, argv));
	if (ret >= 0 && hooks != NULL)
		hooks->start();
	return ret;
}

int
rte_eal_cleanup(void)
{
	if (hooks != NULL)
		hooks->finish();
	return CALL_REAL(rte_eal_cleanup, ());
}

#define INTERPOSE(name, parameters, arguments) \
	int name parameters \
	{ \
		const struct ethdev_hooks *now = hooks; \
		int ret; \
\
		if (now != NULL) \
			now->before(); \
		ret = CALL_REAL(name, arguments); \
		if (now != NULL) \
			now->after(); \
		return ret; \
	}

PORT_CALLS(INTERPOSE)

/* These two run in signal handlers, where dlsym() may not. */
int
kill(pid_t pid, int number)
{
	if (hooks != NULL && pid == getpid())
		hooks->signalling(number);
	return (int)syscall(SYS_kill, pid, number);
}

int
raise(int number)
{
	int error;

	if (hooks != NULL)
		hooks->signalling(number);
	error = pthread_kill(pthread_self(), number);
	if (error != 0)
		errno = error;
	return error != 0 ? -1 : 0;
}

/* Only this file has it, so it is in the global scope just when the file was preloaded. */
const char dpdk_pmu_ethdev_preloaded = 1;

static __attribute__((constructor)) void
loaded(void)
{
	Dl_info info;

	/* Now, since the application may change its folder. */
	if (dladdr(own_path, &info) == 0 || realpath(info.dli_fname, own_path) == NULL)
		own_path[0] = '\0';
	if (dlsym(dlopen(NULL, RTLD_LAZY), "dpdk_pmu_ethdev_preloaded") != NULL)
		return;
	load_core();
	if (hooks != NULL)
		hooks->start_late();
}
