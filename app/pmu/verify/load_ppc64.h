/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef LOAD_PPC64_H
#define LOAD_PPC64_H

/* The instructions of the loads on POWER. load_generic.h says what each name is for. */

#define ISA_KNOWN 1
#define ISA_ADD(to, from) "add %[" #to "], %[" #to "], %[" #from "]\n"
#define ISA_REPEAT "addic. %[rounds], %[rounds], -1\n bne 1b\n"
#define ISA_SKIP_IF_NEGATIVE "cmpdi %[value], 0\n blt 2f\n"
#define ISA_FLUSH "dcbf 0, %[line]"
#define ISA_FLUSH_WAIT "sync"
#define ISA_JUMP ""
#define ISA_MICROCODE ""
#define ISA_SELF_WRITING ""
#define ISA_CLOBBERS "cr0", "xer", "memory"
/* An addition takes two cycles, and up to eight threads share a core. */
#define ISA_ADD_CYCLES_MAX 8

#endif /* LOAD_PPC64_H */
