/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <signal.h>
#include <ucontext.h>

#include <rte_common.h>

#include "step.h"

#define TRAP_FLAG 0x100

static volatile sig_atomic_t steps_left, counting;
static void (*interrupt)(void);

/* SIGUSR1 starts single steps. When they run out, the interruption comes. */
static void
step(int number, siginfo_t *info __rte_unused, void *context)
{
	greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];

	*flags |= TRAP_FLAG;
	if (number == SIGUSR1 || !counting || --steps_left > 0)
		return;
	*flags &= ~TRAP_FLAG;
	interrupt();
}

void
step_begin(int steps, void (*interruption)(void))
{
	const struct sigaction action = { .sa_sigaction = step, .sa_flags = SA_SIGINFO };

	sigaction(SIGUSR1, &action, NULL);
	sigaction(SIGTRAP, &action, NULL);
	interrupt = interruption;
	steps_left = steps;
	counting = 0;
	raise(SIGUSR1);
	counting = 1;
}

bool
step_end(void)
{
	bool came = steps_left == 0;

	while (steps_left > 0)
		;
	return came;
}
