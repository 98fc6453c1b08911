/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef HOST_LIBRARY_H
#define HOST_LIBRARY_H

/*
 * Using a library of DPDK's that the program may lack, with no need to link it or load it.
 *
 *     #define SYMBOLS(X) X(rte_event_dev_count) X(rte_event_fp_ops)
 *     HOST_LIBRARY(eventdev, SYMBOLS)
 *
 * gives a structure `eventdev`, with a pointer of each name, and `bool eventdev_find(void)`, which
 * fills it in and says whether all were there. By a source's start, EAL has loaded its drivers and
 * their libraries. Call no function of the library by its name, or one that is inline and does.
 * List none from a calls.h, which would be the plugin's own.
 */

#include <stdbool.h>
#include <stdint.h>

/* A symbol from a library that is loaded, in any scope, unless it is known already. Or NULL. */
void *host_library_symbol(const char *library, const char *name, void *known);

/* A weak reference finds a static DPDK's, and a program's own copy of a library's table. */
#define HOST_LIBRARY_WEAK(name) extern __typeof__(name) name __attribute__((weak));
#define HOST_LIBRARY_POINTER(name) __typeof__(name) *name;
#define HOST_LIBRARY_LOOK_UP(name) \
	&&(found.name = host_library_symbol(library, #name, (void *)(uintptr_t)&name)) != NULL

#define HOST_LIBRARY(id, SYMBOLS) \
	SYMBOLS(HOST_LIBRARY_WEAK) \
	static struct { \
		SYMBOLS(HOST_LIBRARY_POINTER) \
	} id; \
	static bool id##_find(void) \
	{ \
		const char *library = #id; \
		__typeof__(id) found; \
\
		if (!(true SYMBOLS(HOST_LIBRARY_LOOK_UP))) \
			return false; \
		id = found; \
		return true; \
	}

#endif /* HOST_LIBRARY_H */
