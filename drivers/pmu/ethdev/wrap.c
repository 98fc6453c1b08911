/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The way into a program that has DPDK linked statically: the linker's --wrap. */

#include <unistd.h>

#include "calls.h"
#include "plugin.h"

#define BIND(name) .name = rte_pmu_##name,

const struct pmu_functions *
pmu_functions_find(void)
{
	static const struct pmu_functions functions = { PMU_FUNCTIONS(BIND) };

	return &functions;
}

#define DECLARE(name, parameters, arguments) \
	int __real_##name parameters; \
	int __wrap_##name parameters;

DECLARE(rte_eal_init, (int argc, char **argv), ())
DECLARE(rte_eal_cleanup, (void), ())
DECLARE(kill, (pid_t pid, int number), ())
DECLARE(raise, (int number), ())
PORT_CALLS(DECLARE)

int
__wrap_rte_eal_init(int argc, char **argv)
{
	int ret = __real_rte_eal_init(argc, argv);

	if (ret >= 0)
		dpdk_pmu_ethdev_hooks.start();
	return ret;
}

int
__wrap_rte_eal_cleanup(void)
{
	dpdk_pmu_ethdev_hooks.finish();
	return __real_rte_eal_cleanup();
}

int
__wrap_kill(pid_t pid, int number)
{
	if (pid == getpid())
		dpdk_pmu_ethdev_hooks.signalling(number);
	return __real_kill(pid, number);
}

int
__wrap_raise(int number)
{
	dpdk_pmu_ethdev_hooks.signalling(number);
	return __real_raise(number);
}

#define WRAP(name, parameters, arguments) \
	int __wrap_##name parameters \
	{ \
		int ret; \
\
		dpdk_pmu_ethdev_hooks.before(); \
		ret = __real_##name arguments; \
		dpdk_pmu_ethdev_hooks.after(); \
		return ret; \
	}

PORT_CALLS(WRAP)

/* "dpdk-pmu record" knows by this section that the program has the plugin. */
__asm__(".pushsection .note.dpdk-pmu-ethdev, \"a\", %note\n"
	".balign 4\n"
	".long 0, 0, 0\n"
	".popsection");
