/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#include <math.h>
#include <string.h>

#include "base/json.h"
#include "model/causes.h"
#include "model/stalls.h"
#include "model/tracks.h"
#include "read/observed.h"

#define NOTE_ID_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789-"
#define NOTE_ID_MAX 48
#define NOTE_MAX 2048

static uint64_t
to_ticks(const struct lcore *lcore, double ns)
{
	return (uint64_t)fmin(round(ns / ticks_to_ns(lcore, 1)), (double)TIME_MAX);
}

static struct why
why_from(struct line_reader *reader, const json_t *from)
{
	uint64_t count = line_number(reader, from, "count");

	return (struct why){
		.is_known = true,
		.cause = pmu_cause_named(line_text(reader, from, "cause")),
		.ruled_out = pmu_causes_from_json(line_get(reader, from, "ruled_out")),
		.count = count ?: line_number(reader, from, "rough_count"),
		.is_rough = count == 0,
		.culprit_pid = (int64_t)line_number(reader, from, "culprit_pid"),
	};
}

bool
observed_take_verdict(struct line_reader *reader, const json_t *from, struct call *call)
{
	const json_t *part = line_get(reader, from, "part");
	uint64_t start = line_whole(reader, json_array_get(part, 0));
	uint64_t ticks = line_whole(reader, json_array_get(part, 1));

	if (line_get(reader, from, "cause") == NULL)
		return true;
	call->why = why_from(reader, from);
	call->tsc = line_number(reader, from, "tsc");
	if (ticks == 0)
		return part == NULL;
	reader->bad |=
		start < call->tsc || ticks > call->ticks || start - call->tsc > call->ticks - ticks;
	/* Its counts and its time off the CPU are the whole call's. */
	call->time += (int64_t)fmin(ticks_to_ns(call->lcore, (double)(start - call->tsc)),
				    (double)(TIME_MAX - 1 - call->time));
	call->tsc = start;
	call->ticks = ticks;
	call->nb_values = call->off_cpu = 0;
	call->unwatched = true;
	return true;
}

int
observed_take_stall(struct line_reader *reader, const json_t *line, struct lcore *lcore)
{
	struct run *run = reader->run;
	struct call stall = {
		.lcore = lcore,
		.time = (int64_t)line_below(reader, line, "time_ns", TIME_MAX),
		.tsc = line_number(reader, line, "tsc"),
		.ticks = line_number(reader, line, "ticks") ?:
				 to_ticks(lcore, (double)line_below(reader, line, "duration_ns",
								    TIME_MAX)),
		.off_cpu = to_ticks(lcore, (double)line_number(reader, line, "off_cpu_ns")),
		.cpu = line_get(reader, line, "cpu") != NULL ?
			       (int)line_below(reader, line, "cpu", INT32_MAX) :
			       -1,
		.gap = pmu_json_is_set(line_get(reader, line, "gap")),
		.idle = pmu_json_is_set(line_get(reader, line, "idle")),
		.ongoing = pmu_json_is_set(line_get(reader, line, "ongoing")),
		.is_summed = reader->is_kept,
		.most_missed = INFINITY,
		.why = why_from(reader, line),
	};

	if (line_get(reader, line, "region") != NULL)
		stall.region = line_region(reader, line, "region")->region;
	if (reader->bad ||
	    (stall.ongoing ? !reader->wanted : stall.time < run->from || stall.time >= run->to))
		return 0;
	stall.region = stall.region ?: run_region(run, NO_REGION);
	stall.off_cpu = RTE_MIN(stall.off_cpu, stall.ticks);
	stall.preempted = stall.off_cpu > 0;
	stall.why.has_off_cpu = line_get(reader, line, "off_cpu_ns") != NULL;
	stall.unwatched = !stall.why.has_off_cpu;
	stall.why.blame =
		causes_blame(run, get_text(line, "culprit"), line_get(reader, line, "frames"),
			     (double)call_length(&stall));
	if (stall.ongoing) {
		stalls_add_ongoing(run, &stall);
		return 0;
	}
	stalls_add(run, &stall, true, reader->end);
	/* The interval's drops may be yet to come. */
	if (call_end(&stall) > reader->start && filter_has_region(&run->filter, stall.region->name))
		calls_put(reader->slow, &reader->nb_slow, INTERVAL_SLOW, &stall);
	return 0;
}

int
observed_take_stalls(struct line_reader *reader, const json_t *line, struct lcore *lcore)
{
	const struct region *region = line_get(reader, line, "region") != NULL ?
					      line_region(reader, line, "region")->region :
					      NULL;
	struct why why = { .is_known = true,
			   .cause = pmu_cause_named(line_text(reader, line, "cause")) };
	struct tally tally = { line_number(reader, line, "count"),
			       ticks_to_ns(lcore, (double)line_number(reader, line, "ticks")),
			       ticks_to_ns(lcore, (double)line_number(reader, line, "longest")) };

	if (!reader->wanted || reader->bad ||
	    !filter_has_region(&reader->run->filter, region != NULL ? region->name : NO_REGION))
		return 0;
	why.blame = causes_blame(reader->run, get_text(line, "culprit"),
				 line_get(reader, line, "frames"), 0);
	causes_add_stalls(reader->run, lcore, &why, tally,
			  pmu_json_is_set(line_get(reader, line, "observed")), 0);
	tracks_add_summed(reader->run, lcore, why.cause, &tally,
			  middle_of(reader->start, reader->end));
	return 0;
}

int
observed_take_noise(struct line_reader *reader, const json_t *line, struct lcore *lcore)
{
	enum pmu_cause cause = pmu_cause_named(line_text(reader, line, "cause"));
	struct tally tally = { line_number(reader, line, "count"),
			       (double)line_number(reader, line, "total_ns"),
			       (double)line_number(reader, line, "longest_ns") };

	/* It does not say which regions it fell in. */
	if (!reader->wanted || reader->bad || reader->run->filter.regions != NULL)
		return 0;
	causes_add_noise(reader->run, lcore, cause, get_text(line, "culprit"), tally,
			 pmu_json_is_set(line_get(reader, line, "stalls")));
	if (pmu_json_is_set(line_get(reader, line, "stalls")))
		tracks_add_summed(reader->run, lcore, cause, &tally,
				  middle_of(reader->start, reader->end));
	return 0;
}

int
observed_take_note(struct line_reader *reader, const json_t *line, struct lcore *lcore __rte_unused)
{
	const char *id = line_text(reader, line, "id"), *text = line_text(reader, line, "text");
	size_t length = strspn(id, NOTE_ID_CHARACTERS);

	reader->bad |= length == 0 || length > NOTE_ID_MAX || id[length] != '\0' ||
		       strlen(text) > NOTE_MAX;
	if (!reader->bad && !warnings_have(&reader->run->warnings, id))
		RUN_WARN(reader->run, id, "{detail}", text, .lasting = true);
	return 0;
}
