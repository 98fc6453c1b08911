/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef SYMBOLS_RECORDED_H
#define SYMBOLS_RECORDED_H

/* Places that come from a recording, whose files may have moved or changed since. */

#include "symbols/symbols.h"

/* Where else to look for programs and debug files. Either may be NULL. */
struct folders {
	const char *symbols;
	const char *run;
};

enum build_state {
	BUILD_UNSOUGHT,
	BUILD_FOUND,
	BUILD_MISSING,
	BUILD_REBUILT, /* There is a file of its name, but of another build. */
};

/* Before anything is named. The strings must last. */
void symbols_look_in(struct symbols *symbols, struct folders folders);

/*
 * The symbols' own copy of a build. One with neither an id nor a hash is taken to be the file at
 * its path only if that is older than ran_ns, a time of day.
 */
const struct build *symbols_build(struct symbols *symbols, const struct build *build,
				  int64_t ran_ns);

const struct place *symbols_place(struct symbols *symbols, const struct build *build,
				  uint64_t address);

/*
 * Give a place the names that were found as it ran. They are copied. Its file is then looked for
 * only if they have no line.
 */
void place_recall(const struct place *place, const struct frame *frames, unsigned int count);

/* What came of naming its places. */
enum build_state build_state(const struct build *build);

/* A new string: the package that has the debug file of a build that was found, or NULL. */
char *build_debug_package(const struct build *build);

/* Free an array of frames that has its own strings. */
void frames_free(struct frame *frames, unsigned int count);

#endif /* SYMBOLS_RECORDED_H */
