/* SPDX-License-Identifier: BSD-3-Clause
 * Copyright(c) 2026 The dpdk-pmu authors
 */

#ifndef MODEL_H
#define MODEL_H

/*
 * A run, as the readers fill it in and the outputs draw on it. Input is added up as it comes,
 * so its size depends on the number of lcores, regions and events, and not on the run's length.
 * Times are nanoseconds of the wall clock.
 */

#include <stdbool.h>

#include "base/clock.h"
#include "stats/call.h"
#include "stats/lcore.h"
#include "stats/row.h"
#include "warnings.h"

#define RUN_MAX_EVENTS 128 /* Over all processes, with tsc. Each set has its own. */
#define PROCESS_MAX_LCORES 4096
#define RUN_MAX_LCORES 65536
#define RUN_MAX_SLOW 200
#define NS_PER_SECOND ((int64_t)PMU_NS_PER_S)
/* Far enough from the ends of int64_t for times to be subtracted. */
#define TIME_MAX (INT64_C(1) << 62)

/* An application with an old copy of the library, under the plugin with its own, writes two. */
#define PROCESS_MAX_RECORDINGS 2

/* A timeline is an array of so many doubles, each for one window of the run, or NULL if empty. */
#define RUN_WINDOWS 256

/*
 * A stopwatch divides an lcore's time among regions. Begin and end make up one, and each handle for
 * laps is another. Different stopwatches may cover the same time, so they are never added up.
 */
#define STOPWATCH_NESTED 0
#define STOPWATCHES (1 + RTE_PMU_LAP_MAX)

/* A region with no kinds of span is not for laps, though its rows' handle reads as 0. */
static inline unsigned int
stopwatch_of(const struct pmu_row *stats, bool has_spans)
{
	return stats->lap > 0 || has_spans ? 1 + stats->lap : STOPWATCH_NESTED;
}

/* Signed, as the model's times are. */
static inline int64_t
clock_ns(clockid_t clock)
{
	return (int64_t)pmu_now_ns(clock);
}

/* The kernel's scales are within 2^32 of 1 either way. One far from that is damage. */
static inline bool
scale_is_sane(double scale)
{
	return scale > 1e-30 && scale < 1e30;
}

/* Its place in the run's list is its column in every row of the model. */
struct event {
	char *name;
	char *unit;
	char *pmu; /* NULL if only a trace has named it. */
	double scale;
	char *set; /* NULL unless it takes turns. The same name in another set is another event. */
	bool has_failed; /* Its set does not count on some lcore. */
	bool has_counted; /* Some count was above 0, perhaps before run_restart(). */
};

struct region {
	char *name;
	char *spans[PMU_SPANS]; /* From 1, by name over all processes. NULL after the last. */
	char *device; /* Whose queue it is, or NULL. */
};

/* How one process numbers what the run has merged by name. 0 stands for one that is not known. */
struct numbering {
	const unsigned int *columns; /* The run's for each of PMU_ROW_COLUMNS. */
	const unsigned int *spans; /* The region's for each of PMU_SPANS. */
};

/* One region on one lcore. */
struct row {
	struct lcore *lcore;
	struct region *region;
	struct pmu_row stats;
	struct quiet *quiet; /* NULL if it is not from a recording's intervals. */
	unsigned int stopwatch;
	uint64_t sparse_calls, sparse_items; /* From a trace, until they are put to the figures. */
};

/* One event on one lcore, from the trace hook. */
struct counter {
	struct lcore *lcore;
	unsigned int event;
	uint64_t reads, errors, backwards, first, last;
	bool follows; /* The next value carries on from the last. */
	int64_t last_time;
	double covered_ns;
	struct pmu_figure steps; /* Each change from one read to the next counts as a call. */
	double *change, *change_ns; /* Timelines of the steps, by their end. */
};

/* An lcore's time in ticks, as one recording, a trace or telemetry tells it. */
struct account {
	uint64_t elapsed;
	double *measured; /* A timeline of that. */
	double *busy[STOPWATCHES]; /* Timelines too. */
	double work[STOPWATCHES]; /* The sums of those, with the regions that are filtered out. */
};

/* A branch of an lcore's tree of sampled calls. The root with no place is for incomplete stacks. */
struct sampled {
	const struct sampled *caller;
	const struct place *place;
	uint64_t samples; /* Those that end here. */
	double ns; /* The time that they stand for, or NaN. */
};

struct lcore {
	struct process *process;
	unsigned int id;
	bool shown; /* It passes the filter. */
	bool unwatched;
	uint64_t pair_cost;
	int cpu; /* The latest, or -1. */
	char thread[16];
	/* What the plugin that follows it says. The state and the hang are the latest. */
	enum pmu_lcore_state state;
	struct pmu_lcore_sums sums;
	struct call *hang; /* Or NULL. */
	bool launched; /* It was given a function that went on running. */
	bool polled; /* It has made an empty poll. */
	uint64_t sent; /* Packets that its Tx queues took. Telemetry does not tell. */
	TABLE(struct row) rows;
	struct counter *counters[RUN_MAX_EVENTS];
	struct account accounts[PROCESS_MAX_RECORDINGS]; /* They cover the same time. */
	TABLE(struct sampled) sampled; /* In order of arrival, which settles ties in a report. */
	const struct account *sampled_by; /* Another recording's samples would count twice. */
	bool has_stacks;
};

/* A loaded object. */
struct module {
	uint64_t start, end, bias;
	const struct build *build;
	uint64_t unloads; /* Samples from before so many unloads may be another's. */
	int64_t doubted_until; /* It took another's place in the interval that starts then. */
};

/* What a recording's first line, a trace or telemetry says of a process. */
struct header {
	const char *program, *host, *arch, *kernel, *cpu, *model, *dpdk; /* NULL if not known. */
	int64_t pid; /* -1 if it is not known. */
	bool secondary;
	bool is_outside; /* Nothing of ours was in it. */
	bool was_dormant; /* Its plugin was switched on while it ran. */
	double tsc_hz;
	int64_t start;
	int64_t interval; /* Of a recording. */
	int64_t stall; /* How long one is, or 0 if the input does not say and has no causes. */
};

struct process {
	struct header header;
	char *path; /* Of its first recording or its trace, or telemetry's file prefix. */
	unsigned int nb_recordings;
	struct {
		char *path;
		int64_t began; /* It is the same in each of its files. */
	} recordings[PROCESS_MAX_RECORDINGS];
	bool sees_ring_calls; /* It was built with the header that passes them to the plugin. */
	bool ended; /* A recording has its last line. */
	int64_t start, end;
	LIST(struct module) modules;
	char *sample_event;
	bool lacks_samples; /* Its summary has given some up, and kept their packets. */
	json_t *tuning; /* Of its machine, as its first line has it. Or NULL. */
	LIST(struct lcore) lcores;
};

/* The name of the region of a stall that was seen only from outside. */
#define NO_REGION "-"

/* Why a call stalled. */
struct why {
	bool is_known; /* The call is a stall or a sleep, of a release that gives causes. */
	bool is_rough; /* The count is. */
	bool has_off_cpu; /* An observer has timed that. */
	enum pmu_cause cause;
	uint32_t ruled_out;
	uint64_t count;
	int64_t culprit_pid;
	const struct blame *blame; /* Its culprit and stack, or NULL. */
};

/* A call or gap. */
struct call {
	struct lcore *lcore;
	struct region *region; /* For a gap, the one that it followed. */
	int64_t time; /* Of its start. */
	uint64_t ticks, self;
	uint64_t off_cpu; /* 0 also where it is not known. */
	uint64_t tsc; /* Of a stall's start, by which the library and an observer name it. Or 0. */
	struct why why;
	double most_missed; /* The most packets that a port can have missed because of it. */
	uint32_t items;
	int cpu; /* -1 if it is not known. */
	unsigned int span;
	bool gap, idle, preempted, unread, sparse;
	bool slept; /* A sleep after an empty poll. */
	bool is_summed; /* A summary has it in its sums, so it is only to be listed. */
	bool ongoing; /* A hang, so far. */
	bool unwatched; /* It may have been preempted all the same. */
	unsigned int nb_values;
	struct {
		unsigned int event;
		uint64_t value;
	} values[PMU_COLUMNS];
};

struct drops;

/* What `export` is told as it is read. Any of these may be NULL. */
struct observer {
	/* The stamp is the trace's own, carried over its wraps. errnum is 0 for a value. */
	void (*value)(const struct lcore *lcore, const struct event *event, int64_t time,
		      uint64_t stamp, uint64_t value, int errnum);
	void (*call)(const struct call *call, uint64_t stamp, bool from_trace);
	/* One interval's share of a row. */
	void (*row)(const struct row *part, int64_t start, int64_t end);
	void (*sample)(const struct lcore *lcore, int64_t time, uint64_t address, uint64_t count);
	void (*drops)(const struct drops *drops);
};

/* What tracks.c is told, if the run is read for a page. */
struct run;
struct tracker {
	void (*slow)(struct run *run, const struct call *call);
	void (*widen)(struct run *run); /* The windows are about to become twice as wide. */
};

struct filter {
	const char *lcores; /* As "1,4-7". */
	json_t *regions; /* An array of names or shell patterns. */
	const char *from, *to;
};

/* The figures of one kind of source, which only that source's own file understands. */
struct run_section {
	void (*clear)(void *state);
	void *state;
};

struct run {
	struct filter filter;
	const struct observer *observer;
	const struct tracker *tracker; /* Or NULL. */
	const char *symbols; /* One more folder to look in for programs and libraries. */
	struct symbols *names; /* See run_symbols(). */
	char *folder;
	char *trace; /* The trace that was read. */
	char error[1024];
	int64_t start, end; /* Of the whole run. */
	int64_t from, to; /* What the filter lets through. */
	int64_t folded_end; /* Of the latest folded interval within that, or 0. */
	unsigned int window_shift; /* A window of the timelines is 2^window_shift ns. */
	struct warnings warnings;
	LIST(struct run_section) sections;
	LIST(struct event) events;
	TABLE(struct region) regions;
	LIST(struct process) processes;
	size_t nb_lcores;
	uint64_t restarts; /* No blame outlasts one. */
	unsigned int nb_slow;
	struct call slow[RUN_MAX_SLOW]; /* Slowest first. */
	double slow_floor_ns; /* A shorter call has no place among them. */
};

/* model.c */
struct run *run_create(const struct filter *filter);
void run_free(struct run *run);

/* Forget the figures and keep the names, to read on from there. */
void run_restart(struct run *run);

/* Leave a message in run->error, and return -1. */
int run_fail(struct run *run, const char *fmt, ...) __rte_format_printf(2, 3);

#define RUN_WARN(run, ...) WARN(&(run)->warnings, __VA_ARGS__)

/* For the doubts that both recordings and telemetry raise. The lcore is NULL if it is not known. */
void run_warn_of_mistake(struct run *run, enum pmu_mistake kind, const struct lcore *lcore,
			 uint64_t count);
void run_warn_of_foreign_threads(struct run *run);

/* Each of these finds what it is given, or adds it. Past a limit they fail with -1 or NULL. */
int run_event(struct run *run, const char *name, const char *unit, const char *pmu, double scale,
	      const char *set);
struct region *run_region(struct run *run, const char *name);
struct lcore *run_lcore(struct run *run, struct process *process, uint64_t id);
struct counter *run_counter(struct lcore *lcore, unsigned int event);

/* The number of a kind of span. Past the limit it is 0, with a warning. */
unsigned int run_span(struct run *run, struct region *region, const char *name);

/* The state that goes with this way to clear it. It starts zeroed, and ends at run_restart(). */
void *run_section(struct run *run, size_t size, void (*clear)(void *state));

/* Add one. The header's strings are copied. */
struct process *run_process(struct run *run, const char *path, const struct header *header);

/* Whether two headers agree in all but their times, as those of one process do. */
bool header_matches(const struct header *a, const struct header *b);

/*
 * Whether two runs of one recording each were written by two copies of the library in one process.
 * Containers can share a pid, a host's name and a time, but replicas have regions in common.
 */
bool runs_are_of_one_process(const struct run *a, const struct run *b);

/* NULL if it has none. */
struct row *lcore_row(const struct lcore *lcore, struct region *region);

/* Find it or add it. NULL if the filter leaves it out. */
struct row *run_row(struct run *run, struct lcore *lcore, struct region *region);

/* Give a row from a process the run's numbers for its columns and spans. */
void stats_renumber(struct pmu_row *stats, struct numbering numbering);

/* Ticks, counted once however many recordings cover them. */
uint64_t lcore_elapsed(const struct lcore *lcore);

/* The row's figure for a column, which is added if need be. This may move its others. */
static inline struct pmu_figure *
stats_figure(struct pmu_row *stats, unsigned int column)
{
	if (unlikely(column >= stats->width))
		cli_need_ok(pmu_row_widen(stats, column + 1));
	return &stats->figures[column];
}

static inline bool
lcore_is_followed(const struct lcore *lcore)
{
	return lcore->state != PMU_STATE_UNKNOWN;
}

static inline double
ticks_to_ns(const struct lcore *lcore, double ticks)
{
	return ticks * 1e9 / lcore->process->header.tsc_hz;
}

static inline int64_t
process_stall_ns(const struct process *process)
{
	return process->header.stall ?: PMU_STALL_DEFAULT_NS;
}

static inline int64_t
call_length(const struct call *call)
{
	return (int64_t)RTE_MIN(ticks_to_ns(call->lcore, (double)call->ticks),
				(double)TIME_MAX / 2);
}

static inline int64_t
call_end(const struct call *call)
{
	return call->time + call_length(call);
}

/* Put a call in its place in an array that is kept slowest first. */
void calls_insert(struct call *calls, unsigned int *count, unsigned int room,
		  const struct call *call);

/* The same, but in place of an earlier account of the same stall. */
void calls_put(struct call *calls, unsigned int *count, unsigned int room, const struct call *call);

void run_add_slow(struct run *run, const struct call *call);

/* The same for a call that is not from a trace, of which the observer is told too. */
void run_list_slow(struct run *run, const struct call *call);

/* timeline.c */

/* Make the windows of all the timelines twice as wide. */
void run_widen_windows(struct run *run);
void timeline_join_pairs(double *timeline);

/* The window for a time. This may widen them all. */
static inline unsigned int
run_window(struct run *run, int64_t time)
{
	uint64_t offset = RTE_MAX(time - RTE_MAX(run->start, run->from), (int64_t)0);

	while (unlikely(offset >> run->window_shift >= RUN_WINDOWS))
		run_widen_windows(run);
	return offset >> run->window_shift;
}

static inline double *
timeline_create(void)
{
	return cli_need(calloc(RUN_WINDOWS, sizeof(double)));
}

/* A timeline's value for a time. It lasts until the windows widen. */
static inline double *
timeline_at(struct run *run, double **timeline, int64_t time)
{
	if (unlikely(*timeline == NULL))
		*timeline = timeline_create();
	return &(*timeline)[run_window(run, time)];
}

/* An interval belongs, whole, to the window of its middle. */
static inline int64_t
middle_of(int64_t start, int64_t end)
{
	return start + (end - start) / 2;
}

/* Over the whole run: the largest share of any stopwatch, or NaN. */
double timeline_busy_share(const struct lcore *lcore);

void lcore_free_timelines(struct lcore *lcore);

/* filter.c */

#define FILTER_OPTIONS \
	{ "lcore", required_argument, NULL, 'L' }, { "region", required_argument, NULL, 'R' }, \
		{ "from", required_argument, NULL, 'F' }, { "to", required_argument, NULL, 'T' }
#define FILTER_PLACE_HELP \
	"  --lcore LIST      only these lcores, such as 1,4-7\n" \
	"  --region NAME     only this region or shell pattern; it may be repeated\n"
#define FILTER_HELP \
	FILTER_PLACE_HELP \
	"  --from TIME       leave out what is earlier: 2.5s or 17d into the run, or 14:05:30\n" \
	"  --to TIME         leave out what is later\n"

/* Take one of FILTER_OPTIONS. False if it is another. Exits if its value is bad. */
bool filter_option(struct filter *filter, int option, const char *value);
bool filter_has_lcore(const struct filter *filter, unsigned int id);
bool filter_has_region(const struct filter *filter, const char *name);

/* Set run->from and run->to, once run->start is known. False if nothing is between them. */
bool filter_apply(struct run *run);

/* Once it is all read, warn of folded time, and of a time of day that it has on several days. */
void filter_warn(struct run *run);

#endif /* MODEL_H */
