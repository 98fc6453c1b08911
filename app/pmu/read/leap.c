/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* Passing over the intervals that --from and --to leave out, by bisection. */

#include <string.h>

#include "read/input.h"
#include "store/parse.h"

/* Less than this is quicker to skim than to search. */
#define LEAST_LEAP (64 << 10)

struct search {
	struct pmu_reader *file;
	json_int_t stretch;
	int64_t before;
	off_t good, bad; /* An interval that may be leapt to, and a place after which none may. */
};

/* Judge the first interval that begins after a place. */
static bool
probe(struct search *search, off_t place)
{
	struct pmu_reader *file = search->file;
	char type[PMU_TYPE_MAX];
	bool is_good = false;
	off_t found;

	pmu_reader_seek(file, place);
	pmu_reader_next(file, PMU_LINE_MAX);
	while ((found = pmu_reader_tell(file)) < search->bad &&
	       pmu_reader_next(file, PMU_LINE_MAX) == PMU_WHOLE_LINE) {
		json_t *line;

		if (!pmu_line_type(file->text, file->len, type) || strcmp(type, "interval") != 0)
			continue;
		line = json_loadb(file->text, file->len, 0, NULL);
		is_good = get_integer(line, "stretch") == search->stretch &&
			  get_integer(line, "end_ns") < search->before;
		json_decref(line);
		break;
	}
	if (is_good)
		search->good = found;
	else
		search->bad = place;
	return is_good;
}

bool
leap(struct pmu_reader *file, off_t size, json_int_t stretch, int64_t before, off_t *until)
{
	off_t start = pmu_reader_tell(file), step = LEAST_LEAP;
	struct search search = { file, stretch, before, start, size };

	/* Ever longer steps first, so that a short stretch costs little. */
	while (search.good + step < search.bad && probe(&search, search.good + step))
		step *= 4;
	while (search.bad - search.good > LEAST_LEAP)
		probe(&search, search.good + (search.bad - search.good) / 2);
	pmu_reader_seek(file, search.good);
	*until = search.bad;
	return search.good != start;
}
