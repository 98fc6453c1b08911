/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef LOAD_RISCV64_H
#define LOAD_RISCV64_H

/* The instructions of the loads on riscv64. load_generic.h says what each name is for. */

#define ISA_KNOWN 1
#define ISA_ADD(to, from) "add %[" #to "], %[" #to "], %[" #from "]\n"
#define ISA_REPEAT "addi %[rounds], %[rounds], -1\n bnez %[rounds], 1b\n"
#define ISA_SKIP_IF_NEGATIVE "bltz %[value], 2f\n"
/* cbo.flush is an extension, and one that the kernel may keep for itself. */
#define ISA_FLUSH ""
#define ISA_FLUSH_WAIT ""
#define ISA_JUMP ""
#define ISA_MICROCODE ""
#define ISA_SELF_WRITING ""
#define ISA_CLOBBERS "memory"
#define ISA_ADD_CYCLES_MAX 1.8

#endif /* LOAD_RISCV64_H */
