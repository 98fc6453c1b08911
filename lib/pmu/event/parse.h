/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef PMU_PARSE_H
#define PMU_PARSE_H

/* The syntax of events and lists. Nothing here knows what the names mean. */

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"
#include "rte_pmu_event.h"

#define PMU_LIST_MAX_LEN 32768
#define PMU_MAX_TERMS 32

/* Called with each trimmed item of a list. A negative result ends the walk. */
typedef int (*pmu_item_cb)(const char *item, void *arg);

/* Split a list. The syntax of the whole is checked before the first call. */
int pmu_parse_list(const char *list, pmu_item_cb cb, void *arg);

/* The same, but what stands in braces is one item, with the braces and their modifier. */
int pmu_parse_groups(const char *list, pmu_item_cb cb, void *arg);

struct pmu_term {
	const char *name;
	const char *value; /* NULL for a bare word. */
	unsigned int position; /* Of the value if there is one, counted from 1. */
};

/*
 * One event: NAME[:MODIFIERS] or PMU/TERMS/[MODIFIERS]. Strings point into buffer.
 * A label and a period are not kept as terms, so "cycles/name=c/" is a plain name.
 */
struct pmu_spec {
	const char *text;
	char *name; /* Or the PMU, when there are terms. */
	const char *label;
	struct pmu_term terms[PMU_MAX_TERMS];
	unsigned int nb_terms;
	uint32_t levels; /* RTE_PMU_EVENT_F_USER and _KERNEL, or 0 for the default. */
	char buffer[RTE_PMU_EVENT_MAX_LEN + 1];
};

int pmu_parse_event(const char *text, struct pmu_spec *spec);

/* Terms with no PMU and no slashes, as sysfs writes an event. */
int pmu_parse_terms(const char *text, struct pmu_spec *spec);

/* Fail with -EINVAL because of what stands at a position, counted from 1. */
int pmu_syntax_error(const char *text, unsigned int position, const char *problem);

#endif /* PMU_PARSE_H */
