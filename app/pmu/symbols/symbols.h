/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef SYMBOLS_SYMBOLS_H
#define SYMBOLS_SYMBOLS_H

/*
 * From a sample to a stack, and from a stack to names, for live processes and for recordings.
 *
 * Unwinding takes microseconds, and must be done soon, while the process has its files. Naming can
 * take seconds, so a thread of its own does it, and it can be done after the process has gone.
 * Only one thread at a time may use a struct symbols and all that has come from it.
 */

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/types.h>

#include <jansson.h>

#define STACK_MAX_DEPTH 128
#define SYMBOLS_UNKNOWN "[unknown]"
#define SYMBOLS_KERNEL "[kernel]"

/* The files that have been met, and their names. Several processes can share one. */
struct symbols;

/* What is mapped where in one live process, and since when. */
struct space;

/* What tells one build of a program or library from all others. No string is NULL. */
struct build {
	const char *path; /* As the process saw it. SYMBOLS_KERNEL, or "" for code in no file. */
	const char *id; /* Its build id in hex, the kernel's boot id, or "". */
	const char *code_hash; /* Of one with no build id, or "". */
};

static inline bool
build_is_kernel(const struct build *build)
{
	return strcmp(build->path, SYMBOLS_KERNEL) == 0;
}

/* The library, or a part of the plugin. */
static inline bool
build_is_own(const struct build *build)
{
	return strncmp(basename(build->path), "libdpdk_pmu", strlen("libdpdk_pmu")) == 0;
}

/* One function at a place. */
struct frame {
	const char *function; /* Demangled. NULL if there is no name. */
	const char *file; /* Or NULL. */
	unsigned int line; /* Or 0. */
	bool own; /* It is part of dpdk-pmu. */
};

/*
 * An instruction of a build. There is one struct for each, which lasts as long as the symbols do,
 * so places can be compared by their pointers. A caller's place is within its call instruction.
 */
struct place {
	const struct build *build;
	uint64_t address; /* As in the file, and as addr2line takes it. */
	uint32_t number; /* No other place of the same symbols has it. */
};

struct stack {
	unsigned int depth;
	bool whole; /* It reaches the thread's first function. */
	const struct place *places[STACK_MAX_DEPTH]; /* Innermost first, so the kernel's lead. */
};

/* The folder, which may be NULL, is one more to look in for programs and debug files. */
struct symbols *symbols_create(const char *folder);

/* Close its spaces first. */
void symbols_free(struct symbols *symbols);

/* Open it before the events whose samples it is to unwind. With no access, nothing has a name. */
struct space *space_open(struct symbols *symbols, pid_t pid);
void space_close(struct space *space);

/*
 * Follow what the process maps. It makes no system call unless something has changed. Call it at
 * each look, or a library that a new thread has loaded may have no names in the first stack.
 */
void space_update(struct space *space);

/*
 * Have an event's samples carry the registers and so many bytes of the user stack, a multiple of 8
 * below 65,000, and the kernel's stack if attr->exclude_kernel is clear. STACK_BYTES suits most.
 */
#define STACK_BYTES 16384
void stack_request(struct perf_event_attr *attr, unsigned int bytes);

/*
 * Unwind such a sample, taken at that tsc. The words are a pmu_ring_record's rest, and sample_type
 * is the ring's. PERF_SAMPLE_PERIOD and PERF_SAMPLE_RAW may be in it, but not PERF_SAMPLE_READ.
 */
void space_unwind(struct space *space, uint64_t tsc, uint64_t sample_type, const uint64_t *words,
		  size_t nb_words, struct stack *stack);

/*
 * Unwind a thread that was asleep at that tsc, from what /proc/PID/task/TID/syscall gave and a copy
 * of its stack from sp on. The other registers are not known, so the stack ends at a function that
 * needs one.
 */
void space_unwind_asleep(struct space *space, uint64_t tsc, uint64_t sp, uint64_t pc,
			 const void *bytes, size_t size, struct stack *stack);

/* The place of one address, of the process's or the kernel's, at that tsc. Never NULL. */
const struct place *space_place(struct space *space, uint64_t tsc, uint64_t address);

/*
 * Have a stack's places named, and wait up to so long for that: 0 not at all, UINT64_MAX for ever.
 * Returns whether all are done. Asking again is cheap.
 */
bool stack_name(struct symbols *symbols, const struct stack *stack, uint64_t wait_ns);

/*
 * The functions at a place, innermost first: all but the last are inlined. There is at least one.
 * It never waits, so until the place has been named, that one has no name.
 */
unsigned int place_frames(const struct place *place, const struct frame **frames);

/* A new string: the frame's function, or else such as "libc.so.6+0x2724a". */
char *frame_label(const struct place *place, const struct frame *frame);

/*
 * A new array with an object for each function, innermost first. Each has "function", which is its
 * label, and "module". It has "file" and "line" if known, and "inlined", "own", "kernel" and
 * "unnamed" if true. It never waits.
 */
json_t *stack_json(const struct stack *stack);

#endif /* SYMBOLS_SYMBOLS_H */
