/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <assert.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include <rte_common.h>

#include "load.h"

/* Prefetchers that follow a stream or fill in a region stop at 4 KiB, whatever a page is. */
#define LINE_SPACING 4096
#define LINE_SIZE 64
#define SLEEP_NS 200000
#define NOT_WRITTEN "this load is not written for this architecture"
#define NO_MEMORY "there is no memory for the load"

/* A sanitizer's shadow memory would add misses and faults of its own. */
#define UNWATCHED __attribute__((no_sanitize("address", "thread")))

static_assert((LOAD_PLACES & (LOAD_PLACES - 1)) == 0, "read_places() needs a power of two.");
static_assert(LOAD_ADDS == 8 * 6, "The additions are written out in loop() and chain().");

/* clang-format off */
static void
loop(unsigned long rounds, unsigned long step)
{
	unsigned long a = 0, b = 0, c = 0, d = 0, e = 0, f = 0;

	__asm__ volatile("1: .rept 8\n"
			 ISA_ADD(a, step) ISA_ADD(b, step) ISA_ADD(c, step)
			 ISA_ADD(d, step) ISA_ADD(e, step) ISA_ADD(f, step)
			 ".endr\n" ISA_REPEAT
			 : [rounds] "+&r"(rounds), [a] "+&r"(a), [b] "+&r"(b), [c] "+&r"(c),
			   [d] "+&r"(d), [e] "+&r"(e), [f] "+&r"(f)
			 : [step] "r"(step)
			 : ISA_CLOBBERS);
}

/* Of registers, since recent Intel cores add a small constant in no time at all. */
static void
chain(unsigned long rounds, unsigned long a)
{
	unsigned long b = ~a;

	__asm__ volatile("1: .rept 24\n" ISA_ADD(a, b) ISA_ADD(b, a) ".endr\n" ISA_REPEAT
			 : [rounds] "+&r"(rounds), [a] "+&r"(a), [b] "+&r"(b)
			 :
			 : ISA_CLOBBERS);
}

static void
microcode(unsigned long rounds, unsigned long a)
{
	__asm__ volatile("1: .rept 16\n" ISA_MICROCODE ".endr\n" ISA_REPEAT
			 : [rounds] "+&r"(rounds), [a] "+&r"(a)
			 :
			 : ISA_CLOBBERS);
}

/* Each is a function of its own, since the compiler cannot know how far a branch over it goes. */
static __rte_noinline void
near_jumps(void)
{
	__asm__ volatile(".rept 32\n nop\n" ISA_JUMP ".balign 32\n 2:\n .endr");
}

static __rte_noinline void
far_jumps(void)
{
	__asm__ volatile(".rept 192\n" ISA_JUMP ".balign 512\n 2:\n .endr");
}
/* clang-format on */

/* Unlike additions, they leave whole cycles with nothing to retire, which AMD and Arm count. */
static void
products(unsigned long rounds, unsigned long a)
{
	for (rounds *= 16; rounds > 0; rounds--) {
		a *= a;
		__asm__ volatile("" : "+r"(a));
	}
}

/* A linear congruential generator with Knuth's constants. Only its high bits are good. */
static __rte_always_inline unsigned long long
next_random(unsigned long long random)
{
	return random * 6364136223846793005ULL + 1442695040888963407ULL;
}

/*
 * The sequence never starts over, so no predictor can learn it. The branch skips several
 * instructions, as some cores turn a branch over a single one into a conditional move.
 */
static void
branch(struct load *load, unsigned long rounds, unsigned long mask)
{
	unsigned long long random = load->random;

	while (rounds-- > 0) {
		random = next_random(random);
		__asm__ volatile(ISA_SKIP_IF_NEGATIVE "nop\n nop\n nop\n nop\n 2:"
				 :
				 : [value] "r"((unsigned long)random & mask)
				 : ISA_CLOBBERS);
	}
	load->random = random;
}

/* At a different offset in each block, so that the places do not all share one set of a cache. */
static __rte_always_inline char *
place_at(char *memory, size_t spacing, size_t place)
{
	return memory + place * spacing + place * LINE_SIZE % LINE_SPACING;
}

/*
 * Read each place once. Every byte is 0, but the core must wait for it to know the next address,
 * so misses do not overlap. The order has no stride, is new each time, and is nowhere in memory:
 * that leaves nothing for prefetchers of strides, of repeated misses or of pointers.
 */
static UNWATCHED void
read_places(struct load *load, char *memory, size_t spacing, size_t places, unsigned long rounds)
{
	size_t place = 0, odd = (size_t)(load->random >> 40) | 1;

	while (rounds-- > 0) {
		size_t zero = *(volatile unsigned char *)place_at(memory, spacing, place);

		place = (place * 1237 + odd + zero) & (places - 1);
	}
}

static UNWATCHED void
write_places(char *memory, size_t spacing, unsigned long rounds)
{
	for (size_t place = 0; place < rounds; place++)
		*(volatile char *)place_at(memory, spacing, place) = 0;
}

/* In small pages: one transparent huge page would take one fault and one TLB entry for all. */
static bool
map(char **memory, size_t spacing, int protection)
{
	void *mapped = mmap(NULL, LOAD_PLACES * spacing, protection,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (mapped == MAP_FAILED)
		return false;
	madvise(mapped, LOAD_PLACES * spacing, MADV_NOHUGEPAGE);
	*memory = mapped;
	return true;
}

static void
unmap(char **memory, size_t spacing)
{
	if (*memory != NULL)
		munmap(*memory, LOAD_PLACES * spacing);
	*memory = NULL;
}

/* Flushing makes every read a miss at every level, however large the last one is. */
static const char *
prepare_lines(struct load *load, bool cold)
{
	if (cold && ISA_FLUSH[0] == '\0')
		return "user space cannot flush a cache line on this architecture";
	if (load->lines == NULL) {
		if (!map(&load->lines, LINE_SPACING, PROT_READ | PROT_WRITE))
			return NO_MEMORY;
		write_places(load->lines, LINE_SPACING, LOAD_PLACES);
	}
	for (size_t place = 0; cold && place < LOAD_PLACES; place++)
		__asm__ volatile(ISA_FLUSH
				 :
				 : [line] "r"(place_at(load->lines, LINE_SPACING, place))
				 : "memory");
	__asm__ volatile(ISA_FLUSH_WAIT : : : "memory");
	return NULL;
}

/*
 * Pages that are only read are all the kernel's one page of zeros, so a TLB cannot merge
 * neighbours into one entry. Taking access away makes the kernel drop them from the TLB.
 */
static const char *
prepare_pages(struct load *load)
{
	size_t page = getpagesize();

	if (load->zeros == NULL) {
		if (!map(&load->zeros, page, PROT_READ))
			return NO_MEMORY;
		read_places(load, load->zeros, page, LOAD_PLACES, LOAD_PLACES);
	}
	if (mprotect(load->zeros, LOAD_PLACES * page, PROT_NONE) < 0 ||
	    mprotect(load->zeros, LOAD_PLACES * page, PROT_READ) < 0)
		return NO_MEMORY;
	return NULL;
}

static const char *
prepare_code(struct load *load)
{
	if (sizeof(ISA_SELF_WRITING) == 1)
		return NOT_WRITTEN;
	if (load->code == NULL && !map(&load->code, 1, PROT_READ | PROT_WRITE | PROT_EXEC))
		return "this process may not have memory that it can both write and run";
	memcpy(load->code, ISA_SELF_WRITING, sizeof(ISA_SELF_WRITING));
	return NULL;
}

const char *
load_prepare(struct load *load, enum load_kind kind)
{
	load->random = next_random(load->random);
	switch (kind) {
	case LOAD_WARM_LINE:
	case LOAD_COLD_LINE:
		return prepare_lines(load, kind == LOAD_COLD_LINE);
	case LOAD_COLD_PAGE:
		return prepare_pages(load);
	case LOAD_FRESH_PAGE:
		unmap(&load->fresh, getpagesize());
		return map(&load->fresh, getpagesize(), PROT_READ | PROT_WRITE) ? NULL : NO_MEMORY;
	case LOAD_SLEEP:
	case LOAD_PRODUCTS:
		return NULL;
	case LOAD_NEAR_JUMPS:
	case LOAD_FAR_JUMPS:
		return sizeof(ISA_JUMP) > 1 ? NULL : NOT_WRITTEN;
	case LOAD_MICROCODE:
		return sizeof(ISA_MICROCODE) > 1 ? NULL : NOT_WRITTEN;
	case LOAD_SELF_WRITING:
		return prepare_code(load);
	default:
		return ISA_KNOWN ? NULL : NOT_WRITTEN;
	}
}

void
load_run(struct load *load, enum load_kind kind, unsigned long rounds)
{
	switch (kind) {
	case LOAD_LOOP:
		loop(rounds, load->random);
		break;
	case LOAD_CHAIN:
		chain(rounds, load->random);
		break;
	case LOAD_STEADY_BRANCH:
	case LOAD_RANDOM_BRANCH:
		branch(load, rounds, kind == LOAD_RANDOM_BRANCH ? ~0UL : 0);
		break;
	case LOAD_WARM_LINE:
	case LOAD_COLD_LINE:
		read_places(load, load->lines, LINE_SPACING,
			    kind == LOAD_COLD_LINE ? LOAD_PLACES : 1, rounds);
		break;
	case LOAD_COLD_PAGE:
		read_places(load, load->zeros, getpagesize(), LOAD_PLACES, rounds);
		break;
	case LOAD_FRESH_PAGE:
		write_places(load->fresh, getpagesize(), rounds);
		break;
	case LOAD_SLEEP:
		while (rounds-- > 0)
			nanosleep(&(struct timespec){ .tv_nsec = SLEEP_NS }, NULL);
		break;
	case LOAD_PRODUCTS:
		products(rounds, load->random);
		break;
	case LOAD_NEAR_JUMPS:
	case LOAD_FAR_JUMPS:
		while (rounds-- > 0)
			(kind == LOAD_NEAR_JUMPS ? near_jumps : far_jumps)();
		break;
	case LOAD_MICROCODE:
		microcode(rounds, load->random);
		break;
	case LOAD_SELF_WRITING:
		((void (*)(unsigned long))(uintptr_t)load->code)(rounds);
		break;
	}
}

void
load_free(struct load *load)
{
	unmap(&load->lines, LINE_SPACING);
	unmap(&load->zeros, getpagesize());
	unmap(&load->fresh, getpagesize());
	unmap(&load->code, 1);
}
