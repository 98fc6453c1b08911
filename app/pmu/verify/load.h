/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef LOAD_H
#define LOAD_H

/* Work whose counts are known. doc/check.md says what real cores make of each load. */

#if defined(__x86_64__) && defined(__LP64__)
#include "load_x86_64.h"
#elif defined(__aarch64__)
#include "load_arm64.h"
#elif defined(__riscv) && __riscv_xlen == 64
#include "load_riscv64.h"
#elif defined(__powerpc64__)
#include "load_ppc64.h"
#else
#include "load_generic.h"
#endif

/* In each round of LOAD_LOOP and LOAD_CHAIN: the additions, and those with the loop's own two. */
#define LOAD_ADDS 48
#define LOAD_INSTRUCTIONS (LOAD_ADDS + 2)
/* The most rounds of a load that reads or writes memory, after one load_prepare(). */
#define LOAD_PLACES 4096

/* What one round does. */
enum load_kind {
	LOAD_LOOP, /* Additions that can run side by side, and one branch. */
	LOAD_CHAIN, /* Additions that each wait for the one before. */
	LOAD_STEADY_BRANCH, /* A branch that always goes the same way. */
	LOAD_RANDOM_BRANCH, /* A branch that goes either way by chance. */
	LOAD_WARM_LINE, /* A read of the line that the last round read. */
	LOAD_COLD_LINE, /* A read of a line that is in no cache. */
	LOAD_COLD_PAGE, /* A read of a page that is in no TLB. */
	LOAD_FRESH_PAGE, /* A write to a page that is not there yet. */
	LOAD_SLEEP, /* A short sleep. */
	LOAD_PRODUCTS, /* Multiplications that each wait for the one before. */
	LOAD_NEAR_JUMPS, /* Jumps in little code, with too few instructions between to fill a cycle.
			  */
	LOAD_FAR_JUMPS, /* Jumps among more lines than their sets of the instruction cache hold. */
	LOAD_MICROCODE, /* Instructions that run from microcode. */
	LOAD_SELF_WRITING, /* A write to the next instruction, which clears the pipeline. */
};

/* Starts as all zeros. Memory is mapped when a load first needs it. */
struct load {
	char *lines, *zeros, *fresh, *code;
	unsigned long long random;
};

/* Call before each run, outside what is measured. NULL, or why this load cannot run here. */
const char *load_prepare(struct load *load, enum load_kind kind);

/* Run at least one round. */
void load_run(struct load *load, enum load_kind kind, unsigned long rounds);

void load_free(struct load *load);

#endif /* LOAD_H */
