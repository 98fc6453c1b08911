/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

/* What the library's records in one lcore's stream add to the model. */

#include <inttypes.h>
#include <stdlib.h>

#include "model/stalls.h"
#include "model/tracks.h"
#include "read/gaps.h"
#include "read/trace.h"
#include "stats/board.h"

/* A stamp may be a little before the start that it goes by. */
#define CLOCK_SLACK (UINT64_C(1) << 40)

struct reader {
	struct trace *trace;
	struct run *run;
	struct stream *stream;
	struct lcore *lcore;
	unsigned int epoch;
	/* A stamp and its time. */
	uint64_t anchor;
	int64_t anchor_time;
	double ns_per_tick, ticks_per_ns;
	int64_t last;
	struct counter *counters[RTE_MAX_NUM_GROUP_EVENTS];
	struct region *regions[PMU_REGION_IDS];
	struct row *rows[PMU_REGION_IDS];
	unsigned int regions_end; /* None from here on has been looked up. */
	int events[RTE_MAX_NUM_GROUP_EVENTS]; /* Plus 1, or 0 until it has been looked up. */
	/* A call waits here for the records of its events. */
	struct call call;
	struct row *call_row;
	uint64_t call_stamp;
	int64_t covered; /* Calls have been added to the lcore's elapsed time up to here. */
	int64_t covered_from;
	struct gaps gaps;
	struct call stall; /* It waits here for the record of its call, if it has ticks. */
};

static int64_t
clamp_time(double ns)
{
	return ns > 0 ? (int64_t)RTE_MIN(ns, (double)TIME_MAX / 2) :
			(int64_t)RTE_MAX(ns, (double)-TIME_MAX / 2);
}

int64_t
trace_clock_time(const struct metadata *metadata, uint64_t stamp)
{
	return (int64_t)(metadata->offset_s % (TIME_MAX / NS_PER_SECOND / 2)) * NS_PER_SECOND +
	       clamp_time(((double)metadata->offset + (double)stamp) * 1e9 /
			  (double)metadata->freq);
}

static int64_t
time_now(const struct reader *reader)
{
	int64_t time = reader->anchor_time +
		       clamp_time((double)(int64_t)(reader->stream->stamp - reader->anchor) *
				  reader->ns_per_tick);

	return RTE_MIN(RTE_MAX(time, (int64_t)0), TIME_MAX - 1);
}

/* Counts start again with each thread, and indexes with each epoch. */
static int
begin_thread(struct reader *reader, uint32_t id, unsigned int epoch)
{
	gaps_finish(&reader->gaps, reader->run, reader->lcore);
	reader->lcore = run_lcore(reader->run, reader->trace->process, id);
	if (reader->lcore == NULL)
		return -1;
	reader->epoch = epoch;
	reader->covered = 0;
	memset(reader->counters, 0, sizeof(reader->counters));
	memset(reader->regions, 0, reader->regions_end * sizeof(void *));
	reader->regions_end = 0;
	memset(reader->events, 0, sizeof(reader->events));
	for (unsigned int i = 0; i < RUN_MAX_EVENTS; i++)
		if (reader->lcore->counters[i] != NULL)
			reader->lcore->counters[i]->follows = false;
	return 0;
}

static void
set_anchor(struct reader *reader, uint64_t tsc, int64_t time)
{
	uint64_t stamp = reader->stream->stamp;

	reader->anchor = stamp + CLOCK_SLACK - ((stamp + CLOCK_SLACK - tsc) & STAMP_MASK);
	reader->anchor_time = time;
}

static int
take_start(struct reader *reader)
{
	const struct stream *stream = reader->stream;
	uint64_t tsc = stream_field(stream, FIELD_TSC), id = stream_field(stream, FIELD_LCORE);
	const struct trace *trace = reader->trace;
	size_t low = 0, high = trace->starts.count;

	/* They were written under a lock, and so are in order of time. */
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (trace->starts.at[middle]->tsc < tsc)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < trace->starts.count && trace->starts.at[low]->tsc == tsc; low++)
		trace->starts.at[low]->seen |= trace->starts.at[low]->lcore == id;
	set_anchor(reader, tsc, (int64_t)(stream_field(stream, FIELD_TIME_NS) % TIME_MAX));
	return begin_thread(reader, id, stream_field(stream, FIELD_EPOCH));
}

/* The stream's own start has been overwritten, so take the lcore's latest before this record. */
static int
infer_start(struct reader *reader)
{
	const struct stream *stream = reader->stream;
	const struct start *best = NULL;
	uint64_t least = UINT64_MAX;

	for (size_t i = 0; i < reader->trace->starts.count; i++) {
		const struct start *start = reader->trace->starts.at[i];
		uint64_t age = (stream->stamp - start->tsc) & STAMP_MASK;

		if ((start->lcore == stream->lcore || stream->lcore == NOT_AN_LCORE) &&
		    age < least) {
			best = start;
			least = age;
		}
	}
	if (best == NULL) {
		reader->anchor = stream->stamp;
		reader->anchor_time = trace_clock_time(stream->metadata, stream->stamp);
		return begin_thread(reader, stream->lcore, 0);
	}
	set_anchor(reader, best->tsc, best->time);
	return begin_thread(reader, best->lcore, best->epoch);
}

static int
event_of(struct reader *reader, uint64_t index)
{
	const struct trace_name *known;
	char name[32];
	int event;

	if (index < RTE_DIM(reader->events) && reader->events[index] != 0)
		return reader->events[index] - 1;
	known = trace_name(reader->trace, POINT_EVENT_NAME, reader->epoch, index);
	if (known != NULL) {
		event = run_event(reader->run, known->text, known->unit, NULL, known->scale, NULL);
	} else {
		snprintf(name, sizeof(name), "event %" PRIu64, index);
		RUN_WARN(reader->run, "event-unnamed", "The trace has no name for {names}.",
			 .name = name);
		event = run_event(reader->run, name, "", NULL, 1, NULL);
	}
	if (event >= 0 && index < RTE_DIM(reader->events))
		reader->events[index] = event + 1;
	return event;
}

static bool
is_wanted(struct reader *reader, int64_t time)
{
	reader->last = RTE_MAX(reader->last, time);
	return reader->lcore->shown && time >= reader->run->from && time < reader->run->to;
}

static void
add_value(struct run *run, struct counter *counter, int64_t time, uint64_t value)
{
	if (likely(counter->follows)) {
		uint64_t step = value - counter->last;
		unsigned int window;

		/* Counts never go back, so the record is torn. */
		if (unlikely(value < counter->last)) {
			counter->backwards++;
			return;
		}
		counter->covered_ns += (double)(time - counter->last_time);
		window = run_window(run, time);
		counter->change[window] += (double)step;
		counter->change_ns[window] += (double)(time - counter->last_time);
		cli_need_ok(pmu_figure_add_call(&counter->steps, step, 0, false));
	} else if (counter->reads == 0) {
		counter->first = value;
	}
	counter->reads++;
	counter->last = value;
	counter->last_time = time;
	counter->follows = true;
}

static int
take_value(struct reader *reader)
{
	const struct stream *stream = reader->stream;
	uint64_t index = stream_field(stream, FIELD_INDEX), value = stream_field(stream, FIELD_VAL);
	int errnum = stream->point == POINT_ERROR ?
			     (int)(stream_field(stream, FIELD_ERRNUM) & 0xfff) :
			     0;
	int64_t time = time_now(reader);
	struct run *run = reader->run;
	struct counter *counter;

	if (unlikely(!is_wanted(reader, time)))
		return 0;
	if (unlikely(index >= RTE_DIM(reader->counters))) {
		RUN_WARN(run, "trace-bad-index",
			 "{Lcores} asked the trace hook for an index that no event can have.",
			 .lcore = &reader->lcore->id);
		return 0;
	}
	if (unlikely(reader->counters[index] == NULL)) {
		int event = event_of(reader, index);

		if (event < 0)
			return -1;
		reader->counters[index] = run_counter(reader->lcore, event);
	}
	counter = reader->counters[index];
	if (likely(stream->point == POINT_READ)) {
		add_value(run, counter, time, value);
	} else {
		/* What was counted across a failure is not known. */
		if (counter->errors++ == 0)
			RUN_WARN(run, "counter-unread",
				 "{Lcores} could not always read {names} ({detail}), so the change "
				 "leaves that time out.",
				 strerror(errnum), .lcore = &reader->lcore->id,
				 .name = run->events.at[counter->event]->name);
		counter->follows = false;
	}
	if (unlikely(run->observer != NULL) && run->observer->value != NULL)
		run->observer->value(reader->lcore, run->events.at[counter->event], time,
				     stream->stamp, value,
				     stream->point == POINT_ERROR ? RTE_MAX(errnum, 1) : 0);
	return 0;
}

static inline struct pmu_figure_sums *
add_to_figure(struct pmu_row *stats, unsigned int column, const struct call *call, uint64_t value)
{
	struct pmu_figure *figure = stats_figure(stats, column);

	cli_need_ok(pmu_figure_add_call(figure, value, call->items, call->idle));
	return &figure->sums;
}

static void
add_to_row(struct pmu_row *stats, const struct call *call)
{
	uint64_t inner = call->idle ? 0 : call->ticks - call->self;

	stats->sums.calls += !call->idle;
	stats->sums.idle_calls += call->idle;
	stats->sums.items += call->items;
	stats->sums.unread_calls += call->unread && !call->idle;
	stats->sums.preempted_calls += call->preempted;
	if (!call->idle)
		cli_need_ok(pmu_hist_add(&stats->bursts,
					 RTE_MIN(call->items, (uint32_t)PMU_BIG_BURST), 1));
	add_to_figure(stats, PMU_COLUMN_TIME, call, call->ticks)->inner += inner;
	/* The trace has the self cost of time alone. */
	for (unsigned int i = 0; i < call->nb_values; i++)
		add_to_figure(stats, call->values[i].event, call, call->values[i].value)
			->inner_unknown += inner > 0;
}

/* An event that is not in a sparse call, but is in others of its region, was skipped. */
static void
settle_skipped(struct row *row)
{
	const struct pmu_row_sums *all = &row->stats.sums;

	for (unsigned int c = PMU_COLUMN_OF(0); row->sparse_calls > 0 && c < row->stats.width;
	     c++) {
		struct pmu_figure_sums *figure = &row->stats.figures[c].sums;

		if (figure->calls + figure->idle_calls == 0 ||
		    figure->calls + all->unread_calls >= all->calls)
			continue;
		figure->skipped = RTE_MIN(row->sparse_calls, all->calls - figure->calls);
		figure->idle_skipped =
			all->idle_calls - RTE_MIN(figure->idle_calls, all->idle_calls);
		figure->items += row->sparse_items;
	}
	row->sparse_calls = row->sparse_items = 0;
}

static void
finish_stall(struct reader *reader)
{
	stalls_add(reader->run, &reader->stall, false, 0);
	reader->stall.ticks = 0;
}

/* A call's record follows that of its stall, and has its items and counts. */
static bool
joins_stall(struct call *call, struct call *stall)
{
	int64_t time = stall->time;

	if (likely(stall->ticks != call->ticks) || stall->ticks == 0 ||
	    stall->region != call->region || stall->gap)
		return false;
	call->off_cpu = stall->off_cpu;
	call->why = stall->why;
	*stall = *call;
	stall->time = time;
	return true;
}

static void
finish_call(struct reader *reader)
{
	struct call *call = &reader->call;
	bool is_stall = joins_stall(call, &reader->stall);
	struct row *row = reader->call_row;
	struct run *run = reader->run;

	reader->call_row = NULL;
	if (run->observer != NULL && run->observer->call != NULL)
		run->observer->call(call, reader->call_stamp, true);
	/* A recording of the same process has these calls already, and has lost none. */
	if (reader->trace->process->nb_recordings > 0)
		return;
	add_to_row(&row->stats, call);
	row->sparse_calls += call->sparse && !call->idle;
	row->sparse_items += call->sparse ? call->items : 0;
	if (unlikely(is_stall)) {
		call->off_cpu = 0;
		call->why = (struct why){ .is_known = false };
	} else if (likely(reader->gaps.ceiling == 0) || call_length(call) < reader->gaps.ceiling ||
		   run->filter.regions != NULL) {
		run_add_slow(run, call);
	}
	if (unlikely(run->tracker != NULL) && !call->idle)
		tracks_add_call(run, row, call);
	/* A trace does not tell laps from other calls. */
	*timeline_at(run, &call->lcore->accounts[0].busy[STOPWATCH_NESTED], call->time) +=
		call->idle ? 0 : (double)call->self;
}

/* Add the time since the last call to the lcore's. */
static void
cover(struct reader *reader, int64_t end)
{
	const struct call *call = &reader->call;
	struct account *account = &reader->lcore->accounts[0];
	int64_t added = 0;

	if (reader->covered == 0)
		reader->covered = reader->covered_from = call->time;
	/* An outer call comes after its inner ones, and began before them. */
	if (call->time < reader->covered_from) {
		added = reader->covered_from - call->time;
		reader->covered_from = call->time;
	}
	added += RTE_MAX(end - reader->covered, (int64_t)0);
	reader->covered = end;
	account->elapsed += (uint64_t)clamp_time((double)added * reader->ticks_per_ns + 0.5);
	*timeline_at(reader->run, &account->measured, call->time) +=
		(double)added * reader->ticks_per_ns;
}

/*
 * A record is stamped a moment after its call has ended, so a call seems to start that much late.
 * One that had others inside it began no later than their time before the last of them ended.
 */
static void
add_to_gaps(struct reader *reader, int64_t end)
{
	const struct call *call = &reader->call;
	int64_t inner = clamp_time((double)(call->ticks - call->self) * reader->ns_per_tick);
	int64_t start = call->time;

	if (inner > 0 && reader->gaps.open.after != NULL)
		start = RTE_MAX(RTE_MIN(start, reader->gaps.open.start - inner), (int64_t)1);
	gaps_add_call(&reader->gaps, reader->run, call->region, start, end);
}

/* Returns its id, whose region and row the reader then has. */
static uint64_t
take_region(struct reader *reader)
{
	uint64_t id = stream_field(reader->stream, FIELD_REGION) % PMU_REGION_IDS;
	const struct trace_name *known;
	char name[32];

	if (reader->regions[id] != NULL)
		return id;
	known = trace_name(reader->trace, POINT_REGION_NAME, reader->epoch, id);
	snprintf(name, sizeof(name), "region %" PRIu64, id);
	reader->regions[id] = run_region(reader->run, known != NULL ? known->text : name);
	reader->regions_end = RTE_MAX(reader->regions_end, (unsigned int)id + 1);
	reader->rows[id] = run_row(reader->run, reader->lcore, reader->regions[id]);
	return id;
}

/* From the first of these on, a call or gap that is as long as a stall is listed only as one. */
static void
take_stall(struct reader *reader)
{
	const struct stream *stream = reader->stream;
	uint64_t flags = stream_field(stream, FIELD_FLAGS),
		 cause = stream_field(stream, FIELD_CAUSE);
	uint64_t ticks = stream_field(stream, FIELD_TSC) & STAMP_MASK;
	uint64_t off_cpu = RTE_MIN(stream_field(stream, FIELD_OFF_CPU), ticks);
	uint64_t age = (stream->stamp - stream_field(stream, FIELD_START)) & STAMP_MASK;
	struct process *process = reader->trace->process;
	int64_t end = time_now(reader);

	if (!is_wanted(reader, end) || process->nb_recordings > 0)
		return;
	process->header.stall =
		(int64_t)RTE_MIN(stream_field(stream, FIELD_LIMIT_NS), PMU_NS_PER_S);
	reader->gaps.ceiling = process_stall_ns(process);
	reader->stall = (struct call){
		.lcore = reader->lcore,
		.region = reader->regions[take_region(reader)],
		.time = RTE_MAX(end - clamp_time((double)age * reader->ns_per_tick), (int64_t)1),
		.ticks = ticks,
		.off_cpu = off_cpu,
		.cpu = -1,
		.gap = flags & PMU_STALL_GAP,
		.idle = flags & PMU_STALL_IDLE,
		.preempted = off_cpu > 0,
		.unwatched = off_cpu == 0,
		.why = { .is_known = true,
			 .is_rough = true,
			 .cause = cause < PMU_CAUSES ? cause : PMU_CAUSE_UNKNOWN,
			 .ruled_out = stream_field(stream, FIELD_RULED_OUT),
			 .count = stream_field(stream, FIELD_FAULTS) },
	};
}

static void
take_call(struct reader *reader)
{
	const struct stream *stream = reader->stream;
	uint64_t flags = stream_field(stream, FIELD_FLAGS), id;
	struct call *call = &reader->call;
	int64_t end = time_now(reader);
	bool wanted = is_wanted(reader, end);

	if (!reader->lcore->shown)
		return;
	id = take_region(reader);
	call->lcore = reader->lcore;
	call->region = reader->regions[id];
	call->ticks = stream_field(stream, FIELD_TSC) & STAMP_MASK;
	call->self = RTE_MIN(stream_field(stream, FIELD_SELF), call->ticks);
	call->time =
		RTE_MAX(end - clamp_time((double)call->ticks * reader->ns_per_tick), (int64_t)1);
	if (reader->trace->process->nb_recordings == 0)
		add_to_gaps(reader, end);
	if (!wanted)
		return;
	call->items = (uint32_t)stream_field(stream, FIELD_ITEMS);
	call->cpu = -1;
	call->idle = flags & PMU_CALL_IDLE;
	call->preempted = flags & PMU_CALL_PREEMPTED;
	call->unread = flags & PMU_CALL_UNREAD;
	call->sparse = flags & PMU_CALL_SPARSE;
	call->nb_values = 0;
	reader->lcore->unwatched |= !!(flags & PMU_CALL_UNWATCHED);
	reader->call_row = reader->rows[id];
	reader->call_stamp = stream->stamp;
	if (reader->trace->process->nb_recordings == 0)
		cover(reader, end);
}

static int
take_cost(struct reader *reader)
{
	uint64_t index = stream_field(reader->stream, FIELD_INDEX);
	struct call *call = &reader->call;
	int event;

	if (reader->call_row == NULL || call->nb_values == PMU_COLUMNS ||
	    index >= RTE_DIM(reader->events))
		return 0;
	event = event_of(reader, index);
	if (event <= PMU_COLUMN_TIME)
		return event;
	call->values[call->nb_values].event = event;
	call->values[call->nb_values++].value = stream_field(reader->stream, FIELD_VAL);
	return 0;
}

static int
take_record(struct reader *reader)
{
	enum point point = reader->stream->point;

	if (unlikely(reader->call_row != NULL) && point != POINT_COST)
		finish_call(reader);
	if (unlikely(reader->stall.ticks > 0) && point == POINT_STALL)
		finish_stall(reader);
	if (unlikely(point == POINT_START))
		return take_start(reader);
	if (unlikely(reader->lcore == NULL)) {
		/* With no group, a thread writes nothing but errors, and no start. */
		if (point == POINT_ERROR && reader->trace->starts.count == 0)
			RUN_WARN(reader->run, "trace-no-events",
				 "The trace hook was called with no events set up. "
				 "Set RTE_PMU_EVENTS, "
				 "or call rte_pmu_init() and rte_pmu_add_event().");
		if (point == POINT_ERROR && reader->stream->lcore == NOT_AN_LCORE) {
			RUN_WARN(reader->run, "trace-not-an-lcore",
				 "A thread that is not an lcore called the trace hook. It needs "
				 "rte_thread_register().");
			return 0;
		}
		if (infer_start(reader) < 0)
			return -1;
	}
	if (likely(point == POINT_READ) || point == POINT_ERROR)
		return take_value(reader);
	if (point == POINT_REGION)
		take_call(reader);
	else if (point == POINT_STALL)
		take_stall(reader);
	return point == POINT_COST ? take_cost(reader) : 0;
}

int
trace_read_records(struct trace *trace)
{
	struct reader *reader = cli_need(calloc(1, sizeof(*reader)));
	struct stream *stream = &trace->stream;
	uint64_t count = 0;
	int ret = 0;

	reader->trace = trace;
	reader->run = trace->run;
	reader->stream = stream;
	reader->ns_per_tick = 1e9 / (double)trace->metadata.freq;
	reader->ticks_per_ns = (double)trace->metadata.freq / 1e9;
	while (likely(ret == 0) && stream_next(stream)) {
		if (stream->point == POINT_OTHER)
			continue;
		count++;
		ret = take_record(reader);
	}
	if (reader->call_row != NULL)
		finish_call(reader);
	if (reader->stall.ticks > 0)
		finish_stall(reader);
	gaps_finish(&reader->gaps, reader->run, reader->lcore);
	for (size_t l = 0; l < trace->process->lcores.count; l++)
		for (size_t r = 0; r < trace->process->lcores.at[l]->rows.count; r++)
			settle_skipped(trace->process->lcores.at[l]->rows.at[r]);
	trace->nb_records += count;
	trace->process->end = RTE_MAX(trace->process->end, reader->last);
	trace->run->end = RTE_MAX(trace->run->end, reader->last);
	free(reader);
	return ret;
}
