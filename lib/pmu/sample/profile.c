/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <errno.h>
#include <search.h>
#include <stdlib.h>

#include "sample/profile.h"

struct place {
	uint64_t address;
	uint64_t count;
};

struct walk {
	pmu_profile_cb cb;
	void *arg;
};

static int
compare(const void *a, const void *b)
{
	const struct place *x = a, *y = b;

	return (x->address > y->address) - (x->address < y->address);
}

int
pmu_profile_add(struct pmu_profile *profile, uint64_t address, uint64_t count)
{
	struct place wanted = { address, count }, *place;
	struct place **found = tfind(&wanted, &profile->tree, compare);

	if (found != NULL) {
		(*found)->count += count;
		return 0;
	}
	place = malloc(sizeof(*place));
	if (place != NULL)
		*place = wanted;
	if (place != NULL && tsearch(place, &profile->tree, compare) != NULL)
		return 0;
	free(place);
	return -ENOMEM;
}

static void
visit(const void *node, VISIT which, void *arg)
{
	const struct place *place = *(struct place *const *)node;
	const struct walk *walk = arg;

	/* The C library's name for the visit between a node's two subtrees. */
	if (which == postorder || which == leaf)
		walk->cb(place->address, place->count, walk->arg);
}

void
pmu_profile_each(const struct pmu_profile *profile, pmu_profile_cb cb, void *arg)
{
	twalk_r(profile->tree, visit, &(struct walk){ cb, arg });
}

void
pmu_profile_clear(struct pmu_profile *profile)
{
	tdestroy(profile->tree, free);
	profile->tree = NULL;
}
