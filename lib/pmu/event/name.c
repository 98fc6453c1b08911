/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <stdio.h>
#include <string.h>

#include <rte_common.h>
#include <rte_string_fns.h>

#include "event/name.h"

#define DIGITS "0123456789"

size_t
pmu_name_stem(const char *pmu)
{
	/* An address, in hex, numbers some PMUs. The "a72" of an Arm core's is no number. */
	const char *digits = strncmp(pmu, "armv", 4) == 0 ? DIGITS : DIGITS "abcdef";
	const char *last = strrchr(pmu, '_');

	/* With no decimal digit it is a word, as in amd_df. */
	if (last == NULL || strpbrk(last, DIGITS) == NULL ||
	    last[1 + strspn(last + 1, digits)] != '\0')
		return strlen(pmu);
	return last - pmu;
}

bool
pmu_is_instance(const char *pmu, const char *stem)
{
	const char *rest = pmu_name_after(pmu, stem);

	return rest != NULL && (*rest == '\0' || rest == pmu + pmu_name_stem(pmu));
}

static bool
alike(char a, char b)
{
	return pmu_name_fold(a) == pmu_name_fold(b) || (a == ':' && b == '.');
}

/* Edits from a to b, where swapping two neighbours is one edit. Gives up past the limit. */
static unsigned int
distance(const char *a, size_t len_a, const char *b, size_t len_b, unsigned int limit)
{
	unsigned int rows[3][PMU_NAME_MAX] = { { 0 } };

	for (size_t j = 0; j <= len_b; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= len_a; i++) {
		unsigned int *row = rows[i % 3], *up = rows[(i + 2) % 3], *up2 = rows[(i + 1) % 3];
		unsigned int least = i;

		row[0] = i;
		for (size_t j = 1; j <= len_b; j++) {
			unsigned int best = 1 + RTE_MIN(row[j - 1], up[j]);

			best = RTE_MIN(best, up[j - 1] + !alike(a[i - 1], b[j - 1]));
			if (i > 1 && j > 1 && alike(a[i - 1], b[j - 2]) &&
			    alike(a[i - 2], b[j - 1]))
				best = RTE_MIN(best, up2[j - 2] + 1);
			row[j] = best;
			least = RTE_MIN(least, best);
		}
		if (least > limit)
			return least;
	}
	return rows[len_a % 3][len_b];
}

void
pmu_nearest_offer(struct pmu_nearest *nearest, const char *name)
{
	size_t len_wanted = strlen(nearest->wanted), len = strlen(name);
	unsigned int limit = RTE_MIN(1 + len_wanted / 4, (size_t)5), d, at;

	if (len_wanted >= PMU_NAME_MAX || len >= PMU_NAME_MAX || len + limit < len_wanted)
		return;
	d = len <= len_wanted + limit ? distance(nearest->wanted, len_wanted, name, len, limit) :
					limit + 1;
	/* A name cut short ranks after the real misspellings. */
	if (d > limit && (len_wanted < 3 || pmu_name_after(name, nearest->wanted) == NULL))
		return;
	d = RTE_MIN(d, limit + 1);

	for (at = 0; at < nearest->count && nearest->distance[at] <= d; at++)
		if (pmu_name_equal(nearest->name[at], name))
			return;
	if (at == PMU_NEAREST)
		return;
	nearest->count += nearest->count < PMU_NEAREST;
	for (unsigned int i = nearest->count - 1; i > at; i--) {
		nearest->distance[i] = nearest->distance[i - 1];
		memcpy(nearest->name[i], nearest->name[i - 1], PMU_NAME_MAX);
	}
	nearest->distance[at] = d;
	rte_strscpy(nearest->name[at], name, PMU_NAME_MAX);
}

const char *
pmu_nearest_text(struct pmu_nearest *nearest)
{
	char *end = nearest->text;

	*end = '\0';
	for (unsigned int i = 0; i < nearest->count; i++) {
		bool last = i + 1 == nearest->count;

		end = stpcpy(end, i == 0 ? " Did you mean " : last ? " or " : ", ");
		end = stpcpy(end, nearest->name[i]);
		end = stpcpy(end, last ? "?" : "");
	}
	return nearest->text;
}
