/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef SCRIPTED_KERNEL_H
#define SCRIPTED_KERNEL_H

/*
 * An x86 kernel and PMU in place of base/perf.c. The library's real rdpmc faults, and a signal
 * handler completes it. Time stands still except in kernel_work(), so every count is exact.
 * Only one thread may be in it at a time.
 */

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

#define KERNEL_TYPE_ATOM 10
#define KERNEL_FIRST_ATOM_CPU 16
#define KERNEL_CPUS 24

/* What an event of a whole CPU counts for each unit of kernel_work(). */
#define KERNEL_SYSTEM_RATE(type, cpu) ((type) * 1000 + (cpu))

/* Declares both sides of a function that the linker's --wrap stands in for. */
#define KERNEL_WRAPPED(name) typeof(name) __real_##name, __wrap_##name

/* What a case may change, and what it may look at. */
extern struct kernel {
	unsigned int counters; /* General-purpose ones on each CPU. */
	unsigned int taken; /* So many are held by events that outrank a thread's. */
	unsigned int width;
	/* If set, it stands for kernel_rate(). */
	uint64_t (*rate)(const struct perf_event_attr *attr);
	uint32_t first_register; /* What rdpmc calls the first counter. */
	int64_t reload; /* What a counter starts from. */
	unsigned int max_descriptors;
	bool watchdog;
	unsigned int first_tickless; /* CPUs from here are nohz_full, and unwatched. 0 for none. */
	uint32_t busy_cpus; /* A mask of those that have no idle time. */
	uint64_t filtered; /* The hardware event with this config opens, and stays at 0. */
	bool chains; /* As arm64 before Linux 5.17, where a long event takes two counters. */
	bool interrupts; /* Events may have a period. */
	unsigned int rdpmc_ns; /* How far each rdpmc moves CLOCK_MONOTONIC_RAW. */
	unsigned int noisy_clocks; /* So many readings of that clock will be late. */
	bool true_tsc_rate; /* Otherwise a second has a hundred times its ticks. */
	bool no_rdpmc;
	bool no_locked_memory;
	bool raised_only; /* Software events count what kernel_raise() gives, and no work. */
	void (*before_read)(void);
	bool hide_index; /* Events count, but their pages show no register. */

	unsigned int opens, reads, rdpmcs, descriptors, mappings;
	unsigned int precise_ip; /* Of the latest event with a ring. */
	uint64_t last_register; /* What rdpmc last gave. */
} kernel;

/* Start afresh with four 48-bit counters. False where rdpmc does not fault. */
bool kernel_reset(void);

/* The calling thread runs. An event counts its rate, from kernel_rate(), for each unit. */
void kernel_work(uint64_t units);
uint64_t kernel_rate(uint64_t config, bool on_atom);

/* So many of a software event happen to the calling thread. */
void kernel_raise(uint64_t config, uint64_t count);

/* Switch the calling thread out and in. Its events come back on other counters, if they fit. */
void kernel_switch(void);

/* Serve one counter's interrupt: its register is loaded again, and only its page is rewritten. */
void kernel_overflow(uint64_t config);

/* Give the calling thread these CPUs, and move it to the first. */
void kernel_set_cpus(unsigned int first, unsigned int last);

/* The library follows arm64's rules or x86's, which it does at first. Both read with rdpmc. */
void kernel_set_arm64(bool arm64);

#endif /* SCRIPTED_KERNEL_H */
