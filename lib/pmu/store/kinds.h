/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_STORE_KINDS_H
#define PMU_STORE_KINDS_H

/* What storage must know of each kind of line. A new kind of line, or source, is a row in kinds.c.
 */

#include "base/json.h"

/* How the values that a key has in many intervals become one. */
enum pmu_fold_how {
	/* For keys with no rule: numbers are added, objects folded, and of others the last is kept.
	 */
	PMU_FOLD_SUM,
	PMU_FOLD_KEY, /* Objects that differ in one of these are not folded together. */
	PMU_FOLD_LAST,
	PMU_FOLD_STATE, /* The same, but it goes when an interval lacks it. */
	PMU_FOLD_MOST,
	PMU_FOLD_LEAST,
	PMU_FOLD_SET, /* An array, of whose values each is kept once. */
	PMU_FOLD_LIST, /* An array of objects, which the inner rules fold. */
};

/* A table of them ends with a null key. */
struct pmu_fold_rule {
	const char *key;
	enum pmu_fold_how how;
	const struct pmu_fold_rule *inner;
};

enum pmu_line_role {
	PMU_LINE_TOTALS, /* Its rules fold it. */
	PMU_LINE_LASTING, /* It holds until another has the same keys, so each file repeats it. */
	PMU_LINE_ROW, /* The same as totals, with a struct pmu_row and slow calls. */
	PMU_LINE_STALL, /* An observer's. Each day's longest are kept, and all are summed as
			   "stalls". */
	PMU_LINE_OWN, /* An application's source. Nothing is known of what its values mean. */
	PMU_LINE_FRAME, /* It has no figures. */
};

/* What an interval's lines say of packets that were lost. */
struct pmu_drop_sums {
	double dropped, refused;
	double missing; /* Those that came into the process, less those that left it. */
};

struct pmu_line_kind {
	const char *type;
	const char *source; /* The name of a source, or NULL for any. */
	enum pmu_line_role role;
	const struct pmu_fold_rule *rules;
	/* Add to the sums. Such lines are kept whole in the intervals that lost the most. */
	void (*drops)(json_t *line, struct pmu_drop_sums *sums);
	bool is_marked; /* It is the plugin's only if it says so. */
	bool comes_last; /* Its reader needs the interval's other lines first. */
};

/* NULL if it is not known. */
const struct pmu_line_kind *pmu_kind_of(const json_t *line);

/* A string that tells an object from others with the same rules, from malloc(). */
char *pmu_fold_key(const json_t *object, const struct pmu_fold_rule *rules);

/*
 * Whether a line may hold beyond its interval, as a name or a note does. That is true of any line
 * that is not spelled as the library does, since only parsing it can tell.
 */
bool pmu_line_may_last(const char *text, size_t len);

/*
 * Keep what lasts of a line in an object, whose values are lines. Without replaces, the line is the
 * older of two. Returns 1 if some of it lasts, 0, or -ENOMEM.
 */
int pmu_lasting_add(json_t *lasting, const json_t *line, bool replaces);

#endif /* PMU_STORE_KINDS_H */
