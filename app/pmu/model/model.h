/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef MODEL_H
#define MODEL_H

/*
 * A run, as the readers fill it in and the outputs draw on it. Records are added up as they come,
 * so its size depends on the number of lcores, regions and events, and not on the run's length.
 * Times are nanoseconds of the wall clock.
 */

#include <stdbool.h>
#include <time.h>

#include <rte_pmu_region.h>

#include "cli.h"
#include "model/spread.h"

#define RUN_MAX_EVENTS 64 /* Over all processes, with tsc. */
#define RUN_MAX_LCORES 4096
#define RUN_VALUES (1 + RTE_MAX_NUM_GROUP_EVENTS)
#define RUN_MAX_SLOW 200
#define RUN_MAX_DROPS 100
#define RUN_SLOTS 256
#define EVENT_TSC 0
#define NS_PER_SECOND INT64_C(1000000000)
/* Far enough from the ends of int64_t for times to be subtracted. */
#define TIME_MAX (INT64_C(1) << 62)

static inline int64_t
clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

/* A growing array of pointers. */
#define LIST(type) \
	struct { \
		type **at; \
		size_t count; \
	}

/* Append a new, zeroed element. */
#define LIST_NEW(list) \
	((list).at = list_grow((list).at, (list).count), \
	 (list).at[(list).count++] = cli_need(calloc(1, sizeof(**(list).at))))

void *list_grow(void *array, size_t count);

/* The kernel's scales are within 2^32 of 1 either way. One far from that is damage. */
static inline bool
scale_is_sane(double scale)
{
	return scale > 1e-30 && scale < 1e30;
}

struct event {
	char *name;
	char *unit;
	double scale;
};

/* One event in one region. The fields mean what a recording's do. */
struct figure {
	uint64_t calls, skipped, items, total, inner, inner_unknown;
	uint64_t idle_calls, idle_skipped, idle_total, overhead;
	uint64_t spans[RTE_PMU_REGION_MAX_SPANS];
	struct spread spread;
};

struct region {
	char *name;
	char *spans[RTE_PMU_REGION_MAX_SPANS];
	unsigned int nb_spans;
};

#define BURST_SIZES 258

/* One region on one lcore. */
struct row {
	struct lcore *lcore;
	struct region *region;
	uint64_t calls, idle_calls, items, unread_calls, preempted_calls;
	uint64_t sparse_calls, sparse_items; /* From a trace, until they are put to the figures. */
	uint64_t *bursts;
	struct figure *figures[RUN_MAX_EVENTS];
};

/* One event on one lcore, from the trace hook. */
struct counter {
	struct lcore *lcore;
	unsigned int event;
	uint64_t samples, errors, backwards, first, last, delta;
	bool follows; /* The next value carries on from the last. */
	int64_t last_time;
	double covered_ns;
	struct spread steps;
	struct counter_slot {
		double change, ns; /* Of the steps that end in it. */
	} *timeline;
};

struct slot {
	double elapsed, busy, busy_in_laps; /* Ticks. */
	double longest; /* Of any call or gap, in nanoseconds. */
};

struct lcore {
	struct process *process;
	unsigned int id;
	bool shown; /* It passes the filter. */
	bool unwatched;
	uint64_t elapsed, pair_cost, mistakes;
	LIST(struct row) rows;
	json_t *row_by_name;
	struct counter *counters[RUN_MAX_EVENTS];
	struct slot *timeline;
	json_t *samples; /* Counts by address, in hex. */
	uint64_t lost_samples, throttled;
};

struct process {
	json_t *info; /* A recording's first line, or what a trace tells. */
	char *path;
	bool recorded;
	bool ended; /* Its recording has its last line. */
	double tsc_hz;
	int64_t start, end;
	json_t *modules; /* By start address. */
	char *sample_event;
	LIST(struct lcore) lcores;
};

/* A call or gap. */
struct call {
	struct lcore *lcore;
	struct region *region; /* For a gap, the one that it followed. */
	int64_t time; /* Of its start. */
	uint64_t ticks, self;
	uint32_t items;
	int cpu; /* -1 if it is not known. */
	unsigned int span;
	bool gap, idle, preempted, unread, sparse;
	bool unwatched; /* It may have been preempted all the same. */
	unsigned int nb_values;
	struct {
		unsigned int event;
		uint64_t value;
	} values[RUN_VALUES];
};

#define DROP_KINDS 4
#define DROP_CALLS 3
extern const char *const drop_kinds[DROP_KINDS];

struct drops {
	const struct process *process;
	int64_t start, end;
	unsigned int port;
	uint64_t counts[DROP_KINDS], total;
	unsigned int nb_calls;
	struct call calls[DROP_CALLS];
};

/* What `export` is told as it is read. Any of these may be NULL. */
struct observer {
	/* The stamp is the trace's own, carried over its wraps. errnum is 0 for a value. */
	void (*value)(const struct lcore *lcore, const struct event *event, int64_t time,
		      uint64_t stamp, uint64_t value, int errnum);
	void (*call)(const struct call *call, uint64_t stamp, bool from_trace);
	/* One interval's share of a row. */
	void (*figures)(const struct row *part, int64_t start, int64_t end);
	void (*sample)(const struct lcore *lcore, int64_t time, const char *address,
		       uint64_t count);
	void (*drops)(const struct process *process, const struct drops *drops);
};

struct filter {
	const char *lcores; /* As "1,4-7". */
	json_t *regions; /* An array of names or shell patterns. */
	const char *from, *to;
};

struct run {
	struct filter filter;
	const struct observer *observer;
	const char *symbols; /* One more folder to look in for programs and libraries. */
	char *folder;
	char *trace; /* The trace that was read. */
	char error[1024];
	int64_t start, end; /* Of the whole run. */
	int64_t from, to; /* What the filter lets through. */
	unsigned int slot_shift; /* A slot of the timelines is 2^slot_shift ns. */
	json_t *warnings;
	json_t *lasting; /* Those that outlast run_restart(). */
	json_t *ports; /* Totals of drops, by process and port. */
	json_t *queues; /* What the ethdev plugin tells of each, by process, lcore and queue. */
	LIST(struct event) events;
	LIST(struct region) regions;
	json_t *region_by_name;
	LIST(struct process) processes;
	size_t nb_lcores;
	unsigned int nb_slow;
	struct call slow[RUN_MAX_SLOW]; /* Slowest first. */
	double slow_floor_ns; /* A shorter call has no place among them. */
	unsigned int nb_drops;
	uint64_t drop_intervals;
	struct drops drops[RUN_MAX_DROPS]; /* Worst first. */
};

/* model.c */
struct run *run_create(const struct filter *filter);
void run_free(struct run *run);

/* Forget the figures and keep the names, to read on from there. */
void run_restart(struct run *run);

/* Leave a message in run->error, and return -1. */
int run_fail(struct run *run, const char *fmt, ...) __rte_format_printf(2, 3);

/* The same words are given once. */
void run_warn(struct run *run, const char *fmt, ...) __rte_format_printf(2, 3);

/* For what a recording says once, and stays true of all its intervals. */
void run_warn_for_good(struct run *run, const char *lead, const char *words);

/* Each of these finds what it is given, or adds it. Past a limit they fail with -1 or NULL. */
int run_event(struct run *run, const char *name, const char *unit, double scale);
struct region *run_region(struct run *run, const char *name);
struct lcore *run_lcore(struct run *run, struct process *process, uint64_t id);
struct process *run_process(struct run *run, const char *path, json_t *info, double tsc_hz,
			    int64_t start);
struct counter *run_counter(struct lcore *lcore, unsigned int event);
struct figure *row_figure(struct row *row, unsigned int event);

/* NULL if the lcore has none for it. */
struct row *lcore_row(const struct lcore *lcore, const struct region *region);

/* Find it or add it. NULL if the filter leaves it out. */
struct row *run_row(struct run *run, struct lcore *lcore, struct region *region);

void row_merge(struct row *to, const struct row *from);
void row_clear(struct row *row);

/* The slot of the timelines for a time. This may double the width of them all. */
unsigned int run_slot(struct run *run, int64_t time);
struct slot *lcore_slot(struct run *run, struct lcore *lcore, int64_t time);

/* Add an interval's ticks evenly to the slots that it covers. */
void lcore_share_out(struct run *run, struct lcore *lcore, int64_t start, int64_t end,
		     struct slot ticks);

static inline double
ticks_to_ns(const struct lcore *lcore, double ticks)
{
	return ticks * 1e9 / lcore->process->tsc_hz;
}

/* Put a call in its place in an array that is kept slowest first. */
void calls_insert(struct call *calls, unsigned int *count, unsigned int room,
		  const struct call *call);
void run_add_slow(struct run *run, const struct call *call);
void run_add_drops(struct run *run, const struct process *process, const struct drops *drops);

/* filter.c */

#define FILTER_OPTIONS \
	{ "lcore", required_argument, NULL, 'L' }, { "region", required_argument, NULL, 'R' }, \
		{ "from", required_argument, NULL, 'F' }, { "to", required_argument, NULL, 'T' }
#define FILTER_PLACE_HELP \
	"  --lcore LIST      only these lcores, such as 1,4-7\n" \
	"  --region NAME     only this region or shell pattern; it may be repeated\n"
#define FILTER_HELP \
	FILTER_PLACE_HELP \
	"  --from TIME       leave out what is earlier: 2.5s into the run, or 14:05:30\n" \
	"  --to TIME         leave out what is later\n"

/* Take one of FILTER_OPTIONS. False if it is another. Exits if its value is bad. */
bool filter_option(struct filter *filter, int option, const char *value);
bool filter_has_lcore(const struct filter *filter, unsigned int id);
bool filter_has_region(const struct filter *filter, const char *name);

/* Set run->from and run->to, once run->start is known. */
int filter_apply(struct run *run);

/* Once run->end is known, warn of a time of day that the run also reaches on a later day. */
void filter_warn(struct run *run);

/* "2.5s", "300ms", "10us", "2m", "1h" or a number of seconds. */
bool parse_duration(const char *text, int64_t *ns);

#endif /* MODEL_H */
