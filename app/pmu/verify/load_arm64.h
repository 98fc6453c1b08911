/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef LOAD_ARM64_H
#define LOAD_ARM64_H

/* The instructions of the loads on arm64. load_generic.h says what each name is for. */

#define ISA_KNOWN 1
#define ISA_ADD(to, from) "add %[" #to "], %[" #to "], %[" #from "]\n"
#define ISA_REPEAT "subs %[rounds], %[rounds], 1\n b.ne 1b\n"
#define ISA_SKIP_IF_NEGATIVE "tbnz %[value], 63, 2f\n"
#define ISA_FLUSH "dc civac, %[line]"
#define ISA_FLUSH_WAIT "dsb sy"
#define ISA_JUMP "b 2f\n"
#define ISA_MICROCODE ""
#define ISA_SELF_WRITING ""
#define ISA_CLOBBERS "cc", "memory"
#define ISA_ADD_CYCLES_MAX 1.8

#endif /* LOAD_ARM64_H */
