/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/*
 * The guests have few counters, so this reads the machine code that every index of a perf user
 * page would run, and compares it with the architecture's encoding of that index's register.
 * decode() gives the index of the register that an instruction reads, or 0.
 */

#include <stdbool.h>
#include <string.h>

#include <rte_pmu.h>

static __attribute__((unused)) uint32_t
word_at(uintptr_t code, unsigned int place)
{
	uint32_t word;

	memcpy(&word, (const char *)code + place * sizeof(word), sizeof(word));
	return word;
}

#if defined(__aarch64__)

#define LAST_INDEX 32
#define BTI_C 0xd503245f
#define RET 0xd65f03c0

static unsigned int
decode(uint32_t instruction)
{
	/* mrs x17, S3_3_C9_C13_0 is the cycle counter, and S3_3_C14_C8_0 the first of 31. */
	if (instruction == 0xd53b9d11)
		return 32;
	if ((instruction & ~(31u << 5)) == 0xd53be811 && (instruction >> 5 & 31) < 31)
		return (instruction >> 5 & 31) + 1;
	return 0;
}

static unsigned int
reached(uintptr_t pmc)
{
#ifdef __ARM_FEATURE_BTI_DEFAULT
	if (word_at(pmc, 0) != BTI_C)
		return 0;
	pmc += sizeof(uint32_t);
#endif
	return word_at(pmc, 1) == RET ? decode(word_at(pmc, 0)) : 0;
}

#elif defined(__riscv)

#define LAST_INDEX 32
#define NO_COUNTER 2 /* The time CSR. */
#define JR_T0 0x00028067

static unsigned int
decode(uint32_t instruction)
{
	/* csrr t1, 0xc00 + n */
	return (instruction & ~(31u << 20)) == 0xc0002373 ? (instruction >> 20 & 31) + 1 : 0;
}

static unsigned int
reached(uintptr_t pmc)
{
	return word_at(pmc, 1) == JR_T0 ? decode(word_at(pmc, 0)) : 0;
}

#elif defined(__powerpc64__)

#define LAST_INDEX 6
#define BLR 0x4e800020

static unsigned int
decode(uint32_t instruction)
{
	/* mfspr, whose SPR field has its halves swapped. */
	unsigned int spr = (instruction >> 16 & 31) | (instruction >> 11 & 31) << 5;

	return (instruction & 0xfc0007ff) == 0x7c0002a6 && spr > 770 ? spr - 770 : 0;
}

/* With a constant handle, the compiler leaves only the instruction that the handle chooses. */
#define READER(pmc) \
	static uint64_t read_##pmc(void) \
	{ \
		return __rte_pmu_pmc_read(pmc); \
	}
READER(1)
READER(2)
READER(3)
READER(4)
READER(5)
READER(6)

static unsigned int
reached(uintptr_t pmc)
{
	uint64_t (*readers[])(void) = { read_1, read_2, read_3, read_4, read_5, read_6 };
	uintptr_t code = (uintptr_t)readers[pmc - 1];
	unsigned int index = 0;

	for (unsigned int i = 0; index == 0 && word_at(code, i) != BLR; i++)
		index = decode(word_at(code, i));
	return index;
}

#else

/* No guest runs this. On x86-64 the index is an operand, which the scripted kernel checks. */
#define LAST_INDEX 0

static unsigned int
reached(uintptr_t pmc)
{
	return pmc;
}

#endif

#ifndef NO_COUNTER
#define NO_COUNTER 0
#endif

int
main(void)
{
	bool own = LAST_INDEX > 0, refused = true;

	for (unsigned int index = 0; index <= 256; index++) {
		bool exists = index != 0 && index != NO_COUNTER && index <= LAST_INDEX;
		uintptr_t pmc;
		bool selected = __rte_pmu_pmc_select(index, &pmc);

		if (exists && (!selected || reached(pmc) != index)) {
			printf("index %u reaches that of %u\n", index, selected ? reached(pmc) : 0);
			own = false;
		} else if (!exists && selected) {
			printf("index %u is accepted\n", index);
			refused = false;
		}
	}
	printf("%s: every_index_reaches_its_own_register\n", own ? "PASS" : "FAIL");
	printf("%s: an_index_with_no_register_is_refused\n", refused ? "PASS" : "FAIL");
	return !(own && refused);
}
