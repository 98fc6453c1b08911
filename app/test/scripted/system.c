/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* The scripted kernel's clocks and files. The linker puts them in place of the real ones. */

#include <stdio.h>
#include <string.h>
#include <time.h>

#include <rte_cycles.h>

#include "arch/arch.h"
#include "base/files.h"
#include "kernel.h"

#define CLOCK_NS 300 /* Reading the clock is slow too, as where it is not the TSC. */
#define NOISE_NS 50000

struct pmu_arch __wrap_pmu_arch;
extern const struct pmu_arch __real_pmu_arch, kernel_arm64_arch;

void
kernel_set_arm64(bool arm64)
{
	__wrap_pmu_arch = arm64 ? kernel_arm64_arch : __real_pmu_arch;
}

KERNEL_WRAPPED(rte_get_tsc_hz);
KERNEL_WRAPPED(clock_gettime);
KERNEL_WRAPPED(pmu_file_read);
KERNEL_WRAPPED(fopen64);

/* Each rdpmc takes microseconds here. With the true rate, a few would make any call a stall. */
uint64_t
__wrap_rte_get_tsc_hz(void)
{
	return (kernel.true_tsc_rate ? 1 : 100) * __real_rte_get_tsc_hz();
}

/* The library times its reads by this clock, so it must not see the signal handler. */
int
__wrap_clock_gettime(clockid_t clock, struct timespec *now)
{
	static __thread uint64_t own_ns;
	uint64_t ns;

	if (clock != CLOCK_MONOTONIC_RAW)
		return __real_clock_gettime(clock, now);
	own_ns += CLOCK_NS + kernel.noisy_clocks * NOISE_NS;
	if (kernel.noisy_clocks > 0)
		kernel.noisy_clocks--;
	ns = own_ns + (uint64_t)kernel.rdpmcs * kernel.rdpmc_ns;
	*now = (struct timespec){ ns / NS_PER_S, ns % NS_PER_S };
	return 0;
}

int
__wrap_pmu_file_read(struct pmu_file *file)
{
	unsigned int first = 0, end = KERNEL_CPUS, tickless = kernel.first_tickless ?: end;

	if (strcmp(file->path, "/proc/sys/kernel/watchdog_cpumask") == 0)
		end = tickless;
	else if (strcmp(file->path, "/sys/devices/system/cpu/nohz_full") == 0)
		first = tickless;
	else if (strcmp(file->path, "/sys/devices/system/cpu/online") != 0)
		return __real_pmu_file_read(file);
	snprintf(file->text, sizeof(file->text), first < end ? "%u-%u" : "", first, end - 1);
	return 0;
}

FILE *
__wrap_fopen64(const char *path, const char *mode)
{
	static unsigned int ticks;
	FILE *f;

	if (strcmp(path, "/proc/stat") != 0)
		return __real_fopen64(path, mode);
	ticks += 4;
	f = fmemopen(NULL, 4096, "w+");
	fprintf(f, "cpu  %u 0 0 %u\n", ticks, ticks);
	for (unsigned int cpu = 0; cpu < KERNEL_CPUS; cpu++) {
		unsigned int busy = kernel.busy_cpus >> cpu & 1 ? ticks : 0;

		fprintf(f, "cpu%u %u 0 0 %u 0 0 0 0 0 0\n", cpu, busy, 1000 + ticks - busy);
	}
	fputs("intr 0\n", f);
	rewind(f);
	return f;
}
