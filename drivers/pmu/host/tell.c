/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/tell.h"
#include "tell.h"

void
host_tell(const char *fmt, ...)
{
	int saved = errno;
	char text[1024];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	if (!pmu_tell(text))
		dprintf(STDERR_FILENO, "PMU: %s\n", text);
	errno = saved;
}
