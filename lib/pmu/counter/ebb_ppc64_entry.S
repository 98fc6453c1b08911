/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * Where an event-based branch lands (ELFv2). It can come between any two instructions, so this
 * saves every register that a C function may change, and finds the library's own TOC.
 */

#define RED_ZONE 512 /* Below the interrupted code's stack pointer, and in use. */
#define GPR(n) (32 + 8 * (n))
#define SAVED_LR GPR(13)
#define SAVED_CTR GPR(14)
#define SAVED_XER GPR(15)
#define SAVED_CR GPR(16)
#define SAVED_FPSCR GPR(17)
#define SAVED_VRSAVE GPR(18)
#define SAVED_VSCR GPR(20)
#define VSRS GPR(22)
#define FRAME (VSRS + 64 * 16 + RED_ZONE)

/* Apply an instruction to all 64 VSX registers, which hold the floating-point and vector ones. */
.macro each_vsr instruction
	addi 4, 1, VSRS
	.set vsr, 0
	.rept 64
	\instruction vsr, 0, 4
	addi 4, 4, 16
	.set vsr, vsr + 1
	.endr
.endm

	.abiversion 2
	.machine power8
	.text
	.balign 16
	.globl pmu_ebb_entry
	.hidden pmu_ebb_entry
	.type pmu_ebb_entry, @function
pmu_ebb_entry:
	stdu 1, -FRAME(1)
	.irp n, 0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
	std \n, GPR(\n)(1)
	.endr
	mflr 3
	std 3, SAVED_LR(1)
	mfctr 3
	std 3, SAVED_CTR(1)
	mfxer 3
	std 3, SAVED_XER(1)
	mfcr 3
	std 3, SAVED_CR(1)
	mfvrsave 3
	std 3, SAVED_VRSAVE(1)
	each_vsr stxvd2x
	mffs 0
	stfd 0, SAVED_FPSCR(1)
	mfvscr 0
	addi 4, 1, SAVED_VSCR
	stvx 0, 0, 4

	bcl 20, 31, 1f
1:	mflr 2
	addis 2, 2, (.TOC. - 1b)@ha
	addi 2, 2, (.TOC. - 1b)@l
	bl pmu_ebb_handle
	nop

	addi 4, 1, SAVED_VSCR
	lvx 0, 0, 4
	mtvscr 0
	lfd 0, SAVED_FPSCR(1)
	mtfsf 0xff, 0, 1, 0
	each_vsr lxvd2x
	ld 3, SAVED_VRSAVE(1)
	mtvrsave 3
	ld 3, SAVED_CR(1)
	mtcr 3
	ld 3, SAVED_XER(1)
	mtxer 3
	ld 3, SAVED_CTR(1)
	mtctr 3
	ld 3, SAVED_LR(1)
	mtlr 3
	/* The interrupted code may hold a reservation that the callback has made untrue. */
	addi 4, 1, GPR(19)
	mfcr 3
	stdcx. 3, 0, 4
	mtcr 3
	.irp n, 0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
	ld \n, GPR(\n)(1)
	.endr
	addi 1, 1, FRAME
	rfebb 1
	.size pmu_ebb_entry, . - pmu_ebb_entry

	.section .note.GNU-stack, "", @progbits
