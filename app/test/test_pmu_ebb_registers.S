/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* For test_pmu_ebb.c, whose struct registers this layout is. */

#define CR 256
#define XER 264
#define LR 272
#define FPSCR 280
#define VSCR 288
#define RED_ZONE 304
#define RED_WORDS 36
#define VSRS 592
#define SIZE 1616

/* Apply an instruction to the registers from first to last. */
.macro each first, last, instruction, operands:vararg
	.set n, \first
	.rept \last - \first + 1
	\instruction n, \operands
	.set n, n + 1
	.endr
.endm

.macro vsr number, instruction, base
	li 4, \base + VSRS + 16 * \number
	\instruction \number, 3, 4
.endm

.macro copy_word number, from, from_register, to, to_register
	ld 4, \from + 8 * \number(\from_register)
	std 4, \to + 8 * \number(\to_register)
.endm

/* All but r1, r3 and r13: the stack, the address of the figures and the thread pointer. */
.macro gprs instruction, base
	\instruction 0, \base(3)
	\instruction 2, \base + 16(3)
	each 4, 12, \instruction, \base + 8 * n(3)
	each 14, 31, \instruction, \base + 8 * n(3)
.endm

.macro store base
	gprs std, \base
	mfcr 4
	std 4, \base + CR(3)
	mfxer 4
	std 4, \base + XER(3)
	mflr 4
	std 4, \base + LR(3)
	each 0, 63, vsr, stxvd2x, \base
	mffs 0
	stfd 0, \base + FPSCR(3)
	mfvscr 0
	li 4, \base + VSCR
	stvx 0, 3, 4
	each 0, (RED_WORDS - 1), copy_word, (-8 * RED_WORDS), 1, (\base + RED_ZONE), 3
.endm

.macro load base
	each 0, (RED_WORDS - 1), copy_word, (\base + RED_ZONE), 3, (-8 * RED_WORDS), 1
	li 4, \base + VSCR
	lvx 0, 3, 4
	mtvscr 0
	lfd 0, \base + FPSCR(3)
	mtfsf 0xff, 0, 1, 0
	each 0, 63, vsr, lxvd2x, \base
	ld 4, \base + LR(3)
	mtlr 4
	ld 4, \base + XER(3)
	mtxer 4
	ld 4, \base + CR(3)
	mtcr 4
	gprs ld, \base
.endm

	.abiversion 2
	.machine power8
	.text

	.globl registers_hold
	.type registers_hold, @function
registers_hold:
	mtctr 4
	store 0
	load SIZE
1:	bdnz 1b
	store (2 * SIZE)
	load 0
	blr

	.globl registers_spoil
	.type registers_spoil, @function
registers_spoil:
	li 0, 1
	each 3, 12, li, 0
	mtctr 0
	mtxer 3
	mtcrf 0xc7, 3
	each 0, 13, xxlxor, n, n
	each 32, 51, xxlxor, n, n
	/* Of these, a function must keep only the halves that are floating-point registers. */
	each 14, 31, xxpermdi, n, 0, 0
	mtvscr 0
	mtfsf 0xff, 0, 1, 0
	each 0, (RED_WORDS - 1), copy_word, 0, 1, (-8 * RED_WORDS), 1
	blr

	.section .note.GNU-stack, "", @progbits
