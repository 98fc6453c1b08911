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
/* clflushopt, which does not wait for the last. An older core ignores the prefix. */
#define ISA_FLUSH_MANY ".byte 0x66\n" ISA_FLUSH
#define ISA_FLUSH_WAIT "mfence"
#define ISA_JUMP "jmp 2f\n"
#define ISA_MICROCODE "rcl $3, %[a]\n"
/* endbr64; 1: movb $0x90, 2f(%rip); 2: nop; dec %rdi; jnz 1b; ret */
#define ISA_SELF_WRITING "\xf3\x0f\x1e\xfa\xc6\x05\0\0\0\0\x90\x90\x48\xff\xcf\x75\xf3\xc3"
#define ISA_CLOBBERS "cc", "memory"
#define ISA_ADD_CYCLES_MAX 1.8

#endif /* LOAD_X86_64_H */
