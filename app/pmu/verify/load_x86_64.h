/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef LOAD_X86_64_H
#define LOAD_X86_64_H

/* The instructions of the loads on x86-64. load_generic.h says what each name is for. */

#define ISA_KNOWN 1
#define ISA_ADD(to, from) "add %[" #from "], %[" #to "]\n"
#define ISA_REPEAT "dec %[rounds]\n jnz 1b\n"
#define ISA_SKIP_IF_NEGATIVE "test %[value], %[value]\n js 2f\n"
#define ISA_FLUSH "clflush (%[line])"
#define ISA_FLUSH_WAIT "mfence"
#define ISA_CLOBBERS "cc", "memory"
#define ISA_ADD_CYCLES_MAX 1.8

#endif /* LOAD_X86_64_H */
