/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <limits.h>

#include "cli.h"
#include "observe/blame.h"

/* Nobody can act on memset(), or on an inline function such as rte_pause(), but on its caller. */
static bool
can_be_blamed(const json_t *frame)
{
	const char *module = basename(get_text(frame, "module"));

	return !get_flag(frame, "kernel") && !get_flag(frame, "own") &&
	       strncmp(module, "libc.so", strlen("libc.so")) != 0 &&
	       strstr(module, "vdso") == NULL && !get_flag(frame, "inlined");
}

static bool
has_function(const json_t *frames, const char *function)
{
	for (size_t i = 0; i < json_array_size(frames); i++)
		if (strcmp(get_text(json_array_get(frames, i), "function"), function) == 0)
			return true;
	return false;
}

/* The innermost frame of one stack that more than half of them have, or its size. */
static size_t
first_shared(const json_t *all, const json_t *frames, unsigned int *rank)
{
	size_t at;

	*rank = 0;
	for (at = 0; at < json_array_size(frames); at++) {
		const json_t *frame = json_array_get(frames, at);
		size_t sharers = 0;

		if (!can_be_blamed(frame))
			continue;
		for (size_t i = 0; i < json_array_size(all); i++)
			sharers +=
				has_function(json_array_get(all, i), get_text(frame, "function"));
		if (2 * sharers > json_array_size(all))
			break;
		++*rank;
	}
	return at;
}

/* A handler that ends with a jump leaves no frame, and then x86's entry seems to call these. */
static const char *
call_jumped_to(const char *function)
{
	static const char *const jumps[][2] = { { "ksys_mmap_pgoff", "mmap" },
						{ "vm_mmap_pgoff", "mmap" },
						{ "ksys_read", "read" },
						{ "ksys_write", "write" } };

	for (size_t i = 0; i < RTE_DIM(jumps); i++)
		if (strcmp(function, jumps[i][0]) == 0)
			return jumps[i][1];
	return NULL;
}

/* A call's handler is named such as __x64_sys_futex, on every architecture but POWER. */
static const char *
call_in(const json_t *frames)
{
	for (size_t i = json_array_size(frames); i-- > 0;) {
		const json_t *frame = json_array_get(frames, i);
		const char *function = get_text(frame, "function"),
			   *mark = strstr(function, "_sys_");

		if (get_flag(frame, "kernel") && strncmp(function, "__", 2) == 0 && mark != NULL)
			return mark + strlen("_sys_");
		if (strcmp(get_text(json_array_get(frames, i + 1), "function"), "do_syscall_64") ==
			    0 &&
		    call_jumped_to(function) != NULL)
			return call_jumped_to(function);
	}
	return NULL;
}

struct blame
blame_stacks(const struct stack *stacks, unsigned int count)
{
	json_t *all = cli_need(json_array());
	struct blame blame = { 0 };
	unsigned int best = UINT_MAX, rank;

	for (unsigned int i = 0; i < count; i++)
		if (stacks[i].depth > 0)
			json_array_append_new(all, stack_json(&stacks[i]));
	for (size_t i = 0; i < json_array_size(all); i++) {
		json_t *frames = json_array_get(all, i);
		const json_t *frame = json_array_get(frames, first_shared(all, frames, &rank));

		if (blame.frames != NULL && (frame == NULL || rank >= best))
			continue;
		best = frame != NULL ? rank : UINT_MAX;
		blame = (struct blame){ frames,
					json_string_value(json_object_get(frame, "function")),
					call_in(frames) };
	}
	/* A stack that is all the C library's has nothing better. */
	if (blame.function == NULL && json_array_size(all) == 1 &&
	    !get_flag(json_array_get(blame.frames, 0), "kernel"))
		blame.function = get_text(json_array_get(blame.frames, 0), "function");
	json_incref(blame.frames);
	json_decref(all);
	return blame;
}
