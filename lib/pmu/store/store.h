/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_STORE_H
#define PMU_STORE_H

/*
 * The writer of one recording. It needs no EAL, has no thread and takes no lock of the library's,
 * so the command can use it too. One thread at a time may use a store. doc/recording.md describes
 * what it writes. Failures are negative errnos, for pmu_store_strerror().
 *
 *   pmu_store_open(&store, dir, lines, &limits);
 *   each interval:  pmu_store_add(store, lines);  while (pmu_store_tidy(store) > 0) continue;
 *   at the end:     the same with {"type":"end"} last;  pmu_store_flush();  pmu_store_close();
 */

#include "base/json.h"

#define PMU_MAX_SIZE_LEAST (UINT64_C(128) << 10)

/* They are the folder's, and cover other recordings' segments too. 0 is no limit. */
struct pmu_limits {
	uint64_t max_size;
	int64_t max_age_ns;
};

/* Each returns NULL, or else what such a setting takes, in words. */
const char *pmu_limits_set_size(struct pmu_limits *limits, const char *text);
const char *pmu_limits_set_age(struct pmu_limits *limits, const char *text);

struct pmu_store;

/*
 * Make the folder if need be, and begin a new file there. The lines are an array: the header,
 * with at least its pid, time_ns and interval_ms, and then any names that are known so far.
 */
int pmu_store_open(struct pmu_store **store, const char *dir, const json_t *lines,
		   const struct pmu_limits *limits);

/*
 * Add an array of lines: any names, and then at most one whole interval. A string stands for its
 * own text, but the interval's first line must be an object. Names and notes need only be given
 * once. What cannot be written now is kept to try again, up to a limit, and that is no failure.
 */
int pmu_store_add(struct pmu_store *store, const json_t *lines);

/*
 * Do one step of keeping the folder within its limits: pack a segment, fold one, or make the
 * summary smaller. A step takes a fraction of a second. Returns 1 if there may be more, 0 if not.
 */
int pmu_store_tidy(struct pmu_store *store);

/* Why lines are waiting to be written, or 0 if none is. */
int pmu_store_error(const struct pmu_store *store);

/* The same after a last try, which waits a little for any process that is tidying. */
int pmu_store_flush(struct pmu_store *store);

const char *pmu_store_strerror(int error);

/* Of its latest file, or of the folder until it has had room for one. */
const char *pmu_store_path(const struct pmu_store *store);

/* Whatever is still waiting is lost. */
void pmu_store_close(struct pmu_store *store);

/* Close its descriptors and nothing else, as the child of a fork must. */
void pmu_store_let_go(struct pmu_store *store);

/* Whether a store has waited so long for its disk that it may never answer. Any thread. */
bool pmu_store_is_hung(void);

#endif /* PMU_STORE_H */
