/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef LOAD_GENERIC_H
#define LOAD_GENERIC_H

/* What an architecture gives the loads, here for one whose instructions are not written. */

#define ISA_KNOWN 0
/* One instruction that adds a register to another. */
#define ISA_ADD(to, from) ""
/* Two instructions that count "rounds" down, and go back to label 1 until it is 0. */
#define ISA_REPEAT ""
/* One conditional branch to label 2, by the sign of "value". */
#define ISA_SKIP_IF_NEGATIVE ""
/* One jump to label 2. Empty where no set splits the front end. */
#define ISA_JUMP ""
/*
 * One instruction on "a" that runs from microcode, and the bytes of a function that writes to
 * itself as often as its argument says. Empty where no set counts those.
 */
#define ISA_MICROCODE ""
#define ISA_SELF_WRITING ""
/* Drop "line" from every cache, and wait for that. Empty where user space cannot. */
#define ISA_FLUSH ""
#define ISA_FLUSH_WAIT ""
#define ISA_CLOBBERS "memory"
/* The most cycles that a healthy core takes for an addition, while its siblings are busy. */
#define ISA_ADD_CYCLES_MAX 1

#endif /* LOAD_GENERIC_H */
